#pragma once

// What measuring needs of an inference runtime. openvino/runtime.hpp is the one that dsekit has; nothing in
// this folder depends on it.

#include <dsekit/domains/soc/import/options.hpp>
#include <dsekit/domains/soc/workload.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace dsekit::soc {

/// OpenVINO's keys and values, such as NPU_TILES and "2".
using Properties = std::map<std::string, std::string>;

/// Where and how a block runs: a unit at one of its settings.
struct Target {
    std::string device;
    Properties properties{};
    std::optional<unsigned> core{};  ///< The logical processor that its thread is pinned to.

    bool operator==(const Target&) const = default;
};

struct Device {
    std::string name;  ///< Such as "CPU" or "GPU.1".
    std::string product;
    unsigned tiles = 0;  ///< Of an NPU, if they can be chosen.
    bool has_turbo = false;
};

/// A model's file, and how it is cut into blocks.
struct ModelSource {
    std::filesystem::path path;
    ImportOptions options{};
};

/// A model in blocks, and the devices that can run them.
class Runtime {
public:
    virtual ~Runtime() = default;

    virtual std::string version() const = 0;
    virtual const std::vector<Device>& devices() const = 0;
    /// The target's properties as read back from a trivial model compiled for it.
    virtual Properties granted(const Target&) = 0;

    virtual const ModelSource& source() const = 0;
    /// A node for each block.
    virtual const Workload& workload() const = 0;
    /// Compiles a block, unless it is cached. Throws InputError if a property was changed, and another
    /// exception if the device cannot run the block.
    virtual void compile(std::size_t block, const Target&) = 0;
    /// Compiles each block for its target, and connects their tensors.
    virtual void load(std::span<const Target> by_block) = 0;
    /// Runs a loaded block, and returns when it is done. Different blocks may run on several threads at once.
    virtual void run(std::size_t block) = 0;
};

/// Such as "INFERENCE_NUM_THREADS from 16 to 2"; empty if every property was granted as asked.
inline std::string changes_to(const Target& target, const Properties& granted) {
    std::vector<std::string> changes;
    for (const auto& [key, asked] : target.properties) {
        if (const std::string& value = granted.at(key); !boost::iequals(value, asked))
            changes.push_back(concat(key, " from ", asked, " to ", value));
    }
    return listed(changes);
}

/// OpenVINO replaces a setting that it cannot meet without a word, and the result would be mislabelled.
inline void require_unchanged(const Target& target, const Properties& granted) {
    if (const std::string changes = changes_to(target, granted); !changes.empty())
        throw InputError{"the runtime changed ", changes, " on ", target.device};
}

/// The device of this name in any letter case, where "GPU" also stands for "GPU.0". Throws InputError, which
/// lists the machine's devices, if there is none.
inline const Device& find_device(const Runtime& runtime, const std::string& name) {
    for (const Device& device : runtime.devices()) {
        if (boost::iequals(device.name, name) || boost::iequals(device.name, name + ".0")) return device;
    }
    throw InputError{"this machine has no device '", name, "', or its driver is missing; it has ",
                     listed(runtime.devices(), &Device::name)};
}

}  // namespace dsekit::soc

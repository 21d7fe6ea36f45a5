#pragma once

// Devices and energy counters that no test machine has.

#include <dsekit/domains/soc/hardware.hpp>

#include "helpers/files.hpp"

#include <atomic>
#include <set>

namespace fakes {

using namespace dsekit;
using namespace dsekit::soc;

/// A Meteor Lake as OpenVINO describes it, with a fork and a join to run. Like OpenVINO, it changes the CPU
/// settings that it cannot meet.
struct Laptop final : Runtime {
    std::string version() const override { return "a fake"; }
    const std::vector<Device>& devices() const override { return present; }
    const ModelSource& source() const override { return model; }
    const Workload& workload() const override { return diamond; }

    Properties granted(const Target& target) override {
        Properties properties = target.properties;
        if (!properties.contains("INFERENCE_NUM_THREADS")) return properties;
        const std::string type = properties["SCHEDULING_CORE_TYPE"];
        if (type == "ECORE_ONLY") properties["ENABLE_HYPER_THREADING"] = "NO";
        const int cores =
            std::map<std::string, int>{{"PCORE_ONLY", 6}, {"ECORE_ONLY", 8}, {"ANY_CORE", 16}, {"", 16}}.at(
                type);
        const int most = cores + (properties["ENABLE_HYPER_THREADING"] == "YES" ? 6 : 0);
        properties["INFERENCE_NUM_THREADS"] =
            concat(std::min(most, std::stoi(properties["INFERENCE_NUM_THREADS"])));
        return properties;
    }

    void compile(std::size_t block, const Target& target) override {
        if (unsupported.contains({target.device, block})) throw std::runtime_error{"no such operator"};
    }

    void load(std::span<const Target> by_block) override {
        for (std::size_t block = 0; block < by_block.size(); ++block) compile(block, by_block[block]);
        loaded.assign(by_block.begin(), by_block.end());
    }

    void run(std::size_t block) override {
        if (block == 0) ++inferences;
        on_run(block);
    }

    std::vector<Device> present{{"CPU", "Core Ultra"}, {"GPU", "Arc"}, {"NPU", "AI Boost", 2, true}};
    ModelSource model{"diamond.onnx"};
    Workload diamond{{{"fork", 1e6}, {"left", 1e6}, {"right", 1e6}, {"join", 1e6}},
                     {{0, 1, 64}, {0, 2, 64}, {1, 3, 64}, {2, 3, 64}}};
    std::set<std::pair<std::string, std::size_t>> unsupported;
    std::vector<Target> loaded;
    std::atomic<int> inferences = 0;
    std::function<void(std::size_t)> on_run = [](std::size_t) {};
};

/// A powercap folder whose package idles at a few microjoules a millisecond.
class Powercap {
public:
    static constexpr std::uint64_t range_uj = 262'143'328'850;

    explicit Powercap(bool advancing = true) {
        const std::map<std::string, std::string> zones{
            {"intel-rapl:0", "package-0"}, {"intel-rapl:0:0", "uncore"}, {"intel-rapl:0:1", "core"},
            {"intel-rapl:0:2", "dram"},    {"intel-rapl:1", "psys"},     {"intel-rapl-mmio:0", "package-0"}};
        create_directory(scratch_ / "intel-rapl");
        for (const auto& [zone, name] : zones) {
            create_directory(scratch_ / zone);
            scratch_.write(zone + "/name", name + '\n');
            scratch_.write(zone + "/max_energy_range_uj", concat(range_uj, '\n'));
            counters_[zone] = range_uj - 2'000'000;  // 2 J short of wrapping
            add(zone, 0);
        }
        if (!advancing) return;
        idler_ = std::jthread{[this](const std::stop_token& stop) {
            for (; !stop.stop_requested(); std::this_thread::sleep_for(std::chrono::milliseconds{2}))
                add("intel-rapl:0", 5e-6);
        }};
    }

    std::string path() const { return scratch_.path(); }

    /// Counts `joules` in the package, in the zones that overlap it, and in the zone of `device`.
    void draw(double joules, const std::string& device) {
        for (const char* zone : {"intel-rapl:0", "intel-rapl:1", "intel-rapl-mmio:0"}) add(zone, joules);
        if (device != "NPU") add(device == "GPU" ? "intel-rapl:0:0" : "intel-rapl:0:1", 0.75 * joules);
    }

private:
    void add(const std::string& zone, double joules) {
        const std::lock_guard lock{mutex_};
        std::uint64_t& counter = counters_[zone];
        counter = (counter + static_cast<std::uint64_t>(joules * 1e6)) % range_uj;
        rename(scratch_.write("next", concat(counter, '\n')), scratch_ / zone / "energy_uj");
    }

    helpers::Scratch scratch_;
    std::mutex mutex_;
    std::map<std::string, std::uint64_t> counters_;
    std::jthread idler_;
};

}  // namespace fakes

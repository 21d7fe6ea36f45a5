#pragma once

#include <dsekit/domains/soc/hardware/runtime.hpp>
#include <dsekit/domains/soc/openvino/model.hpp>
#include <dsekit/support/rng.hpp>

#include <openvino/core/version.hpp>
#include <openvino/op/relu.hpp>
#include <openvino/runtime/intel_npu/properties.hpp>

#include <cstdlib>
#include <list>

namespace dsekit::soc {

/// An ONNX model's blocks on OpenVINO. Each is compiled on its own, and reads the very tensors that others
/// write; a device with memory of its own copies them as part of running the block.
class OpenVinoRuntime final : public Runtime {
public:
    /// The inputs start as noise, or as ones if they are whole numbers. Throws InputError that names the
    /// file.
    explicit OpenVinoRuntime(ModelSource source)
        : source_{std::move(source)},
          model_{source_.path, source_.options},
          tensors_(model_.tensors()),
          loaded_(workload().size()) {
        for (std::size_t block = 0; block < workload().size(); ++block) add_block(model_.block(block));
        for (const std::string& name : core_.get_available_devices()) devices_.push_back(describe(name));
        for (std::size_t i = 0; i < model_.inputs().size(); ++i)
            tensors_[model_.inputs()[i]] = sample_of(model_.model()->input(i));
    }

    const OnnxModel& model() const { return model_; }
    /// In the order of the model's inputs. Write into it, before or after load().
    ov::Tensor input(std::size_t index) const { return tensors_[model_.inputs().at(index)]; }
    /// Holds the result of the last inference, until the next.
    ov::Tensor output(std::size_t index) const { return tensors_[model_.outputs().at(index)]; }
    /// How many blocks have been compiled rather than found in the cache.
    std::size_t compilations() const { return compilations_; }

    std::string version() const override {
        const std::string build = ov::get_openvino_version().buildNumber;
        return "OpenVINO " + build.substr(0, build.find('-'));
    }
    const std::vector<Device>& devices() const override { return devices_; }
    const ModelSource& source() const override { return source_; }
    const Workload& workload() const override { return model_.workload(); }

    Properties granted(const Target& target) override {
        const auto input = std::make_shared<ov::op::v0::Parameter>(ov::element::f32, ov::Shape{1, 16, 8, 8});
        const auto trivial = std::make_shared<ov::Model>(std::make_shared<ov::op::v0::Relu>(input)->outputs(),
                                                         ov::ParameterVector{input});
        return detail::blaming_input(target.device + " does not take these settings",
                                     [&] { return read_back(compiled(trivial, target), target); });
    }

    void compile(std::size_t block, const Target& target) override { request_for(block, target); }

    void load(std::span<const Target> by_block) override {
        for (std::size_t block = 0; block < blocks_.size(); ++block) {
            loaded_[block] = request_for(block, by_block[block]);
            if (blocks_[block].is_dynamic) continue;
            connect_inputs(block);
            publish_outputs(block);
        }
    }

    void run(std::size_t block) override {
        try {
            if (blocks_[block].is_dynamic) connect_inputs(block);
            loaded_[block].infer();
            if (blocks_[block].is_dynamic) publish_outputs(block);
        } catch (const ov::Exception& error) {
            throw std::runtime_error{
                concat("the block '", name_of(block), "' failed: ", detail::cause_of(error))};
        }
    }

private:
    /// A compiled block holds a copy of its weights, so only this many are kept of each.
    static constexpr std::size_t cached_targets = 8;

    struct Cached {
        Target target;
        ov::InferRequest request;
    };
    struct Block {
        OnnxModel::Block cut;
        /// It is, or comes after, a block with sizes that depend on the data, so it is connected on each run.
        bool is_dynamic = false;
        std::list<Cached> cache{};  ///< The most recently used first.
    };

    const std::string& name_of(std::size_t block) const { return workload().nodes()[block].name; }

    void add_block(OnnxModel::Block cut) {
        const bool is_dynamic = cut.model->is_dynamic() || (!blocks_.empty() && blocks_.back().is_dynamic);
        blocks_.push_back({std::move(cut), is_dynamic});
    }

    Device describe(const std::string& name) const {
        Device device{name, std::string{trimmed(core_.get_property(name, ov::device::full_name))}};
        const auto supported = core_.get_property(name, ov::supported_properties);
        const auto has = [&](const std::string& key) {
            return std::ranges::any_of(supported, [&](const std::string& each) { return each == key; });
        };
        device.has_turbo = has(ov::intel_npu::turbo.name());
        if (has(ov::intel_npu::max_tiles.name()))
            device.tiles = static_cast<unsigned>(
                std::max<std::int64_t>(0, core_.get_property(name, ov::intel_npu::max_tiles)));
        return device;
    }

    static ov::Tensor sample_of(const ov::Output<ov::Node>& input) {
        std::vector<float> values(ov::shape_size(input.get_shape()), 1);
        if (Rng rng{0}; input.get_element_type().is_real())
            std::ranges::generate(values, [&] { return static_cast<float>(rng.uniform(-1, 1)); });
        ov::Tensor tensor{input.get_element_type(), input.get_shape()};
        if (input.get_element_type() != ov::element::string && !values.empty())
            ov::op::v0::Constant{input.get_element_type(), input.get_shape(), values}
                .get_tensor_view()
                .copy_to(tensor);
        return tensor;
    }

    /// Accelerators compile slowly, so their blocks are also kept on disk.
    ov::CompiledModel compiled(const std::shared_ptr<ov::Model>& model, const Target& target) {
        ov::AnyMap properties(target.properties.begin(), target.properties.end());
        const char* cache_home = std::getenv("XDG_CACHE_HOME");  // NOLINT(concurrency-mt-unsafe)
        const char* home = std::getenv("HOME");                  // NOLINT(concurrency-mt-unsafe)
        if (target.device != "CPU" && (cache_home != nullptr || home != nullptr)) {
            const std::string caches = cache_home != nullptr ? cache_home : concat(home, "/.cache");
            properties.emplace(ov::cache_dir.name(), caches + "/dsekit/openvino");
        }
        return core_.compile_model(model, target.device, properties);
    }

    static Properties read_back(const ov::CompiledModel& model, const Target& target) {
        Properties granted;
        for (const auto& [key, asked] : target.properties)
            granted[key] = model.get_property(key).as<std::string>();
        return granted;
    }

    /// Units that differ only in their core share compiled blocks.
    const ov::InferRequest& request_for(std::size_t block, Target target) {
        target.core.reset();
        std::list<Cached>& cache = blocks_[block].cache;
        if (const auto found = std::ranges::find(cache, target, &Cached::target); found != cache.end()) {
            cache.splice(cache.begin(), cache, found);
            return found->request;
        }
        try {
            ov::CompiledModel model = compiled(blocks_[block].cut.model, target);
            require_unchanged(target, read_back(model, target));
            cache.push_front({target, model.create_infer_request()});
        } catch (const ov::Exception& error) {
            throw std::runtime_error{concat(target.device, " cannot run the block '", name_of(block),
                                            "': ", detail::cause_of(error))};
        }
        ++compilations_;
        if (cache.size() > cached_targets) cache.pop_back();
        return cache.front().request;
    }

    void connect_inputs(std::size_t block) {
        for (std::size_t port = 0; const std::size_t tensor : blocks_[block].cut.inputs)
            loaded_[block].set_input_tensor(port++, tensors_[tensor]);
    }

    void publish_outputs(std::size_t block) {
        for (std::size_t port = 0; const std::size_t tensor : blocks_[block].cut.outputs)
            tensors_[tensor] = loaded_[block].get_output_tensor(port++);
    }

    ov::Core core_;
    ModelSource source_;
    OnnxModel model_;
    std::vector<Device> devices_;
    std::vector<Block> blocks_;
    std::vector<ov::Tensor> tensors_;
    std::vector<ov::InferRequest> loaded_;  ///< For each block.
    std::size_t compilations_ = 0;
};

}  // namespace dsekit::soc

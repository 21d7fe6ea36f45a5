#pragma once

#include <dsekit/domains/soc/import/blocks.hpp>
#include <dsekit/domains/soc/openvino/dataflow.hpp>
#include <dsekit/domains/soc/openvino/onnx_reader.hpp>

namespace dsekit::soc {

/// The operators of an ONNX model, with their MACs and tensors. Throws InputError that names the file and the
/// cause.
inline OperatorGraph read_operators(const std::filesystem::path& path, const ImportOptions& options = {}) {
    const detail::OnnxOutline outline = detail::read_outline(path);
    return within(path.string(), [&] {
        return detail::Dataflow{*detail::read_static_model(path, outline, options), outline}.graph;
    });
}

/// An ONNX model with its shapes fixed and its operators grouped into blocks. The same file and options
/// always give the same blocks.
class OnnxModel {
public:
    /// One node of the workload, ready to compile. It holds the weights and shape arithmetic that it needs.
    struct Block {
        std::shared_ptr<ov::Model> model;
        std::vector<std::size_t> inputs;   ///< The tensor of each Parameter.
        std::vector<std::size_t> outputs;  ///< The tensor of each Result.
    };

    /// Throws InputError that names the file and the cause.
    explicit OnnxModel(const std::filesystem::path& path, const ImportOptions& options = {})
        : OnnxModel{path, detail::read_outline(path), options} {}

    /// The whole of it.
    const std::shared_ptr<ov::Model>& model() const { return model_; }
    /// Node i is block i, and comes after those that it reads from.
    const Workload& workload() const { return workload_; }
    const OperatorGraph& graph() const { return flow_.graph; }
    const Grouping& grouping() const { return grouping_; }

    /// Tensors are numbered from 0 up to this.
    std::size_t tensors() const { return flow_.ports.size(); }
    /// The tensor of each input and output of model(). An output may repeat another, or an input.
    const std::vector<std::size_t>& inputs() const { return flow_.inputs; }
    const std::vector<std::size_t>& outputs() const { return flow_.outputs; }

    Block block(std::size_t index) const {
        Block block;
        Copies copies;
        ov::ParameterVector parameters;
        ov::OutputVector results;
        std::vector<bool> read_elsewhere(tensors());
        for (std::size_t id = 0; id < grouping_.size(); ++id) {
            for (const std::size_t tensor : graph().operators[id].inputs) {
                const detail::Port& port = flow_.ports[tensor];
                if (grouping_[id] != index) {
                    read_elsewhere[tensor] = true;
                } else if (!copies.contains(port)) {
                    parameters.push_back(std::make_shared<ov::op::v0::Parameter>(port.get_element_type(),
                                                                                 port.get_partial_shape()));
                    copies[port] = parameters.back();
                    block.inputs.push_back(tensor);
                }
            }
            if (grouping_[id] != index) continue;
            for (const auto& step : flow_.steps[id]) copy(step->output(0), copies);
        }
        for (std::size_t id = 0; id < tensors(); ++id) {
            const Tensor& tensor = graph().tensors[id];
            if (!tensor.producer || grouping_[*tensor.producer] != index) continue;
            if (!tensor.is_output && !read_elsewhere[id]) continue;
            results.push_back(copy(flow_.ports[id], copies));
            block.outputs.push_back(id);
        }
        block.model = std::make_shared<ov::Model>(results, parameters, workload_.nodes().at(index).name);
        return block;
    }

private:
    using Copies = std::map<detail::Port, detail::Port>;

    OnnxModel(const std::filesystem::path& path, const detail::OnnxOutline& outline,
              const ImportOptions& options)
        : model_{within(path.string(), [&] { return detail::read_static_model(path, outline, options); })},
          flow_{within(path.string(), [&] { return detail::Dataflow{*model_, outline}; })},
          grouping_{group_operators(flow_.graph, options.blocks)},
          workload_{workload_of(flow_.graph, grouping_)} {}

    /// Copies the step behind a port, and the constants that it reads, which share their data.
    static detail::Port copy(const detail::Port& port, Copies& copies) {
        if (const auto found = copies.find(port); found != copies.end()) return found->second;
        ov::Node& step = *port.get_node();
        if (detail::reads_static_shape(step)) {
            const ov::Shape& shape = step.get_input_shape(0);
            return copies[port] =
                       ov::op::v0::Constant::create(port.get_element_type(), {shape.size()}, shape);
        }
        ov::OutputVector inputs;
        for (const detail::Port& input : step.input_values()) inputs.push_back(copy(input, copies));
        const auto twin = step.clone_with_new_inputs(inputs);
        twin->set_friendly_name(step.get_friendly_name());
        twin->get_rt_info() = step.get_rt_info();
        for (const detail::Port& output : step.outputs()) copies[output] = twin->output(output.get_index());
        return copies[port];
    }

    std::shared_ptr<ov::Model> model_;
    detail::Dataflow flow_;
    Grouping grouping_;
    Workload workload_;
};

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/soc/import/operator_graph.hpp>
#include <dsekit/domains/soc/openvino/macs.hpp>
#include <dsekit/domains/soc/openvino/onnx_outline.hpp>

#include <openvino/op/util/shape_of_base.hpp>

#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace dsekit::soc::detail {

using Port = ov::Output<ov::Node>;

inline bool reads_static_shape(const ov::Node& node) {
    return ov::as_type<const ov::op::util::ShapeOfBase>(&node) != nullptr &&
           node.get_input_partial_shape(0).is_static();
}

/// The part of a model that the values of its inputs flow through, as the operators of the ONNX file.
/// OpenVINO makes several steps of one operator, and keeps the names of its output tensors.
class Dataflow {
public:
    Dataflow(const ov::Model& model, const OnnxOutline& outline) : ordered_{model.get_ordered_ops()} {
        find_live_steps();
        for (const auto& input : model.get_parameters()) inputs.push_back(tensor_of(input));
        add_aliases(outline, claim_by_name(outline));
        for (const auto& result : model.get_results()) {
            const Port port = result->input_value(0);
            claim({.name = port.get_node()->get_friendly_name(), .type = port.get_node()->get_type_name()},
                  {port});
        }
        if (graph.operators.empty()) throw InputError{"the model computes nothing from its inputs"};
        for (const auto& step : ordered_) {
            if (const auto id = operator_of(*step)) add_step(step, *id);
        }
        for (const auto& result : model.get_results()) {
            outputs.push_back(tensor_of(result->input_value(0)));
            graph.tensors[outputs.back()].is_output = true;
        }
        if (!data_dependent_.empty()) {
            graph.notes.push_back(
                concat("the output sizes of ", listed(data_dependent_, {}, 5),
                       " depend on the data; each counts as its bound, or as 0 if it has none"));
        }
    }

    /// Nothing for an input, a constant or shape arithmetic.
    std::optional<std::size_t> operator_of(const ov::Node& step) const {
        const auto found = owners_.find(&step);
        return found == owners_.end() ? std::nullopt : std::optional{found->second};
    }

    OperatorGraph graph;
    std::vector<Port> ports;                   ///< Of each tensor.
    std::vector<ov::NodeVector> steps;         ///< Of each operator, in order.
    std::vector<std::size_t> inputs, outputs;  ///< The model's, as tensors.

private:
    /// A live step depends on an input's values or is random, and an output depends on its values.
    void find_live_steps() {
        for (const auto& step : ordered_) {
            const std::string_view type = step->get_type_name();
            const auto is_varying = [&](const Port& port) { return varying_.contains(port.get_node()); };
            if (type == "Parameter" || type == "RandomUniform" || type == "Multinomial" ||
                (!reads_static_shape(*step) && std::ranges::any_of(step->input_values(), is_varying))) {
                varying_.insert(step.get());
            }
        }
        for (const auto& step : std::views::reverse(ordered_)) {
            if (!live_.contains(step.get()) && !ov::is_type<ov::op::v0::Result>(step)) continue;
            for (const Port& port : step->input_values()) {
                const auto* source = port.get_node();
                if (varying_.contains(source) && !ov::is_type<ov::op::v0::Parameter>(source))
                    live_.insert(source);
            }
        }
    }

    /// Adds an operator of the live steps that lead to `ends` and belong to no other, if there are any.
    void claim(Operator added, std::vector<Port> ends) {
        const std::size_t claimed = owners_.size();
        while (!ends.empty()) {
            const ov::Node* step = ends.back().get_node();
            ends.pop_back();
            if (!live_.contains(step) || !owners_.emplace(step, graph.operators.size()).second) continue;
            std::ranges::copy(step->input_values(), std::back_inserter(ends));
        }
        if (owners_.size() == claimed) return;
        while (!names_.insert(added.name).second) added.name += concat('_', graph.operators.size());
        graph.operators.push_back(std::move(added));
        steps.emplace_back();
    }

    /// What became of a node of the file.
    struct Fate {
        std::string name;  ///< Its own, or the one that ONNX Runtime makes up.
        std::optional<std::size_t> owner{};
    };

    std::unordered_map<std::string, Port> live_ports_by_name() const {
        std::unordered_map<std::string, Port> named;
        for (const auto& step : ordered_) {
            if (!live_.contains(step.get())) continue;
            for (const Port& port : step->outputs()) {
                for (const std::string& name : port.get_names()) named.emplace(name, port);
            }
        }
        return named;
    }

    std::vector<Fate> claim_by_name(const OnnxOutline& outline) {
        const auto named = live_ports_by_name();
        std::vector<Fate> fates;
        for (std::size_t index = 0; const OnnxNode& node : outline.nodes) {
            fates.push_back({node.name.empty() ? concat(node.type, '_', index) : node.name});
            if (node.type != "Constant") ++index;  // ONNX Runtime makes weights of those
            std::vector<Port> ends;
            for (const std::string& tensor : node.outputs) {
                if (const auto port = named.find(tensor); port != named.end()) ends.push_back(port->second);
            }
            if (ends.empty()) continue;
            const ov::PartialShape& shape = ends[0].get_partial_shape();
            claim({.name = fates.back().name,
                   .type = node.type,
                   .elements = shape.is_static() ? std::optional{elements(shape)} : std::nullopt},
                  ends);
            fates.back().owner = operator_of(*ends[0].get_node());
        }
        return fates;
    }

    /// A node that is no operator, such as shape arithmetic, lends its names to the first that it serves.
    void add_aliases(const OnnxOutline& outline, const std::vector<Fate>& fates) {
        std::unordered_map<std::string_view, std::size_t> first_readers;
        for (std::size_t index = outline.nodes.size(); index-- > 0;) {
            const OnnxNode& node = outline.nodes[index];
            auto id = fates[index].owner;
            for (const std::string& tensor : node.outputs) {
                if (!id && first_readers.contains(tensor)) id = first_readers[tensor];
            }
            if (!id || node.type == "Constant") continue;
            for (const std::string& tensor : node.inputs) first_readers[tensor] = *id;
            auto& aliases = graph.operators[*id].aliases;
            aliases.push_back(fates[index].name);
            aliases.insert(aliases.end(), node.outputs.begin(), node.outputs.end());
        }
    }

    void add_step(const std::shared_ptr<ov::Node>& step, std::size_t id) {
        Operator& owner = graph.operators[id];
        steps[id].push_back(step);
        owner.parts.emplace_back(step->get_type_name());
        // A name that OpenVINO makes up differs from one process to the next.
        if (step->get_friendly_name() != step->get_name()) owner.aliases.push_back(step->get_friendly_name());
        owner.macs += macs_of(*step);
        if (std::isnan(owner.macs)) {
            throw InputError{"the work of ", owner.type, " '", owner.name,
                             "' depends on the data and has no bound; export the model without that part"};
        }
        for (const Port& port : step->input_values()) {
            if (!varying_.contains(port.get_node()) || operator_of(*port.get_node()) == id) continue;
            const std::size_t tensor = tensor_of(port);
            if (std::ranges::count(owner.inputs, tensor) == 0) owner.inputs.push_back(tensor);
        }
    }

    std::size_t tensor_of(const Port& port) {
        const auto [entry, is_new] = tensor_ids_.emplace(port, ports.size());
        if (!is_new) return entry->second;
        auto producer = operator_of(*port.get_node());
        // An output that is constant still needs an operator to give it.
        if (!varying_.contains(port.get_node())) producer = graph.operators.size() - 1;
        if (producer && port.get_partial_shape().is_dynamic())
            data_dependent_.push_back(graph.operators[*producer].name);
        const double bits =
            elements(port.get_partial_shape()) * static_cast<double>(port.get_element_type().bitwidth());
        graph.tensors.push_back({.producer = producer, .bytes = std::isnan(bits) ? 0 : std::ceil(bits / 8)});
        ports.push_back(port);
        return entry->second;
    }

    ov::NodeVector ordered_;
    std::unordered_set<const ov::Node*> varying_, live_;
    std::unordered_map<const ov::Node*, std::size_t> owners_;
    std::unordered_set<std::string> names_;
    std::map<Port, std::size_t> tensor_ids_;
    std::vector<std::string> data_dependent_;
};

}  // namespace dsekit::soc::detail

#pragma once

#include <dsekit/domains/soc/import/options.hpp>
#include <dsekit/domains/soc/openvino/onnx_outline.hpp>

#include <openvino/op/constant.hpp>
#include <openvino/op/convert.hpp>
#include <openvino/pass/constant_folding.hpp>
#include <openvino/runtime/core.hpp>

#include <set>
#include <sstream>

namespace dsekit::soc::detail {

/// OpenVINO's message on one line, without the places in its source.
inline std::string cause_of(const std::exception& error) {
    std::istringstream lines{error.what()};
    std::string cause;
    for (std::string line; std::getline(lines, line);) {
        const bool is_place = line.starts_with("Exception from ") || line.starts_with("Check '");
        if (!is_place && !trimmed(line).empty()) cause += concat(cause.empty() ? "" : " ", trimmed(line));
    }
    return cause.empty() ? error.what() : cause;
}

/// Runs `action`, and throws whatever else it throws as an InputError that starts with `what`.
template <std::invocable Action>
decltype(auto) blaming_input(std::string_view what, Action&& action) {
    try {
        return std::forward<Action>(action)();
    } catch (const InputError&) {
        throw;
    } catch (const std::exception& error) {
        throw InputError{what, ": ", cause_of(error)};
    }
}

inline void check_weight_files(const OnnxOutline& outline, const std::filesystem::path& folder) {
    for (const auto& [name, needed] : outline.weight_files) {
        const auto file = folder / name;
        if (!is_regular_file(file))
            throw InputError{"its weights are in ", file.string(), ", which is missing"};
        if (file_size(file) < needed)
            throw InputError{file.string(), " is cut short: it has ", file_size(file), " of ", needed,
                             " bytes"};
    }
}

/// Refuses options that name nothing in the model, or give a negative size.
inline void check_names(const OnnxOutline& outline, const ImportOptions& options) {
    std::set<std::string> dimensions;
    for (const auto& [input, axes] : outline.axes) dimensions.insert(axes.begin(), axes.end());
    dimensions.erase("");
    for (const auto& [name, size] : options.dimensions) {
        if (!dimensions.contains(name)) throw unknown("dynamic dimension", name, dimensions);
        if (size < 0) throw InputError{"dimension '", name, "' must be 0 or more, not ", size};
    }
    for (const auto& [input, shape] : options.shapes) {
        if (!outline.axes.contains(input))
            throw unknown("input", input, outline.axes, [](const auto& entry) { return entry.first; });
        if (std::ranges::any_of(shape, [](std::int64_t size) { return size < 0; }))
            throw InputError{"the shape of '", input, "' has a negative size"};
    }
}

/// The shape of an input under the options. Adds to `wanted` the options that would fix the rest.
inline ov::PartialShape input_shape(const ov::op::v0::Parameter& input, const OnnxOutline& outline,
                                    const ImportOptions& options, std::set<std::string>& wanted) {
    const std::string& name = input.get_friendly_name();
    ov::PartialShape shape = input.get_partial_shape();
    if (const auto given = options.shapes.find(name); given != options.shapes.end()) {
        if (shape.rank().is_static() && shape.size() != given->second.size())
            throw InputError{"input '", name, "' has ", shape.size(), " axes, not ", given->second.size()};
        return {given->second};
    }
    if (shape.is_static()) return shape;
    if (shape.rank().is_dynamic()) {
        wanted.insert(concat("--shape ", name, "=NxNx..."));
        return shape;
    }
    std::string pattern;
    bool unnamed = false;
    std::set<std::string> named;
    for (std::size_t axis = 0; ov::Dimension & size : shape) {
        const std::string& dimension = outline.axes.at(name).at(axis++);
        if (options.dimensions.contains(dimension)) size = options.dimensions.at(dimension);
        pattern += size.is_static() ? concat('x', size.get_length()) : "xN";
        if (size.is_static()) continue;
        unnamed |= dimension.empty();
        named.insert(concat("--dim ", dimension, "=N"));
    }
    if (unnamed) named = {concat("--shape ", name, '=', pattern.substr(1))};
    wanted.merge(named);
    return shape;
}

inline void fix_shapes(ov::Model& model, const OnnxOutline& outline, const ImportOptions& options) {
    std::set<std::string> wanted;
    std::map<ov::Output<ov::Node>, ov::PartialShape> shapes;
    for (const auto& input : model.get_parameters())
        shapes[input] = input_shape(*input, outline, options, wanted);
    if (!wanted.empty()) {
        std::string flags;
        for (const std::string& flag : wanted) flags += ' ' + flag;
        throw InputError{"the model has dynamic dimensions; give a size for each N in", flags,
                         R"( ("dimensions" and "shapes" in a study file or in C++))"};
    }
    blaming_input("the model cannot take these shapes", [&] { model.reshape(shapes); });
}

/// Computes the shapes that follow only from evaluating constants. Compressed weights stay compressed.
inline void fold_constants(const std::shared_ptr<ov::Model>& model) {
    for (const auto& node : model->get_ops()) {
        if (ov::is_type<ov::op::v0::Convert>(node) && node->get_input_element_type(0).size() <= 2 &&
            node->get_output_element_type(0).is_real() &&
            ov::is_type<ov::op::v0::Constant>(node->get_input_node_ptr(0))) {
            ov::pass::disable_constant_folding(node);
        }
    }
    ov::pass::ConstantFolding{}.run_on_model(model);
    model->validate_nodes_and_infer_types();
}

/// The model, with every shape static that does not depend on the values of its inputs.
inline std::shared_ptr<ov::Model> read_static_model(const std::filesystem::path& path,
                                                    const OnnxOutline& outline,
                                                    const ImportOptions& options) {
    check_weight_files(outline, path.parent_path());
    check_names(outline, options);
    // A model's code may lie in the reader's library, which is unloaded with the last Core.
    static const ov::Core core;
    auto model = blaming_input("OpenVINO cannot read the model", [&] { return core.read_model(path); });
    fix_shapes(*model, outline, options);
    if (model->is_dynamic())
        blaming_input("the model cannot take these shapes", [&] { fold_constants(model); });
    return model;
}

}  // namespace dsekit::soc::detail

#pragma once

// OpenVINO's reader gives a model's meaning, but not the names of its dimensions or of all its nodes, which
// options and profiles use. They are read here, passing over the weights. Field numbers are onnx.proto's.

#include <dsekit/io/file.hpp>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <protozero/pbf_reader.hpp>

#include <map>
#include <string>
#include <vector>

namespace dsekit::soc::detail {

struct OnnxNode {
    std::string name;  ///< May be empty.
    std::string type;
    std::vector<std::string> inputs;
    std::vector<std::string> outputs;
};

struct OnnxOutline {
    std::vector<OnnxNode> nodes;
    /// For each input, the name of each axis, or "".
    std::map<std::string, std::vector<std::string>> axes;
    /// The files of external weights, each with the least size that holds them.
    std::map<std::string, std::uintmax_t> weight_files;
};

/// The strings or messages in one field of a message.
inline std::vector<std::string_view> proto_fields(std::string_view message, protozero::pbf_tag_type number) {
    std::vector<std::string_view> found;
    protozero::pbf_reader reader{message.data(), message.size()};
    while (reader.next(number, protozero::pbf_wire_type::length_delimited)) {
        const auto view = reader.get_view();
        found.emplace_back(view.data(), view.size());
    }
    return found;
}

/// Empty if the field is absent.
inline std::string_view proto_field(std::string_view message, protozero::pbf_tag_type number) {
    const auto found = proto_fields(message, number);
    return found.empty() ? "" : found.back();
}

inline void add_weight_file(std::string_view initializer, OnnxOutline& outline) {
    std::string location;
    std::uintmax_t end = 0;
    for (const auto entry : proto_fields(initializer, 13)) {
        const auto key = proto_field(entry, 1);
        const auto value = proto_field(entry, 2);
        std::uintmax_t bytes = 0;
        if (key == "location") location = value;
        if (key == "offset" || key == "length") std::from_chars(value.begin(), value.end(), bytes);
        end += bytes;
    }
    if (!location.empty()) outline.weight_files[location] = std::max(outline.weight_files[location], end);
}

inline OnnxOutline outline_of(std::string_view graph) {
    OnnxOutline outline;
    for (const auto node : proto_fields(graph, 1)) {
        const auto inputs = proto_fields(node, 1);
        const auto outputs = proto_fields(node, 2);
        outline.nodes.push_back({.name = std::string{proto_field(node, 3)},
                                 .type = std::string{proto_field(node, 4)},
                                 .inputs = {inputs.begin(), inputs.end()},
                                 .outputs = {outputs.begin(), outputs.end()}});
    }
    for (const auto input : proto_fields(graph, 11)) {
        auto& axes = outline.axes[std::string{proto_field(input, 1)}];
        const auto tensor_type = proto_field(proto_field(input, 2), 1);
        const auto shape = proto_field(tensor_type, 2);
        for (const auto axis : proto_fields(shape, 1)) axes.emplace_back(proto_field(axis, 2));
    }
    for (const auto initializer : proto_fields(graph, 5)) add_weight_file(initializer, outline);
    return outline;
}

/// Throws InputError, with the path, unless the file is a whole ONNX model.
inline OnnxOutline read_outline(const std::filesystem::path& path) {
    namespace ipc = boost::interprocess;
    if (!is_regular_file(path) || !std::ifstream{path} || is_empty(path)) {
        read_file(path);  // names the cause, if it cannot be read
        throw InputError{path.string(), ": the file is empty, or is a pipe"};
    }
    const ipc::mapped_region region{ipc::file_mapping{path.c_str(), ipc::read_only}, ipc::read_only};
    const std::string_view model{static_cast<const char*>(region.get_address()), region.get_size()};
    if (model.starts_with("version https://git-lfs"))
        throw InputError{path.string(), ": this is a Git LFS pointer; `git lfs pull` fetches the model"};
    const bool starts_with_ir_version = model.starts_with('\x08');
    const std::string fault =
        starts_with_ir_version ? ": the ONNX model is cut short or damaged" : ": this is not an ONNX model";
    try {
        const auto graph = proto_field(model, 7);
        const auto opsets = proto_fields(model, 8);
        if (graph.empty() || opsets.empty()) throw InputError{path.string(), fault};
        return outline_of(graph);
    } catch (const protozero::exception&) {
        throw InputError{path.string(), fault};
    }
}

}  // namespace dsekit::soc::detail

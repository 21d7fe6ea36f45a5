#pragma once

// Designs as rows: one value for each slot's path.

#include <dsekit/io/design_json.hpp>

#include <map>
#include <string>

namespace dsekit {

using FlatDesign = std::map<std::string, Value, std::less<>>;

/// Calls `visit(path, value)` for each scalar of a JSON design, and for each list's length under "PATH.size".
/// `path` is that of the design, and is left as it was.
template <std::invocable<const std::string&, Value> Visit>
void for_each_scalar(const json::value& design, std::string& path, const Visit& visit) {
    const std::size_t length = path.size();
    const auto descend = [&](const json::value& part, const Printable auto&... step) {
        (append(path, step), ...);
        for_each_scalar(part, path, visit);
        path.resize(length);
    };
    if (const auto* fields = design.if_object()) {
        for (const auto& field : *fields) descend(field.value(), length == 0 ? "" : ".", field.key());
    } else if (const auto* items = design.if_array()) {
        descend(json::value(std::ssize(*items)), ".size");
        for (std::size_t i = 0; i < items->size(); ++i) descend((*items)[i], '[', i, ']');
    } else if (auto value = to_value(design)) {
        visit(path, *std::move(value));
    }
}

/// Adds those scalars to `flat`.
inline void flatten_design(const json::value& design, FlatDesign& flat) {
    std::string root;
    for_each_scalar(design, root,
                    [&](const std::string& path, Value value) { flat.emplace(path, std::move(value)); });
}

}  // namespace dsekit

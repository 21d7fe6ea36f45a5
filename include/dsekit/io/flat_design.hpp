#pragma once

// Designs as rows: one value for each slot's path.

#include <dsekit/io/design_json.hpp>

#include <map>
#include <string>

namespace dsekit {

using FlatDesign = std::map<std::string, Value, std::less<>>;

/// Adds the scalars of a JSON design to `flat` under their paths, and each list's length under "PATH.size".
inline void flatten_design(const json::value& design, FlatDesign& flat, const std::string& path = "") {
    if (const auto* fields = design.if_object()) {
        for (const auto& [name, field] : *fields)
            flatten_design(field, flat, concat(path, path.empty() ? "" : ".", name));
    } else if (const auto* items = design.if_array()) {
        flat.emplace(path + ".size", items->size());
        for (std::size_t i = 0; i < items->size(); ++i)
            flatten_design((*items)[i], flat, concat(path, '[', i, ']'));
    } else if (auto value = to_value(design)) {
        flat.emplace(path, *std::move(value));
    }
}

}  // namespace dsekit

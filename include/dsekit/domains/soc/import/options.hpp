#pragma once

#include <dsekit/io/json_view.hpp>

#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace dsekit::soc {

/// How a model becomes a workload.
struct ImportOptions {
    std::map<std::string, std::int64_t> dimensions{};           ///< The size of each named dynamic dimension.
    std::map<std::string, std::vector<std::int64_t>> shapes{};  ///< By input; overrides `dimensions`.
    /// The most nodes. If left out, a model of up to 100 operators keeps them apart, and a larger one
    /// gets 32.
    std::optional<std::size_t> blocks{};
};

/// Reads the keys "dimensions", "shapes" and "blocks", and ignores any other.
inline ImportOptions read_import_options(const JsonView& object) {
    ImportOptions options;
    if (const auto dimensions = object.find("dimensions")) {
        for (const auto& [name, size] : dimensions->members()) options.dimensions[name] = size.integer();
    }
    if (const auto shapes = object.find("shapes")) {
        for (const auto& [input, sizes] : shapes->members()) {
            auto& shape = options.shapes[input];
            for (const JsonView& size : sizes.items()) shape.push_back(size.integer());
        }
    }
    if (const auto blocks = object.find("blocks")) options.blocks = blocks->integer<std::size_t>();
    return options;
}

}  // namespace dsekit::soc

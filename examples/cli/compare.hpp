#pragma once

#include "commands.hpp"

namespace dsekit {
class Catalog;
}

namespace cli {

/// What is not given keeps its default, or in going on with a folder its last value.
struct CompareArguments {
    std::vector<std::string> problems;  ///< Or the folder of a comparison.
    std::vector<std::string> settings;  ///< KEY=VALUE.
    std::vector<std::string> policies;
    std::string folder;
    std::optional<std::size_t> seeds;
    std::optional<std::size_t> budget;
    std::optional<std::size_t> starts;
    std::optional<std::size_t> jobs;
    std::vector<double> reference;
    std::optional<bool> logarithmic;
    std::optional<double> within;
    std::optional<double> target;
    std::optional<double> alpha;
    ModelArguments models;
};

void compare(const CompareArguments&, bool as_json);
void add_outside(dsekit::Catalog&);

}  // namespace cli

#pragma once

#include <dsekit/domains/soc/workload.hpp>
#include <dsekit/support/rng.hpp>

#include <cmath>

namespace graphs {

/// Nodes of 10 MMAC to 10 GMAC that each read two of the `reach` nodes before them. A short reach makes a
/// deep graph, and a long one a wide graph.
inline dsekit::soc::Workload random(std::size_t size, std::size_t reach, std::uint64_t seed) {
    dsekit::Rng rng{seed};
    std::vector<dsekit::soc::Node> nodes;
    std::vector<dsekit::soc::Edge> edges;
    for (std::size_t node = 0; node < size; ++node) {
        nodes.push_back({.name = dsekit::concat('n', node),
                         .macs = std::pow(10, rng.uniform(7, 10)),
                         .output_bytes = std::pow(10, rng.uniform(4, 7))});
        for (int input = 0; input < 2 && node > 0; ++input) {
            const std::size_t from = node - 1 - rng.below(std::min(node, reach));
            edges.push_back({from, node, nodes[from].output_bytes});
        }
    }
    return {std::move(nodes), std::move(edges)};
}

/// A chain of short nodes beside as many longer ones that depend on nothing. The chain leaves many gaps that
/// none of those fits in, which is the worst case for insertion.
inline dsekit::soc::Workload gappy(std::size_t size) {
    std::vector<dsekit::soc::Node> nodes;
    std::vector<dsekit::soc::Edge> edges;
    for (std::size_t node = 0; node < size; ++node) {
        nodes.push_back({.name = dsekit::concat('n', node), .macs = node < size / 2 ? 1e8 : 1e10});
        if (node > 0 && node < size / 2) edges.push_back({node - 1, node, 1e4});
    }
    return {std::move(nodes), std::move(edges)};
}

}  // namespace graphs

#pragma once

#include <dsekit/domains/array/model/machine.hpp>

#include <concepts>
#include <cstdint>
#include <span>
#include <vector>

namespace dsekit::chiplet_array {

/// Compass's encoding. Layers are issued segment by segment, and within a segment one micro-batch after
/// another. A cell is one layer of one micro-batch. Every mapping is legal.
struct Mapping {
    std::vector<std::uint8_t> cuts;      ///< For each layer but the last: whether a segment ends after it.
    std::vector<std::uint8_t> chiplets;  ///< For each cell: by micro-batch, then by layer.

    /// One segment, on the first chiplet.
    explicit Mapping(const Graph& graph) : cuts(graph.layers.size() - 1), chiplets(graph.cells()) {}

    bool operator==(const Mapping&) const = default;

    std::size_t layers() const { return cuts.size() + 1; }
    std::size_t micro_batches() const { return chiplets.size() / layers(); }
    std::uint8_t& at(std::size_t micro_batch, std::size_t layer) {
        return chiplets[micro_batch * layers() + layer];
    }
    std::uint8_t at(std::size_t micro_batch, std::size_t layer) const {
        return chiplets[micro_batch * layers() + layer];
    }
    std::span<std::uint8_t> row(std::size_t micro_batch) {
        return std::span{chiplets}.subspan(micro_batch * layers(), layers());
    }

    /// Calls `visit(first, end)` with the layers of each segment.
    template <std::invocable<std::size_t, std::size_t> Visit>
    void each_segment(Visit visit) const {
        for (std::size_t first = 0, end = 1; end <= layers(); ++end) {
            if (end == layers() || cuts[end - 1] != 0) visit(std::exchange(first, end), end);
        }
    }
};

/// Deals the layers to the chiplets in turn, with a cut after every `segment` of them.
inline Mapping round_robin(const Machine& machine, std::size_t segment) {
    Mapping mapping{machine.graph};
    for (std::size_t cell = 0; cell < mapping.chiplets.size(); ++cell)
        mapping.chiplets[cell] = static_cast<std::uint8_t>(cell % mapping.layers() % machine.chiplets());
    for (std::size_t end = segment; end < mapping.layers(); end += segment) mapping.cuts[end - 1] = 1;
    return mapping;
}

inline Mapping pipeline_mapping(const Machine& machine) { return round_robin(machine, machine.chiplets()); }
inline Mapping layerwise_mapping(const Machine& machine) { return round_robin(machine, 1); }

}  // namespace dsekit::chiplet_array

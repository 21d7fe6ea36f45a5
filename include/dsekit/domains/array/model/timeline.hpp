#pragma once

#include <dsekit/domains/array/model/machine.hpp>

#include <cstdint>
#include <vector>

namespace dsekit::chiplet_array {

/// Bytes that a cell takes from another chiplet's buffer.
struct Handover {
    std::size_t from;
    std::int64_t bytes;
};

/// One layer of one micro-batch, as it ran.
struct Cell {
    static constexpr std::uint32_t none = UINT32_MAX;

    Work work{};
    std::int64_t start = 0;
    std::int64_t end = 0;
    std::uint32_t issued = 0;      ///< Its place in the order of issue.
    std::uint32_t evicted = none;  ///< The place of the next cell on its chiplet.
    std::uint32_t next = none;     ///< That cell.
    std::uint32_t first_handover = 0;
    std::uint32_t end_handover = 0;
    std::uint8_t chiplet = 0;
    bool resident = false;  ///< Its weights are still there from another micro-batch.
};

struct Timeline {
    std::vector<Cell> cells;           ///< By micro-batch, then by layer.
    std::vector<std::uint32_t> first;  ///< The first cell of each chiplet.
    std::vector<Handover> handovers;
};

}  // namespace dsekit::chiplet_array

#pragma once

// One operation on one chiplet: how it is tiled to fit the global buffer, and what that costs.

#include <dsekit/domains/array/model/constants.hpp>
#include <dsekit/domains/array/model/mends.hpp>
#include <dsekit/domains/array/model/tile.hpp>

#include <cmath>
#include <optional>
#include <utility>

namespace dsekit::chiplet_array {

/// An operation with an m x n result. An elementwise one has its number of operands as k, so that its input
/// is m * k * n bytes.
struct Shape {
    bool is_gemm;
    std::int64_t m;
    std::int64_t k;
    std::int64_t n;

    static Shape gemm(std::int64_t m, std::int64_t k, std::int64_t n) { return {true, m, k, n}; }
    static Shape unary(std::int64_t m, std::int64_t n) { return {false, m, 1, n}; }
    static Shape binary(std::int64_t m, std::int64_t n) { return {false, m, 2, n}; }

    std::int64_t input() const { return is_gemm ? m * k : m * k * n; }
    std::int64_t weights() const { return is_gemm ? k * n : 0; }
    std::int64_t output() const { return m * n; }
    std::int64_t bytes() const { return input() + weights() + output(); }
    auto operator<=>(const Shape&) const = default;
};

struct Tiling {
    Shape tile;
    std::int64_t input_fetches = 1;
    std::int64_t weight_fetches = 1;
};

/// All that follows from a shape and a chiplet, wherever the chiplet is. Sizes are in bytes.
struct OperationCost {
    Shape shape;
    Tiling tiling;
    std::int64_t cycles;
    double compute_pj;
    double buffer_pj;       ///< Without the weights.
    double weight_fill_pj;  ///< Saved if the weights are resident.

    /// The part of the result that stays in the buffer.
    std::int64_t kept() const { return tiling.tile.output(); }
    bool holds_weights() const { return tiling.tile.weights() == shape.weights(); }
    std::int64_t tiles() const {
        const Shape& tile = tiling.tile;
        return ceil_div(shape.m, tile.m) * ceil_div(shape.k, tile.k) * ceil_div(shape.n, tile.n);
    }
};

namespace detail {

inline Tiling refetching(const Shape& whole, std::int64_t m, std::int64_t k, std::int64_t n) {
    return {Shape::gemm(m, k, n), ceil_div(whole.n, n), ceil_div(whole.m, m)};
}

/// Compass's rule: shorten K while the whole result fits, and after that take slices one deep.
inline Tiling sliced(const Shape& whole, std::int64_t room) {
    const auto [is_gemm, m, k, n] = whole;
    if (m * n + m + n <= room) return refetching(whole, m, (room - m * n) / (m + n), n);
    if (2 * n + 1 <= room) return refetching(whole, (room - n) / (n + 1), 1, n);
    return refetching(whole, 1, 1, (room - 1) / 2);
}

/// The size that cuts `total` into as many parts as `most` does, as evenly as possible.
inline std::int64_t evened(std::int64_t total, std::int64_t most) {
    return ceil_div(total, ceil_div(total, most));
}

/// The tallest block of this width and at least this depth, if one worth computing fits.
inline std::optional<Tiling> block(const Shape& whole, std::int64_t room, std::int64_t depth,
                                   std::int64_t n) {
    constexpr std::int64_t least_rows = 256;  // assumed
    const std::int64_t most_rows = (room - depth * n) / (depth + n);
    if (most_rows < std::min(whole.m, least_rows)) return std::nullopt;
    const std::int64_t m = evened(whole.m, most_rows);
    Tiling tiling = refetching(whole, m, evened(whole.k, (room - m * n) / (m + n)), n);
    if (tiling.tile.k == whole.k) {
        // A panel of full depth stays while the other operand streams past it.
        const bool weights_stay =
            (tiling.weight_fetches - 1) * whole.weights() >= (tiling.input_fetches - 1) * whole.input();
        (weights_stay ? tiling.weight_fetches : tiling.input_fetches) = 1;
    }
    return tiling;
}

/// The blocks that fetch the fewest bytes. Of equal ones the widest, and then the deepest.
inline Tiling blocked(const Shape& whole, std::int64_t room) {
    constexpr std::int64_t least_columns = 256;  // assumed
    constexpr std::int64_t least_depth = 512;    // the rows of the largest MAC array
    const auto fetched = [&](const Tiling& tiling) {
        return tiling.input_fetches * whole.input() + tiling.weight_fetches * whole.weights();
    };
    std::optional<Tiling> best;
    for (std::int64_t parts = 1; parts <= ceil_div(whole.n, least_columns); ++parts) {
        for (const std::int64_t depth : {whole.k, std::min(whole.k, least_depth)}) {
            const auto tiling = block(whole, room, depth, ceil_div(whole.n, parts));
            if (tiling && (!best || fetched(*tiling) < fetched(*best))) best = tiling;
        }
    }
    return best.value();  // the narrowest block fits the smallest buffer
}

inline Tiling tiling_of(const Shape& whole, std::int64_t room, const Mends& mends) {
    if (whole.bytes() <= room) return {whole};
    if (whole.is_gemm) return mends.tiling ? blocked(whole, room) : sliced(whole, room);
    const std::int64_t elements = room / (whole.k + 1);
    return {{false, std::max<std::int64_t>(elements / whole.n, 1), whole.k, std::min(whole.n, elements)}};
}

/// The sum over a gemm's tiles. Unless `exact`, a short last tile costs as much as a full one.
inline TileCost all_tiles(const Chiplet& chiplet, const Shape& whole, const Shape& tile, bool exact) {
    using Parts = boost::container::static_vector<std::pair<std::int64_t, std::int64_t>, 2>;  // size, count
    const auto parts = [&](std::int64_t total, std::int64_t size) {
        if (!exact || total % size == 0) return Parts{{size, ceil_div(total, size)}};
        return Parts{{size, total / size}, {total % size, 1}};
    };
    TileCost sum{};
    for (const auto& [m, down] : parts(whole.m, tile.m)) {
        for (const auto& [k, deep] : parts(whole.k, tile.k)) {
            for (const auto& [n, across] : parts(whole.n, tile.n)) {
                const TileCost one = tile_cost(chiplet, {m, k, n});
                sum.cycles += one.cycles * down * deep * across;
                sum.energy_pj += one.energy_pj * static_cast<double>(down * deep * across);
            }
        }
    }
    return sum;
}

}  // namespace detail

inline OperationCost operation_cost(const Shape& shape, const Chiplet& chiplet, const Mends& mends,
                                    const Constants& constants = {}) {
    const Tiling tiling = detail::tiling_of(shape, chiplet.glb_bytes(), mends);
    const Shape& counted = mends.full_work ? shape : tiling.tile;
    const auto buffer_pj = [&](double per_byte, std::int64_t bytes) {
        return per_byte * chiplet.glb_mib * static_cast<double>(bytes);
    };
    OperationCost cost{
        .shape = shape,
        .tiling = tiling,
        .cycles = ceil_div(counted.input(), chiplet.macs() / 16),
        .compute_pj = constants.vector_pj * static_cast<double>(counted.input()),
        .buffer_pj = buffer_pj(constants.glb_read_pj, shape.output()) +
                     buffer_pj(constants.glb_write_pj, tiling.input_fetches * counted.input()),
        .weight_fill_pj = buffer_pj(constants.glb_write_pj, tiling.weight_fetches * counted.weights())};
    if (shape.is_gemm) {
        const bool ws = chiplet.dataflow == Dataflow::weight_stationary;
        const TileCost tiles = detail::all_tiles(chiplet, shape, tiling.tile, mends.full_work);
        cost.cycles = std::llround(static_cast<double>(tiles.cycles) *
                                   (ws ? constants.ws_cycles : constants.os_cycles));
        cost.compute_pj = tiles.energy_pj * (ws ? constants.ws_energy : constants.os_energy);
    }
    return cost;
}

}  // namespace dsekit::chiplet_array

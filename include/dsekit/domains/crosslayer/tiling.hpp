#pragma once

// A product cut into tiles. There are at most eight shapes of tile, so runs of them are counted, never
// listed.

#include <dsekit/domains/crosslayer/design.hpp>

#include <algorithm>
#include <array>

namespace dsekit::crosslayer {

/// One dimension in pieces of one side. The remainder enlarges the last piece.
struct Cut {
    constexpr Cut(Count whole, Count piece)
        : length{whole}, side{piece}, pieces{std::max<Count>(1, whole / piece)} {}

    Count length;
    Count side;
    Count pieces;

    constexpr bool is_last(Count piece) const { return piece == pieces - 1; }
    constexpr Count start(Count piece) const { return piece < pieces ? piece * side : length; }
    constexpr Count size(Count piece) const { return start(piece + 1) - start(piece); }
};

/// A tile's piece of each dimension. Tiles are numbered with M outermost and N innermost; the end is {pieces,
/// 0, 0}.
struct Position {
    Count m = 0;
    Count k = 0;
    Count n = 0;

    bool operator==(const Position&) const = default;
};

/// The tiles from `begin` up to `end`.
struct Run {
    Position begin;
    Position end;
};

/// By shape: bits 2, 1 and 0 of the index say whether a tile is in the last piece of M, of K and of N.
template <std::destructible T>
using PerShape = std::array<T, 8>;

/// The elements of each matrix that a run touches, each counted once.
struct Footprint {
    Count inputs = 0;
    Count weights = 0;
    Count outputs = 0;
    Count rows = 0;     ///< Pieces of M.
    Count columns = 0;  ///< Pieces of N.
};

struct Tiling {
    constexpr Tiling(const Gemm& gemm, Count side, bool split_k)
        : m{gemm.m, side}, k{gemm.k, split_k ? side : gemm.k}, n{gemm.n, side} {}

    Cut m;
    Cut k;
    Cut n;

    constexpr Count tiles() const { return m.pieces * k.pieces * n.pieces; }
    constexpr Position end() const { return {m.pieces, 0, 0}; }
    constexpr Count number(const Position& at) const { return (at.m * k.pieces + at.k) * n.pieces + at.n; }
    constexpr Position position(Count tile) const {
        return {tile / n.pieces / k.pieces, tile / n.pieces % k.pieces, tile % n.pieces};
    }
    constexpr Position next(const Position& at) const {
        if (!n.is_last(at.n)) return {at.m, at.k, at.n + 1};
        return k.is_last(at.k) ? Position{at.m + 1, 0, 0} : Position{at.m, at.k + 1, 0};
    }

    constexpr std::size_t shape_at(const Position& at) const {
        return (m.is_last(at.m) ? 4 : 0) + (k.is_last(at.k) ? 2 : 0) + (n.is_last(at.n) ? 1 : 0);
    }
    constexpr Gemm shape(std::size_t index) const {
        const auto size = [&](const Cut& cut, std::size_t bit) {
            return (index & bit) != 0 ? cut.size(cut.pieces - 1) : cut.side;
        };
        return {size(m, 4), size(k, 2), size(n, 1)};
    }

    constexpr PerShape<Count> shapes_in(const Run& run) const {
        PerShape<Count> counts{};
        add_shapes_before(run.end, 1, counts);
        add_shapes_before(run.begin, -1, counts);
        return counts;
    }

    /// Of a run that is not empty.
    constexpr Footprint footprint(const Run& run) const {
        const auto& [begin, end] = run;
        const auto inputs_before = [&](Count row, Count depth) {
            return m.start(row) * k.length + m.size(row) * k.start(depth);
        };
        const auto weights_before = [&](const Position& at) {
            return (at.m * k.length + k.start(at.k)) * n.length + k.size(at.k) * n.start(at.n);
        };
        return {.inputs = inputs_before(end.m, end.k + (end.n > 0 ? 1 : 0)) - inputs_before(begin.m, begin.k),
                .weights = std::min(k.length * n.length, weights_before(end) - weights_before(begin)),
                .outputs = outputs_of(run),
                .rows = end.m - begin.m + (end.k + end.n > 0 ? 1 : 0),
                .columns = std::min(n.pieces, number(end) - number(begin))};
    }

private:
    constexpr void add_shapes_before(const Position& at, Count sign, PerShape<Count>& counts) const {
        const auto add_lines = [&](std::size_t shape, Count lines) {
            counts[shape] += sign * lines * (n.pieces - 1);
            counts[shape + 1] += sign * lines;
        };
        const auto add_rows = [&](std::size_t shape, Count rows) {
            add_lines(shape, rows * (k.pieces - 1));
            add_lines(shape + 2, rows);
        };
        add_rows(0, std::min(at.m, m.pieces - 1));
        add_rows(4, at.m / m.pieces);
        add_lines(shape_at(at) & 4U, at.k);
        counts[shape_at(at) & 6U] += sign * at.n;
    }

    constexpr Count outputs_of(const Run& run) const {
        const auto& [begin, end] = run;
        const auto in_row = [&](Count row, const Position& from, const Position& to) {
            return m.size(row) *
                   std::min(n.length, (to.k - from.k) * n.length + n.start(to.n) - n.start(from.n));
        };
        if (begin.m == end.m) return in_row(begin.m, begin, end);
        return in_row(begin.m, begin, {.k = k.pieces}) + (m.start(end.m) - m.start(begin.m + 1)) * n.length +
               in_row(end.m, {}, end);
    }
};

}  // namespace dsekit::crosslayer

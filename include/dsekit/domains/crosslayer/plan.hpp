#pragma once

// Which tiles each die gets, and what they amount to. None of it depends on SRAM, memory or packaging.

#include <dsekit/domains/crosslayer/dies.hpp>
#include <dsekit/domains/crosslayer/indices.hpp>
#include <dsekit/domains/crosslayer/mends.hpp>
#include <dsekit/domains/crosslayer/tiling.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <span>

namespace dsekit::crosslayer {

/// One die's share of a product. Sizes are in elements, summed over its tiles unless they are a footprint.
struct Work {
    PerShape<Count> shapes{};
    Footprint footprint;
    Count tiles = 0;
    Count macs = 0;
    Count cycles = 0;  ///< Without stalls.
    Count inputs = 0;
    Count weights = 0;
    Count outputs = 0;
    Count sram_accesses = 0;  ///< By the array.
    Count ramp_bytes = 0;     ///< One array's worth of each matrix: what double buffering cannot hide.
};

struct Plan {
    Tiling tiling;
    Dataflow dataflow;
    PerChiplet<Work> work;
};

namespace detail {

using Runs = std::array<Run, max_chiplets>;

/// How each shape of tile folds onto one size of array.
class TileTable {
public:
    struct Entry {
        Count cycles = 0;
        Count sram_accesses = 0;
    };

    TileTable(const Tiling& tiling, Dataflow dataflow, int array) : array_{array} {
        const PerShape<Count> present = tiling.shapes_in({{}, tiling.end()});
        for (std::size_t shape = 0; shape < entries_.size(); ++shape) {
            if (present[shape] == 0) continue;
            const systolic::Folding folding{tiling.shape(shape), dataflow, array, array};
            entries_[shape] = {folding.stall_free_cycles(),
                               folding.ifmap_reads() + folding.filter_reads() + folding.ofmap_writes()};
        }
        for (std::size_t line = 0; line < lines_.size(); ++line) {
            lines_[line] = (tiling.n.pieces - 1) * entries_[2 * line].cycles + entries_[2 * line + 1].cycles;
        }
        row_ = (tiling.k.pieces - 1) * lines_[0] + lines_[1];
        total_ = (tiling.m.pieces - 1) * row_ + (tiling.k.pieces - 1) * lines_[2] + lines_[3];
    }

    int array() const { return array_; }
    const Entry& operator[](std::size_t shape) const { return entries_[shape]; }

    /// The cycles of all tiles from `at` on.
    Count cycles_from(const Tiling& tiling, const Position& at) const {
        if (at.m == tiling.m.pieces) return 0;
        const std::size_t shape = tiling.shape_at(at);
        return total_ - at.m * row_ - at.k * lines_[(shape & 4U) / 2] - at.n * entries_[shape & 6U].cycles;
    }

    /// The furthest position with at least so many cycles still to go, which must be some.
    Position leaving(const Tiling& tiling, Count cycles) const {
        Count done = total_ - cycles;
        const auto take = [&](const Cut& cut, Count each) {
            const Count pieces = cut.pieces == 1 ? 0 : std::min(cut.pieces - 1, done / each);
            done -= pieces * each;
            return pieces;
        };
        Position at{.m = take(tiling.m, row_)};
        at.k = take(tiling.k, lines_[(tiling.shape_at(at) & 4U) / 2]);
        at.n = take(tiling.n, entries_[tiling.shape_at(at) & 6U].cycles);
        return at;
    }

private:
    int array_;
    PerShape<Entry> entries_{};
    std::array<Count, 4> lines_{};  ///< Cycles of all N, by the shape of M and K.
    Count row_ = 0;                 ///< Of all K and N, in any piece of M but the last.
    Count total_ = 0;
};

/// A die in the order that tiles are dealt.
struct Worker {
    std::size_t die;
    const TileTable* table;
    double clock_ghz;
};

/// CarbonPATH's shares: in proportion to array area, with leftovers to the largest fractions, later dies
/// first.
inline Runs share_by_area(const Tiling& tiling, std::span<const Worker> workers) {
    const auto cells = [](const Worker& worker) {
        return static_cast<double>(worker.table->array() * worker.table->array());
    };
    double all_cells = 0;
    for (const Worker& worker : workers) all_cells += cells(worker);
    std::array<Count, max_chiplets> tiles{};
    std::array<double, max_chiplets> fractions{};
    Count left = tiling.tiles();
    Indices turns;
    for (std::size_t i = workers.size(); i-- > 0;) {
        const double quota = static_cast<double>(tiling.tiles()) * (cells(workers[i]) / all_cells);
        tiles[i] = static_cast<Count>(quota);
        fractions[i] = quota - static_cast<double>(tiles[i]);
        left -= tiles[i];
        turns.push_back(i);
    }
    for (const std::size_t i : sorted(turns, [&](std::size_t each) { return -fractions[each]; }))
        tiles[i] += left-- > 0 ? 1 : 0;

    Runs runs;
    Position at;
    for (std::size_t i = 0; i < workers.size(); ++i) {
        runs[workers[i].die] = {at, tiling.position(tiling.number(at) + tiles[i])};
        at = runs[workers[i].die].end;
    }
    return runs;
}

struct Outlook {
    double divided_ns = 0;    ///< For the remaining tiles, if they could be divided at will.
    double next_tile_ns = 0;  ///< On the die that is quickest at it.
};

inline Outlook outlook(const Tiling& tiling, std::span<const Worker> workers, const Position& from) {
    if (from == tiling.end()) return {};
    double rate = 0;
    double tile_rate = 0;
    for (const auto& [die, table, clock_ghz] : workers) {
        rate += clock_ghz / static_cast<double>(table->cycles_from(tiling, from));
        tile_rate =
            std::max(tile_rate, clock_ghz / static_cast<double>((*table)[tiling.shape_at(from)].cycles));
    }
    return {1 / rate, 1 / tile_rate};
}

/// Where the first of the workers should stop, so that it and the others finish as nearly together as can be.
inline Position fair_end(const Tiling& tiling, std::span<const Worker> workers, const Position& from) {
    if (workers.size() == 1 || from == tiling.end()) return tiling.end();
    const Worker& first = workers.front();
    const Count ahead = first.table->cycles_from(tiling, from);
    const auto fair = static_cast<Count>(outlook(tiling, workers, from).divided_ns * first.clock_ghz + 1e-6);
    const Position under = first.table->leaving(tiling, std::max<Count>(1, ahead - fair));
    const Position over = tiling.next(under);
    const Outlook others = outlook(tiling, workers.subspan(1), under);
    const double own_ns =
        static_cast<double>(ahead - first.table->cycles_from(tiling, over)) / first.clock_ghz;
    return own_ns <= std::max(others.divided_ns, others.next_tile_ns) * (1 + 1e-12) ? over : under;
}

inline Runs share_by_time(const Tiling& tiling, std::span<const Worker> workers) {
    Runs runs;
    for (Position at; !workers.empty(); workers = workers.subspan(1)) {
        runs[workers.front().die] = {at, fair_end(tiling, workers, at)};
        at = runs[workers.front().die].end;
    }
    return runs;
}

inline Work work_of(const Tiling& tiling, const Run& run, const TileTable& table) {
    Work work;
    if (run.begin == run.end) return work;
    work.shapes = tiling.shapes_in(run);
    work.footprint = tiling.footprint(run);
    for (std::size_t shape = 0; shape < work.shapes.size(); ++shape) {
        const Count tiles = work.shapes[shape];
        if (tiles == 0) continue;
        const auto [m, k, n] = tiling.shape(shape);
        work.tiles += tiles;
        work.macs += tiles * m * k * n;
        work.cycles += tiles * table[shape].cycles;
        work.inputs += tiles * m * k;
        work.weights += tiles * k * n;
        work.outputs += tiles * m * n;
        work.sram_accesses += tiles * table[shape].sram_accesses;
    }
    const auto fitted = [&](const Cut& cut) { return std::min<Count>(cut.length, table.array()); };
    work.ramp_bytes =
        fitted(tiling.k) * (fitted(tiling.m) + fitted(tiling.n)) + fitted(tiling.m) * fitted(tiling.n);
    return work;
}

}  // namespace detail

/// Tiles have the side of the largest array. Each die, in the design's order, takes the next run of them.
inline Plan plan_of(const Gemm& gemm, const Design& design, const PerChiplet<Die>& dies, const Mends& mends) {
    Plan plan{{gemm, design.largest_array(), design.split_k}, design.dataflow, PerChiplet<Work>(dies.size())};

    const auto rank = [&](std::size_t die) { return (design.order == 0 ? 1 : -1) * dies[die].chiplet.array; };

    PerChiplet<detail::TileTable> tables;
    PerChiplet<detail::Worker> workers;
    for (const std::size_t die : sorted(first_indices(dies.size()), rank)) {
        const int array = dies[die].chiplet.array;
        if (tables.empty() || tables.back().array() != array)
            tables.emplace_back(plan.tiling, design.dataflow, array);
        workers.push_back({die, &tables.back(), dies[die].clock_ghz});
    }
    const auto share = mends.balance ? detail::share_by_time : detail::share_by_area;
    const detail::Runs runs = share(plan.tiling, {workers.data(), workers.size()});
    for (const auto& [die, table, clock_ghz] : workers)
        plan.work[die] = detail::work_of(plan.tiling, runs[die], *table);
    return plan;
}

}  // namespace dsekit::crosslayer

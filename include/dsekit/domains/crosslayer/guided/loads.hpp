#pragma once

// A rough idea of how much each die computes and moves, from the shape of the product alone.

#include <dsekit/domains/crosslayer/guided/experience.hpp>
#include <dsekit/domains/crosslayer/indices.hpp>
#include <dsekit/domains/crosslayer/tiling.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

namespace dsekit::crosslayer::detail {

/// A chiplet as experience suggests it is.
struct Part {
    ChipletKey key;
    double logic_mm2;
    double area_mm2;
    double clock_ghz;
    bool stacked;
};

struct Load {
    double compute_ns = 0;
    double macs = 0;
    double own_bytes = 0;     ///< Of the operand that dies have less in common.
    double common_bytes = 0;  ///< Of the other.
    double common_passes = 0;
    double output_bytes = 0;
};
using Loads = std::array<Load, max_chiplets>;

class LoadSketch {
public:
    /// If `mended`, tiles are shared by time and operands are reused.
    LoadSketch(const Gemm& gemm, const Design& design, const PerChiplet<Part>& parts, bool mended)
        : gemm_{gemm},
          design_{design},
          parts_{parts},
          mended_{mended},
          tiling_{gemm, design.largest_array(), design.split_k},
          turns_{sorted(first_indices(parts.size()), [&](std::size_t die) {
              return (design.order == 0 ? 1 : -1) * parts[die].key.side;
          })} {
        const Count dies = std::ssize(parts);
        const double dies_in_a_row = std::min(real(dies) / real(tiling_.m.pieces), real(tiling_.n.pieces));
        inputs_common_ =
            (dies_in_a_row - 1) * real(gemm.m) > real(std::min(dies, tiling_.m.pieces) - 1) * real(gemm.n);
    }

    double common_operand_bytes() const { return real(gemm_.k * (inputs_common_ ? gemm_.m : gemm_.n)); }

    Loads loads() const {
        std::array<double, max_chiplets> pace{};
        for (const std::size_t die : turns_)
            pace[die] =
                mended_ ? real(tiling_.tiles()) / time_ns(die, {{}, tiling_.end()}) : parts_[die].key.cells();
        // With few tiles it matters which die gets the large ones; with many, their mean time will do.
        const bool one_by_one = mended_ && tiling_.tiles() <= 4 * std::ssize(parts_);
        const Tiles tiles = one_by_one ? deal_one_by_one() : deal(pace);
        Loads loads{};
        for (Position at; const std::size_t die : turns_) {
            if (tiles[die] == 0) continue;
            const Run run{at, tiling_.position(tiling_.number(at) + tiles[die])};
            at = run.end;
            loads[die] = traffic(die, run);
            loads[die].compute_ns = mended_ && !one_by_one ? real(tiles[die]) / pace[die] : time_ns(die, run);
        }
        return loads;
    }

private:
    using Tiles = std::array<Count, max_chiplets>;

    static double real(Count count) { return static_cast<double>(count); }

    double tile_ns(std::size_t die, std::size_t shape) const {
        const int array = design_.chiplets[die].array;
        return real(systolic::Folding{tiling_.shape(shape), design_.dataflow, array, array}
                        .stall_free_cycles()) /
               parts_[die].clock_ghz;
    }

    double time_ns(std::size_t die, const Run& run) const {
        double time = 0;
        for (std::size_t shape = 0; const Count tiles : tiling_.shapes_in(run)) {
            if (tiles > 0) time += real(tiles) * tile_ns(die, shape);
            ++shape;
        }
        return time;
    }

    /// Whole tiles in proportion to each die's pace, and each one left over to the die that is furthest
    /// behind.
    Tiles deal(const std::array<double, max_chiplets>& pace) const {
        const double each = real(tiling_.tiles()) / std::accumulate(pace.begin(), pace.end(), 0.0);
        Tiles dealt{};
        Count left = tiling_.tiles();
        for (const std::size_t die : turns_) left -= dealt[die] = static_cast<Count>(each * pace[die]);
        const auto lead = [&](std::size_t die) {
            return mended_ ? real(dealt[die] + 1) / pace[die] : real(dealt[die]) - each * pace[die];
        };
        for (; left > 0; --left) ++dealt[std::ranges::min(turns_ | std::views::reverse, {}, lead)];
        return dealt;
    }

    /// Each die takes tiles until a deadline, which is put off until none are left.
    Tiles deal_one_by_one() const {
        std::array<PerShape<double>, max_chiplets> times{};
        for (double deadline = 0;;) {
            Tiles dealt{};
            Position at;
            double next_deadline = HUGE_VAL;
            for (const std::size_t die : turns_) {
                for (double busy = 0; at != tiling_.end(); at = tiling_.next(at), ++dealt[die]) {
                    double& time = times[die][tiling_.shape_at(at)];
                    if (time == 0) time = tile_ns(die, tiling_.shape_at(at));
                    busy += time;
                    if (busy <= deadline) continue;
                    next_deadline = std::min(next_deadline, busy);
                    break;
                }
            }
            if (at == tiling_.end()) return dealt;
            deadline = next_deadline;
        }
    }

    /// With reuse, the smaller operand waits in a third of the SRAM while the other passes by.
    Load traffic(std::size_t die, const Run& run) const {
        const auto [m, k, n] = gemm_;
        const double share =
            real(tiling_.number(run.end) - tiling_.number(run.begin)) / real(tiling_.tiles());
        const Footprint needed = tiling_.footprint(run);
        double inputs = std::max(real(needed.inputs), share * real(m * k * tiling_.n.pieces));
        double weights = std::max(real(needed.weights), share * real(k * n * tiling_.m.pieces));
        if (mended_) {
            const bool keeps_inputs = needed.inputs <= needed.weights;
            double& kept = keeps_inputs ? inputs : weights;
            double& passing = keeps_inputs ? weights : inputs;
            const auto [small, large] = std::minmax(needed.inputs, needed.weights);
            const double fitting = parts_[die].key.kib * 1024 / 3 / real(small);
            kept = real(small) +
                   (kept - real(small)) *
                       std::max(0.0, 1 - fitting * real(keeps_inputs ? needed.rows : needed.columns));
            passing = std::min(passing, real(large) * std::ceil(1 / fitting));
        }
        return {
            .macs = share * real(gemm_.macs()),
            .own_bytes = inputs_common_ ? weights : inputs,
            .common_bytes = inputs_common_ ? inputs : weights,
            .common_passes = inputs_common_ ? inputs / real(needed.inputs) : weights / real(needed.weights),
            .output_bytes = design_.split_k && mended_ ? 4 * real(needed.outputs)
                                                       : share * real(m * n * tiling_.k.pieces)};
    }

    Gemm gemm_;
    const Design& design_;
    const PerChiplet<Part>& parts_;
    bool mended_;
    Tiling tiling_;
    Indices turns_;
    bool inputs_common_;
};

}  // namespace dsekit::crosslayer::detail

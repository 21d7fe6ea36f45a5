#pragma once

// Product kernels between many stored designs and a fixed number of candidates, which lie side by side in
// vector registers.

#include <dsekit/optimizers/tpe/axes.hpp>

#include <Eigen/Core>

#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

namespace dsekit::detail::tpe {

inline constexpr int candidate_count = 24;
using Candidates = std::array<Point, candidate_count>;
/// One number for each candidate.
using Lanes = Eigen::Array<float, candidate_count, 1>;
/// A column for each stored design.
using LogKernels = Eigen::Array<float, candidate_count, Eigen::Dynamic>;

/// Designs, each encoded once. Only the slots that are active and not fixed take room.
class Parzen {
public:
    explicit Parzen(const FlatSpace& space)
        : schema_{&space.schema()}, axes_{space}, bells_(schema_->size()) {
        for (const Slot& slot : *schema_) {
            first_level_.push_back(level_terms_.size());
            if (!slot.ordered()) level_terms_.resize(level_terms_.size() + slot.levels());
        }
    }

    const Axes& axes() const { return axes_; }
    std::size_t size() const { return rows_.size() - 1; }

    void push_back(const Point& point) {
        for (const Slot& slot : *schema_) {
            if (!counts(slot, point)) continue;
            if (slot.ordered()) {
                positions_.push_back({static_cast<std::uint32_t>(slot.index), unit(slot, point)});
            } else {
                levels_.push_back(
                    static_cast<std::uint32_t>(first_level_[slot.index] + point.level(slot.index)));
            }
        }
        rows_.push_back({positions_.size(), levels_.size()});
    }

    /// Forgets all but the first `count` designs.
    void truncate(std::size_t count) {
        rows_.resize(count + 1);
        positions_.resize(rows_.back().positions);
        levels_.resize(rows_.back().levels);
    }

    /// The logarithm of each design's kernel at each candidate, as a multiple of the uniform density. A slot
    /// that either lacks therefore counts for nothing.
    ///
    /// `widths` are by slot: a deviation as a fraction of the range if it is ordered, else the kernel of
    /// unequal levels as a fraction of that of equal ones.
    LogKernels log_kernels(const Candidates& candidates, std::span<const double> widths) {
        for (const Slot& slot : *schema_) {
            if (slot.ordered()) {
                prepare_bell(slot, candidates, widths[slot.index]);
            } else {
                prepare_levels(slot, candidates, widths[slot.index]);
            }
        }
        LogKernels kernels(candidate_count, size());
        for (std::size_t row = 0; row < size(); ++row)
            kernels.col(static_cast<Eigen::Index>(row)) = log_kernel(row);
        return kernels;
    }

private:
    struct Position {
        std::uint32_t slot;
        float unit;
    };
    /// Where a design's entries begin.
    struct Row {
        std::size_t positions = 0;
        std::size_t levels = 0;
    };
    /// The log kernel at `unit` is peak - (centre - slope * unit)^2.
    struct Bell {
        Lanes peak;
        Lanes centre;
        Lanes slope;
    };

    static bool counts(const Slot& slot, const Point& point) {
        return is_active(point[slot.index]) && !slot.fixed();
    }
    float unit(const Slot& slot, const Point& point) const {
        return static_cast<float>(axes_.position(slot, point[slot.index]));
    }

    void prepare_bell(const Slot& slot, const Candidates& candidates, double deviation) {
        const double steepness = 1 / (std::numbers::sqrt2 * deviation);
        const double mass = std::erf(steepness / 2) / (steepness * std::numbers::inv_sqrtpi);
        const auto peak = static_cast<float>(-std::log(mass));
        const auto slope = static_cast<float>(steepness);
        Bell& bell = bells_[slot.index];
        for (Eigen::Index lane = 0; const Point& candidate : candidates) {
            const bool active = counts(slot, candidate);
            bell.peak[lane] = active ? peak : 0;
            bell.slope[lane] = active ? slope : 0;
            bell.centre[lane++] = active ? slope * unit(slot, candidate) : 0;
        }
    }

    void prepare_levels(const Slot& slot, const Candidates& candidates, double unequal) {
        const auto levels = static_cast<double>(slot.levels());
        const auto hit = static_cast<float>(std::log(levels / (1 + (levels - 1) * unequal)));
        const float miss = hit + static_cast<float>(std::log(unequal));
        const auto terms = std::span{level_terms_}.subspan(first_level_[slot.index], slot.levels());
        Lanes misses;
        for (Eigen::Index lane = 0; const Point& candidate : candidates)
            misses[lane++] = counts(slot, candidate) ? miss : 0;
        std::ranges::fill(terms, misses);
        for (Eigen::Index lane = 0; const Point& candidate : candidates) {
            if (counts(slot, candidate)) terms[candidate.level(slot.index)][lane] = hit;
            ++lane;
        }
    }

    Lanes log_kernel(std::size_t row) const {
        Lanes sum = Lanes::Zero();
        for (std::size_t i = rows_[row].positions; i < rows_[row + 1].positions; ++i) {
            const Bell& bell = bells_[positions_[i].slot];
            sum += bell.peak - (bell.centre - bell.slope * positions_[i].unit).square();
        }
        for (std::size_t i = rows_[row].levels; i < rows_[row + 1].levels; ++i)
            sum += level_terms_[levels_[i]];
        return sum;
    }

    const Schema* schema_;
    Axes axes_;
    std::vector<std::size_t> first_level_;  ///< By slot: its place in level_terms_.
    std::vector<Row> rows_{Row{}};
    std::vector<Position> positions_;
    std::vector<std::uint32_t> levels_;
    std::vector<Bell> bells_;
    std::vector<Lanes> level_terms_;
};

}  // namespace dsekit::detail::tpe

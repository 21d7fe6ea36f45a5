#pragma once

#include <dsekit/optimizers/tpe/axes.hpp>
#include <dsekit/search/trial.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace dsekit::detail::tpe {

/// The weight of one of `count` good designs, by its place: in proportion to the chance that it is the better
/// of two drawn, and 1 on average.
inline double weight_of(std::size_t place, std::size_t count) {
    return static_cast<double>(2 * (count - place) - 1) / static_cast<double>(count);
}

/// The distribution of good designs, from which candidates are drawn: a kernel on each, weighted by its
/// place.
class GoodDesigns {
public:
    /// `trials` are best first, and there must be some. `observed` is how many they were chosen from.
    /// The reach of the kernels and the number of slots that a candidate changes are drawn, so that some
    /// suggestions refine a design and others leap.
    GoodDesigns(const Schema& schema, const Axes& axes, std::span<const Trial* const> trials,
                std::size_t observed, Rng& rng)
        : axes_{&axes}, trials_{trials} {
        for (const Slot& slot : schema)
            dimensions_ += !slot.fixed() && is_active(trials[0]->point[slot.index]) ? 1 : 0;
        rate_ = std::pow(std::min(1.0, 3 / dimensions_), rng.uniform());
        const double reach = std::pow(2, rng.uniform(-1, 1));
        // A few good designs soon agree, long before they are right; the more so in many dimensions.
        const double narrowest =
            std::min(0.1, 0.7 * std::pow(dimensions_, 0.75) / static_cast<double>(observed));
        for (const Slot& slot : schema) {
            const double least = slot.discrete() ? 0.6 / static_cast<double>(slot.levels()) : 0;
            deviations_.push_back(
                slot.ordered() ? std::max(reach * std::max(0.7 * spread(slot), narrowest), least) : 0);
        }
    }

    /// The widths of the kernels that judge candidates, as Parzen takes them. They widen with the number of
    /// slots, or else only the one nearest design would count.
    std::vector<double> widths(const Schema& schema) const {
        const double widening = std::pow(std::max(1.0, dimensions_ / 4), 0.25);
        std::vector<double> widths(schema.size());
        for (const Slot& slot : schema) {
            widths[slot.index] =
                slot.ordered() ? widening * deviations_[slot.index] : std::exp(-2 / (widening * widening));
        }
        return widths;
    }

    /// A settled design near a good one. It may break rules.
    Point draw(const FlatSpace& space, Rng& rng) const {
        Point point = pick(rng);
        if (!space.moves().empty() && rng.chance(0.5)) return space.neighbour(std::move(point), rng);
        const Point& donor = pick(rng);
        for (const Slot& slot : space.schema()) {
            double& coordinate = point[slot.index];
            if (!is_active(coordinate)) {
                coordinate = donor[slot.index];  // for the case that it comes to apply
            } else if (rng.chance(rate_)) {
                coordinate = varied(slot, coordinate, donor[slot.index], rng);
            }
        }
        space.settle(point, rng);
        return point;
    }

private:
    const Point& pick(Rng& rng) const {
        const std::size_t first = rng.below(trials_.size());
        return trials_[std::min(first, rng.below(trials_.size()))]->point;
    }

    /// As in another good design or, if the slot is ordered, near that or its old value; now and then
    /// anything.
    double varied(const Slot& slot, double coordinate, double donated, Rng& rng) const {
        const double changes = rate_ * dimensions_;
        if (rng.chance(slot.ordered() ? 0.1 / changes : std::min(0.3, 2 / changes))) return slot.sample(rng);
        if (is_active(donated) && (!slot.ordered() || rng.chance(0.5))) coordinate = donated;
        if (!slot.ordered()) return coordinate;
        return axes_->coordinate(slot,
                                 axes_->position(slot, coordinate) + deviations_[slot.index] * rng.normal());
    }

    /// The deviation of an ordered slot among the good designs that have it.
    double spread(const Slot& slot) const {
        double total = 0;
        double sum = 0;
        double squares = 0;
        std::size_t count = 0;
        for (std::size_t place = 0; place < trials_.size(); ++place) {
            const double coordinate = trials_[place]->point[slot.index];
            if (!is_active(coordinate)) continue;
            const double unit = axes_->position(slot, coordinate);
            total += weight_of(place, trials_.size());
            sum += weight_of(place, trials_.size()) * unit;
            squares += weight_of(place, trials_.size()) * unit * unit;
            ++count;
        }
        constexpr double uniform_deviation = 0.29;
        if (count < 2) return uniform_deviation;
        return std::sqrt(std::max(0.0, squares / total - std::pow(sum / total, 2)));
    }

    const Axes* axes_;
    std::span<const Trial* const> trials_;
    std::vector<double> deviations_;  ///< By slot, as fractions of the range; 0 where it is not ordered.
    double rate_ = 0;                 ///< The chance that a slot changes.
    double dimensions_ = 0;           ///< The slots that can change in the best design.
};

}  // namespace dsekit::detail::tpe

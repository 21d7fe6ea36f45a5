#pragma once

#include <dsekit/space/flat_space.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::detail::tpe {

/// Where the values of ordered slots lie between 0 and 1, for the kernels.
///
/// Under rules that need a solver, legal values can be far from even: the factors of a product nearly all lie
/// in the first hundredth of their ranges, where one kernel would cover them all. So in such a space a
/// value's position is mostly its rank among random legal designs.
class Axes {
public:
    explicit Axes(const FlatSpace& space) : knots_(space.schema().size()) {
        if (!space.solver().near) return;
        Rng rng{0};
        std::vector<Point> designs(128);
        std::ranges::generate(designs, [&] { return space.draw(rng); });
        for (const Slot& slot : space.schema()) {
            if (slot.ordered()) knots_[slot.index] = knots_of(slot, designs);
        }
    }

    double position(const Slot& slot, double coordinate) const {
        return interpolate(knots_[slot.index], slot.to_unit(coordinate), &Knot::unit, &Knot::position);
    }

    /// The inverse. Positions outside [0, 1] give the nearer end.
    double coordinate(const Slot& slot, double position) const {
        return slot.from_unit(interpolate(knots_[slot.index], position, &Knot::position, &Knot::unit));
    }

private:
    /// Both rise strictly from one knot to the next.
    struct Knot {
        double unit;
        double position;
    };

    static std::vector<Knot> knots_of(const Slot& slot, const std::vector<Point>& designs) {
        std::vector<double> units;
        for (const Point& design : designs) {
            if (is_active(design[slot.index])) units.push_back(slot.to_unit(design[slot.index]));
        }
        std::ranges::sort(units);
        std::vector<Knot> knots{{0, 0}};
        for (const double unit : units) {
            if (unit <= knots.back().unit || unit >= 1) continue;
            const auto equal = std::ranges::equal_range(units, unit);
            const double rank =
                static_cast<double>(equal.begin() - units.begin()) + static_cast<double>(equal.size()) / 2;
            knots.push_back({unit, std::lerp(unit, rank / static_cast<double>(units.size()), 0.9)});
        }
        knots.push_back({1, 1});
        return knots;
    }

    static double interpolate(const std::vector<Knot>& knots, double value, double Knot::* from,
                              double Knot::* to) {
        if (knots.empty() || value <= 0 || value >= 1) return value;
        const auto next = std::ranges::upper_bound(knots, value, {}, from);
        const Knot& low = next[-1];
        const Knot& high = next[0];
        return std::lerp(low.*to, high.*to, (value - low.*from) / (high.*from - low.*from));
    }

    /// By slot; empty where positions are just fractions of the range.
    std::vector<std::vector<Knot>> knots_;
};

}  // namespace dsekit::detail::tpe

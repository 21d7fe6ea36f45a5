#pragma once

#include <dsekit/pareto/cost_matrix.hpp>
#include <dsekit/pareto/detail/solid.hpp>
#include <dsekit/pareto/detail/staircase.hpp>
#include <dsekit/pareto/dominance.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace dsekit {

namespace detail {

/// Measures a dominated region by sweeping along its last objective: each point adds what it gains in the
/// other objectives, times its distance to the reference. From five objectives up, that gain is the point's
/// box less a hypervolume in one objective fewer (WFG: While, Bradstreet and Barone, 2012), where the box
/// ends at the point's nearest neighbours rather than at the reference.
class VolumeSweep {
    using Costs = std::span<const double>;

public:
    /// `rows` are below the reference.
    double measure(const CostMatrix& costs, std::span<KeyedRow> rows, Costs reference) {
        const std::size_t last = costs.objectives() - 1;
        sort_by_objective(rows, costs, last);
        const auto sweep = [&](auto gain_of) {
            double volume = 0;
            for (const KeyedRow& item : rows) {
                const Costs point = costs[item.row];
                volume += gain_of(point) * (reference[last] - point[last]);
            }
            return volume;
        };
        if (last == 0) return reference[0] - costs[rows[0].row][0];
        if (last == 1) {
            double edge = reference[0];
            return sweep([&](Costs point) {
                const double before = std::exchange(edge, std::min(edge, point[0]));
                return before - edge;
            });
        }
        if (last == 2) {
            Staircase steps;
            steps.enclose(reference[0], reference[1]);
            return sweep([&](Costs point) {
                double area = 0;
                steps.insert({point[0], point[1]},
                             [&](double width, double height) { area += width * height; });
                return area;
            });
        }
        if (last == 3) {
            solid_.enclose({reference[0], reference[1], reference[2]});
            return sweep([&](Costs point) { return solid_.add({point[0], point[1], point[2]}); });
        }
        Slice slice{reference.first(last)};
        return sweep([&](Costs point) { return add(slice, point.first(last)); });
    }

private:
    /// The points swept so far, without the last objective.
    struct Slice {
        Costs reference;
        std::vector<Costs> front{};
        // About the point being added.
        std::vector<double> bound{};
        std::vector<Costs> cutting{};
        std::vector<double> corner{};
        CostMatrix corners{reference.size()};
    };

    /// Adds `point` to the slice, and returns the volume gained.
    double add(Slice& slice, Costs point) {
        if (!bound_gain(slice, point)) return 0;
        double gain = 1;
        for (std::size_t k = 0; k < point.size(); ++k) gain *= slice.bound[k] - point[k];
        find_overlaps(slice, point);
        if (!slice.corners.empty()) {
            auto rows = keyed_rows(slice.corners.size());
            gain -= measure(slice.corners, rows, slice.bound);
        }
        slice.front.push_back(point);
        return gain;
    }

    /// A member that is worse than `point` in only one objective bounds its gain there. Lists the members
    /// that may cut into what is left, and drops those that `point` dominates. False if nothing is left.
    static bool bound_gain(Slice& slice, Costs point) {
        std::vector<double>& bound = slice.bound;
        bound.assign(slice.reference.begin(), slice.reference.end());
        slice.cutting.clear();
        for (std::size_t i = slice.front.size(); i-- > 0;) {
            const Costs other = slice.front[i];
            double beyond = -1;
            for (std::size_t k = 0; k < point.size(); ++k) beyond = std::max(beyond, other[k] - bound[k]);
            if (beyond >= 0) continue;
            std::size_t worse = 0;
            std::size_t where = 0;
            for (std::size_t k = 0; k < point.size(); ++k) {
                worse += other[k] > point[k] ? 1 : 0;
                where = other[k] > point[k] ? k : where;
            }
            if (worse == 0) return false;
            if (worse == 1) bound[where] = other[where];
            if (worse > 1) slice.cutting.push_back(other);
            if (worse == point.size())
                slice.front.erase(slice.front.begin() + static_cast<std::ptrdiff_t>(i));
        }
        return true;
    }

    /// The corners of the boxes that `point` shares with others within its bound.
    static void find_overlaps(Slice& slice, Costs point) {
        slice.corners.clear();
        slice.corner.resize(point.size());
        for (const Costs other : slice.cutting) {
            if (!std::ranges::equal(other, slice.bound, std::less{})) continue;
            for (std::size_t k = 0; k < point.size(); ++k) slice.corner[k] = std::max(other[k], point[k]);
            slice.corners.push_back(slice.corner);
        }
    }

    Solid solid_;
};

}  // namespace detail

/// The exact volume that `points` dominate, up to `reference`. A point that is not below the reference in
/// every objective adds nothing. Throws InputError for a reference of the wrong length, or an unbounded
/// volume.
inline double hypervolume(const CostMatrix& points, std::span<const double> reference) {
    for (const double bound : reference) {
        if (!std::isfinite(bound)) throw InputError{"the reference point must be finite, but holds ", bound};
    }
    if (points.empty()) return 0;
    if (reference.size() != points.objectives() || reference.empty()) {
        throw InputError{"the reference point has ", reference.size(), " values, but there are ",
                         points.objectives(), " objectives"};
    }
    std::vector<detail::KeyedRow> rows;
    rows.reserve(points.size());
    for (std::size_t row = 0; row < points.size(); ++row) {
        if (!std::ranges::equal(points[row], reference, std::less{})) continue;
        for (const double cost : points[row]) {
            if (std::isinf(cost))
                throw InputError{"point ", row + 1, " has an infinite cost, so its volume is unbounded"};
        }
        rows.push_back({0, row});
    }
    return rows.empty() ? 0 : detail::VolumeSweep{}.measure(points, rows, reference);
}

}  // namespace dsekit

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
/// box less a hypervolume in one objective fewer (WFG: While, Bradstreet and Barone, 2012).
class VolumeSweep {
    using Costs = std::span<const double>;

public:
    explicit VolumeSweep(Costs reference) : reference_{reference} {}

    /// `rows` are below the reference in all objectives of `costs`, which are the reference's first.
    double measure(const CostMatrix& costs, std::span<KeyedRow> rows) {
        const std::size_t last = costs.objectives() - 1;
        sort_by_objective(rows, costs, last);
        const auto sweep = [&](auto gain_of) {
            double volume = 0;
            for (const KeyedRow& item : rows) {
                const Costs point = costs[item.row];
                volume += gain_of(point) * (reference_[last] - point[last]);
            }
            return volume;
        };
        if (last == 0) return reference_[0] - costs[rows[0].row][0];
        if (last == 1) {
            double edge = reference_[0];
            return sweep([&](Costs point) {
                const double before = std::exchange(edge, std::min(edge, point[0]));
                return before - edge;
            });
        }
        if (last == 2) {
            Staircase steps;
            steps.enclose(reference_[0], reference_[1]);
            return sweep([&](Costs point) {
                double area = 0;
                steps.insert({point[0], point[1]},
                             [&](double width, double height) { area += width * height; });
                return area;
            });
        }
        if (last == 3) {
            solid_.enclose({reference_[0], reference_[1], reference_[2]});
            return sweep([&](Costs point) { return solid_.add({point[0], point[1], point[2]}); });
        }
        std::vector<Costs> front;
        return sweep([&](Costs point) { return add(front, point.first(last)); });
    }

private:
    /// Adds `point` to `front`, and returns the volume gained.
    double add(std::vector<Costs>& front, Costs point) {
        for (const Costs other : front) {
            if (weakly_dominates(other, point)) return 0;
        }
        double gain = 1;
        for (std::size_t k = 0; k < point.size(); ++k) gain *= reference_[k] - point[k];
        if (!front.empty()) {
            const CostMatrix shared = overlaps(front, point);
            auto rows = keyed_rows(shared.size());
            gain -= measure(shared, rows);
        }
        std::erase_if(front, [&](Costs other) { return weakly_dominates(point, other); });
        front.push_back(point);
        return gain;
    }

    /// The corners of the boxes that `point` shares with members of `front`, less most of the hidden ones.
    static CostMatrix overlaps(const std::vector<Costs>& front, Costs point) {
        CostMatrix corners{point.size()};
        std::vector<double> corner(point.size());
        for (std::size_t i = front.size(); i-- > 0;) {
            for (std::size_t k = 0; k < point.size(); ++k) corner[k] = std::max(front[i][k], point[k]);
            std::size_t row = 0;
            while (row < corners.size() && !weakly_dominates(corners[row], corner)) ++row;
            if (row == corners.size()) corners.push_back(corner);
        }
        return corners;
    }

    Costs reference_;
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
    return rows.empty() ? 0 : detail::VolumeSweep{reference}.measure(points, rows);
}

}  // namespace dsekit

#pragma once

#include <dsekit/pareto/cost_matrix.hpp>
#include <dsekit/pareto/detail/sort.hpp>

#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace dsekit {

/// NSGA-II's crowding distance (Deb et al., 2002) of each of `rows`, in their order: the gap between a
/// point's neighbours as a share of the rows' extent, summed over the objectives. The two ends of an
/// objective are infinitely far, unless all rows are equal in it; so are one or two rows on their own.
inline std::vector<double> crowding_distances(const CostMatrix& costs, std::span<const std::size_t> rows) {
    constexpr double far = std::numeric_limits<double>::infinity();
    std::vector<double> distances(rows.size(), rows.size() <= 2 ? far : 0.0);
    if (rows.size() <= 2) return distances;
    std::vector<detail::KeyedRow> order(rows.size());
    for (std::size_t k = 0; k < costs.objectives(); ++k) {
        for (std::size_t i = 0; i < rows.size(); ++i) order[i] = {detail::sort_key(costs[rows[i]][k]), i};
        detail::sort_by_key(order);
        if (order.front().key == order.back().key) continue;
        distances[order.front().row] = distances[order.back().row] = far;

        const auto cost_at = [&](std::size_t place) { return costs[rows[order[place].row]][k]; };
        const double extent = cost_at(rows.size() - 1) - cost_at(0);
        if (std::isinf(extent)) continue;
        for (std::size_t place = 1; place + 1 < rows.size(); ++place) {
            distances[order[place].row] += (cost_at(place + 1) - cost_at(place - 1)) / extent;
        }
    }
    return distances;
}

}  // namespace dsekit

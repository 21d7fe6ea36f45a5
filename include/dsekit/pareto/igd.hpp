#pragma once

#include <dsekit/pareto/cost_matrix.hpp>

#include <algorithm>
#include <cmath>
#include <limits>

namespace dsekit {

/// IGD+ (Ishibuchi et al., 2015): the mean distance from a point of `reference_front` to the region that
/// `points` dominate. Lower is better; it is infinite with no points. Objectives are not rescaled.
inline double igd_plus(const CostMatrix& points, const CostMatrix& reference_front) {
    if (reference_front.empty()) throw InputError{"IGD+ needs a reference front with at least one point"};
    if (!points.empty() && points.objectives() != reference_front.objectives()) {
        throw InputError{"the reference front has ", reference_front.objectives(),
                         " objectives, but the points have ", points.objectives()};
    }
    double total = 0;
    for (std::size_t target = 0; target < reference_front.size(); ++target) {
        double nearest = std::numeric_limits<double>::infinity();
        for (std::size_t row = 0; row < points.size(); ++row) {
            double squares = 0;
            for (std::size_t k = 0; k < points.objectives(); ++k) {
                const double shortfall = std::max(0.0, points[row][k] - reference_front[target][k]);
                squares += shortfall * shortfall;
            }
            nearest = std::min(nearest, squares);
        }
        total += std::sqrt(nearest);
    }
    return total / static_cast<double>(reference_front.size());
}

}  // namespace dsekit

#pragma once

#include <dsekit/search/trial.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <span>
#include <vector>

namespace dsekit::detail::tpe {

/// For each objective and each trial, its distance from a reference point a little beyond the worst of them,
/// in extents of that objective.
inline Eigen::ArrayXXd box_sides(std::span<const Trial* const> trials) {
    constexpr double margin = 0.3;
    Eigen::ArrayXXd sides(trials.size(), trials.front()->costs.size());
    for (Eigen::Index row = 0; const Trial* trial : trials)
        std::ranges::copy(trial->costs, sides.row(row++).begin());
    for (auto costs : sides.colwise()) {
        const double worst = costs.maxCoeff() / 2;  // halves, whose difference cannot overflow
        const double extent = worst - costs.minCoeff() / 2;
        costs = margin + (worst - costs / 2) / (extent > 0 ? extent : 1);
    }
    return sides;
}

/// Brings to the front the `count` trials that add most hypervolume, chosen one by one. All must be ok.
///
/// What a trial adds is taken to be the least that it adds to any one of those chosen, which is cheap in any
/// number of objectives. Crowding would not do: it favours designs that are dreadful in one objective and
/// undominated by a hair in another.
inline void order_by_volume(std::span<const Trial*> trials, std::size_t count) {
    if (trials.empty()) return;
    const Eigen::ArrayXXd sides = box_sides(trials);
    Eigen::ArrayXd gains = sides.rowwise().prod();
    const Eigen::ArrayXd volumes = gains;
    const std::vector<const Trial*> before{trials.begin(), trials.end()};
    Eigen::ArrayXd shared(gains.size());
    const auto chosen = trials.first(std::min(count, trials.size()));
    for (auto place = chosen.begin(); place != chosen.end(); ++place) {
        Eigen::Index best = 0;
        gains.maxCoeff(&best);
        const auto found = std::find(place, trials.end(), before[static_cast<std::size_t>(best)]);
        std::rotate(place, found, found + 1);
        shared.setOnes();
        for (const auto side : sides.colwise()) shared *= side.min(side[best]);
        gains = gains.min(volumes - shared);
        gains[best] = -1;
    }
}

}  // namespace dsekit::detail::tpe

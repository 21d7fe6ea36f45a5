#pragma once

// Which trials a report shows in full.

#include <dsekit/analysis/report/survey.hpp>

#include <unordered_set>

namespace dsekit::detail {

/// The design on the front that is nearest to the best of each objective, with each scaled to its range
/// there.
inline std::size_t most_balanced(const Archive& front) {
    const CostMatrix costs = front.costs();
    std::vector<double> distances(costs.size());
    std::vector<double> column(costs.size());
    for (std::size_t k = 0; k < costs.objectives(); ++k) {
        for (std::size_t row = 0; row < costs.size(); ++row) column[row] = costs[row][k];
        const auto [least, most] = std::ranges::minmax(column);
        for (std::size_t row = 0; row < costs.size() && most > least; ++row)
            distances[row] += std::pow((column[row] - least) / (most - least), 2);
    }
    return front.ids()[static_cast<std::size_t>(std::ranges::min_element(distances) - distances.begin())];
}

/// Up to `most` finished trials, the most wanted first: the front's middle and ends, more of the front,
/// examples of each failure, the best in each objective, and a uniform sample. A large front leaves room for
/// the rest.
inline std::vector<std::size_t> trials_to_show(const RunSurvey& run, std::size_t most) {
    std::vector<std::size_t> ids;
    std::unordered_set<std::size_t> taken;
    const auto take = [&](std::size_t id, std::size_t limit) {
        if (ids.size() < limit && taken.insert(id).second) ids.push_back(id);
    };
    if (!run.front.empty()) take(most_balanced(run.front), most);
    for (const auto& best : run.leaders) take(best.begin()->second, most);
    std::vector<std::size_t> front = run.front.ids();
    Rng{0}.shuffle(front);
    for (const std::size_t id : front) take(id, most * 6 / 10);
    for (const auto& cause : run.failures.causes()) {
        for (const std::size_t id : cause.examples) take(id, most * 7 / 10);
    }
    for (const auto& best : run.leaders) {
        for (const auto& [cost, id] : best) take(id, most * 8 / 10);
    }
    for (const std::size_t id : run.sample) take(id, most);
    return ids;
}

}  // namespace dsekit::detail

#pragma once

#include <dsekit/pareto/crowding.hpp>
#include <dsekit/pareto/ranks.hpp>
#include <dsekit/search/trial.hpp>

#include <algorithm>
#include <span>
#include <tuple>
#include <vector>

namespace dsekit {

namespace detail {

struct Standing {
    const Trial* trial;
    double violation = trial->violation;
    std::size_t rank = 0;
    double crowding = 0;

    /// Less is better. Newer trials win ties, so that a search can cross a plateau.
    friend bool operator<(const Standing& a, const Standing& b) {
        return std::tie(a.violation, a.rank, b.crowding, b.trial->id) <
               std::tie(b.violation, b.rank, a.crowding, a.trial->id);
    }
};

/// Sets the rank of each trial, all of which are ok, and the crowding of those in the fronts that hold the
/// best `count`.
inline void rank_standings(std::span<Standing> standings, std::size_t count) {
    if (standings.empty()) return;
    CostMatrix costs{standings.front().trial->costs.size()};
    costs.reserve(standings.size());
    for (const Standing& standing : standings) costs.push_back(standing.trial->costs);
    const auto ranks = pareto_ranks(costs);
    for (std::size_t i = 0; i < standings.size(); ++i) standings[i].rank = ranks[i];
    if (costs.objectives() == 1) return;

    std::vector<std::vector<std::size_t>> fronts(std::ranges::max(ranks) + 1);
    for (std::size_t i = 0; i < standings.size(); ++i) fronts[ranks[i]].push_back(i);
    std::size_t placed = 0;
    for (const auto& front : fronts) {
        if (placed >= count) break;
        const auto crowding = crowding_distances(costs, front);
        for (std::size_t i = 0; i < front.size(); ++i) standings[front[i]].crowding = crowding[i];
        placed += front.size();
    }
}

}  // namespace detail

/// Keeps at most `count` of these finished trials, best first, in the order of NSGA-II: by violation, then by
/// Pareto rank, and then the least crowded.
inline void keep_elite(std::vector<const Trial*>& trials, std::size_t count) {
    std::vector<detail::Standing> standings;
    standings.reserve(trials.size());
    for (const Trial* trial : trials) {
        if (trial->ok()) standings.push_back({trial});
    }
    detail::rank_standings(standings, count);
    for (const Trial* trial : trials) {
        if (!trial->ok()) standings.push_back({trial});
    }
    std::sort(standings.begin(), standings.end());  // NOLINT(modernize-use-ranges): it has only operator<
    trials.resize(std::min(count, trials.size()));
    for (std::size_t i = 0; i < trials.size(); ++i) trials[i] = standings[i].trial;
}

}  // namespace dsekit

#pragma once

#include <dsekit/catalog/run.hpp>

namespace dsekit::comparison {

namespace detail {

/// Empty unless the problem's solver takes its goal, and proves the optimum within a minute.
inline CostMatrix proved_front(const Catalog& catalog, const Problem& problem,
                               const std::stop_token& stop) try {
    const SearchOptions options{.budget = 100'000,
                                .objectives = problem.objectives,
                                .limits = problem.limits,
                                .time_limit = std::chrono::minutes{1},
                                .stop = stop};
    Study<FlatSpace, AnyPolicy> study{problem.space, catalog.policy("exact", problem, options.budget),
                                      options};
    return drive(study, problem, options) == StopReason::proved ? study.context().front().costs()
                                                                : CostMatrix{0};
} catch (const InputError&) {
    return CostMatrix{0};
}

}  // namespace detail

/// The costs of a problem's true front, or none where that is not known. No policy sees them.
inline CostMatrix true_front(const Catalog& catalog, const Problem& problem,
                             const std::stop_token& stop = {}) {
    if (std::ranges::count(problem.policies, "exact", &PolicyEntry::name) > 0)
        return detail::proved_front(catalog, problem, stop);
    Archive front;
    for (const Point& design :
         problem.optimal_designs ? problem.optimal_designs(problem) : std::vector<Point>{}) {
        if (const Trial trial = evaluate_design(problem, design, {}); trial.ok())
            front.insert(0, trial.costs);
    }
    return front.costs();
}

}  // namespace dsekit::comparison

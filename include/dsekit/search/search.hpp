#pragma once

#include <dsekit/search/driver.hpp>
#include <dsekit/search/study.hpp>

namespace dsekit {

/// `options`, with the evaluator's own objectives if it has some and the options name none.
template <std::move_constructible Design, Evaluator<Design> Evaluate>
SearchOptions with_objectives_of([[maybe_unused]] Evaluate& evaluate, SearchOptions options) {
    if constexpr (requires { options.objectives = evaluate.objectives(); }) {
        if (options.objectives.empty()) options.objectives = evaluate.objectives();
    }
    return options;
}

/// Searches `space` with `policy`, and returns the Pareto front. An evaluator that throws fails its trial,
/// not the search. Throws InputError for bad options, a misspelt objective, or a rule that nothing satisfies.
template <DesignSpace Space, Evaluator<typename Space::Design> Evaluate, Optimizer Policy>
Result<typename Space::Design> search(Space space, Evaluate&& evaluate, Policy policy,
                                      SearchOptions options = {}) {
    options = with_objectives_of<typename Space::Design>(evaluate, std::move(options));
    Study study{std::move(space), std::move(policy), options};
    const StopReason reason = drive(study, evaluate, options);
    return std::move(study).result(reason);
}

}  // namespace dsekit

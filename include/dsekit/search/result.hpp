#pragma once

#include <dsekit/search/goal.hpp>

#include <array>
#include <deque>
#include <string>
#include <vector>

namespace dsekit {

enum class StopReason {
    budget,
    exhausted,  ///< Every legal design has been evaluated.
    converged,  ///< The convergence rule was met, or the policy had nothing new to propose.
    proved,     ///< A solver showed that no design is better.
    time,
    interrupted,
};

inline std::string_view name_of(StopReason reason) {
    constexpr std::array<std::string_view, 6> names{"budget", "exhausted", "converged",
                                                    "proved", "time",      "interrupted"};
    return names.at(static_cast<std::size_t>(reason));
}

/// A design on the Pareto front.
template <std::move_constructible Design>
struct Solution {
    std::size_t trial;
    Design design;
    Metrics metrics;
    StoredReport report;
};

template <std::move_constructible Design>
struct Result {
    /// From best to worst in the first objective, with one design for each distinct set of objective values.
    /// With one objective it holds the best design. It is empty if no trial was ok.
    std::vector<Solution<Design>> front;
    std::size_t evaluations;  ///< Finished, and charged to the budget.
    StopReason stopped;
    std::vector<std::string> notes;  ///< What the user should know about how the search went.
    std::vector<Objective> objectives;
    std::deque<Trial> trials;
};

}  // namespace dsekit

#pragma once

// What the exact solver is asked, and what it answers.

#include <dsekit/domains/crosslayer/report.hpp>

#include <cmath>
#include <functional>
#include <optional>

namespace dsekit::crosslayer {

struct SolverOptions {
    /// What to minimise instead of the model's score. No slope may be negative.
    std::optional<ScoreScale> objective{};
    Figures ceilings{HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    /// Any further requirement. Unlike the blacklist and the ceilings, it prunes nothing.
    std::function<bool(const Design&, const Figures&)> accepts{};
};

struct Solution {
    std::optional<Design> best;   ///< Empty if none is allowed, or none was found yet.
    double value = HUGE_VAL;      ///< Its objective.
    double lower_bound = 0;       ///< On the objective of every allowed design.
    bool proved = false;          ///< Whether the search was complete.
    std::size_t evaluations = 0;  ///< Of complete designs.

    /// The share of `value` by which the best design may be better still.
    double gap() const {
        if (proved) return 0;
        return best ? (value - lower_bound) / std::abs(value) : HUGE_VAL;
    }
};

}  // namespace dsekit::crosslayer

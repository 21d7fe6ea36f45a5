#pragma once

#include <dsekit/optimizers/conformance/exercise.hpp>

#include <limits>
#include <optional>
#include <string_view>
#include <vector>

namespace dsekit::detail::conformance {

struct Check {
    std::string_view name;
    Scenario scenario;
    std::optional<Scenario> twin{};  ///< Must lead to the same designs in the same order.
};

/// A scenario whose one metric is a function of the bowl's.
inline Scenario reshaped(double (*shape)(double), Sense sense = Sense::minimize) {
    return {.evaluate = [shape](const Schema& schema,
                                const Point& point) { return outcome_of(shape(bowl(schema, point))); },
            .objectives = {{"value", sense}}};
}

/// Metrics f0, f1, ... that conflict, each times its factor.
inline Scenario conflicting(const std::vector<double>& factors) {
    return {.evaluate = [factors](const Schema& schema, const Point& point) {
        Metrics metrics;
        for (std::size_t k = 0; k < factors.size(); ++k) {
            const double centre = static_cast<double>(k) / static_cast<double>(factors.size() - 1);
            metrics.set(concat('f', k), factors[k] * bowl(schema, point, centre));
        }
        return outcome_of(metrics);
    }};
}

inline Scenario limited(double bound) {
    Scenario scenario = conflicting({1, 1});
    scenario.objectives = {minimize("f0")};
    scenario.limits = {at_most("f1", bound)};
    return scenario;
}

/// The better half of the space gives no result, in each way that an evaluator has.
inline Outcome half_failing(const Schema& schema, const Point& point) {
    if (schema[0].to_unit(point[0]) > 0.5) return outcome_of(bowl(schema, point));
    switch (hash_value(point) % 5) {
        case 0: return outcome_of(std::numeric_limits<double>::quiet_NaN());
        case 1: return outcome_of(-HUGE_VAL);
        case 2: return outcome_of(Evaluation<>::timeout("too slow"));
        case 3: return outcome_of(Evaluation<>::infeasible("does not route"));
        default: return Outcome::failed("crashed");
    }
}

inline std::vector<Check> all_checks() {
    const auto always_failing = [](const Schema&, const Point&) { return Outcome::failed("crashed"); };
    const Scenario busy{
        .space = nested(), .evaluate = conflicting({1, 1}).evaluate, .jobs = 4, .meddling = true};
    return {
        {"every kind of parameter", {}},
        {"conditions and lists", {.space = nested()}},
        {"800 slots", {.space = wide()}},
        {"rules and a canonical form", {.space = sorted_tuples(5, 32, 50)}},
        {"a domain's moves", {.space = with_moves()}},
        {"a space of one design", {.space = array_of(2, Range::integer(3, 3)), .designs = 1}},
        {"a used-up space", {.space = sorted_tuples(3, 5, 8), .jobs = 3, .designs = 28}},
        {"a table of designs", {.space = table(), .designs = 24}},
        {"failures in half the space", {.evaluate = half_failing}},
        {"failures everywhere", {.evaluate = always_failing}},
        {"a constant objective", reshaped([](double) { return 0.0; })},
        {"a tiny objective", reshaped([](double value) { return 1e-300 * value; })},
        {"a huge objective", reshaped([](double value) { return 1e300 * (value - 0.1); })},
        {"an objective far from zero", reshaped([](double value) { return 1e12 + value; })},
        {"an objective of many magnitudes", reshaped([](double value) { return std::exp(1000 * value); })},
        {"two objectives", conflicting({1, 1})},
        {"five objectives on unlike scales", conflicting({1e-12, 1, 1e12, 0, -1})},
        {"a limit", limited(0.25)},
        {"a limit that nothing meets", limited(-1)},
        {"results out of order", {.jobs = 8}},
        {"results it did not ask for", {.jobs = 2, .meddling = true}},
        {"a raised budget", {.extended = true}},
        {"minimising f is maximising -f", reshaped([](double value) { return value; }),
         reshaped([](double value) { return -value; }, Sense::maximize)},
        {"the same seed gives the same run", busy, busy},
    };
}

}  // namespace dsekit::detail::conformance

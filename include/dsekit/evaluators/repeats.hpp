#pragma once

#include <dsekit/evaluators/combine.hpp>
#include <dsekit/evaluators/detail/parts.hpp>
#include <dsekit/search/goal.hpp>

namespace dsekit {

/// Evaluates each design several times in turn, for one trial's charge; Job::repeat can seed the noise. A
/// metric is the mean, and from two repeats on "NAME.stddev" is the sample standard deviation. The report is
/// the first repeat's. A repeat that is not ok ends the trial with its status.
template <std::move_constructible Evaluate>
class Repeats {
public:
    Repeats(Evaluate evaluate, std::size_t count) : evaluate_{std::move(evaluate)}, count_{count} {
        require_between("repeats", static_cast<double>(count), 1, HUGE_VAL);
    }

    template <std::move_constructible Design>
        requires Evaluator<Evaluate, Design>
    auto operator()(const Design& design, const Job& job = {}) {
        using Evaluated = ResultOf<Evaluate, Design>;
        using Report = typename detail::ReportIn<Evaluated>::type;
        Outcome outcome = count_ == 1 ? evaluate_safely(evaluate_, design, job) : repeat(design, job);
        if constexpr (std::same_as<Evaluated, Outcome>) {
            return outcome;
        } else {
            const auto* report = outcome.report.as<Report>();
            return Evaluation<Report>{std::move(outcome.metrics),
                                      report ? std::optional<Report>{std::in_place, *report} : std::nullopt,
                                      outcome.status, std::move(outcome.reason)};
        }
    }

    bool external() { return is_external(evaluate_); }
    void check() { check_evaluator(evaluate_); }
    std::vector<Objective> objectives()
        requires requires(Evaluate evaluate) { evaluate.objectives(); }
    {
        return evaluate_.objectives();
    }

private:
    template <std::move_constructible Design>
    Outcome repeat(const Design& design, const Job& job) {
        std::vector<Outcome> outcomes;
        for (std::size_t number = 1; number <= count_; ++number) {
            Job part = detail::job_of_part(job, concat("repeat-", number), external());
            part.repeat = number;
            Outcome& outcome = outcomes.emplace_back(evaluate_safely(evaluate_, design, part));
            if (outcome.status == Status::ok) continue;
            outcome.reason = concat("repeat ", number, ": ", outcome.reason);
            return std::move(outcome);
        }
        return {summary(outcomes), outcomes.front().report};
    }

    static Metrics summary(std::span<const Outcome> outcomes) {
        Metrics metrics;
        for (const auto& [name, first] : outcomes.front().metrics) {
            const std::vector<double> values = detail::values_in_parts(outcomes, name);
            if (values.empty()) continue;
            const double mean = combined(values, Combine::mean);
            double squares = 0;
            for (const double value : values) squares += (value - mean) * (value - mean);
            metrics.set(name, mean);
            metrics.set(name + ".stddev", std::sqrt(squares / static_cast<double>(values.size() - 1)));
        }
        return metrics;
    }

    Evaluate evaluate_;
    std::size_t count_;
};

}  // namespace dsekit

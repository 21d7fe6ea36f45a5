#pragma once

#include <dsekit/search/trial.hpp>

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

namespace dsekit {

enum class Sense { minimize, maximize };

struct Objective {
    std::string metric;
    Sense sense = Sense::minimize;

    friend bool operator==(const Objective&, const Objective&) = default;
};

inline Objective minimize(std::string metric) { return {std::move(metric), Sense::minimize}; }
inline Objective maximize(std::string metric) { return {std::move(metric), Sense::maximize}; }

/// A requirement on metrics. A design that breaks it is infeasible, which only its evaluation can show.
struct Limit {
    std::string description;
    /// Above 0 where it is broken, and the more the worse; ideally a fraction of the bound.
    /// Throws InputError if a metric is missing.
    std::function<double(const Metrics&)> excess;
};

inline Limit at_most(const std::string& metric, double bound) {
    return {concat(metric, " <= ", bound), [=](const Metrics& metrics) {
                return (metrics[metric] - bound) / (bound == 0 ? 1 : std::abs(bound));
            }};
}

inline Limit at_least(const std::string& metric, double bound) {
    return {concat(metric, " >= ", bound),
            [below = at_most(metric, bound).excess](const Metrics& metrics) { return -below(metrics); }};
}

/// What a search is after. It turns outcomes into the status and costs of trials.
class Goal {
public:
    /// With no objectives, every metric of the first measured design is minimised, except for details of
    /// another, such as "ipc.stddev" beside "ipc".
    explicit Goal(std::vector<Objective> objectives = {}, std::vector<Limit> limits = {})
        : objectives_{std::move(objectives)}, limits_{std::move(limits)} {
        for (const Objective& objective : objectives_) {
            if (std::ranges::count(objectives_, objective.metric, &Objective::metric) > 1) {
                throw InputError{"the objective '", objective.metric, "' is given twice"};
            }
        }
    }

    std::span<const Objective> objectives() const { return objectives_; }
    std::span<const Limit> limits() const { return limits_; }

    /// Fills in `trial`. Returns false if it failed for lack of a metric that an objective or a limit names.
    /// Judging a judged trial's own metrics, status and reason gives the same trial.
    bool judge(Outcome outcome, Trial& trial) {
        trial.metrics = std::move(outcome.metrics);
        trial.report = std::move(outcome.report);
        trial.reason = std::move(outcome.reason);
        trial.status = outcome.status;
        trial.violation = HUGE_VAL;
        if (trial.status == Status::pending) fail(trial, "the evaluator gave no result");
        if (trial.status == Status::illegal) trial.status = Status::infeasible;
        if (!trial.ok() && trial.status != Status::infeasible) return true;
        if (trial.ok() && trial.metrics.empty()) fail(trial, "the evaluator gave no metrics");
        if (trial.metrics.empty()) return true;
        for (const auto& [name, value] : trial.metrics) {
            if (std::isfinite(value)) continue;
            if (trial.ok()) fail(trial, concat(name, " is ", std::isnan(value) ? "NaN" : "infinite"));
            return true;
        }
        try {
            measure(trial);
            return true;
        } catch (const InputError& missing) {
            if (!trial.ok()) return true;
            fail(trial, missing.what());
            return false;
        }
    }

    /// A judged trial's outcome as the evaluator gave it, so that another goal can judge it afresh.
    static Outcome unjudged(Outcome outcome) {
        if (outcome.reason.starts_with(breaks_limit) || outcome.reason.starts_with("unknown metric '")) {
            outcome.status = Status::ok;
            outcome.reason.clear();
        }
        return outcome;
    }

private:
    static constexpr std::string_view breaks_limit = "breaks the limit ";

    static void fail(Trial& trial, std::string why) {
        trial.status = Status::failed;
        trial.reason = std::move(why);
    }

    static bool is_detail(std::string_view name, const Metrics& metrics) {
        return std::ranges::any_of(metrics,
                                   [&](const auto& whole) { return name.starts_with(whole.first + '.'); });
    }

    void measure(Trial& trial) {
        if (objectives_.empty()) {
            if (!trial.ok()) return;  // a rejected design may have only some of the metrics
            for (const auto& [name, value] : trial.metrics) {
                if (!is_detail(name, trial.metrics)) objectives_.push_back(minimize(name));
            }
        }
        std::vector<double> costs(objectives_.size());
        std::ranges::transform(objectives_, costs.begin(), [&](const Objective& objective) {
            return (objective.sense == Sense::minimize ? 1 : -1) * trial.metrics[objective.metric];
        });
        std::vector<double> excesses(limits_.size());
        std::ranges::transform(limits_, excesses.begin(), [&](const Limit& limit) {
            const double excess = limit.excess(trial.metrics);
            return std::isnan(excess) ? HUGE_VAL : excess;
        });
        double violation = 0;
        for (std::size_t i = 0; i < limits_.size(); ++i) {
            if (excesses[i] <= 0) continue;
            violation += excesses[i];
            if (trial.ok()) trial.reason = concat(breaks_limit, limits_[i].description);
            trial.status = Status::infeasible;
        }
        if (trial.ok() || violation > 0) trial.violation = violation;
        trial.costs = std::move(costs);
        trial.excesses = std::move(excesses);
    }

    std::vector<Objective> objectives_;
    std::vector<Limit> limits_;
};

}  // namespace dsekit

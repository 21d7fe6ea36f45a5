#pragma once

#include <dsekit/evaluators/combine.hpp>
#include <dsekit/evaluators/detail/parts.hpp>
#include <dsekit/search/goal.hpp>

#include <cctype>
#include <map>

namespace dsekit {

struct SuiteOptions {
    /// For the metrics that `by_metric` does not name. With none, only those that are the same on every
    /// workload have a combined value.
    std::optional<Combine> combine = Combine::geomean;
    std::map<std::string, Combine, std::less<>> by_metric{};

    /// Takes each objective at its worst workload.
    static SuiteOptions worst_case(const std::vector<Objective>& objectives) {
        SuiteOptions options{.combine = std::nullopt};
        for (const auto& [metric, sense] : objectives)
            options.by_metric[metric] = sense == Sense::minimize ? Combine::max : Combine::min;
        return options;
    }
};

/// Evaluates each design on several workloads in turn, for one trial's charge. A metric is combined over
/// them, and "NAME.WORKLOAD" is its value on each. The report maps workloads to their reports. A workload
/// that is not ok ends the trial with its status.
template <std::move_constructible Evaluate>
class Suite {
public:
    /// A workload's name and its evaluator.
    using Member = std::pair<std::string, Evaluate>;

    explicit Suite(std::vector<Member> members, SuiteOptions options = {})
        : members_{std::move(members)}, options_{std::move(options)} {
        if (members_.empty()) throw InputError{"a suite needs at least one workload"};
        for (const auto& [name, evaluate] : members_) {
            if (std::ranges::count(members_, name, &Member::first) > 1)
                throw InputError{"the workload '", name, "' is given twice"};
        }
    }

    template <std::move_constructible Design>
        requires Evaluator<Evaluate, Design>
    auto operator()(const Design& design, const Job& job = {}) {
        using Report = typename detail::ReportIn<ResultOf<Evaluate, Design>>::type;
        constexpr bool has_reports = !std::same_as<Report, NoReport>;
        Evaluation<std::conditional_t<has_reports, std::map<std::string, Report>, NoReport>> evaluation;
        std::vector<Outcome> outcomes;
        for (auto& [name, evaluate] : members_) {
            const Job part =
                detail::job_of_part(job, folder_name(outcomes.size(), name), is_external(evaluate));
            const Outcome& outcome = outcomes.emplace_back(evaluate_safely(evaluate, design, part));
            if constexpr (has_reports) {
                if (const auto* report = outcome.report.as<Report>())
                    (evaluation.report ? *evaluation.report : evaluation.report.emplace())
                        .emplace(name, *report);
            }
            if (outcome.status == Status::ok) continue;
            evaluation.status = outcome.status;
            evaluation.reason = concat(name, ": ", outcome.reason);
            return evaluation;
        }
        evaluation.metrics = summary(outcomes);
        return evaluation;
    }

    bool external() {
        return std::ranges::any_of(members_, [](Member& member) { return is_external(member.second); });
    }
    void check() {
        for (Member& member : members_) check_evaluator(member.second);
    }
    std::vector<Objective> objectives()
        requires requires(Evaluate evaluate) { evaluate.objectives(); }
    {
        return members_.front().second.objectives();
    }

private:
    /// Such as "2-traces_mcf", which is distinct and safe whatever the name.
    static std::string folder_name(std::size_t index, std::string_view name) {
        std::string folder = concat(index + 1, '-', name.substr(0, 64));
        std::ranges::replace_if(
            folder, [](unsigned char c) { return std::isalnum(c) == 0 && c != '-'; }, '_');
        return folder;
    }

    Metrics summary(std::span<const Outcome> outcomes) const {
        Metrics metrics;
        for (const auto& metric : outcomes.front().metrics) {
            const std::string& name = metric.first;
            const auto chosen = options_.by_metric.find(name);
            const auto how = chosen == options_.by_metric.end() ? options_.combine : chosen->second;
            const std::vector<double> values = detail::values_in_parts(outcomes, name);
            if (values.empty() || (!how && std::ranges::min(values) != std::ranges::max(values))) continue;
            metrics.set(name, within(name, [&] { return combined(values, how.value_or(Combine::first)); }));
        }
        for (std::size_t i = 0; i < outcomes.size(); ++i) {
            for (const auto& [name, value] : outcomes[i].metrics)
                metrics.set(concat(name, '.', members_[i].first), value);
        }
        return metrics;
    }

    std::vector<Member> members_;
    SuiteOptions options_;
};

/// The suite of `make(workload)` for each of the workloads.
template <std::invocable<const std::string&> Make>
auto suite_of(const std::vector<std::string>& workloads, Make make, SuiteOptions options = {}) {
    using Made = Suite<std::invoke_result_t<Make&, const std::string&>>;
    std::vector<typename Made::Member> members;
    members.reserve(workloads.size());
    for (const std::string& workload : workloads) members.emplace_back(workload, make(workload));
    return Made{std::move(members), std::move(options)};
}

}  // namespace dsekit

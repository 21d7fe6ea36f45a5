#pragma once

// What a run's problem adds to its report.

#include <dsekit/analysis/report/options.hpp>
#include <dsekit/catalog/run_plan.hpp>
#include <dsekit/io/json_changes.hpp>
#include <dsekit/io/problem_json.hpp>

namespace dsekit {

/// Its notes, its notation and its pictures. A picture is of the report in the journal, if the problem stores
/// them. Otherwise the design is evaluated again, if that is done in this process, and is drawn only if it
/// gives the recorded metrics. `problem` must outlive the options.
inline ReportOptions report_options(const Problem& problem) {
    ReportOptions options{.notes = problem.notes};
    if (problem.summarize) {
        options.summarize = [&problem](const json::value& design) {
            return problem.summarize(design_from_json(problem.space.schema(), design));
        };
    }
    if (!problem.picture) return options;
    options.draw = [&problem](const json::value& design, const Metrics& metrics, const json::value& report) {
        if (problem.reports.read)
            return report.is_null() ? json::object{} : problem.picture(problem.reports.read(report));
        if (problem.external() || !problem.evaluate) return json::object{};
        const Outcome again = problem(design_from_json(problem.space.schema(), design), {});
        return again.report && again.metrics == metrics ? problem.picture(again.report) : json::object{};
    };
    return options;
}

/// The problem of the run in `folder`, from the study file `moved` if that is given. Throws InputError if it
/// is gone, or is no longer what the run searched.
inline Problem problem_of_run(const Catalog& catalog, const std::filesystem::path& folder,
                              const std::string& moved = {}) {
    RunPlan plan = RunPlan::of_run(folder);
    if (!moved.empty()) plan.problem = moved;
    Problem problem = catalog.problem(plan.problem, plan.settings);
    const JournalReader reader{folder};
    const auto same = [&](const char* key, const json::value& now) {
        return changes_between(reader.header()["search"][key].value(), now).empty();
    };
    if (!same("parameters", problem_to_json(problem.space, {}, {})["parameters"]) ||
        !same("identity", problem.identity))
        throw InputError{plan.problem, " has changed since the run"};
    return problem;
}

}  // namespace dsekit

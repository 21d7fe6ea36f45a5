#pragma once

#include <dsekit/analysis/report/convergence.hpp>
#include <dsekit/analysis/report/trials.hpp>

namespace dsekit::detail {

/// For each objective, `{"shares", "explained", "logarithmic", "trials"}`, from a uniform sample of the
/// trials that is the smaller the more parameters and objectives there are.
inline json::array importances(const RunSurvey& run, const RunExcerpt& excerpt) {
    const std::size_t width =
        std::max<std::size_t>(1, excerpt.parameters.size() * run.goal.objectives().size());
    const std::size_t most = std::clamp<std::size_t>(120'000 / width, 200, 2000);
    std::map<std::size_t, const ShownTrial*> by_age;
    for (const std::size_t id : run.sample) {
        const ShownTrial* trial = excerpt.find(id);
        if (!trial || by_age.size() == most) break;
        if (trial->outcome.status == Status::ok && !trial->cells.empty()) by_age.emplace(id, trial);
    }
    std::vector<const std::vector<double>*> rows;
    for (const auto& [id, trial] : by_age) rows.push_back(&trial->cells);
    const std::vector<Factor> factors = excerpt.parameters.factors(rows);

    json::array all;
    for (const Objective& objective : run.goal.objectives()) {
        std::vector<double> values;
        for (const auto& [id, trial] : by_age) values.push_back(trial->outcome.metrics[objective.metric]);
        const Importance found = parameter_importance(factors, std::move(values));
        all.push_back(json::object{{"shares", json::array(found.shares.begin(), found.shares.end())},
                                   {"explained", found.explained},
                                   {"logarithmic", found.logarithmic},
                                   {"trials", rows.size()}});
        shorten_numbers(all.back());
    }
    return all;
}

inline json::array to_json(const FailureCauses& failures) {
    json::array all;
    for (const auto& [status, text, count, examples] : failures.causes()) {
        all.push_back(json::object{{"status", name_of(status)},
                                   {"text", text},
                                   {"count", count},
                                   {"examples", json::array(examples.begin(), examples.end())}});
    }
    return all;
}

/// A page is passed around, so it names a study file without the folders above it.
inline std::string default_title(const std::filesystem::path& folder, const JsonView& host) {
    const auto problem = host.find("problem");
    if (problem && !host.find("problem_from_run")) return problem->text();
    return (problem ? std::filesystem::path{problem->text()} : canonical(folder)).filename().string();
}

/// "KEY=VALUE" for the problem's settings that are one value.
inline json::array short_settings(const JsonView& host) {
    json::array texts;
    if (const auto settings = host.find("settings"); settings && settings->value().is_object()) {
        for (const auto& [key, setting] : settings->object()) {
            if (const auto value = to_value(setting)) texts.emplace_back(concat(key, '=', value->text()));
        }
    }
    return texts;
}

/// All that the report's scripts draw.
inline json::object report_data(const std::filesystem::path& folder, const ReportOptions& options) {
    const RunSurvey run{folder};
    const RunExcerpt excerpt{folder, run, options};
    const JsonView header{run.header};
    const std::vector<std::size_t> ids = run.front.ids();
    const std::unordered_set<std::size_t> front(ids.begin(), ids.end());

    json::object data;
    data["title"] = options.title.empty() ? default_title(folder, header["host"]) : options.title;
    data["notes"] = json::array(options.notes.begin(), options.notes.end());
    for (const char* key : {"policy", "seed", "rules", "limits"}) data[key] = header["search"][key].value();
    data["settings"] = short_settings(header["host"]);
    data["counts"] = {{"budget", run.budget},
                      {"evaluations", run.evaluations},
                      {"imported", run.imported},
                      {"pending", excerpt.pending},
                      {"front", ids.size()}};
    std::vector<std::string> metrics;
    json::array maximised;
    for (const Objective& objective : run.goal.objectives()) {
        metrics.push_back(objective.metric);
        maximised.emplace_back(objective.sense == Sense::maximize);
    }
    data["maximised"] = std::move(maximised);
    json::array rows = trial_rows(excerpt, front, metrics);
    data["metrics"] = json::array(metrics.begin(), metrics.end());
    data["parameters"] = excerpt.parameters.to_json();
    data["restOfFront"] = rest_of_front(run, rows);
    data["trials"] = std::move(rows);
    data["details"] = trial_details(excerpt, front, options);
    data["bestSoFar"] = best_so_far(run);
    data["volume"] = volume_so_far(run);
    data["importance"] = importances(run, excerpt);
    data["failures"] = to_json(run.failures);
    data["transcript"] = excerpt.transcript.to_json();
    return data;
}

}  // namespace dsekit::detail

#pragma once

#include <dsekit/analysis/text_plot.hpp>
#include <dsekit/catalog/problem.hpp>
#include <dsekit/io/design_json.hpp>
#include <dsekit/search/result.hpp>

#include "terminal.hpp"
#include "text_table.hpp"

#include <filesystem>
#include <map>

namespace cli {

using Result = dsekit::Result<dsekit::Point>;

/// The trials that are not ok, by status.
inline std::map<std::string_view, std::vector<const dsekit::Trial*>> setbacks(const Result& result) {
    std::map<std::string_view, std::vector<const dsekit::Trial*>> by_status;
    for (const dsekit::Trial& trial : result.trials) {
        if (!trial.ok()) by_status[name_of(trial.status)].push_back(&trial);
    }
    return by_status;
}

inline void print_result_json(const Result& result, const dsekit::Problem& problem, const std::string& policy,
                              const std::filesystem::path& folder) {
    using namespace dsekit;
    // The front may be huge, so it is written a design at a time.
    std::cout << concat(R"({"evaluations":)", result.evaluations, R"(,"stopped":")", name_of(result.stopped),
                        R"(","front":[)");
    for (const auto& solution : result.front) {
        const Trial& trial = result.trials[solution.trial];
        if (&solution != result.front.data()) std::cout << ',';
        std::cout << to_text(json::object{{"trial", trial.id},
                                          {"design", design_to_json(problem.space.schema(), trial.point)},
                                          {"metrics", to_json(trial.metrics)},
                                          {"origin", trial.origin},
                                          {"rationale", trial.rationale}});
    }
    json::object not_ok;
    for (const auto& [status, trials] : setbacks(result)) not_ok[status] = trials.size();
    const std::string rest = to_text(json::object{{"problem", problem.name},
                                                  {"policy", policy},
                                                  {"objectives", objectives_to_json(result.objectives)},
                                                  {"not_ok", not_ok},
                                                  {"notes", json::value_from(result.notes)},
                                                  {"folder", folder.string()}});
    std::cout << "]," << rest.substr(1) << '\n';
}

inline std::string design_text(const dsekit::Problem& problem, const dsekit::Point& point) {
    if (problem.summarize) return problem.summarize(point);
    std::string text;
    for (const dsekit::Slot& slot : problem.space.schema()) {
        const double coordinate = point[slot.index];
        if (!dsekit::is_active(coordinate)) continue;
        if (text.size() > 120) return text + " ...";
        text += dsekit::concat(text.empty() ? "" : " ", slot.path, '=',
                               slot.discrete() ? slot.value(coordinate).text() : dsekit::rounded(coordinate));
    }
    return text;
}

/// At most 30 designs, evenly spread along the front.
inline void print_front(const Result& result, const dsekit::Problem& problem) {
    std::vector<std::vector<std::string>> rows{{"trial"}};
    for (const auto& objective : result.objectives) rows[0].push_back(objective.metric);
    rows[0].emplace_back("design");
    const std::size_t shown = std::min<std::size_t>(result.front.size(), 30);
    for (std::size_t i = 0; i < shown; ++i) {
        const auto& solution =
            result.front[i * (result.front.size() - 1) / std::max<std::size_t>(shown - 1, 1)];
        auto& row = rows.emplace_back(1, dsekit::concat(solution.trial));
        for (const auto& objective : result.objectives)
            row.push_back(dsekit::rounded(solution.metrics[objective.metric], 6));
        row.push_back(design_text(problem, solution.design));
    }
    print_table(rows);
    if (shown < result.front.size())
        std::cout << "(" << shown << " of the " << result.front.size() << " designs on the front)\n";
}

/// Only on a terminal.
inline void print_plot(const Result& result) {
    const auto width = terminal_width(STDOUT_FILENO);
    if (!width) return;
    const auto lines = plot_in_text(result, *width);
    if (!lines.empty()) std::cout << '\n';
    for (const std::string& line : lines) std::cout << printable(line) << '\n';
}

inline void print_result(const Result& result, const dsekit::Problem& problem,
                         const std::filesystem::path& folder) {
    if (result.front.empty()) {
        std::cout << "No design is ok, so the front is empty.\n";
    } else {
        print_front(result, problem);
        print_plot(result);
    }
    std::cout << '\n' << result.evaluations << " evaluations; stopped: " << name_of(result.stopped) << '\n';
    for (const auto& [status, trials] : setbacks(result)) {
        const dsekit::Trial& last = *trials.back();
        std::cout << trials.size() << ' ' << status;
        if (!last.reason.empty())
            std::cout << ", such as trial " << last.id << ": " << printable(last.reason.substr(0, 300));
        std::cout << '\n';
    }
    for (const std::string& note : result.notes) std::cout << "Note: " << printable(note) << '\n';
    std::cout << "The run is in " << printable(folder.string())
              << "; `dsekit export` prints its designs in full.\n";
}

}  // namespace cli

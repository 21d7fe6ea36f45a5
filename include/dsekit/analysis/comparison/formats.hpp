#pragma once

// A comparison as JSON and as CSV. A figure that is not finite is null in one, and an empty cell in the
// other.

#include <dsekit/analysis/comparison/results.hpp>
#include <dsekit/io/csv_writer.hpp>

#include <array>

namespace dsekit::comparison {

/// Whether the JSON has each run's last front, which can be most of its size.
enum class Fronts { with, without };

namespace detail {

struct RunFigure {
    std::string_view name;
    double (*of)(const ScoredRun&);
};

/// Each is given for every run, and as the median of a policy's.
inline constexpr std::array<RunFigure, 11> run_figures{{
    {"score", [](const ScoredRun& run) { return run.score; }},
    {"distance", [](const ScoredRun& run) { return run.distance; }},
    {"to_target", [](const ScoredRun& run) { return run.to_target; }},
    {"evaluations", [](const ScoredRun& run) { return static_cast<double>(run.evaluations); }},
    {"not_ok", [](const ScoredRun& run) { return static_cast<double>(run.not_ok); }},
    {"policy_s", [](const ScoredRun& run) { return run.effort.policy_s; }},
    {"evaluator_s", [](const ScoredRun& run) { return run.effort.evaluator_s; }},
    {"cpu_s", [](const ScoredRun& run) { return run.effort.cpu_s; }},
    {"tokens_in", [](const ScoredRun& run) { return static_cast<double>(run.usage.input); }},
    {"tokens_out", [](const ScoredRun& run) { return static_cast<double>(run.usage.output); }},
    // Tokens without prices have an unknown cost, not none.
    {"cost_usd",
     [](const ScoredRun& run) {
         return run.usage.tokens() > 0 && run.usage.cost_usd == 0 ? double{NAN} : run.usage.cost_usd;
     }},
}};

template <std::ranges::input_range Items, class Convert = std::identity>
    requires std::invocable<Convert&, std::ranges::range_reference_t<const Items>>
json::array array_of(const Items& items, Convert convert = {}) {
    json::array array;
    for (const auto& item : items) array.emplace_back(std::invoke(convert, item));
    return array;
}

inline json::object summary_of(const Standing& standing) {
    json::object summary{{"policy", standing.policy},         {"rank", standing.rank},
                         {"beaten_by", standing.beaten_by},   {"seeds", standing.runs.size()},
                         {"reached", standing.reached()},     {"score_q1", standing.score().lower},
                         {"score_q3", standing.score().upper}};
    for (const auto& [name, of] : run_figures) summary[name] = standing.median(of);
    return summary;
}

inline json::object summary_of(const ScoredRun& run) {
    json::object summary{{"seed", run.seed}, {"stopped", run.stopped}, {"folder", run.folder}};
    for (const auto& [name, of] : run_figures) summary[name] = of(run);
    return summary;
}

/// In the objectives' units.
inline json::array front_of(const ScoredRun& run) {
    json::array points;
    const CostMatrix front = run.front();
    for (std::size_t row = 0; row < front.size(); ++row) {
        json::array& point = points.emplace_back(json::array{}).emplace_array();
        for (std::size_t k = 0; k < front.objectives(); ++k)
            point.emplace_back((run.objectives[k].sense == Sense::minimize ? 1 : -1) * front[row][k]);
    }
    return points;
}

inline json::object standing_to_json(const Standing& standing, Fronts fronts) {
    json::object object = summary_of(standing);
    object["curve"] = {{"q1", array_of(standing.curve, &Quartiles::lower)},
                       {"median", array_of(standing.curve, &Quartiles::median)},
                       {"q3", array_of(standing.curve, &Quartiles::upper)}};
    object["runs"] = array_of(standing.runs, [&](const ScoredRun& run) {
        json::object summary = summary_of(run);
        summary["notes"] = array_of(run.notes);
        if (fronts == Fronts::with) summary["front"] = front_of(run);
        return summary;
    });
    return object;
}

inline json::object problem_results_to_json(const ProblemResults& results, Fronts fronts) {
    const auto in_json = [&](const Standing& standing) { return standing_to_json(standing, fronts); };
    const auto test_to_json = [&](const PairTest& test) {
        return json::object{{"better", results.standings[test.better].policy},
                            {"worse", results.standings[test.worse].policy},
                            {"effect", test.effect},
                            {"p", test.p},
                            {"corrected_p", test.corrected_p},
                            {"significant", test.significant}};
    };
    return {{"problem", results.problem},
            {"objectives", objectives_to_json(results.objectives)},
            {"notes", array_of(results.notes)},
            {"starts", results.starts},
            {"higher_is_better", results.higher_is_better},
            {"optimum_known", results.optimum_known},
            {"best", results.best},
            {"target", results.target},
            {"reference", array_of(results.reference)},
            {"reference_widened", results.reference_widened},
            {"best_volume", results.best_volume},
            {"winner", results.winner() ? json::value(results.winner()->policy) : json::value{}},
            {"tests", array_of(results.tests, test_to_json)},
            {"checkpoints", array_of(results.checkpoints)},
            {"standings", array_of(results.standings, in_json)}};
}

/// Writes objects with the same keys as rows, under a header of those keys.
class ObjectRows {
public:
    void add(json::object row, const json::object& more = {}) {
        row.insert(more.begin(), more.end());
        if (std::exchange(first_, false)) {
            for (const auto& member : row) csv_.cell(std::string_view{member.key()});
            csv_.end_row();
        }
        for (const auto& [key, value] : row) {
            if (value.is_string()) {
                csv_.cell(std::string_view{value.get_string()});
            } else {
                const auto number = value.to_number<double>();
                csv_.cell(std::isfinite(number) ? number : NAN);
            }
        }
        csv_.end_row();
    }

    std::string take() { return csv_.take(); }

private:
    CsvWriter csv_;
    bool first_ = true;
};

}  // namespace detail

inline json::object to_json(const Results& results, Fronts fronts = Fronts::with) {
    const auto problem_in_json = [&](const ProblemResults& problem) {
        return detail::problem_results_to_json(problem, fronts);
    };
    const auto overall_to_json = [](const OverallStanding& standing) {
        return json::object{{"policy", standing.policy},
                            {"mean_rank", standing.mean_rank},
                            {"wins", standing.wins},
                            {"losses", standing.losses}};
    };
    const auto fault_to_json = [](const Fault& fault) {
        return json::object{{"problem", fault.problem},
                            {"policy", fault.policy},
                            {"seed", fault.seed},
                            {"message", fault.message}};
    };
    return {{"policies", detail::array_of(results.policies)},
            {"budget", results.budget},
            {"seeds", results.seeds},
            {"alpha", results.scoring.alpha},
            {"logarithmic", results.scoring.logarithmic},
            {"unfinished", results.unfinished},
            {"faults", detail::array_of(results.faults, fault_to_json)},
            {"overall",
             {{"problems", results.overall.problems},
              {"p", results.overall.p},
              {"standings", detail::array_of(results.overall.standings, overall_to_json)}}},
            {"problems", detail::array_of(results.problems, problem_in_json)}};
}

/// The text of each CSV file.
struct Tables {
    std::string summary;  ///< A row for each policy on each problem.
    std::string runs;
    std::string curves;  ///< A row for each checkpoint.
    std::string tests;   ///< A row for each pair of policies.
};

inline Tables to_csv(const Results& results) {
    detail::ObjectRows summary;
    detail::ObjectRows runs;
    detail::ObjectRows curves;
    detail::ObjectRows tests;
    for (const ProblemResults& problem : results.problems) {
        for (const Standing& standing : problem.standings) {
            const json::object cell{{"problem", problem.problem}, {"policy", standing.policy}};
            summary.add(cell, detail::summary_of(standing));
            for (const ScoredRun& run : standing.runs) runs.add(cell, detail::summary_of(run));
            for (std::size_t i = 0; const auto& [q1, median, q3] : standing.curve)
                curves.add(
                    cell,
                    {{"evaluations", problem.checkpoints[i++]}, {"q1", q1}, {"median", median}, {"q3", q3}});
        }
        for (const PairTest& test : problem.tests) {
            tests.add({{"problem", problem.problem},
                       {"better", problem.standings[test.better].policy},
                       {"worse", problem.standings[test.worse].policy},
                       {"effect", test.effect},
                       {"p", test.p},
                       {"corrected_p", test.corrected_p}});
        }
    }
    return {summary.take(), runs.take(), curves.take(), tests.take()};
}

}  // namespace dsekit::comparison

#pragma once

// A comparison in words and rounded figures, for the terminal and the page.

#include <dsekit/analysis/comparison/formats.hpp>

namespace dsekit::comparison {

struct Digest {
    std::string title;
    std::vector<std::string> method{};             ///< How to read the table.
    std::vector<std::vector<std::string>> rows{};  ///< The header first.
    std::string verdict{};
    std::vector<std::string> notes{};
};

namespace detail {

inline std::string figure_text(double value, int digits = 4) {
    if (!std::isfinite(value)) return "-";
    const bool long_whole = std::abs(value) >= std::pow(10, digits) && std::abs(value) < 1e7;
    return long_whole ? concat(std::llround(value)) : rounded(value, digits);
}

inline std::string seconds_text(double seconds) {
    return seconds < 0.9995 ? figure_text(1000 * seconds, seconds < 0.01 ? 2 : 3) + " ms"
                            : figure_text(seconds, 3) + " s";
}

inline double median_of(const Standing& standing, std::string_view figure) {
    return standing.median(std::ranges::find(run_figures, figure, &RunFigure::name)->of);
}

/// Enough digits to tell apart medians that differ.
inline int digits_for(std::span<const Standing> standings) {
    int digits = 4;
    for (std::size_t i = 1; i < standings.size(); ++i) {
        const double a = standings[i - 1].score().median;
        const double b = standings[i].score().median;
        while (a != b && digits < 7 && rounded(a, digits) == rounded(b, digits)) ++digits;
    }
    return digits;
}

inline std::vector<std::string> method_of(const ProblemResults& problem, const Results& results) {
    const std::string best = problem.optimum_known ? "the true" : "the best known";
    const auto target = concat(" The target is ", figure_text(problem.target, 6), '.');
    const std::size_t seeds = problem.standings.front().runs.size();
    std::vector lines{concat(seeds, seeds == 1 ? " seed of " : " seeds of ", results.budget,
                             " evaluations, the first ", problem.starts, " the same for every policy.")};
    if (problem.reference.empty()) {
        lines.push_back(concat("Score: the ", problem.higher_is_better ? "highest " : "lowest ",
                               problem.objectives[0].metric, "; ", best, " optimum is ",
                               figure_text(problem.best, 6), '.', target));
        return lines;
    }
    lines.push_back(concat("Score: the share of ", best, " front's hypervolume",
                           results.scoring.logarithmic ? ", on logarithms." : ".", target));
    std::vector<std::string> values;
    for (std::size_t k = 0; k < problem.reference.size(); ++k)
        values.push_back(concat(problem.objectives[k].metric, ' ', figure_text(problem.reference[k], 6)));
    lines.push_back(concat("Reference point: ", listed(values),
                           problem.reference_widened ? ", moved out so that every policy scores." : "."));
    return lines;
}

inline std::vector<std::vector<std::string>> rows_of(const ProblemResults& problem) {
    std::vector<std::vector<std::string>> rows(problem.standings.size() + 1);
    const auto column = [&](std::string header, const std::function<std::string(const Standing&)>& text) {
        rows[0].push_back(std::move(header));
        for (std::size_t i = 0; const Standing& standing : problem.standings)
            rows[++i].push_back(text(standing));
    };
    const int digits = digits_for(problem.standings);
    const bool gap = problem.reference.empty();
    column("rank", [](const Standing& s) { return concat(s.rank); });
    column("policy", &Standing::policy);
    column("median", [&](const Standing& s) { return figure_text(s.score().median, digits); });
    column("quartiles", [&](const Standing& s) {
        return concat(figure_text(s.score().lower, digits), " to ", figure_text(s.score().upper, digits));
    });
    column("beaten by", [](const Standing& s) { return concat(s.beaten_by); });
    column("p vs first", [&](const Standing& s) -> std::string {
        // The first tests are those of the first policy with each other one.
        const auto place = static_cast<std::size_t>(&s - problem.standings.data());
        return place == 0 ? "" : rounded(problem.tests[place - 1].corrected_p, 2);
    });
    if (problem.optimum_known) {
        column(gap ? "gap" : "IGD+", [&](const Standing& s) {
            const double distance = s.median(&ScoredRun::distance);
            const bool percent = gap && problem.best != 0 && std::isfinite(distance);
            return percent ? figure_text(100 * distance, 3) + '%' : figure_text(distance, 3);
        });
    }
    column("to target", [](const Standing& s) {
        return concat(figure_text(s.median(&ScoredRun::to_target)), " (", s.reached(), '/', s.runs.size(),
                      ')');
    });
    column("policy time", [](const Standing& s) { return seconds_text(median_of(s, "policy_s")); });
    column("evaluator time", [](const Standing& s) { return seconds_text(median_of(s, "evaluator_s")); });
    if (std::ranges::any_of(problem.standings,
                            [](const Standing& s) { return median_of(s, "tokens_in") > 0; })) {
        column("tokens in", [](const Standing& s) { return figure_text(median_of(s, "tokens_in")); });
        column("tokens out", [](const Standing& s) { return figure_text(median_of(s, "tokens_out")); });
        column("cost ($)", [](const Standing& s) { return figure_text(median_of(s, "cost_usd"), 3); });
    }
    return rows;
}

/// Which runs ended early, and what all of a policy's runs remarked.
inline void add_notes(const Standing& standing, std::size_t budget, std::vector<std::string>& notes) {
    const auto early = [&](const ScoredRun& run) { return run.evaluations < budget; };
    if (const auto first = std::ranges::find_if(standing.runs, early); first != standing.runs.end()) {
        notes.push_back(concat(standing.policy, ": ", std::ranges::count_if(standing.runs, early), " of ",
                               standing.runs.size(), " runs stopped before the budget (", first->stopped,
                               ')'));
    }
    for (const std::string& note : standing.runs.front().notes) {
        const auto has_it = [&](const ScoredRun& run) { return std::ranges::count(run.notes, note) > 0; };
        if (std::ranges::all_of(standing.runs, has_it)) notes.push_back(concat(standing.policy, ": ", note));
    }
}

inline std::string verdict_of(const ProblemResults& problem, double alpha) {
    if (problem.standings.size() < 2) return "";
    const std::string level = concat(" (Mann-Whitney U with Holm's correction, at ", alpha, ").");
    if (problem.winner())
        return concat(problem.winner()->policy, " is better than every other policy", level);
    std::vector<std::string_view> unbeaten;
    for (const Standing& standing : problem.standings) {
        if (standing.beaten_by == 0) unbeaten.emplace_back(standing.policy);
    }
    if (unbeaten.size() == problem.standings.size()) return "No winner: no difference is significant" + level;
    return concat("No single winner; unbeaten: ", listed(unbeaten), level);
}

}  // namespace detail

inline Digest digest_of(const ProblemResults& problem, const Results& results) {
    Digest digest{.title = problem.problem, .notes = problem.notes};
    for (const Fault& fault : results.faults) {
        if (fault.problem != problem.problem) continue;
        digest.notes.push_back(
            concat(fault.policy, " is left out, as seed ", fault.seed, " failed: ", fault.message));
    }
    if (problem.standings.empty()) {
        digest.verdict = "There is nothing to score.";
        return digest;
    }
    digest.method = detail::method_of(problem, results);
    digest.rows = detail::rows_of(problem);
    digest.verdict = detail::verdict_of(problem, results.scoring.alpha);
    for (const Standing& standing : problem.standings)
        detail::add_notes(standing, results.budget, digest.notes);
    return digest;
}

/// `overall` must have standings.
inline Digest digest_of(const Overall& overall, double alpha) {
    Digest digest{concat("All ", overall.problems, " problems")};
    digest.method.emplace_back("The mean rank of each policy's median, and its significant wins and losses.");
    digest.rows.push_back({"mean rank", "policy", "wins", "losses"});
    for (const auto& [policy, mean_rank, wins, losses] : overall.standings)
        digest.rows.push_back({rounded(mean_rank, 3), policy, concat(wins), concat(losses)});
    digest.verdict =
        concat(overall.p < alpha ? "The mean ranks differ" : "The mean ranks do not differ significantly",
               " (Friedman, p = ", rounded(overall.p, 2), ").");
    return digest;
}

}  // namespace dsekit::comparison

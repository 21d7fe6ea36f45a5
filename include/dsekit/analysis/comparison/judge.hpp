#pragma once

// From runs to standings.

#include <dsekit/analysis/comparison/results.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <set>

namespace dsekit::comparison {

/// A policy with its finished runs of one problem.
struct Entrant {
    std::string policy;
    std::vector<RunRecord> runs;
};

namespace detail {

/// Every count up to a budget of 200. Above that, enough for a linear axis and for a logarithmic one.
inline std::vector<std::size_t> checkpoints_of(std::size_t budget) {
    constexpr std::size_t steps = 200;
    std::set<std::size_t> counts;
    for (std::size_t step = 1; step <= steps; ++step) {
        counts.insert((step * budget + steps - 1) / steps);
        if (step % 4 == 0)
            counts.insert(static_cast<std::size_t>(std::pow(budget, static_cast<double>(step - 4) / steps)));
    }
    return {counts.begin(), counts.end()};
}

inline std::vector<double> losses_at(std::span<const std::size_t> checkpoints, const RunRecord& run,
                                     const Yardstick& yardstick) {
    std::vector<double> losses;
    Archive front;
    auto next = run.improvements.begin();
    for (const std::size_t checkpoint : checkpoints) {
        const auto first = next;
        for (; next != run.improvements.end() && next->evaluation <= checkpoint; ++next)
            front.insert(next->evaluation, next->costs);
        losses.push_back(next == first && !losses.empty() ? losses.back() : yardstick.loss(front.costs()));
    }
    return losses;
}

inline double evaluations_to(double loss, const RunRecord& run, const Yardstick& yardstick) {
    const auto first = std::ranges::partition_point(run.improvements, [&](const Improvement& improvement) {
        return yardstick.loss(run.front(improvement.evaluation)) > loss;
    });
    return first == run.improvements.end() ? HUGE_VAL : static_cast<double>(first->evaluation);
}

inline Standing standing_of(Entrant entrant, const ProblemResults& results, const Yardstick& yardstick) {
    Standing standing{std::move(entrant.policy)};
    std::vector<std::vector<double>> scores(results.checkpoints.size());
    for (RunRecord& record : entrant.runs) {
        ScoredRun& run = standing.runs.emplace_back(ScoredRun{std::move(record)});
        for (std::size_t i = 0; const double loss : losses_at(results.checkpoints, run, yardstick))
            scores[i++].push_back(yardstick.flipped(loss));
        run.score = scores.back().back();
        run.to_target = evaluations_to(yardstick.flipped(results.target), run, yardstick);
        if (results.optimum_known) run.distance = yardstick.distance(run.front());
    }
    for (std::vector<double>& column : scores) standing.curve.push_back(quartiles(std::move(column)));
    return standing;
}

inline void test_pairs(ProblemResults& results, const Yardstick& yardstick, double alpha) {
    const auto losses = [&](std::size_t place) {
        return results.standings[place].each(
            [&](const ScoredRun& run) { return yardstick.flipped(run.score); });
    };
    std::vector<double> p;
    for (std::size_t first = 0; first < results.standings.size(); ++first) {
        for (std::size_t second = first + 1; second < results.standings.size(); ++second) {
            const RankTest test = mann_whitney(losses(first), losses(second));
            results.tests.push_back(test.first_lower >= 0.5
                                        ? PairTest{first, second, test.first_lower, test.p}
                                        : PairTest{second, first, 1 - test.first_lower, test.p});
            p.push_back(test.p);
        }
    }
    for (std::size_t i = 0; const double corrected : holm(p)) {
        PairTest& test = results.tests[i++];
        test.corrected_p = corrected;
        test.significant = corrected < alpha;
        if (test.significant) ++results.standings[test.worse].beaten_by;
    }
    // The least p of n runs against n is 2 / (2n choose n).
    const std::size_t runs = results.standings.front().runs.size();
    double least_p = 2;
    for (std::size_t i = 1; i <= runs; ++i) least_p *= static_cast<double>(i) / static_cast<double>(runs + i);
    if (least_p * static_cast<double>(p.size()) >= alpha && !p.empty())
        results.notes.emplace_back("there are too few seeds for any difference to be significant");
}

/// Those of the problem, or else those that the runs found. Throws InputError if they found different ones.
inline void settle_objectives(std::vector<Objective>& objectives, std::span<const Entrant> entrants) {
    for (const Entrant& entrant : entrants) {
        for (const RunRecord& run : entrant.runs) {
            if (objectives.empty()) objectives = run.objectives;
            if (!run.objectives.empty() && run.objectives != objectives)
                throw InputError{"the runs have different metrics; name the objectives"};
        }
    }
}

}  // namespace detail

/// Fills in `results`, which has the problem's name, objectives and notes. Every entrant has a run of the
/// same seeds. `optimum` is the true front, or empty where that is not known.
inline void judge(ProblemResults& results, std::vector<Entrant> entrants, const CostMatrix& optimum,
                  std::size_t budget, const Scoring& scoring) {
    if (entrants.empty() || entrants.front().runs.empty()) return;
    detail::settle_objectives(results.objectives, entrants);
    scoring.check(results.objectives.size());
    Archive found;
    std::vector<std::vector<CostMatrix>> finals(entrants.size());
    for (std::size_t i = 0; i < entrants.size(); ++i) {
        for (const RunRecord& run : entrants[i].runs) {
            const CostMatrix& front = finals[i].emplace_back(run.front());
            for (std::size_t row = 0; row < front.size(); ++row) found.insert(row, front[row]);
        }
    }
    if (found.empty()) {
        results.notes.emplace_back("no run found a design that is ok");
        return;
    }

    results.optimum_known = !optimum.empty();
    const Yardstick yardstick{results.objectives, optimum.empty() ? found.costs() : optimum, finals, scoring};
    const double best = yardstick.best_loss();
    results.higher_is_better = yardstick.higher_is_better();
    results.best = yardstick.flipped(best);
    results.target = scoring.target.value_or(yardstick.flipped(best + scoring.within * std::abs(best)));
    results.reference = yardstick.reference();
    results.reference_widened = yardstick.widened();
    if (yardstick.several()) results.best_volume = yardstick.best_volume();
    results.checkpoints = detail::checkpoints_of(budget);

    for (Entrant& entrant : entrants)
        results.standings.push_back(detail::standing_of(std::move(entrant), results, yardstick));
    ranges::stable_sort(results.standings, std::less{}, [&](const Standing& standing) {
        return std::pair{yardstick.flipped(standing.score().median), standing.median(&ScoredRun::to_target)};
    });
    for (std::size_t place = 1; place < results.standings.size(); ++place) {
        const Standing& above = results.standings[place - 1];
        Standing& standing = results.standings[place];
        standing.rank = standing.score().median == above.score().median ? above.rank : place + 1;
    }
    detail::test_pairs(results, yardstick, scoring.alpha);
}

inline Overall judge_overall(std::span<const ProblemResults> problems,
                             std::span<const std::string> policies) {
    Overall overall;
    for (const std::string& policy : policies) overall.standings.push_back({policy});
    std::vector<std::vector<double>> medians;
    for (const ProblemResults& problem : problems) {
        if (problem.standings.size() != policies.size()) continue;
        medians.emplace_back();
        for (OverallStanding& total : overall.standings) {
            const auto standing = std::ranges::find(problem.standings, total.policy, &Standing::policy);
            medians.back().push_back((problem.higher_is_better ? -1 : 1) * standing->score().median);
            total.wins += problem.wins(static_cast<std::size_t>(standing - problem.standings.begin()));
            total.losses += standing->beaten_by;
        }
    }
    if (medians.size() < 2 || policies.size() < 2) return {};
    const BlockRanks ranks = friedman(medians);
    overall.problems = medians.size();
    overall.p = ranks.p;
    for (std::size_t i = 0; i < policies.size(); ++i) overall.standings[i].mean_rank = ranks.mean_ranks[i];
    ranges::stable_sort(overall.standings, std::less{}, &OverallStanding::mean_rank);
    return overall;
}

}  // namespace dsekit::comparison

#pragma once

// What a comparison found. docs/compare.md defines each figure.

#include <dsekit/analysis/comparison/run_record.hpp>
#include <dsekit/analysis/comparison/yardstick.hpp>
#include <dsekit/analysis/statistics.hpp>

#include <optional>
#include <string>
#include <vector>

namespace dsekit::comparison {

struct ScoredRun : RunRecord {
    double score = 0;             ///< Infinitely bad with one objective and no design that is ok.
    double to_target = HUGE_VAL;  ///< Evaluations; infinite if it was not reached.
    double distance = NAN;        ///< Yardstick::distance to the true optimum; NaN if that is not known.
};

/// One policy on one problem.
struct Standing {
    std::string policy;
    std::vector<ScoredRun> runs{};
    std::vector<Quartiles> curve{};  ///< The score at each checkpoint.
    std::size_t rank = 1;            ///< Of its median. Equal medians share one.
    std::size_t beaten_by = 0;       ///< How many policies are significantly better.

    const Quartiles& score() const { return curve.back(); }

    template <std::invocable<const ScoredRun&> Figure>
    std::vector<double> each(Figure figure) const {
        std::vector<double> values(runs.size());
        std::ranges::transform(runs, values.begin(), [&](const ScoredRun& run) {
            return static_cast<double>(std::invoke(figure, run));
        });
        return values;
    }

    template <std::invocable<const ScoredRun&> Figure>
    double median(Figure figure) const {
        const std::vector<double> values = each(figure);
        return std::isnan(values.front()) ? NAN : quartiles(values).median;
    }

    /// How many runs reached the target.
    std::size_t reached() const {
        return static_cast<std::size_t>(
            std::ranges::count_if(runs, [](const ScoredRun& run) { return std::isfinite(run.to_target); }));
    }
};

/// The test of two policies' final scores. They are places in the standings, the better first.
struct PairTest {
    std::size_t better;
    std::size_t worse;
    double effect;  ///< The share of pairs of runs that the better one wins.
    double p;
    double corrected_p = 1;
    bool significant = false;
};

struct ProblemResults {
    std::string problem;
    std::vector<Objective> objectives{};
    std::vector<std::string> notes{};
    std::size_t starts = 0;  ///< The designs that all runs of a seed began with.
    bool higher_is_better = false;
    bool optimum_known = false;  ///< Otherwise the best of all runs stands in for it.
    double best = NAN;           ///< The optimum's score.
    double target = NAN;
    std::vector<double> reference{};
    bool reference_widened = false;
    double best_volume = NAN;  ///< See Yardstick.
    std::vector<std::size_t> checkpoints{};
    std::vector<Standing> standings{};  ///< The best median first. Empty if there is nothing to score.
    std::vector<PairTest> tests{};

    /// The policy that is significantly better than each of the others, or null.
    const Standing* winner() const {
        for (std::size_t place = 0; place < standings.size() && standings.size() > 1; ++place) {
            if (wins(place) + 1 == standings.size()) return &standings[place];
        }
        return nullptr;
    }

    /// How many policies the one at a place in the standings is significantly better than.
    std::size_t wins(std::size_t place) const {
        return static_cast<std::size_t>(std::ranges::count_if(
            tests, [&](const PairTest& test) { return test.significant && test.better == place; }));
    }
};

/// One policy on all the problems on which every policy was scored.
struct OverallStanding {
    std::string policy;
    double mean_rank = 0;  ///< Of its median score.
    std::size_t wins = 0;  ///< Significant ones, over a policy on a problem.
    std::size_t losses = 0;
};

struct Overall {
    std::size_t problems = 0;
    std::vector<OverallStanding> standings{};  ///< The best first. Empty with fewer than two problems.
    double p = 1;                              ///< Friedman's, of the medians.
};

/// A policy that could not finish a run, and so is not scored on that problem.
struct Fault {
    std::string problem;
    std::string policy;
    std::uint64_t seed;
    std::string message;
};

struct Results {
    std::vector<std::string> policies{};
    std::size_t budget = 0;
    std::size_t seeds = 0;
    Scoring scoring{};
    std::vector<ProblemResults> problems{};
    Overall overall{};
    std::vector<Fault> faults{};
    std::size_t unfinished = 0;  ///< Runs.
};

}  // namespace dsekit::comparison

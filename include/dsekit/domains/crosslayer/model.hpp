#pragma once

#include <dsekit/domains/crosslayer/blacklist.hpp>
#include <dsekit/domains/crosslayer/calibration.hpp>
#include <dsekit/search/goal.hpp>

#include <cmath>
#include <utility>
#include <vector>

namespace dsekit::crosslayer {

struct Problem {
    Workload workload;
    Figures weights = profiles[0].weights;
    Mends mends = Mends::physical();
    Technology technology{};
    bool interposers = false;
    Blacklist blacklist{};

    Scope scope() const { return scope_of(mends, interposers); }
};

/// Throws InputError for an empty workload, a size out of range, or weights that are negative or all 0.
inline void check(const Problem& problem) {
    if (problem.workload.empty()) throw InputError{"the workload has no layers"};
    for (const Layer& layer : problem.workload) {
        systolic::check(layer.gemm);
        if (!problem.mends.stall_free && layer.gemm.k > 100'000'000) {
            throw InputError{"K must be at most 1e8 where stalls are simulated, found ", layer.gemm.k};
        }
        if (layer.repeats < 1) throw InputError{"a layer must run at least once, found ", layer.repeats};
    }
    for (const Figure& figure : figures) {
        if (const double weight = problem.weights.*figure.of; weight < 0 || !std::isfinite(weight)) {
            throw InputError{"the weight of ", figure.quantity, " must be 0 or more, found ", weight};
        }
    }
    if (problem.weights.sum() == 0) throw InputError{"at least one weight must be above 0"};
}

/// The evaluator of a problem. Safe to call from several threads.
class Model {
public:
    /// Calibrates the score, which takes up to 10,000 evaluations. Throws InputError for a faulty problem.
    explicit Model(Problem problem)
        : problem_{(check(problem), std::move(problem))},
          hardware_{problem_.mends, problem_.technology},
          scale_{
              score_scale(problem_.weights, calibration_of(hardware_, problem_.workload), problem_.mends)} {}

    const Problem& problem() const { return problem_; }
    const Hardware& hardware() const { return hardware_; }
    const ScoreScale& scale() const { return scale_; }

    /// Of the design as given. Throws InputError, with the rule, if it cannot be built.
    Report report(const Design& design) const {
        if (const auto rule = broken_rule(design, hardware_.library())) throw InputError{*rule};
        Report result = hardware_.measure(problem_.workload, design);
        result.scale = scale_;
        result.score = scale_(result.totals);
        return result;
    }

    Evaluation<Report> operator()(const Design& design) const {
        Evaluation<Report> evaluation{.report = report(design)};
        evaluation.metrics = metrics_of(evaluation.report->totals, evaluation.report->score);
        return evaluation;
    }

    static std::vector<Objective> objectives() { return {minimize("score")}; }

private:
    Problem problem_;
    Hardware hardware_;
    ScoreScale scale_;
};

}  // namespace dsekit::crosslayer

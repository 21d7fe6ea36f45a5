#pragma once

#include <dsekit/search/study.hpp>

#include <algorithm>
#include <functional>
#include <vector>

namespace helpers {

using Measure = std::function<dsekit::Metrics(const dsekit::Point&)>;

/// Runs a study to its end, `batch` designs at a time.
template <dsekit::Optimizer Policy>
void finish(dsekit::Study<dsekit::FlatSpace, Policy>& study, const Measure& measure, std::size_t batch = 1) {
    while (!study.stopped()) {
        for (const auto& task : study.ask(batch)) study.tell(task.trial, measure(task.design));
    }
}

template <dsekit::Optimizer Policy>
dsekit::Result<dsekit::Point> searched(const dsekit::FlatSpace& space, const Measure& measure, Policy policy,
                                       const dsekit::SearchOptions& options) {
    dsekit::Study study{space, std::move(policy), options};
    finish(study, measure, options.jobs);
    return std::move(study).result();
}

/// The first cost of the best trial; infinite if none is ok.
inline double best_cost(const dsekit::Result<dsekit::Point>& result) {
    return result.front.empty() ? HUGE_VAL : result.trials[result.front[0].trial].costs[0];
}

using Score = std::function<double(const dsekit::Result<dsekit::Point>&)>;

/// The median score of five seeds.
template <dsekit::Optimizer Policy>
double median_score(const dsekit::FlatSpace& space, const Measure& measure, const Policy& policy,
                    dsekit::SearchOptions options, const Score& score = best_cost) {
    std::vector<double> scores;
    for (options.seed = 0; options.seed < 5; ++options.seed)
        scores.push_back(score(searched(space, measure, policy, options)));
    std::ranges::sort(scores);
    return scores[2];
}

/// The squared distance from the point with `centre` in every active slot.
inline Measure sphere(double centre) {
    return [centre](const dsekit::Point& point) {
        double sum = 0;
        for (const double x : point) sum += dsekit::is_active(x) ? (x - centre) * (x - centre) : 0;
        return dsekit::Metrics{{"value", sum}};
    };
}

}  // namespace helpers

#pragma once

#include <dsekit/domains/crosslayer/report.hpp>
#include <dsekit/search/context.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

namespace dsekit::crosslayer::detail {

/// The study's goal as one number to minimise. Several objectives get fresh random weights each time.
class Merit {
public:
    Merit(Context& context, const ScoreScale& scale) : scale_{scale}, limits_{context.limits()} {
        for (const Objective& objective : context.objectives()) {
            const auto* figure = std::ranges::find(figures, objective.metric, &Figure::metric);
            const double weight =
                context.objectives().size() == 1 ? 1 : std::pow(std::log(1 - context.rng().uniform()), 2);
            terms_.push_back({figure == figures.end() ? nullptr : figure->of,
                              objective.sense == Sense::minimize ? weight : -weight});
        }
    }

    double operator()(const Figures& values) const {
        const double score = scale_(values);
        double merit = 0;
        double weights = 0;
        for (const Term& term : terms_) {
            // Like a logarithm, but CarbonPATH's score can be negative.
            merit += term.weight * std::asinh(1e6 * (term.of ? values.*term.of : score));
            weights += std::abs(term.weight);
        }
        merit /= weights;
        if (limits_.empty()) return merit;
        const Metrics metrics = metrics_of(values, score);
        for (const Limit& limit : limits_) {
            if (const double excess = limit.excess(metrics); excess > 0) merit += 1 + 10 * std::log1p(excess);
        }
        return merit;
    }

private:
    struct Term {
        double Figures::* of;  ///< Null for the score.
        double weight;
    };

    ScoreScale scale_;
    std::span<const Limit> limits_;
    std::vector<Term> terms_;
};

}  // namespace dsekit::crosslayer::detail

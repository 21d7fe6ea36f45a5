#pragma once

#include <dsekit/search/context.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <vector>

namespace dsekit {

/// A random direction towards the Pareto front, for policies that can follow only one number. Many objectives
/// become an augmented Chebyshev distance (Steuer and Choo, 1983), which also reaches concave parts of a
/// front; a lone objective stays as it is.
class Tradeoff {
public:
    /// Draws weights uniformly, and measures each objective against its extent on the present front.
    explicit Tradeoff(Context& context) : weights_(context.objectives().size(), 1) {
        if (weights_.size() < 2) return;
        for (double& weight : weights_) weight = 1e-9 - std::log1p(-context.rng().uniform());
        const double total = std::accumulate(weights_.begin(), weights_.end(), 0.0);
        for (double& weight : weights_) weight /= total;
        const CostMatrix front = context.front().costs();
        for (std::size_t k = 0; k < weights_.size(); ++k) scales_.push_back(scale_of(context, front, k));
    }

    /// One for each objective. They sum to 1.
    std::span<const double> weights() const { return weights_; }

    /// The cost of a measured trial along this direction.
    double cost(const Trial& trial) const {
        if (scales_.empty()) return trial.costs.front();
        constexpr double augmentation = 0.05;
        constexpr double margin = 0.05;  // beyond the best seen, so that the ends of the front keep moving
        double worst = -HUGE_VAL;
        double sum = 0;
        for (std::size_t k = 0; k < scales_.size(); ++k) {
            const double term =
                weights_[k] * ((trial.costs[k] - scales_[k].least) / scales_[k].extent + margin);
            worst = std::max(worst, term);
            sum += term;
        }
        return worst + augmentation * sum;
    }

    /// Whether `a` breaks the limits by less than `b` or, if both are ok, costs less.
    bool prefers(const Trial& a, const Trial& b) const {
        return a.ok() && b.ok() ? cost(a) < cost(b) : a.violation < b.violation;
    }

    /// The best trial along this direction; if none is ok, the nearest to the limits. Null if all have
    /// failed.
    const Trial* best(const Context& context) const {
        const Trial* best = nullptr;
        const auto consider = [&](const Trial& trial) {
            if (!best || prefers(trial, *best)) best = &trial;
        };
        for (const std::size_t id : context.front().ids()) consider(context.trials()[id]);
        if (best) return best;
        for (const Trial& trial : context.trials()) {
            if (comparable(trial)) consider(trial);
        }
        return best;
    }

    /// Whether a trial is ok, or infeasible by a known amount.
    static bool comparable(const Trial& trial) {
        return !trial.costs.empty() && std::isfinite(trial.violation);
    }

private:
    struct Scale {
        double least;
        double extent;
    };

    /// Where the front has no extent yet, the latest trials give one.
    static Scale scale_of(const Context& context, const CostMatrix& front, std::size_t objective) {
        double least = HUGE_VAL;
        double most = -HUGE_VAL;
        const auto include = [&](double cost) {
            least = std::min(least, cost);
            most = std::max(most, cost);
        };
        for (std::size_t row = 0; row < front.size(); ++row) include(front[row][objective]);
        if (least < most) return {least, most - least};
        const auto& trials = context.trials();
        for (std::size_t id = trials.size() - std::min<std::size_t>(trials.size(), 32); id < trials.size();
             ++id) {
            if (!trials[id].costs.empty()) include(trials[id].costs[objective]);
        }
        return {std::isfinite(least) ? least : 0, least < most ? most - least : 1};
    }

    std::vector<double> weights_;
    std::vector<Scale> scales_;  ///< Empty with one objective.
};

}  // namespace dsekit

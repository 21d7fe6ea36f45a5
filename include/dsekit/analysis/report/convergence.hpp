#pragma once

#include <dsekit/analysis/report/survey.hpp>
#include <dsekit/pareto/hypervolume.hpp>

namespace dsekit::detail {

/// About `most` of the positions below `count`, with the first and the last: half evenly spaced, and half
/// evenly on a log scale.
inline std::set<std::size_t> checkpoints(std::size_t count, std::size_t most) {
    std::set<std::size_t> chosen;
    const std::size_t steps = count <= most ? count : most / 2;
    for (std::size_t i = 1; i <= steps; ++i) {
        const double share = static_cast<double>(i - 1) / static_cast<double>(steps);
        chosen.insert({i * count / steps - 1, static_cast<std::size_t>(std::pow(count, share)) - 1});
    }
    return chosen;
}

/// For each objective, `[evaluations, value, trial]` as its best value improved.
inline json::array best_so_far(const RunSurvey& run) {
    const auto& [costs, trials, evaluations] = run.history;
    json::array curves;
    for (std::size_t k = 0; k < costs.objectives(); ++k) {
        std::vector<std::size_t> records;
        for (std::size_t row = 0; row < costs.size(); ++row) {
            if (records.empty() || costs[row][k] < costs[records.back()][k]) records.push_back(row);
        }
        json::array curve;
        for (const std::size_t i : checkpoints(records.size(), 400)) {
            const std::size_t row = records[i];
            curve.push_back(
                {evaluations[row], value_of(run.goal.objectives()[k], costs[row][k]), trials[row]});
        }
        curves.push_back(std::move(curve));
    }
    return curves;
}

/// Measures how much of a box a growing front dominates. The box runs from the best value of each objective
/// to a reference, a tenth of the range beyond the worst value that was ever on the front.
class VolumeGauge {
public:
    /// Up to three objectives the volume is exact; beyond, it is the share of random points that are
    /// dominated.
    explicit VolumeGauge(const CostMatrix& history)
        : best_(history.objectives(), HUGE_VAL), reference_(history.objectives(), -HUGE_VAL) {
        for (std::size_t k = 0; k < best_.size(); ++k) {
            for (std::size_t row = 0; row < history.size(); ++row) {
                best_[k] = std::min(best_[k], history[row][k]);
                reference_[k] = std::max(reference_[k], history[row][k]);
            }
            const double range = reference_[k] - best_[k];
            reference_[k] += 0.1 * (range > 0 ? range : std::max(1.0, std::abs(best_[k])));
        }
        if (best_.size() <= 3) return;
        Rng rng{0};
        probes_ = std::clamp<std::size_t>(100'000'000 / history.size(), 1000, 20'000);
        undominated_.resize(probes_, best_);
        for (auto& probe : undominated_) std::ranges::generate(probe, [&] { return rng.uniform(); });
    }

    std::span<const double> reference() const { return reference_; }
    /// 0 if it is exact.
    std::size_t probes() const { return probes_; }

    void add(std::span<const double> costs) {
        std::vector<double> point(costs.size());
        for (std::size_t k = 0; k < point.size(); ++k)
            point[k] = (costs[k] - best_[k]) / (reference_[k] - best_[k]);
        if (probes_ == 0) front_.insert(0, point);
        std::erase_if(undominated_, [&](const auto& probe) { return weakly_dominates(point, probe); });
    }

    double share() const {
        return probes_ == 0 ? hypervolume(front_.costs(), std::vector(best_.size(), 1.0))
                            : 1 - static_cast<double>(undominated_.size()) / static_cast<double>(probes_);
    }

private:
    std::vector<double> best_;
    std::vector<double> reference_;
    Archive front_;
    std::size_t probes_ = 0;
    std::vector<std::vector<double>> undominated_;
};

/// `{"curve": [[evaluations, share of the box], ...], "reference", "probes"}`, or null with one objective.
inline json::value volume_so_far(const RunSurvey& run) {
    const auto& [costs, trials, evaluations] = run.history;
    if (costs.objectives() < 2) return nullptr;
    VolumeGauge gauge{costs};
    json::array curve;
    std::size_t added = 0;
    for (const std::size_t row :
         checkpoints(costs.size(), std::clamp<std::size_t>(500'000 / run.front.size(), 16, 200))) {
        while (added <= row) gauge.add(costs[added++]);
        curve.push_back({evaluations[row], shortened(gauge.share())});
    }
    json::array reference;
    for (const Objective& objective : run.goal.objectives())
        reference.push_back(value_of(objective, gauge.reference()[reference.size()]));
    return {{"curve", std::move(curve)}, {"reference", std::move(reference)}, {"probes", gauge.probes()}};
}

}  // namespace dsekit::detail

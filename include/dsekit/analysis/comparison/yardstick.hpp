#pragma once

#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/pareto/igd.hpp>
#include <dsekit/search/goal.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <vector>

namespace dsekit::comparison {

/// How runs are scored. It changes no run, so finished ones can be scored again in another way.
struct Scoring {
    /// For several objectives, in their units. Empty for a tenth of the best front's range beyond its worst.
    std::vector<double> reference{};
    bool logarithmic = false;        ///< Measure hypervolume and IGD+ on the logarithms of the objectives.
    double within = 0.05;            ///< The target is within this fraction of the best score.
    std::optional<double> target{};  ///< The target as a score, instead.
    double alpha = 0.05;             ///< The chance of any false finding on a problem.

    /// Throws InputError for what does not suit a problem with so many objectives, or 0 if that is not known.
    void check(std::size_t objectives) const {
        require_between("within", within, 0, 1);
        require_between("alpha", alpha, 0, 1);
        if (target && !std::isfinite(*target)) throw InputError{"the target must be finite"};
        if (!std::ranges::all_of(reference, [](double value) { return std::isfinite(value); }))
            throw InputError{"the reference point must be finite"};
        if (objectives < 2) return;
        if (target) require_between("the target, a share of the best hypervolume,", *target, 0, 1);
        if (!reference.empty() && reference.size() != objectives)
            throw InputError{"the reference point has ", reference.size(), " values, but there are ",
                             objectives, " objectives"};
    }
};

/// Scores the fronts of one problem. With one objective a score is the best value; with several it is the
/// share of the best front's hypervolume. A loss is a score, negated where higher is better.
class Yardstick {
public:
    /// `best` must have a point. `finals` has the last front of each run, by policy.
    Yardstick(std::vector<Objective> objectives, const CostMatrix& best,
              std::span<const std::vector<CostMatrix>> finals, const Scoring& scoring)
        : objectives_{std::move(objectives)},
          logarithmic_{scoring.logarithmic && several()},
          origin_(objectives_.size(), 0),
          unit_(objectives_.size(), 1),
          best_{best} {
        if (!several()) return;
        fit_scale(scaled(best));
        best_ = scaled(best);
        if (scoring.reference.empty()) {
            place_reference(finals);
        } else {
            for (std::size_t k = 0; k < objectives_.size(); ++k)
                reference_.push_back(scaled(k, sign(k) * scoring.reference[k]));
        }
        best_volume_ = hypervolume(best_, reference_);
        if (best_volume_ == 0)
            throw InputError{"no design is better than the reference point in every objective"};
    }

    bool several() const { return objectives_.size() > 1; }
    bool higher_is_better() const { return several() || objectives_[0].sense == Sense::maximize; }
    /// Turns a loss into a score, and back.
    double flipped(double value) const { return higher_is_better() ? 0 - value : value; }

    double loss(const CostMatrix& front) const {
        if (several()) return -hypervolume(scaled(front), reference_) / best_volume_;
        return front.empty() ? HUGE_VAL : front[0][0];
    }
    double best_loss() const { return several() ? -1 : best_[0][0]; }

    /// With one objective, the gap to the best as a fraction of it, or as it is if the best is 0. With
    /// several, IGD+ in ranges of the best front.
    double distance(const CostMatrix& front) const {
        if (several()) return igd_plus(scaled(front), best_);
        return (loss(front) - best_loss()) / (best_loss() == 0 ? 1 : std::abs(best_loss()));
    }

    /// In the objectives' units. Empty with one objective.
    std::vector<double> reference() const {
        std::vector<double> values(reference_.size());
        for (std::size_t k = 0; k < values.size(); ++k) {
            const double value = sign(k) * (origin_[k] + unit_[k] * reference_[k]);
            values[k] = logarithmic_ ? std::exp(value) : value;
        }
        return values;
    }
    /// Whether the reference point was moved out for a policy that would otherwise score nothing.
    bool widened() const { return widened_; }
    /// With each objective scaled to the best front's range.
    double best_volume() const { return best_volume_; }

private:
    static constexpr double margin = 1.1;

    double sign(std::size_t k) const { return objectives_[k].sense == Sense::minimize ? 1 : -1; }

    double scaled(std::size_t k, double cost) const {
        if (logarithmic_ && sign(k) * cost <= 0) {
            throw InputError{"logarithms need values above 0, but ", objectives_[k].metric, " reaches ",
                             sign(k) * cost};
        }
        return ((logarithmic_ ? sign(k) * std::log(sign(k) * cost) : cost) - origin_[k]) / unit_[k];
    }

    CostMatrix scaled(const CostMatrix& front) const {
        CostMatrix result{objectives_.size()};
        std::vector<double> point(objectives_.size());
        for (std::size_t row = 0; row < front.size(); ++row) {
            for (std::size_t k = 0; k < point.size(); ++k) point[k] = scaled(k, front[row][k]);
            result.push_back(point);
        }
        return result;
    }

    /// Puts the best front between 0 and 1. An objective in which it has no range gets a tenth of its value.
    void fit_scale(const CostMatrix& best) {
        for (std::size_t k = 0; k < objectives_.size(); ++k) {
            double least = HUGE_VAL;
            double most = -HUGE_VAL;
            for (std::size_t row = 0; row < best.size(); ++row) {
                least = std::min(least, best[row][k]);
                most = std::max(most, best[row][k]);
            }
            origin_[k] = least;
            unit_[k] = most > least ? most - least : (logarithmic_ || least == 0 ? 1 : std::abs(least)) / 10;
        }
    }

    /// Runs with no design inside the reference point all tie at 0, so it must hold one of each policy's
    /// median run.
    void place_reference(std::span<const std::vector<CostMatrix>> finals) {
        const auto furthest = [](const auto& point) { return std::ranges::max(point); };
        reference_.assign(objectives_.size(), margin);
        for (const std::vector<CostMatrix>& runs : finals) {
            std::vector<std::vector<double>> nearest;
            for (const CostMatrix& run : runs) {
                if (run.empty()) continue;
                const CostMatrix front = scaled(run);
                std::span<const double> point = front[0];
                for (std::size_t row = 1; row < front.size(); ++row)
                    point = std::ranges::min(point, front[row], {}, furthest);
                nearest.emplace_back(point.begin(), point.end());
            }
            std::ranges::sort(nearest, {}, furthest);
            if (nearest.empty() || furthest(nearest[nearest.size() / 2]) < margin) continue;
            widened_ = true;
            for (std::size_t k = 0; k < reference_.size(); ++k)
                reference_[k] = std::max(reference_[k], margin * nearest[nearest.size() / 2][k]);
        }
    }

    std::vector<Objective> objectives_;
    bool logarithmic_;
    std::vector<double> origin_;
    std::vector<double> unit_;
    CostMatrix best_;  ///< Scaled, as is the reference.
    std::vector<double> reference_;
    double best_volume_ = 0;
    bool widened_ = false;
};

}  // namespace dsekit::comparison

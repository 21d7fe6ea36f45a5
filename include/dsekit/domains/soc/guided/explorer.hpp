#pragma once

#include <dsekit/domains/soc/guided/appraiser.hpp>
#include <dsekit/domains/soc/guided/variation.hpp>
#include <dsekit/pareto/archive.hpp>

#include <span>
#include <vector>

namespace dsekit::soc::detail {

struct Candidate {
    Design design;
    Appraisal appraisal;
};

/// Keeps the best designs that have not been tried, as the estimate has them, and improves them by annealing
/// on it. No evaluation is spent.
class Explorer {
public:
    /// None dominates another; by rising first cost.
    const std::vector<Candidate>& candidates() const { return candidates_; }

    /// Appraises the candidates anew along with `leads`, which may have been tried, then about `effort` more
    /// designs.
    /// `luck` is assumed of every setting, so that those in doubt can be given the benefit of it.
    void improve(Context& context, const Appraiser& appraiser, std::span<const Design> leads,
                 std::size_t effort, Luck luck = {}) {
        Round round{context, appraiser, luck};
        const std::size_t stride = 1 + candidates_.size() / std::clamp<std::size_t>(effort / 4, 16, 256);
        for (std::size_t i = 0; i < candidates_.size(); ++i) {
            if (i % stride == 0 || i + 1 == candidates_.size()) round.consider(candidates_[i].design);
        }
        for (const Design& lead : leads) round.consider_repaired(lead);
        for (std::size_t left = 1 + effort / 100; left > 0; --left) round.reschedule();
        const std::size_t steps = std::clamp<std::size_t>(effort / 12, 20, 400);
        for (std::size_t spent = 0; spent < effort; spent += steps) round.anneal(steps);
        candidates_ = round.untried();
    }

private:
    class Round {
    public:
        Round(Context& context, const Appraiser& appraiser, Luck luck)
            : context_{&context},
              appraiser_{&appraiser},
              variation_{appraiser.model().scenario(), context.rng()},
              luck_(appraiser.model().scenario().platform.units.size(), luck) {}

        Appraisal consider(const Design& design) {
            const Point point = appraiser_->space().encode(design);
            const Appraisal appraisal = appraiser_->appraise(*context_, design, point, luck_);
            // Any design that is expected to be feasible comes before all that are not.
            const double penalty = 1e100 * (1 + appraisal.violation);
            const Costs key = appraisal.violation > 0 ? Costs{penalty, penalty} : appraisal.costs;
            const bool is_best = best_.insert(found_.size(), key);
            const bool is_next = !context_->taken(point) && untried_.insert(found_.size(), key);
            if (is_best || is_next) found_.push_back({design, appraisal});
            return appraisal;
        }

        /// Also considers a legal design near it, if a study's rules forbid it.
        void consider_repaired(const Design& design) {
            if (consider(design).violation == 0) return;
            const FlatSpace& space = context_->space();
            const Point point = appraiser_->space().encode(design);
            auto near = space.broken_rule(point) ? space.solver().near(point, context_->rng()) : std::nullopt;
            if (near) space.settle(*near, context_->rng());
            if (near && !space.broken_rule(*near)) consider(appraiser_->space().decode(*near));
        }

        void reschedule() {
            const auto ids = best_.ids();
            consider_repaired(variation_.schedule(appraiser_->model(),
                                                  found_[context_->rng().pick(ids)].design, luck_.front()));
        }

        void anneal(std::size_t steps) {
            Rng& rng = context_->rng();
            const auto ids = best_.ids();
            const Aim aim = random_aim(ids);
            Candidate current =
                found_[std::ranges::min(ids, {}, [&](std::size_t id) { return aim(found_[id].appraisal); })];
            const double heat = std::pow(10, rng.uniform(-3.5, -1.5));
            Design next;
            for (std::size_t left = steps; left > 0; --left) {
                next = current.design;
                for (int attempt = 0; attempt < 8 && next == current.design; ++attempt)
                    variation_.change(next, found_[rng.pick(ids)].design);
                const Appraisal appraisal = consider(next);
                const double tolerance = -heat * static_cast<double>(left) / static_cast<double>(steps) *
                                         std::log(1 - rng.uniform());
                if (aim(appraisal) > aim(current.appraisal) + tolerance) continue;
                current.appraisal = appraisal;
                std::swap(current.design, next);
            }
        }

        std::vector<Candidate> untried() {
            std::vector<Candidate> candidates;
            for (const std::size_t id : untried_.ids()) candidates.push_back(std::move(found_[id]));
            return candidates;
        }

    private:
        /// One number to lessen: a weighted sum of the costs, and the worse of their distances from a target.
        struct Aim {
            Costs target;
            Costs scale;
            double first_weight;
            double pull;  ///< Of the target, from 0 to 1.

            double operator()(const Appraisal& appraisal) const {
                if (appraisal.violation > 0) return 1e6 + 5 * appraisal.violation;
                const double x = (appraisal.costs[0] - target[0]) / scale[0];
                const double y = (appraisal.costs[1] - target[1]) / scale[1];
                return std::lerp(std::lerp(y, x, first_weight), std::max(x, y), pull);
            }
        };

        Aim random_aim(const std::vector<std::size_t>& ids) {
            Rng& rng = context_->rng();
            const auto costs = [&](std::size_t id) { return found_[id].appraisal.costs; };
            const Costs first = costs(ids.front());
            const Costs last = costs(ids.back());
            const Costs corner = beyond({last[0], first[1]});
            const Costs scale{corner[0] - first[0], corner[1] - last[1]};
            if (last[1] == 0) return {first, scale, 1, 0};
            if (rng.chance(0.5)) return {first, scale, std::clamp(rng.uniform(-0.1, 1.1), 0.02, 0.98), 0};
            const double along = rng.uniform();
            return {
                {std::lerp(first[0], last[0], along), std::lerp(first[1], last[1], along)}, scale, 0.5, 0.7};
        }

        Context* context_;
        const Appraiser* appraiser_;
        Variation variation_;
        std::vector<Luck> luck_;
        std::vector<Candidate> found_;
        Archive best_;  ///< Of found_, tried or not. Annealing starts from these.
        Archive untried_;
    };

    std::vector<Candidate> candidates_;
};

}  // namespace dsekit::soc::detail

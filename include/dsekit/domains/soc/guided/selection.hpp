#pragma once

#include <dsekit/domains/soc/guided/explorer.hpp>
#include <dsekit/pareto/hypervolume.hpp>

#include <optional>
#include <span>
#include <vector>

namespace dsekit::soc::detail {

struct Pick {
    Candidate candidate;
    double gain = 0;  ///< Expected, as a share of the hypervolume within reach.
    /// Set if it was chosen to find out about that unit's setting.
    std::optional<std::size_t> doubtful_unit{};
};

/// Decides what the next evaluation is worth most on. It plans the remaining budget over the predicted front,
/// and takes the planned design that adds most, unless a setting in doubt promises more than the plan's
/// weakest design.
class Selection {
public:
    /// `held` has the costs of the trials so far, and `untried` is the predicted front.
    Selection(Context& context, const Appraiser& appraiser, Outlook held, std::span<const Candidate> untried,
              std::size_t remaining)
        : context_{&context},
          appraiser_{&appraiser},
          held_{std::move(held)},
          planned_{held_},
          untried_{untried},
          remaining_{remaining} {
        Outlook reachable = held_;
        std::vector<Costs> costs;
        for (const Candidate& candidate : untried) {
            if (candidate.appraisal.violation == 0)
                reachable.add(costs.emplace_back(candidate.appraisal.costs));
        }
        if (reachable.empty()) return;
        const auto front = reachable.front();
        reference_ = beyond({front.back()[0], front.front()[1]});
        CostMatrix matrix{2};
        for (const Costs& point : front) matrix.push_back(point);
        volume_ = hypervolume(matrix, reference_);
        plan_ = planned_.add_best(costs, std::min(remaining, horizon), reference_, negligible * volume_);
    }

    /// The planned design that adds most now. With no plan, the untried one that comes nearest to the front.
    std::optional<Pick> best_expected() const {
        if (untried_.empty()) return std::nullopt;
        if (plan_.empty())
            return Pick{std::ranges::min(untried_, {},
                                         [&](const Candidate& c) { return shortfall(c.appraisal.costs); })};
        const auto gain = [&](std::size_t i) { return held_.gain(untried_[i].appraisal.costs, reference_); };
        const std::size_t best = std::ranges::max(plan_, {}, gain);
        return Pick{untried_[best], gain(best) / volume_};
    }

    /// The design with a setting in doubt that is expected to go furthest beyond the plan, if that is worth a
    /// trial.
    std::optional<Pick> best_probe(std::span<const Candidate> hopeful) {
        std::vector<Pick> picks;
        for (const Candidate& candidate : hopeful) {
            const auto unit = doubtful_unit(candidate.design);
            if (unit && candidate.appraisal.violation == 0) picks.push_back({candidate, 0, unit});
        }
        context_->rng().shuffle(picks);
        picks.resize(std::min<std::size_t>(picks.size(), 12));
        for (Pick& pick : picks) weigh(pick);
        const auto best = std::ranges::max_element(picks, {}, &Pick::gain);
        // What a probe finds also serves the designs after it.
        const double reuse = 1 + static_cast<double>(std::min(remaining_, horizon) - 1) / 8;
        if (best == picks.end() || reuse * best->gain <= std::max(weakest_gain(), negligible))
            return std::nullopt;
        return *best;
    }

private:
    static constexpr std::size_t horizon = 32;  ///< The most evaluations to plan for.
    static constexpr double negligible = 1e-5;  ///< As a share of the hypervolume.

    /// How much the costs must fall to reach the front, as a share of the reference point.
    double shortfall(Costs costs) const {
        double most = -never;
        for (const Costs& point : held_.front()) {
            most = std::max(most, std::min((costs[0] - point[0]) / std::abs(reference_[0]),
                                           (costs[1] - point[1]) / std::abs(reference_[1])));
        }
        return most;
    }

    /// What the plan would lose with one evaluation fewer.
    double weakest_gain() {
        if (plan_.size() < std::min(remaining_, horizon)) return 0;
        double least = never;
        for (const std::size_t i : plan_) {
            const Costs costs = untried_[i].appraisal.costs;
            planned_.remove(costs);
            least = std::min(least, planned_.gain(costs, reference_) / volume_);
            planned_.add(costs);
        }
        return least;
    }

    std::optional<std::size_t> doubtful_unit(const Design& design) const {
        std::optional<std::size_t> found;
        double most = 0.06;
        for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
            if (const double doubt = appraiser_->model().doubt(unit, design.settings[unit]); doubt > most) {
                most = doubt;
                found = unit;
            }
        }
        return found;
    }

    /// Averages the gain beyond the plan over ways that the settings could turn out.
    void weigh(Pick& pick) const {
        constexpr int draws = 32;
        const Design& design = pick.candidate.design;
        const Point point = appraiser_->space().encode(design);
        std::vector<Luck> luck(design.settings.size());
        for (int draw = 0; draw < draws; ++draw) {
            // Each draw is followed by its opposite, which steadies the mean.
            for (Luck& each : luck)
                each = draw % 2 == 0 ? Luck{context_->rng().normal(), context_->rng().normal()}
                                     : Luck{-each.time, -each.energy};
            const Appraisal outcome = appraiser_->appraise(*context_, design, point, luck);
            if (outcome.violation > 0) continue;
            const Costs corner = beyond(outcome.costs);
            const Costs reference{std::max(reference_[0], corner[0]), std::max(reference_[1], corner[1])};
            pick.gain += (volume_ > 0 ? planned_.gain(outcome.costs, reference) / volume_ : 1) / draws;
        }
        pick.candidate.appraisal = appraiser_->appraise(*context_, design, point);
    }

    Context* context_;
    const Appraiser* appraiser_;
    Outlook held_;
    Outlook planned_;                     ///< held_ with the plan.
    std::span<const Candidate> untried_;  ///< All are expected to be feasible, or there is only one.
    std::vector<std::size_t> plan_;       ///< Positions in untried_.
    std::size_t remaining_;
    Costs reference_{};
    double volume_ = 0;  ///< Of held_ and untried_ together; 0 if nothing is expected to be feasible.
};

}  // namespace dsekit::soc::detail

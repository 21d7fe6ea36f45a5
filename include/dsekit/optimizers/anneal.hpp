#pragma once

#include <dsekit/optimizers/local_search.hpp>
#include <dsekit/optimizers/tradeoff.hpp>
#include <dsekit/search/optimizer.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace dsekit {

/// Geometric cooling. Temperatures are in the objective's unit or, with many objectives, in extents of
/// the front. Every move takes a step, even one that is illegal or leads to a known design.
struct AnnealSchedule {
    double start = 0;        ///< The first temperature.
    double cooling = 0.99;   ///< Multiplies the temperature after each level; below 1.
    std::size_t steps = 50;  ///< Moves in a level.
    double end = 0.001;      ///< The search lasts while the temperature is above this.
};

/// Simulated annealing (Kirkpatrick, Gelatt and Vecchi, 1983), by the space's own moves if it has any.
///
/// A step to a design that has a result is judged on that result, free of charge. A feasible design is never
/// left for an infeasible one. With many objectives, each leg of the walk follows a new Tradeoff from the
/// best design along it. A result that it did not ask for becomes the current design if it is better.
class Anneal {
public:
    static constexpr std::string_view name = "anneal";

    using Schedule = AnnealSchedule;

    struct Options {
        /// By default the temperature follows the size of recent uphill moves and falls as the budget is
        /// spent, and the walk returns to the best design now and then.
        std::optional<Schedule> schedule{};
    };

    Anneal() = default;
    explicit Anneal(Options options) : schedule_{options.schedule} {
        if (!schedule_) return;
        const auto [start, cooling, steps, end] = *schedule_;
        if (!(end > 0)) throw InputError{"anneal: end must be above 0, not ", end};
        if (!(start > end) || std::isinf(start))
            throw InputError{"anneal: start must be finite and above end, which is ", end, ", not ", start};
        if (!(cooling > 0) || cooling >= 1)
            throw InputError{"anneal: cooling must be above 0 and below 1, not ", cooling};
        require_between("anneal: steps", static_cast<double>(steps), 1, HUGE_VAL);
    }

    Batch ask(Context& context, std::size_t count) {
        return Batch::of(count, [&]() -> std::optional<Proposal> {
            if (leg_is_over(context)) start_leg(context);
            if (!current_) return context.claim_random();
            ++leg_length_;
            auto point = schedule_ ? walk_on_schedule(context) : walk(context);
            return point ? std::optional{Proposal{*std::move(point), own_move}} : std::nullopt;
        });
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& told : trials) {
            if (!told.fresh() || !Tradeoff::comparable(told)) continue;
            ++results_;
            if (!current_) continue;
            const Trial& trial = context.trials()[told.id];
            if (told.tag == own_move) {
                remember_rise(trial);
                consider(context, trial);
            } else if (tradeoff_->prefers(trial, *current_)) {
                current_ = &trial;
            }
        }
    }

    /// Where the walk stands; null before it has begun. The best design seen is on the study's front.
    const Trial* current() const { return current_; }
    /// The moves made on an explicit schedule.
    std::size_t steps() const { return steps_; }

    double temperature(const Context& context) const {
        if (!schedule_) return typical_rise_ * heat(context);
        const std::size_t level = steps_ / schedule_->steps;
        return schedule_->start * std::pow(schedule_->cooling, static_cast<double>(level));
    }

private:
    static constexpr std::uint64_t own_move = 0;
    static constexpr std::size_t rises_kept = 32;

    /// The temperature as a multiple of a typical uphill move.
    static double heat(const Context& context) { return 0.5 * std::pow(0.02, detail::progress_of(context)); }

    bool leg_is_over(const Context& context) const {
        if (!current_) {
            return results_ > 0 && (schedule_ || context.trials().size() >= detail::opening_draws(context));
        }
        if (context.objectives().size() > 1)
            return leg_length_ >= std::clamp<std::size_t>(context.budget() / 100, 3, 20);
        return !schedule_ && leg_length_ >= std::max<std::size_t>(context.budget() / 5, 10);
    }

    void start_leg(Context& context) {
        tradeoff_.emplace(context);
        const Trial* best = tradeoff_->best(context);
        if (!current_ || tradeoff_->prefers(*best, *current_)) current_ = best;
        leg_length_ = 0;
    }

    std::optional<Point> walk_on_schedule(Context& context) {
        while (temperature(context) > schedule_->end) {
            auto point = try_move(context, context.space().neighbour(current_->point, context.rng()));
            ++steps_;
            if (point) return point;
        }
        context.note(concat("anneal: the schedule ended after ", steps_, " steps"));
        return std::nullopt;
    }

    std::optional<Point> walk(Context& context) {
        for (int attempt = 0; attempt < 32; ++attempt) {
            if (auto point = try_move(context, neighbour(context))) return point;
        }
        return context.claim_near(neighbour(context));
    }

    /// One move away, or at times a few, since some designs improve only by changes made together.
    Point neighbour(Context& context) const {
        const double step = detail::draw_step(context);
        Point point = current_->point;
        do {
            point = context.space().neighbour(std::move(point), context.rng(), step);
        } while (context.rng().chance(0.3));
        return point;
    }

    /// Claims `point` if it is new. If it has a result, the walk may go there instead.
    std::optional<Point> try_move(Context& context, Point point) {
        if (!detail::make_legal(context.space(), point, context.rng())) return std::nullopt;
        const Trial* known = context.find(point);
        if (!known) return context.claim(std::move(point));
        if (Tradeoff::comparable(*known)) consider(context, *known);
        return std::nullopt;
    }

    /// The Metropolis rule. Among infeasible designs it applies to the logarithm of the violation.
    void consider(Context& context, const Trial& trial) {
        if (tradeoff_->prefers(*current_, trial)) {
            const double barrier = trial.ok()
                                       ? rise_to(trial) / temperature(context)
                                       : std::log(trial.violation / current_->violation) / heat(context);
            if (!context.rng().chance(std::exp(-barrier))) return;
        }
        current_ = &trial;
    }

    double rise_to(const Trial& trial) const { return tradeoff_->cost(trial) - tradeoff_->cost(*current_); }

    /// The typical rise is the lower quartile of the latest, which a few ruinous moves cannot sway.
    void remember_rise(const Trial& trial) {
        if (schedule_ || !trial.ok() || !current_->ok() || !(rise_to(trial) > 0)) return;
        if (rises_.size() == rises_kept) rises_.erase(rises_.begin());
        rises_.push_back(rise_to(trial));
        std::vector<double> sorted = rises_;
        const auto quartile = sorted.begin() + std::ssize(sorted) / 4;
        std::ranges::nth_element(sorted, quartile);
        typical_rise_ = *quartile;
    }

    std::optional<Schedule> schedule_;
    std::optional<Tradeoff> tradeoff_;
    const Trial* current_ = nullptr;
    std::size_t results_ = 0;
    std::size_t leg_length_ = 0;
    std::size_t steps_ = 0;
    std::vector<double> rises_;
    double typical_rise_ = 0;
};

}  // namespace dsekit

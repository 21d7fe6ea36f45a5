#pragma once

#include <dsekit/optimizers/elite.hpp>
#include <dsekit/optimizers/variation.hpp>
#include <dsekit/search/optimizer.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dsekit {

/// NSGA-II (Deb, Pratap, Agarwal and Meyarivan, 2002), with its rule for limits: feasible designs beat
/// infeasible ones, which are ordered by violation.
///
/// A generation is any `population` new results, asked for or not, so it never waits for a slow trial, and
/// imported results count.
class Nsga2 {
public:
    static constexpr std::string_view name = "nsga2";

    struct Options {
        std::size_t population = 0;        ///< 0 chooses a tenth of the budget, from 8 to 100.
        double crossover = 0.9;            ///< The chance that two parents are crossed.
        std::optional<double> mutation{};  ///< The chance that a slot mutates. By default, 1 / active slots.
        double crossover_index = 15;       ///< 0 or more; larger keeps children nearer to their parents.
        double mutation_index = 20;        ///< Likewise.
    };

    Nsga2() : Nsga2{Options{}} {}
    explicit Nsga2(Options options) : options_{options}, cross_{options.crossover_index} {
        require_between("nsga2: crossover", options.crossover, 0, 1);
        require_between("nsga2: mutation", options.mutation.value_or(0), 0, 1);
        require_between("nsga2: crossover_index", options.crossover_index, 0, HUGE_VAL);
        require_between("nsga2: mutation_index", options.mutation_index, 0, HUGE_VAL);
    }

    Batch ask(Context& context, std::size_t count) {
        return Batch::of(count, [&] {
            return parents_.empty() ? context.claim_random() : context.claim_near(breed(context));
        });
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (trial.fresh()) newcomers_.push_back(&context.trials()[trial.id]);
        }
        select_survivors(context);
    }

    /// The ids of the current parents, best first.
    std::vector<std::size_t> population() const {
        std::vector<std::size_t> ids(parents_.size());
        std::ranges::transform(parents_, ids.begin(), &Trial::id);
        return ids;
    }

private:
    void select_survivors(const Context& context) {
        if (options_.population == 0)
            options_.population = std::clamp<std::size_t>(context.budget() / 10, 8, 100);
        if (newcomers_.size() < options_.population) return;
        parents_.insert(parents_.end(), newcomers_.begin(), newcomers_.end());
        newcomers_.clear();
        keep_elite(parents_, options_.population);
    }

    /// The winner of a binary tournament: parents are in order, so it is the earlier of two.
    const Point& pick_parent(Rng& rng) const {
        const std::size_t first = rng.below(parents_.size());
        return parents_[std::min(first, rng.below(parents_.size()))]->point;
    }

    Point breed(Context& context) {
        Rng& rng = context.rng();
        Point child;
        if (sibling_) {
            child = *std::exchange(sibling_, std::nullopt);
        } else {
            child = pick_parent(rng);
            sibling_ = pick_parent(rng);
            if (rng.chance(options_.crossover)) cross_(context.schema(), child, *sibling_, rng);
        }
        // A longer list, or another branch of a condition, has slots that neither parent filled.
        context.schema().complete(child, rng);
        const auto active =
            static_cast<double>(std::ranges::count_if(child, [](double x) { return is_active(x); }));
        mutate_each(context.schema(), child, rng, options_.mutation.value_or(std::min(0.5, 1 / active)),
                    options_.mutation_index);
        return child;
    }

    Options options_;
    Crossover cross_;
    std::vector<const Trial*> parents_;
    std::vector<const Trial*> newcomers_;
    std::optional<Point> sibling_;
};

}  // namespace dsekit

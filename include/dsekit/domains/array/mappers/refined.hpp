#pragma once

// The default mapper: list schedules, improved by annealing. Its effort is counted, never timed, so its
// result depends on the machine alone.

#include <dsekit/domains/array/mappers/mapping_moves.hpp>
#include <dsekit/domains/array/mappers/seeds.hpp>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::chiplet_array {

namespace detail {

class MappingAnnealer {
public:
    struct Cooling {
        double effort;  ///< One unit is the time that it takes to schedule one cell.
        double hot;     ///< A share of latency x energy.
        double cold;
    };

    MappingAnnealer(Simulator& simulator, std::span<const Mapping> seeds, Rng& rng)
        : simulator_{&simulator},
          cells_{static_cast<double>(simulator.machine().graph.cells())},
          rng_{&rng},
          moves_{simulator.machine(), seeds, rng},
          best_{seeds.front()} {
        scores_.reserve(4096);
    }

    /// Of all runs so far.
    const Mapping& best() const { return best_; }

    void run(Mapping current, const Cooling& cooling) {
        spent_ = 0;
        const double decay = std::log(cooling.cold / cooling.hot) / cooling.effort;
        double score = simulate(current, HUGE_VAL);
        for (Mapping changed = current; spent_ < cooling.effort; changed = current) {
            for (int tries = 0; tries < 8 && (changed == current || rng_->chance(0.15)); ++tries)
                moves_.apply(changed);
            spent_ += effort_of_move;
            const double temperature = cooling.hot * std::exp(decay * spent_);
            const double limit = score * (1 - temperature * std::log1p(-rng_->uniform()));
            const auto [known, is_new] =
                scores_.try_emplace(boost::hash_value(std::tie(changed.cuts, changed.chiplets)));
            if (is_new) known->second = simulate(changed, limit);
            if (known->second > limit) continue;
            score = known->second;
            std::swap(current, changed);
        }
    }

private:
    // Fitted to measured times.
    static constexpr double effort_of_move = 20;
    static constexpr double effort_of_run = 10;
    static constexpr double effort_of_operation = 3;
    static constexpr double effort_of_contention = 2;  ///< For each cell.

    /// Only an estimate, if that is above `limit`: contention is taken to add most of what it did last.
    double simulate(const Mapping& mapping, double limit) {
        const std::size_t before = simulator_->worked_out();
        const Totals alone = simulator_->run_alone(mapping);
        spent_ += effort_of_run + cells_ +
                  effort_of_operation * static_cast<double>(simulator_->worked_out() - before);
        if (const double estimate = alone.product() * std::lerp(1.0, stretch_, 0.9); estimate > limit)
            return estimate;
        const double score = simulator_->with_contention(alone).product();
        if (simulator_->machine().mends.contention) spent_ += effort_of_contention * cells_;
        if (score <= limit) stretch_ = score / alone.product();
        if (score < best_score_) {
            best_ = mapping;
            best_score_ = score;
        }
        return score;
    }

    Simulator* simulator_;
    double cells_;
    Rng* rng_;
    MappingMoves moves_;
    boost::unordered_flat_map<std::size_t, double> scores_;  ///< By a mapping's hash.
    Mapping best_;
    double best_score_ = HUGE_VAL;
    double stretch_ = 1;  ///< By contention, of the last mapping that was simulated and accepted.
    double spent_ = 0;
};

}  // namespace detail

/// Never worse than the pipeline and layerwise mappings. It takes about a quarter of the genetic mapper's
/// time on a small graph, and no longer on a large one than on one of 160 cells, apart from its seeds.
inline Mapping refined_mapping(Simulator& simulator) {
    const Machine& machine = simulator.machine();
    const auto cells = static_cast<double>(machine.graph.cells());
    const double steps = std::min(machine.chiplets() == 1 ? 1000.0 : 5000.0, 800'000 / cells);  // roughly
    const double effort = steps * cells * (machine.mends.contention ? 3.5 : 2.5);
    Rng rng{0};
    const std::vector<Mapping> seeds =
        detail::seed_mappings(simulator, static_cast<std::size_t>(std::min(steps / 60, 3 * cells)), rng);
    detail::MappingAnnealer annealer{simulator, seeds, rng};

    // With few steps for each cell there is no time to recover from heat.
    const double hot = 0.005 * std::pow(cells, -0.3) * std::min(1.0, steps / (10 * cells));
    const auto starts = static_cast<std::size_t>(std::min(steps / (20 * cells), 4.0));
    if (starts < 2) {
        annealer.run(seeds.front(), {effort, 0.7 * hot, hot / 100});
        return annealer.best();
    }
    // A small graph settles soon, so half of its effort goes to short runs from several seeds.
    for (std::size_t i = 0; i < starts; ++i)
        annealer.run(seeds[i % seeds.size()], {effort / 2 / static_cast<double>(starts), hot, hot / 7});
    annealer.run(annealer.best(), {effort / 2, 0.7 * hot, hot / 2000});
    return annealer.best();
}

}  // namespace dsekit::chiplet_array

#pragma once

// The default mapper: the best of many list schedules, improved by a short annealing.

#include <dsekit/domains/array/mappers/list_scheduler.hpp>
#include <dsekit/domains/array/mappers/mapping_moves.hpp>
#include <dsekit/domains/array/model/simulator.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <vector>

namespace dsekit::chiplet_array {

namespace detail {

/// Keeps only the cuts before a layer that needs a chiplet which its segment already uses.
inline Mapping with_fewer_cuts(Mapping mapping) {
    std::bitset<ladders::chiplets.most> used;
    for (std::size_t layer = 0; layer < mapping.layers(); ++layer) {
        std::bitset<ladders::chiplets.most> needed;
        for (std::size_t batch = 0; batch < mapping.micro_batches(); ++batch)
            needed.set(mapping.at(batch, layer));
        if (layer > 0 && (used & needed).none()) mapping.cuts[layer - 1] = 0;
        used = layer > 0 && mapping.cuts[layer - 1] != 0 ? needed : used | needed;
    }
    return mapping;
}

class MappingRefiner {
public:
    explicit MappingRefiner(Simulator& simulator)
        : simulator_{&simulator},
          machine_{&simulator.machine()},
          scheduler_{*machine_},
          best_{machine_->graph} {
        consider(pipeline_mapping(*machine_));
        consider(layerwise_mapping(*machine_));
    }

    /// From schedules that put speed first to ones that put energy first, and then `noisy` random ones.
    void try_list_schedules(std::size_t noisy) {
        const std::size_t most_copies = std::min(machine_->graph.micro_batches.size(), machine_->chiplets());
        for (const double energy_weight : {0.3, 2.0, 20.0}) {
            double previous = HUGE_VAL;
            for (std::size_t copies = 1; copies <= most_copies; copies *= 2) {
                const double score = try_schedule({copies, energy_weight * cycles_per_pj_});
                if (std::exchange(previous, score) < score && copies > 2) break;
            }
        }
        for (std::size_t i = 0; i < noisy; ++i)
            try_schedule({1 + rng_.below(2), std::exp2(rng_.uniform(-2, 5)) * cycles_per_pj_, &rng_});
    }

    void anneal(std::size_t steps) {
        double temperature = 0.002;  // a share of latency x energy
        constexpr double last_temperature = 0.00001;
        const double cooling = std::pow(last_temperature / temperature, 1 / static_cast<double>(steps + 1));
        MappingMoves moves{*machine_, rng_};
        Mapping current = best_;
        Mapping changed = best_;
        double current_score = best_score_;
        for (std::size_t step = 0; step < steps; ++step) {
            temperature *= cooling;
            changed = current;
            for (int tries = 0; tries < 8 && (changed == current || rng_.chance(0.2)); ++tries)
                moves.apply(changed);
            if (changed == current) continue;
            const double score = consider(changed);
            if (score > current_score * (1 - temperature * std::log1p(-rng_.uniform()))) continue;
            std::swap(current, changed);
            current_score = score;
        }
    }

    Mapping best() && { return std::move(best_); }

private:
    double try_schedule(const ListScheduler::Options& options) {
        const Mapping mapping = scheduler_.schedule(options);
        const double score = consider(mapping);
        return std::min(score, consider(with_fewer_cuts(mapping)));
    }

    double consider(const Mapping& mapping) {
        const Totals totals = simulator_->run(mapping);
        if (totals.product() < best_score_) {
            best_ = mapping;
            best_score_ = totals.product();
            cycles_per_pj_ = static_cast<double>(totals.latency_cycles) / totals.energy.total();
        }
        return totals.product();
    }

    Simulator* simulator_;
    const Machine* machine_;
    Rng rng_{0};
    ListScheduler scheduler_;
    Mapping best_;
    double best_score_ = HUGE_VAL;
    double cycles_per_pj_ = 0;  ///< The rate at which the best mapping's product trades one for the other.
};

}  // namespace detail

/// Never worse than the pipeline and layerwise mappings. Large graphs get fewer steps, which bounds the time.
inline Mapping refined_mapping(Simulator& simulator) {
    constexpr std::size_t most_steps = 2600;
    constexpr std::size_t most_cell_visits = 600'000;
    const std::size_t steps = std::min(most_cell_visits / simulator.machine().graph.cells(), most_steps);
    detail::MappingRefiner refiner{simulator};
    refiner.try_list_schedules(steps / 60);
    refiner.anneal(steps);
    return std::move(refiner).best();
}

}  // namespace dsekit::chiplet_array

#pragma once

// The mappings that the default mapper starts from: list schedules that range from fast to frugal.

#include <dsekit/domains/array/mappers/list_scheduler.hpp>
#include <dsekit/domains/array/model/simulator.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <bitset>
#include <cmath>
#include <map>
#include <vector>

namespace dsekit::chiplet_array::detail {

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

/// The best comes first, and each is clearly worse than the one before. Besides the pipeline and layerwise
/// mappings and a sweep of list schedules, `noisy` random schedules are tried.
inline std::vector<Mapping> seed_mappings(Simulator& simulator, std::size_t noisy, Rng& rng) {
    const Machine& machine = simulator.machine();
    const std::size_t micro_batches = machine.graph.micro_batches.size();
    std::map<double, Mapping> by_score;
    double cycles_per_pj = 0;  // the rate at which the best mapping's product trades one for the other
    const auto consider = [&](const Mapping& mapping) {
        const Totals totals = simulator.run(mapping);
        if (by_score.try_emplace(totals.product(), mapping).first == by_score.begin())
            cycles_per_pj = static_cast<double>(totals.latency_cycles) / totals.energy.total();
        return totals.product();
    };
    ListScheduler scheduler{machine};
    const auto try_schedule = [&](std::size_t copies, double energy_weight, Rng* noise) {
        const Mapping mapping = scheduler.schedule({copies, energy_weight * cycles_per_pj, noise});
        const double score = consider(mapping);
        return micro_batches == 1 ? score : std::min(score, consider(with_fewer_cuts(mapping)));
    };

    consider(pipeline_mapping(machine));
    consider(layerwise_mapping(machine));
    for (const double energy_weight : {0.3, 2.0, 20.0}) {
        double previous = HUGE_VAL;
        for (std::size_t copies = 1; copies <= std::min(micro_batches, machine.chiplets()); copies *= 2) {
            const double score = try_schedule(copies, energy_weight, nullptr);
            if (std::exchange(previous, score) < score && copies > 2) break;
        }
    }
    for (std::size_t i = 0; i < noisy; ++i) {
        const std::size_t copies = 1 + rng.below(rng.chance(0.3) ? micro_batches : 2);
        try_schedule(copies, std::exp2(rng.uniform(-4, 5)), &rng);
    }

    std::vector<Mapping> seeds;
    for (double last = 0; auto& [score, mapping] : by_score) {
        if (score < 1.003 * last) continue;
        seeds.push_back(std::move(mapping));
        last = score;
    }
    return seeds;
}

}  // namespace dsekit::chiplet_array::detail

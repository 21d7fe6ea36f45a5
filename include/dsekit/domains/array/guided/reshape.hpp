#pragma once

#include <dsekit/domains/array/edits.hpp>
#include <dsekit/support/rng.hpp>

#include <optional>

namespace dsekit::chiplet_array::detail {

/// One chiplet gets twice the MACs and two like it half, or the reverse, so that the TOPS stay the same.
inline std::optional<Design> rebalanced(Design design, Rng& rng) {
    std::vector<Chiplet*> order;
    order.reserve(design.chiplets.size());
    for (Chiplet& chiplet : design.chiplets) order.push_back(&chiplet);
    rng.shuffle(order);
    const bool gather = rng.chance(0.6);
    const int own = order.front()->macs_k;
    const int partners = gather ? own : own / 4;
    order.front()->macs_k = gather ? own * 2 : own / 2;
    std::erase_if(order, [&](const Chiplet* chiplet) { return chiplet->macs_k != partners; });
    if (order.size() < 2 || (gather && (own == ladders::macs_k.most || own == ladders::macs_k.least)))
        return std::nullopt;
    order[0]->macs_k = order[1]->macs_k = gather ? partners / 2 : partners * 2;
    return design;
}

/// A random step, or one of the compound changes that single steps would reach only through a worse design.
/// Nothing if the one drawn leaves the space.
inline std::optional<Design> reshaped(const Scenario& task, Design design, Rng& rng) {
    const double draw = rng.uniform();
    const bool up = rng.chance(0.5);
    const auto any_knob = [&](Knob first, std::size_t count) {
        return static_cast<Knob>(static_cast<std::size_t>(first) + rng.below(count));
    };
    if (draw < 0.35)
        return step_hardware_parameter(task, std::move(design), {any_knob(Knob::dram_gbps, 4), up});
    if (draw < 0.5)
        return step_hardware_parameter(task, std::move(design), {any_knob(Knob::chiplets, 4), up});
    if (draw < 0.62) return regrained(task, design, up);
    if (draw < 0.7) return rebalanced(std::move(design), rng);
    const std::size_t index = rng.below(design.chiplets.size());
    if (draw > 0.83)
        return step_hardware_parameter(task, std::move(design), {any_knob(Knob::dataflow, 3), up, index});
    Chiplet& chosen = design.chiplets[index];
    if (draw < 0.75) {
        std::swap(chosen, rng.pick(design.chiplets));
    } else if (draw < 0.8) {
        chosen = rng.pick(design.chiplets);
    } else {
        std::ranges::fill(design.chiplets, Chiplet{chosen});
    }
    return design;
}

}  // namespace dsekit::chiplet_array::detail

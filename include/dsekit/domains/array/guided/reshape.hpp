#pragma once

#include <dsekit/domains/array/edits.hpp>
#include <dsekit/support/rng.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace dsekit::chiplet_array::detail {

/// Doubles or halves the MACs of chiplets, in random order, for as long as that brings the TOPS nearer to
/// `tops`. The first that is like `spared` is left alone.
inline Design refitted(Design design, double tops, Rng& rng, std::optional<Chiplet> spared = {}) {
    std::vector<Chiplet*> order;
    for (Chiplet& chiplet : design.chiplets) {
        if (chiplet == spared) {
            spared.reset();
        } else {
            order.push_back(&chiplet);
        }
    }
    rng.shuffle(order);
    // The largest steps first leave the small chiplets small.
    if (rng.chance(0.5)) ranges::stable_sort(order, std::greater{}, &Chiplet::macs_k);
    double missing_k = (tops - design.tops()) / 2;
    for (bool moved = true; std::exchange(moved, false);) {
        for (Chiplet* chiplet : order) {
            const int step = missing_k > 0 ? chiplet->macs_k : -chiplet->macs_k / 2;
            if (!ladders::macs_k.has(chiplet->macs_k + step) ||
                std::abs(missing_k - step) >= std::abs(missing_k))
                continue;
            chiplet->macs_k += step;
            missing_k -= step;
            moved = true;
        }
    }
    return design;
}

inline int any_on(const Ladder& ladder, Rng& rng) {
    return ladder.least << rng.below(static_cast<std::size_t>(ladder.level_of(ladder.most)) + 1);
}

/// A chiplet like one of the design's, but of any size and at times with any buffer.
inline Chiplet variant_of(const Design& design, Rng& rng) {
    Chiplet chiplet = rng.pick(design.chiplets);
    chiplet.macs_k = any_on(ladders::macs_k, rng);
    if (rng.chance(0.5)) chiplet.glb_mib = any_on(ladders::glb_mib, rng);
    return chiplet;
}

/// Half of the chiplets go, or as many join, and the others make up the TOPS.
inline std::optional<Design> regrouped(Design design, bool more, Rng& rng) {
    const double tops = design.tops();
    std::vector<Chiplet>& chiplets = design.chiplets;
    const std::size_t count = more ? 2 * chiplets.size() : chiplets.size() / 2;
    if (!ladders::chiplets.has(static_cast<int>(count))) return std::nullopt;
    if (more) chiplets.resize(count, variant_of(design, rng));
    while (chiplets.size() > count)
        chiplets.erase(chiplets.begin() + static_cast<std::ptrdiff_t>(rng.below(chiplets.size())));
    return refitted(std::move(design), tops, rng);
}

/// One chiplet, or all of its kind, become another kind, and the others make up the TOPS.
inline Design recast(Design design, Rng& rng) {
    const double tops = design.tops();
    const Chiplet fresh = variant_of(design, rng);
    Chiplet& chosen = rng.pick(design.chiplets);
    if (rng.chance(0.4)) std::ranges::replace(design.chiplets, Chiplet{chosen}, fresh);
    chosen = fresh;
    return refitted(std::move(design), tops, rng, fresh);
}

/// A step in the dataflow, MACs or buffer of one chiplet, or of all of its kind. At times the others make up
/// the TOPS.
inline std::optional<Design> retuned(const Scenario& task, const Design& design, Knob knob, bool up,
                                     Rng& rng) {
    const std::size_t index = rng.below(design.chiplets.size());
    auto stepped = step_hardware_parameter(task, design, {knob, up, index});
    if (!stepped) return std::nullopt;
    const Chiplet changed = stepped->chiplets[index];
    if (rng.chance(0.3)) std::ranges::replace(stepped->chiplets, design.chiplets[index], changed);
    if (knob != Knob::macs_k || rng.chance(0.4)) return stepped;
    return refitted(*std::move(stepped), design.tops(), rng, changed);
}

/// A random step, or one of the compound changes that single steps would reach only through a worse design.
/// Nothing if the one drawn leaves the space.
inline std::optional<Design> reshaped(const Scenario& task, Design design, Rng& rng) {
    const double draw = rng.uniform();
    const bool up = rng.chance(0.5);
    const auto any_knob = [&](Knob first, std::size_t count) {
        return static_cast<Knob>(static_cast<std::size_t>(first) + rng.below(count));
    };
    if (draw < 0.3)
        return step_hardware_parameter(task, std::move(design), {any_knob(Knob::dram_gbps, 4), up});
    if (draw < 0.4)
        return step_hardware_parameter(task, std::move(design), {any_knob(Knob::chiplets, 4), up});
    if (draw < 0.47) return regrained(task, design, up);
    if (draw < 0.57) return regrouped(std::move(design), up, rng);
    if (draw < 0.65) return recast(std::move(design), rng);
    if (draw < 0.68) return refitted(std::move(design), task.target_tops, rng);
    if (draw < 0.89) return retuned(task, design, any_knob(Knob::dataflow, 3), up, rng);
    Chiplet& chosen = rng.pick(design.chiplets);
    if (draw < 0.93) {
        std::swap(chosen, rng.pick(design.chiplets));
    } else if (draw < 0.97) {
        chosen = rng.pick(design.chiplets);
    } else {
        std::ranges::fill(design.chiplets, Chiplet{chosen});
    }
    return design;
}

}  // namespace dsekit::chiplet_array::detail

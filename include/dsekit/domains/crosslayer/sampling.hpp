#pragma once

// Random designs, drawn as CarbonPATH draws them.

#include <dsekit/domains/crosslayer/rules.hpp>

#include <algorithm>
#include <concepts>
#include <ranges>

namespace dsekit::crosslayer {

/// One of the `values` that are `allowed`, or `otherwise` if there is none.
template <std::copyable T, std::size_t Size, std::predicate<T> Allowed>
T pick_where(const std::array<T, Size>& values, const Allowed& allowed, T otherwise, Rng& rng) {
    boost::container::static_vector<T, Size> candidates;
    std::ranges::copy_if(values, std::back_inserter(candidates), allowed);
    return candidates.empty() ? otherwise : rng.pick(candidates);
}

inline int random_sram(int array, Rng& rng) { return sram_choices(array)[rng.below(4)]; }

inline Chiplet random_chiplet(Rng& rng) {
    Chiplet chiplet{.array = rng.pick(array_sides), .node = rng.pick(nodes_nm)};
    chiplet.sram_kib = random_sram(chiplet.array, rng);
    return chiplet;
}

inline Protocol random_protocol(Lateral link, Rng& rng) {
    return pick_where(every<Protocol>, [&](Protocol protocol) { return speaks(link, protocol); }, {}, rng);
}

inline Memory random_memory(Style style, Rng& rng) {
    return pick_where(every<Memory>, [&](Memory memory) { return suits(style, memory); }, {}, rng);
}

/// How a stack is drawn. CarbonPATH builds by trial, so that tall stacks are rare; sorting favours no height.
enum class Stacking { by_trial, sorted };

/// Tries each chiplet as the base, and builds on it at random. False if every one is a dead end.
inline bool draw_stack(Design& design, std::size_t height, Stacking stacking, const DieLibrary& library,
                       Rng& rng) {
    const auto area = [&](std::size_t die) { return library[design.chiplets[die]].area_mm2; };
    Indices bases = first_indices(design.chiplets.size());
    rng.shuffle(bases);
    if (stacking == Stacking::sorted) {
        design.stack = bases;
        design.stack.resize(height);
        sort_stack(design, library);
        return true;
    }
    for (const std::size_t base : bases) {
        design.stack = {base};
        while (design.stack.size() < height) {
            Indices fitting;
            std::ranges::copy_if(bases, std::back_inserter(fitting), [&](std::size_t die) {
                return !design.in_stack(die) && area(die) <= area(design.stack.back());
            });
            if (fitting.empty()) break;
            design.stack.push_back(rng.pick(fitting));
        }
        if (design.stack.size() == height) return true;
    }
    return false;
}

/// Draws the style, stack, links and memory for the design's chiplets. False if no stack was found.
inline bool draw_packaging(Design& design, const Scope& scope, const DieLibrary& library, Rng& rng,
                           Stacking stacking = Stacking::by_trial) {
    const std::size_t count = design.chiplets.size();
    design.style = count == 1 ? Style::single : every<Style>[1 + rng.below(count == 2 ? 2 : 3)];
    design.stack.clear();
    if (design.has_vertical()) {
        if (!draw_stack(design, design.has_lateral() ? 2 + rng.below(count - 2) : count, stacking, library,
                        rng))
            return false;
        design.vertical = rng.pick(every<Vertical>);
    }
    if (design.has_lateral()) {
        design.lateral =
            pick_where(every<Lateral>, [&](Lateral link) { return offers(scope, link); }, {}, rng);
        design.protocol = random_protocol(design.lateral, rng);
        if (scope.topologies) design.topology = rng.pick(every<Topology>);
    }
    design.memory = random_memory(design.style, rng);
    return true;
}

/// A design that obeys the rules, not in canonical order.
inline Design random_design(const Scope& scope, const DieLibrary& library, Rng& rng,
                            Stacking stacking = Stacking::by_trial) {
    while (true) {
        Design design;
        design.chiplets.resize(1 + rng.below(max_chiplets));
        std::ranges::generate(design.chiplets, [&] { return random_chiplet(rng); });
        if (!draw_packaging(design, scope, library, rng, stacking)) continue;
        design.order = static_cast<int>(rng.below(2));
        design.dataflow = rng.pick(every<Dataflow>);
        design.split_k = rng.chance(0.5);
        design.data_sharing = scope.data_sharing && rng.chance(0.5);
        return design;
    }
}

}  // namespace dsekit::crosslayer

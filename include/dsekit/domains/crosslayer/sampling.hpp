#pragma once

// Random designs, drawn as CarbonPATH draws them.

#include <dsekit/domains/crosslayer/rules.hpp>

#include <algorithm>
#include <concepts>
#include <ranges>

namespace dsekit::crosslayer {

/// One of the `values` that are `allowed`, or `otherwise` if there is none.
template <class T, std::size_t Size, std::predicate<T> Allowed>
T pick_where(const std::array<T, Size>& values, const Allowed& allowed, T otherwise, Rng& rng) {
    boost::container::static_vector<T, Size> candidates;
    std::ranges::copy_if(values, std::back_inserter(candidates), allowed);
    return candidates.empty() ? otherwise : rng.pick(candidates);
}

constexpr bool offers(const Scope& scope, Lateral link) { return scope.interposers || link <= Lateral::emib; }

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

/// Tries each chiplet as the base, and builds on it at random. False if every one is a dead end.
inline bool draw_stack(Design& design, std::size_t height, const DieLibrary& library, Rng& rng) {
    const auto area = [&](std::size_t die) { return library[design.chiplets[die]].area_mm2; };
    Indices bases;
    for (std::size_t die = 0; die < design.chiplets.size(); ++die) bases.push_back(die);
    rng.shuffle(bases);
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
inline bool draw_packaging(Design& design, const Scope& scope, const DieLibrary& library, Rng& rng) {
    const std::size_t count = design.chiplets.size();
    design.style = count == 1 ? Style::single : every<Style>[1 + rng.below(count == 2 ? 2 : 3)];
    design.stack.clear();
    if (design.has_vertical()) {
        if (!draw_stack(design, design.has_lateral() ? 2 + rng.below(count - 2) : count, library, rng))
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

/// A design that obeys the rules, not in canonical order. Tall stacks are rare.
inline Design random_design(const Scope& scope, const DieLibrary& library, Rng& rng) {
    while (true) {
        Design design;
        design.chiplets.resize(1 + rng.below(max_chiplets));
        std::ranges::generate(design.chiplets, [&] { return random_chiplet(rng); });
        if (!draw_packaging(design, scope, library, rng)) continue;
        design.order = static_cast<int>(rng.below(2));
        design.dataflow = rng.pick(every<Dataflow>);
        design.split_k = rng.chance(0.5);
        design.data_sharing = scope.data_sharing && rng.chance(0.5);
        return design;
    }
}

}  // namespace dsekit::crosslayer

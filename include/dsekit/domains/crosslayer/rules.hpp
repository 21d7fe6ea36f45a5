#pragma once

// Which designs can be built, and which are the same design.

#include <dsekit/domains/crosslayer/dies.hpp>
#include <dsekit/domains/crosslayer/indices.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <string_view>

namespace dsekit::crosslayer {

inline bool sram_suits(const Chiplet& chiplet) {
    return std::ranges::count(sram_choices(chiplet.array), chiplet.sram_kib) == 1;
}

inline bool stack_names_chiplets(const Design& design) {
    return std::ranges::all_of(design.stack, [&](std::size_t member) {
        return member < design.chiplets.size() && std::ranges::count(design.stack, member) == 1;
    });
}

inline bool stack_narrows(const Design& design, const DieLibrary& library) {
    const auto area = [&](std::size_t member) { return library[design.chiplets[member]].area_mm2; };
    return !stack_names_chiplets(design) || std::ranges::is_sorted(design.stack, std::greater{}, area);
}

struct DesignRule {
    std::string_view description;
    bool (*holds)(const Design&, const DieLibrary&);
};

/// The rules that CarbonPATH's generator obeys.
inline constexpr std::array<DesignRule, 8> design_rules{{
    {"an array of 64, 96, 128 or 192 has an SRAM of 1 to 4 times 256, 512, 1024 or 2048 KiB respectively",
     [](const Design& design, const DieLibrary&) {
         return std::ranges::all_of(design.chiplets, sram_suits);
     }},
    {"one chiplet means 2D, and 2D means one chiplet",
     [](const Design& design, const DieLibrary&) {
         return !design.chiplets.empty() && (design.chiplets.size() == 1) == (design.style == Style::single);
     }},
    {"2D takes DDR4 or DDR5 only",
     [](const Design& design, const DieLibrary&) { return suits(design.style, design.memory); }},
    {"the stack lists indices of chiplets, from 0, each at most once",
     [](const Design& design, const DieLibrary&) { return stack_names_chiplets(design); }},
    {"3D stacks every chiplet, and 2D and 2.5D stack none",
     [](const Design& design, const DieLibrary&) {
         return design.style == Style::hybrid ||
                design.stack.size() == (design.has_vertical() ? design.chiplets.size() : 0);
     }},
    {"2.5D+3D needs 3 chiplets or more: a stack of at least 2, and at least 1 beside it",
     [](const Design& design, const DieLibrary&) {
         return design.style != Style::hybrid ||
                (design.stack.size() >= 2 && design.stack.size() < design.chiplets.size());
     }},
    {"no die in the stack is larger than the one below it", stack_narrows},
    {"RDL takes the protocol UCS only; EMIB and interposers take UCA, AIB or BOW",
     [](const Design& design, const DieLibrary&) {
         return !design.has_lateral() || speaks(design.lateral, design.protocol);
     }},
}};

/// The description of the first rule that `design` breaks.
inline std::optional<std::string_view> broken_rule(const Design& design, const DieLibrary& library) {
    const auto* broken = std::ranges::find_if(
        design_rules, [&](const DesignRule& rule) { return !rule.holds(design, library); });
    return broken == design_rules.end() ? std::nullopt : std::optional{broken->description};
}

/// Largest die at the base; equal dies by index.
inline void sort_stack(Design& design, const DieLibrary& library) {
    const auto rank = [&](std::size_t member) {
        return std::pair{-library[design.chiplets[member]].area_mm2, member};
    };
    design.stack = sorted(design.stack, rank);
}

/// Puts the chiplets in canonical order, the stacked ones first among equals, derives the stack's order from
/// its members, and resets the choices that have no effect. The order of chiplets only breaks ties in the
/// model.
inline void canonicalize(Design& design, const DieLibrary& library) {
    if (!design.has_vertical()) design.stack.clear();
    if (!stack_names_chiplets(design)) return;
    const Design given = design;

    const auto rank = [&](std::size_t die) { return std::pair{given.chiplets[die], !given.in_stack(die)}; };
    const Indices order = sorted(first_indices(given.chiplets.size()), rank);
    design.stack.clear();
    for (std::size_t die = 0; die < order.size(); ++die) {
        design.chiplets[die] = given.chiplets[order[die]];
        if (given.in_stack(order[die])) design.stack.push_back(die);
    }
    sort_stack(design, library);

    const Design unset;
    if (!design.has_vertical()) design.vertical = unset.vertical;
    if (!design.has_lateral())
        std::tie(design.lateral, design.protocol) = std::tie(unset.lateral, unset.protocol);
    if (design.ground_dies() < 3) design.topology = unset.topology;
    if (design.chiplets.size() == 1) design.data_sharing = false;
}

}  // namespace dsekit::crosslayer

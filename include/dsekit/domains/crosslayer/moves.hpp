#pragma once

// The moves of CarbonPATH's simulated annealing. Each takes a legal design to a legal one, or leaves it as it
// is.

#include <dsekit/domains/crosslayer/sampling.hpp>

#include <array>
#include <concepts>
#include <cstdlib>

namespace dsekit::crosslayer {

class Moves {
public:
    Moves(const Scope& scope, const DieLibrary& library) : scope_{scope}, library_{library} {}

    void change_mapping(Design& design, Rng& rng) const {
        switch (rng.below(scope_.data_sharing ? 4 : 3)) {
            case 0: design.order = 1 - design.order; break;
            case 1: change(design.dataflow, every<Dataflow>, rng); break;
            case 2: design.split_k = !design.split_k; break;
            default: design.data_sharing = !design.data_sharing;
        }
    }

    /// The only move that changes the style.
    void change_count(Design& design, Rng& rng) const {
        for (int attempt = 0; attempt < attempts; ++attempt) {
            Design changed = design;
            auto& chiplets = changed.chiplets;
            if (chiplets.size() == 1 || (chiplets.size() < max_chiplets && rng.chance(0.5))) {
                chiplets.push_back(random_chiplet(rng));
            } else {
                chiplets.erase(chiplets.begin() + static_cast<std::ptrdiff_t>(rng.below(chiplets.size())));
            }
            if (!draw_packaging(changed, scope_, library_, rng)) continue;
            design = changed;
            return;
        }
    }

    void change_array(Design& design, Rng& rng) const {
        change_in_place(design, rng, [&](Chiplet& chiplet) { change(chiplet.array, array_sides, rng); });
    }

    void change_node(Design& design, Rng& rng) const {
        change_in_place(design, rng, [&](Chiplet& chiplet) { change(chiplet.node, nodes_nm, rng); });
    }

    /// Unlike CarbonPATH's, it rebuilds the stack.
    void change_sram(Design& design, Rng& rng) const {
        Chiplet& chiplet = rng.pick(design.chiplets);
        change(chiplet.sram_kib, sram_choices(chiplet.array), rng);
        if (stack_names_chiplets(design)) sort_stack(design, library_);
    }

    static void change_memory(Design& design, Rng& rng) {
        const auto other = [&](Memory memory) {
            return memory != design.memory && suits(design.style, memory);
        };
        design.memory = pick_where(every<Memory>, other, design.memory, rng);
    }

    void change_link(Design& design, Rng& rng) const {
        if (design.has_vertical() && (!design.has_lateral() || rng.chance(0.5))) {
            change(design.vertical, every<Vertical>, rng);
        } else if (design.has_lateral()) {
            const auto other = [&](Lateral link) { return link != design.lateral && offers(scope_, link); };
            design.lateral = pick_where(every<Lateral>, other, design.lateral, rng);
            design.protocol = random_protocol(design.lateral, rng);
        }
    }

    static void change_protocol(Design& design, Rng& rng) {
        const auto other = [&](Protocol protocol) {
            return protocol != design.protocol && speaks(design.lateral, protocol);
        };
        if (design.has_lateral()) design.protocol = pick_where(every<Protocol>, other, design.protocol, rng);
    }

    /// Not one of CarbonPATH's, which has only meshes.
    static void change_topology(Design& design, Rng& rng) { change(design.topology, every<Topology>, rng); }

    /// Changes as little of `design` as is easy to make it obey the rules.
    void repair(Design& design, Rng& rng) const {
        for (Chiplet& chiplet : design.chiplets) {
            const auto distance = [&](int kib) { return std::abs(kib - chiplet.sram_kib); };
            chiplet.sram_kib = std::ranges::min(sram_choices(chiplet.array), {}, distance);
        }
        repair_stack(design, rng);
        if (!suits(design.style, design.memory)) design.memory = random_memory(design.style, rng);
        if (!speaks(design.lateral, design.protocol)) design.protocol = random_protocol(design.lateral, rng);
    }

private:
    static constexpr int attempts = 10;

    template <std::equality_comparable T, std::size_t Size>
    static void change(T& value, const std::array<T, Size>& values, Rng& rng) {
        value = pick_where(values, [&](T other) { return other != value; }, value, rng);
    }

    /// Alters one chiplet and redraws its SRAM, so that the stack still stands in its present order.
    template <std::invocable<Chiplet&> Alter>
    void change_in_place(Design& design, Rng& rng, const Alter& alter) const {
        Indices turns = first_indices(design.chiplets.size());
        rng.shuffle(turns);
        for (const std::size_t die : turns) {
            Chiplet& chiplet = design.chiplets[die];
            const Chiplet before = chiplet;
            for (int attempt = 0; attempt < attempts; ++attempt) {
                alter(chiplet);
                chiplet.sram_kib = random_sram(chiplet.array, rng);
                if (stack_narrows(design, library_)) return;
                chiplet = before;
            }
        }
    }

    /// Keeps the style if it can, and the members that were named.
    void repair_stack(Design& design, Rng& rng) const {
        const std::size_t count = design.chiplets.size();
        Indices members = first_indices(count);
        rng.shuffle(members);
        const auto others =
            std::ranges::partition(members, [&](std::size_t die) { return design.in_stack(die); });
        if (!design.has_vertical() || count == 1) {
            members.clear();
        } else if (design.style == Style::hybrid && count > 2) {
            members.resize(std::clamp<std::size_t>(count - others.size(), 2, count - 1));
        }
        design.stack = members;
        design.style = style_for(count, members.size());
        sort_stack(design, library_);
    }

    Scope scope_;
    DieLibrary library_;
};

}  // namespace dsekit::crosslayer

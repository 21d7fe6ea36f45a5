#pragma once

// The changes that an architect would think of, and the designs to look at first.

#include <dsekit/domains/crosslayer/indices.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <compare>
#include <concepts>
#include <vector>

namespace dsekit::crosslayer::detail {

struct Member {
    Chiplet chiplet;
    bool beside = true;  ///< Not in the stack.

    auto operator<=>(const Member&) const = default;
};
using Members = PerChiplet<Member>;

inline Members members_of(const Design& design) {
    Members members;
    for (std::size_t die = 0; die < design.chiplets.size(); ++die)
        members.push_back({design.chiplets[die], !design.in_stack(die)});
    return members;
}

/// `design` with these chiplets in canonical order, and the style and memory that they allow.
inline Design rebuilt(Design design, const Members& members) {
    design.chiplets.clear();
    design.stack.clear();
    for (const std::size_t i :
         sorted(first_indices(members.size()), [&](std::size_t each) { return members[each]; })) {
        if (!members[i].beside) design.stack.push_back(design.chiplets.size());
        design.chiplets.push_back(members[i].chiplet);
    }
    if (design.stack.size() == 1) design.stack.clear();
    design.style = style_for(members.size(), design.stack.size());
    if (design.ground_dies() < 3) design.topology = {};
    if (design.style == Style::single) design.data_sharing = false;
    if (!suits(design.style, design.memory)) design.memory = Memory::ddr5;
    return design;
}

/// The chiplets one step from `chiplet`.
inline std::vector<Chiplet> alternatives(const Chiplet& chiplet) {
    std::vector<Chiplet> others;
    for (const int array : array_sides) {
        if (array != chiplet.array) others.push_back({array, chiplet.node, sram_choices(array).front()});
    }
    for (const int node : nodes_nm) {
        if (node != chiplet.node) others.push_back({chiplet.array, node, chiplet.sram_kib});
    }
    for (const int kib : sram_choices(chiplet.array)) {
        if (kib != chiplet.sram_kib) others.push_back({chiplet.array, chiplet.node, kib});
    }
    return others;
}

class Variations {
public:
    Variations(const Design& design, const Scope& scope) : design_{design}, members_{members_of(design)} {
        for (std::size_t die = 0; die < members_.size(); ++die) {
            if (die == 0 || members_[die] != members_[die - 1]) vary_die(die);
        }
        vary_stack();
        vary_settings(scope);
    }

    std::vector<Design> take() && { return std::move(all_); }

private:
    template <std::invocable<Members&> Change>
    void add(const Change& change) {
        Members members = members_;
        change(members);
        all_.push_back(rebuilt(design_, members));
        if (design_.has_vertical() || !all_.back().has_vertical()) return;
        for (const Vertical vertical : {Vertical::microbump, Vertical::hybrid_bond}) {
            all_.push_back(all_.back());
            all_.back().vertical = vertical;
        }
    }

    void vary_die(std::size_t die) {
        const Member member = members_[die];
        const bool leads_twins = std::ranges::count(members_, member.chiplet, &Member::chiplet) > 1 &&
                                 (die == 0 || members_[die - 1].chiplet != member.chiplet);
        for (const Chiplet& other : alternatives(member.chiplet)) {
            add([&](Members& members) { members[die].chiplet = other; });
            if (!leads_twins) continue;
            add([&](Members& members) {
                for (Member& twin : members)
                    twin.chiplet = twin.chiplet == member.chiplet ? other : twin.chiplet;
            });
        }
        if (design_.has_vertical()) add([&](Members& members) { members[die].beside = !member.beside; });
        if (members_.size() > 1)
            add([&](Members& members) { members.erase(members.begin() + static_cast<std::ptrdiff_t>(die)); });
        if (members_.size() == max_chiplets) return;
        add([&](Members& members) { members.push_back(member); });
        if (design_.has_vertical())
            add([&](Members& members) { members.push_back({member.chiplet, !member.beside}); });
    }

    void vary_stack() {
        for (std::size_t height = 1; height <= members_.size(); ++height) {
            add([&](Members& members) {
                for (std::size_t die = 0; die < members.size(); ++die) members[die].beside = die >= height;
            });
        }
    }

    template <std::equality_comparable T, std::size_t Size>
    void vary(T Design::* setting, const std::array<T, Size>& values) {
        for (const T value : values) {
            if (value == design_.*setting) continue;
            all_.push_back(design_);
            all_.back().*setting = value;
            if (!suits(design_.style, all_.back().memory)) all_.pop_back();
        }
    }

    void vary_settings(const Scope& scope) {
        vary(&Design::order, std::array{0, 1});
        vary(&Design::dataflow, every<Dataflow>);
        vary(&Design::split_k, std::array{false, true});
        vary(&Design::memory, every<Memory>);
        if (design_.has_vertical()) vary(&Design::vertical, every<Vertical>);
        if (scope.data_sharing && members_.size() > 1) vary(&Design::data_sharing, std::array{false, true});
        if (scope.topologies && design_.ground_dies() > 2) vary(&Design::topology, every<Topology>);
        for (const Lateral lateral : every<Lateral>) {
            for (const Protocol protocol : every<Protocol>) {
                if (!design_.has_lateral() || !offers(scope, lateral) || !speaks(lateral, protocol)) continue;
                all_.push_back(design_);
                std::tie(all_.back().lateral, all_.back().protocol) = std::pair{lateral, protocol};
            }
        }
    }

    Design design_;
    Members members_;
    std::vector<Design> all_;
};

/// Chiplets of one random kind in a random style, with some of the settings of `like` and the others at
/// random.
inline Design random_uniform_design(Design like, const Scope& scope, Rng& rng) {
    const auto maybe_redraw = [&](auto& setting, auto value) { setting = rng.chance(0.3) ? value : setting; };
    Chiplet chiplet{rng.pick(array_sides), rng.pick(like.chiplets).node};
    chiplet.sram_kib = sram_choices(chiplet.array)[rng.below(1 + rng.below(4))];
    maybe_redraw(chiplet.node, rng.pick(nodes_nm));
    Members members(1 + rng.below(max_chiplets), {chiplet});
    const std::size_t height = rng.below(members.size() + 2);
    for (std::size_t die = 0; die < members.size(); ++die) members[die].beside = die >= height;
    maybe_redraw(like.dataflow, rng.pick(every<Dataflow>));
    maybe_redraw(like.split_k, !like.split_k);
    maybe_redraw(like.memory, rng.pick(every<Memory>));
    like.vertical = rng.pick(every<Vertical>);
    like.data_sharing = scope.data_sharing && rng.chance(0.5);
    return rebuilt(like, members);
}

/// A design for each kind of link, which between them show every array at every node, and every memory.
inline std::vector<Design> survey(const Scope& scope, Rng& rng) {
    std::vector<Design> designs;
    const auto add = [&](Design design, bool beside) {
        const std::size_t turn = designs.size();
        Members members;
        for (std::size_t die = 0; die < max_chiplets; ++die) {
            const int array = array_sides[(die % 2 + 2 * turn) % array_sides.size()];
            members.push_back({{array, nodes_nm[die / 2], sram_choices(array)[rng.below(4)]}, beside});
        }
        design.memory = every<Memory>[turn % every<Memory>.size()];
        design.data_sharing = scope.data_sharing;
        design.split_k = !scope.data_sharing;
        designs.push_back(rebuilt(design, members));
    };
    for (const Vertical vertical : every<Vertical>) add({.vertical = vertical}, false);
    for (const Lateral lateral : every<Lateral>) {
        for (const Protocol protocol : every<Protocol>) {
            if (offers(scope, lateral) && speaks(lateral, protocol))
                add({.lateral = lateral, .protocol = protocol}, true);
        }
    }
    return designs;
}

}  // namespace dsekit::crosslayer::detail

#pragma once

#include <dsekit/space/solver/backtracking.hpp>

#include <algorithm>
#include <vector>

namespace dsekit::detail::solver {

/// The constraints on `slots` that the box breaks. The slots are all fixed.
inline std::vector<std::size_t> broken_constraints(Box& box, const Slots& slots) {
    std::vector<std::size_t> broken = box.network().constraints_on(slots);
    std::erase_if(broken, [&](std::size_t index) { return box.satisfies({&index, 1}); });
    return broken;
}

/// At most `count` random slots from the scope of each of `constraints`, rising.
inline Slots some_slots_of(const Network& network, const std::vector<std::size_t>& constraints,
                           std::size_t count, Rng& rng) {
    Slots slots;
    for (const std::size_t index : constraints) {
        const Slots& scope = network.constraints[index].scope;
        for (std::size_t drawn = 0; drawn < count; ++drawn) slots.push_back(rng.pick(scope));
    }
    return without_repeats(std::move(slots));
}

/// Leaves in the box a solution for a group of slots that is near `hint`, and says whether it found one. It
/// first changes only a few slots of the broken constraints, then more, and at last searches the whole group.
inline bool repair(Box& box, const Slots& slots, const Point& hint, Rng& rng) {
    const Network& network = box.network();
    Solutions start{slots};
    for (const std::size_t slot : slots) {
        const Domain& domain = network.domains[slot];
        start.places.push_back(is_active(hint[slot]) ? domain.nearest(hint[slot]) : domain.whole().draw(rng));
    }
    start.load(0, box);
    const auto broken = broken_constraints(box, slots);
    if (broken.empty()) return true;

    const auto choose = [&](std::size_t slot) {
        if (!is_active(hint[slot])) return random_admitted(box, slot, rng);
        return nearest_admitted(box, slot, network.domains[slot].nearest(hint[slot]));
    };
    for (std::size_t count = 1; count <= slots.size(); count += 1 + count / 4) {
        if (find_solution(box, some_slots_of(network, broken, count, rng), 200'000, rng, choose) ==
            Finding::solution)
            return true;
        start.load(0, box);
    }
    return find_solution(box, slots, 10'000'000, rng, choose) == Finding::solution;
}

}  // namespace dsekit::detail::solver

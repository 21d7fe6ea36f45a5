#pragma once

#include <dsekit/space/solver/backtracking.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dsekit::detail::solver {

/// Draws solutions for one group of slots that constraints tie together.
///
/// The slots of equations, such as the factors of one loop's extent, form blocks whose solutions are listed.
/// If random blocks meet the other constraints often enough, rejection gives exactly uniform draws. If not, a
/// draw starts from a known solution and resamples one block at a time, a Markov chain that tends to uniform.
class GroupSampler {
public:
    /// `known` holds at least one solution.
    GroupSampler(Box& box, Solutions known, const std::vector<Slots>& equation_groups, Rng& rng)
        : known_{std::move(known)}, constraints_{box.network().constraints_on(known_.slots)} {
        Slots loose = known_.slots;
        for (const Slots& group : equation_groups) {
            if (!std::ranges::binary_search(known_.slots, group.front())) continue;
            std::erase_if(loose, [&](std::size_t slot) { return std::ranges::binary_search(group, slot); });
            add_equation_group(box, group);
        }
        for (const std::size_t slot : loose)
            blocks_.push_back({slot, std::nullopt, box.network().watchers[slot]});

        int hits = 0;
        box.allow_work(2'000'000);
        for (int tries = 0; tries < enough_hits * rarest && hits < enough_hits && !box.out_of_work();
             ++tries) {
            hits += propose(box, rng) ? 1 : 0;
        }
        by_rejection_ = hits == enough_hits;
        if (!by_rejection_) gather_starts(box, rng);
    }

    const Slots& slots() const { return known_.slots; }

    /// Leaves a solution in the box.
    void draw(Box& box, Rng& rng) const {
        for (int tries = 0; by_rejection_ && tries < 20 * rarest; ++tries) {
            if (propose(box, rng)) return;
        }
        // An occasional fresh start reaches the islands that no known solution is on.
        if (!rng.chance(1.0 / 16) ||
            find_random_solution(box, slots(), start_work / 10, rng) != Finding::solution) {
            known_.load(rng.below(known_.size()), box);
        }
        stir(box, rng, 6);
    }

    /// Fills the box with random blocks, which may break the constraints between them, and returns log10 of
    /// the inverse of the chance of that design.
    double propose_weighted(Box& box, Rng& rng) const {
        load_random_blocks(box, rng);
        double weight = 0;
        for (const Block& block : blocks_) {
            if (block.listed || box.applies(block.slot) == true)
                weight += std::log10(static_cast<double>(block.choices(box).high + 1));
        }
        return weight;
    }

private:
    static constexpr int enough_hits = 8;
    static constexpr int rarest = 500;  ///< Rejection is used down to one hit in so many tries.
    static constexpr std::int64_t start_work = 10'000'000;

    /// What is resampled at once: one slot, or the slots of some equations.
    struct Block {
        std::size_t slot;
        std::optional<Solutions> listed;
        std::vector<std::size_t> constraints;
        bool in_equation = false;  ///< One slot of equations with too many solutions to list.

        Span choices(const Box& box) const {
            return listed ? Span{0, static_cast<Place>(listed->size()) - 1}
                          : box.network().domains[slot].whole();
        }

        void load(Place choice, Box& box) const {
            listed ? listed->load(static_cast<std::size_t>(choice), box) : box.fix(slot, choice);
        }

        /// The choice that the box holds, apart from slots that do not apply.
        Place current(Box& box) const {
            if (!listed) return box[slot].low;
            const auto precedes_box = [&](std::size_t index) {
                for (std::size_t i = 0; i < listed->slots.size(); ++i) {
                    const Place place = listed->places[index * listed->slots.size() + i];
                    const std::size_t member = listed->slots[i];
                    if (place != box[member].low && box.applies(member) == true)
                        return place < box[member].low;
                }
                return false;
            };
            return static_cast<Place>(*std::ranges::partition_point(
                std::views::iota(std::size_t{0}, listed->size()), precedes_box));
        }
    };

    void add_equation_group(Box& box, const Slots& group) {
        const Network& network = box.network();
        std::vector<std::size_t> inner;
        std::vector<std::size_t> outer;
        for (const std::size_t index : network.constraints_on(group)) {
            (std::ranges::includes(group, network.constraints[index].scope) ? inner : outer).push_back(index);
        }
        box.allow_work(20'000'000);
        if (auto listed = list_solutions(box, group, inner, 50'000)) {
            blocks_.push_back({group.front(), std::move(listed), outer});
            return;
        }
        for (const std::size_t slot : group)
            blocks_.push_back({slot, std::nullopt, network.watchers[slot], true});
    }

    void load_random_blocks(Box& box, Rng& rng) const {
        for (const Block& block : blocks_) block.load(block.choices(box).draw(rng), box);
    }

    bool propose(Box& box, Rng& rng) const {
        load_random_blocks(box, rng);
        return box.satisfies(constraints_);
    }

    void gather_starts(Box& box, Rng& rng) {
        Solutions starts{slots()};
        const std::int64_t limit = box.work_done() + 4 * start_work;
        while (starts.size() < 64 && box.work_done() < limit) {
            if (find_random_solution(box, slots(), start_work, rng) != Finding::solution) known_.load(0, box);
            stir(box, rng, 12);
            starts.record(box);
        }
        known_ = std::move(starts);
    }

    void stir(Box& box, Rng& rng, int sweeps) const {
        for (int sweep = 0; sweep < sweeps; ++sweep) {
            for (const Block& block : blocks_)
                block.in_equation ? resolve_with_partner(block, box, rng) : resample(block, box, rng);
        }
    }

    /// Slice sampling with shrinkage (Neal, 2003): each miss narrows the choices towards the current one.
    static void resample(const Block& block, Box& box, Rng& rng) {
        const Place current = block.current(box);
        for (Span span = block.choices(box);;) {
            const Place choice = span.draw(rng);
            block.load(choice, box);
            if (choice == current || box.satisfies(block.constraints)) return;
            span = choice < current ? Span{choice + 1, span.high} : Span{span.low, choice - 1};
        }
    }

    /// Solves afresh for the block's slot and another from one of its constraints.
    static void resolve_with_partner(const Block& block, Box& box, Rng& rng) {
        const std::size_t partner = rng.pick(box.network().constraints[rng.pick(block.constraints)].scope);
        const Slots pair = partner == block.slot ? Slots{partner} : Slots{block.slot, partner};
        Solutions before{pair};
        before.record(box);
        box.allow_work(200'000);
        Backtracking search{box, pair, box.network().constraints_on(pair)};
        if (!search.next([&](std::size_t slot) { return random_admitted(box, slot, rng); }))
            before.load(0, box);
    }

    Solutions known_;
    std::vector<std::size_t> constraints_;
    std::vector<Block> blocks_;
    bool by_rejection_ = false;
};

}  // namespace dsekit::detail::solver

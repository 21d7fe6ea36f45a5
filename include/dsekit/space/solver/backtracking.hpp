#pragma once

#include <dsekit/space/solver/box.hpp>

#include <algorithm>
#include <concepts>
#include <optional>
#include <vector>

namespace dsekit::detail::solver {

/// Depth-first search for values of some slots of a Box. After each choice it trims, from both ends of every
/// span, the values that a constraint excludes (box consistency: Benhamou, McAllester and Van Hentenryck,
/// 1994).
class Backtracking {
public:
    /// It opens the `slots` and fixes them in their order, except that a slot waits for those that decide
    /// whether it applies. Any other slot in the scope of `constraints` must be fixed.
    Backtracking(Box& box, Slots slots, std::vector<std::size_t> constraints)
        : box_{&box}, slots_{std::move(slots)}, constraints_{std::move(constraints)}, agenda_{constraints_} {
        for (const std::size_t slot : slots_) box.release(slot);
    }

    /// Leaves the next solution in the box. Returns false if there are no more, or the box is out of work.
    /// `choose(slot)` gives the place in the slot's span to try first.
    template <std::invocable<std::size_t> Choose>
    bool next(Choose choose) {
        if (std::exchange(started_, true) && !back_up()) return false;
        while (!box_->out_of_work()) {
            const bool consistent = propagate();
            if (const auto slot = consistent ? open_slot() : std::nullopt) {
                branch(*slot, choose(*slot));
            } else if (consistent && box_->satisfies(constraints_)) {
                return true;
            } else if (!back_up()) {
                return false;
            }
        }
        return false;
    }

private:
    struct Change {
        std::size_t slot;
        Span span;
    };

    struct Alternative {
        Change change;
        std::size_t trail_size;
    };

    std::optional<std::size_t> open_slot() {
        const auto found = std::ranges::find_if(slots_, [this](std::size_t slot) {
            return !(*box_)[slot].single() && box_->applies(slot).has_value();
        });
        return found == slots_.end() ? std::nullopt : std::optional{*found};
    }

    void branch(std::size_t slot, Place place) {
        const Span span = (*box_)[slot];
        if (box_->applies(slot) == true) {
            if (place < span.high) alternatives_.push_back({{slot, {place + 1, span.high}}, trail_.size()});
            if (place > span.low) alternatives_.push_back({{slot, {span.low, place - 1}}, trail_.size()});
        }
        narrow(slot, {place, place});
    }

    bool back_up() {
        if (alternatives_.empty()) return false;
        const Alternative alternative = alternatives_.back();
        alternatives_.pop_back();
        for (; trail_.size() > alternative.trail_size; trail_.pop_back())
            (*box_)[trail_.back().slot] = trail_.back().span;
        agenda_.clear();
        narrow(alternative.change.slot, alternative.change.span);
        return true;
    }

    void narrow(std::size_t slot, Span span) {
        trail_.push_back({slot, std::exchange((*box_)[slot], span)});
        for (const std::size_t constraint : box_->network().watchers[slot]) {
            if (std::ranges::binary_search(constraints_, constraint) &&
                std::ranges::find(agenda_, constraint) == agenda_.end()) {
                agenda_.push_back(constraint);
            }
        }
    }

    /// Stops early where spans creep towards each other, since a choice then gets further.
    bool propagate() {
        for (std::size_t turns = 16 + 8 * constraints_.size(); turns > 0 && !agenda_.empty(); --turns) {
            if (!revise(agenda_.front())) return false;
            agenda_.erase(agenda_.begin());
        }
        agenda_.clear();
        return true;
    }

    /// Trimming every open slot of a long sum at every step would take cubic time, so there only the next is
    /// trimmed.
    bool revise(std::size_t constraint) {
        const Bounds truth = box_->verdict(constraint);
        if (!truth.can_be_false()) return true;
        if (!truth.can_be_true() && !truth.absent) return false;
        const Slots& scope = box_->network().constraints[constraint].scope;
        if (scope.size() > 32) {
            const auto slot = open_slot();
            return !slot || trim(*slot, constraint);
        }
        return std::ranges::all_of(scope, [&](std::size_t slot) { return trim(slot, constraint); });
    }

    bool trim(std::size_t slot, std::size_t constraint) {
        const Span span = (*box_)[slot];
        if (span.single()) return true;
        const auto low = box_->first_admitted(slot, span.low, span.high, {&constraint, 1});
        const auto high = low ? box_->first_admitted(slot, span.high, *low, {&constraint, 1}) : std::nullopt;
        if (high && Span{*low, *high} != span) narrow(slot, {*low, *high});
        return high.has_value();
    }

    Box* box_;
    Slots slots_;
    std::vector<std::size_t> constraints_;  ///< Rising.
    std::vector<std::size_t> agenda_;       ///< The constraints whose slots have changed.
    std::vector<Change> trail_;             ///< The spans to restore on backing up.
    std::vector<Alternative> alternatives_;
    bool started_ = false;
};

/// The solutions of a group of slots, each as the places of its slots, end to end.
struct Solutions {
    Slots slots;
    std::vector<Place> places{};

    std::size_t size() const { return places.size() / slots.size(); }

    void record(Box& box) {
        for (const std::size_t slot : slots) places.push_back(box[slot].low);
    }

    void load(std::size_t index, Box& box) const {
        for (std::size_t i = 0; i < slots.size(); ++i) box.fix(slots[i], places[index * slots.size() + i]);
    }
};

/// Every solution in lexicographic order, or nothing if there are more than `most` or the box runs out of
/// work.
inline std::optional<Solutions> list_solutions(Box& box, const Slots& slots,
                                               std::vector<std::size_t> constraints, std::size_t most) {
    Solutions solutions{slots};
    Backtracking search{box, slots, std::move(constraints)};
    while (search.next([&](std::size_t slot) { return box[slot].low; })) {
        if (solutions.size() == most) return std::nullopt;
        solutions.record(box);
    }
    return box.out_of_work() ? std::nullopt : std::optional{std::move(solutions)};
}

/// The place admitted for `slot` that is nearest to `wanted`, or any place of its span if none is.
inline Place nearest_admitted(Box& box, std::size_t slot, Place wanted) {
    const Span span = box[slot];
    const auto& constraints = box.network().watchers[slot];
    wanted = std::clamp(wanted, span.low, span.high);
    const auto below = box.first_admitted(slot, wanted, span.low, constraints);
    if (below == wanted) return wanted;
    const auto above = box.first_admitted(slot, wanted, span.high, constraints);
    if (below && above) return wanted - *below <= *above - wanted ? *below : *above;
    return below.value_or(above.value_or(wanted));
}

/// A random place admitted for `slot`: a uniform one, unless they are few and far between.
inline Place random_admitted(Box& box, std::size_t slot, Rng& rng) {
    for (int tries = 0; tries < 16; ++tries) {
        const Place place = box[slot].draw(rng);
        if (box.admits(slot, {place, place}, box.network().watchers[slot])) return place;
    }
    return nearest_admitted(box, slot, box[slot].draw(rng));
}

enum class Finding { solution, none_exists, gave_up };

/// Searches in random orders of the slots, starting again with twice the work whenever one order bogs down.
template <std::invocable<std::size_t> Choose>
Finding find_solution(Box& box, Slots slots, std::int64_t work, Rng& rng, Choose choose) {
    const auto constraints = box.network().constraints_on(slots);
    std::int64_t allowance = 0;
    for (const std::size_t index : constraints) {
        const Constraint& constraint = box.network().constraints[index];
        allowance += static_cast<std::int64_t>(200 * constraint.cost * constraint.scope.size());
    }
    for (allowance = std::max<std::int64_t>(allowance, 10'000); work > 0; work -= allowance, allowance *= 2) {
        rng.shuffle(slots);
        box.allow_work(std::min(allowance, work));
        if (Backtracking{box, slots, constraints}.next(choose)) return Finding::solution;
        if (!box.out_of_work()) return Finding::none_exists;
    }
    return Finding::gave_up;
}

inline Finding find_random_solution(Box& box, const Slots& slots, std::int64_t work, Rng& rng) {
    return find_solution(box, slots, work, rng,
                         [&](std::size_t slot) { return random_admitted(box, slot, rng); });
}

}  // namespace dsekit::detail::solver

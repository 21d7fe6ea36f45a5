#pragma once

#include <dsekit/space/schema.hpp>

#include <algorithm>
#include <functional>
#include <span>

namespace dsekit {

/// A small change that makes sense in a domain, such as "add a chiplet". Local searches prefer a space's own
/// moves to changing one slot at a time. The result may break rules; the caller checks.
struct Move {
    std::string name;
    std::function<void(Point&, Rng&)> apply;
    PointPredicate allowed{};  ///< Where it can be applied; everywhere if empty.
    double weight = 1;         ///< How often it is drawn, relative to the others.

    bool applies(const Point& point) const { return !allowed || allowed(point); }
};

/// Another coordinate of a range that is not fixed: any other level if it is unordered, else a normal step
/// with deviation `step`, as a fraction of the range, and of at least one level.
inline double nudged(const Range& range, double coordinate, Rng& rng, double step) {
    if (!range.ordered()) {
        const auto other = static_cast<double>(rng.below(range.levels() - 1));
        return other < coordinate ? other : other + 1;
    }
    const double offset = step * rng.normal();
    const double moved = range.from_unit(range.to_unit(coordinate) + offset);
    if (moved != coordinate) return moved;
    const bool up = coordinate == range.low() || (offset > 0 && coordinate != range.high());
    if (range.discrete()) return coordinate + (up ? 1 : -1);
    return range.from_unit(range.to_unit(coordinate) + (up ? std::abs(offset) : -std::abs(offset)));
}

/// Takes the list whose length is `length` to its next length, by inserting blank elements at random
/// positions or by removing some.
inline void resize_list(const Slot& length, Point& point, Rng& rng, bool grow) {
    const auto elements = [&] {
        return static_cast<std::size_t>(*length.value(point[length.index]).number());
    };
    const auto element = [&](std::size_t i) {
        return point.begin() + static_cast<std::ptrdiff_t>(length.index + 1 + i * length.element_slots);
    };
    std::size_t count = elements();
    point[length.index] += grow ? 1 : -1;
    for (; count < elements(); ++count)
        std::rotate(element(rng.below(count + 1)), element(count), element(count + 1));
    for (; count > elements(); --count) {
        const std::size_t removed = rng.below(count);
        std::rotate(element(removed), element(removed + 1), element(count));
    }
}

/// Changes the value of an active slot that is not fixed. Slots that come to apply need Schema::complete.
inline void mutate(const Slot& slot, Point& point, Rng& rng, double step) {
    const double moved = nudged(slot, point[slot.index], rng, step);
    if (slot.element_slots > 0) {
        resize_list(slot, point, rng, moved > point[slot.index]);
    } else {
        point[slot.index] = moved;
    }
}

/// Changes one random slot, if any can change.
inline void mutate(const Schema& schema, Point& point, Rng& rng, double step) {
    const auto can_change = [&](const Slot& slot) { return is_active(point[slot.index]) && !slot.fixed(); };
    if (std::ranges::none_of(schema, can_change)) return;
    const Slot* slot = &rng.pick(schema);
    while (!can_change(*slot)) slot = &rng.pick(schema);
    mutate(*slot, point, rng, step);
}

/// Draws by weight among the moves that apply to `point`. Null if none does.
inline const Move* draw_move(std::span<const Move> moves, const Point& point, Rng& rng) {
    const Move* drawn = nullptr;
    double total = 0;
    for (const Move& move : moves) {
        if (!move.applies(point)) continue;
        total += move.weight;
        if (rng.uniform() * total < move.weight) drawn = &move;
    }
    return drawn;
}

}  // namespace dsekit

#pragma once

#include <dsekit/domains/systolic/folding.hpp>

#include <algorithm>
#include <concepts>
#include <limits>
#include <ranges>

namespace dsekit::systolic::detail {

/// The step of an event that does not happen in this fold.
inline constexpr Count never = std::numeric_limits<Count>::max();

/// A block of words that passes the edge of the array diagonally: lane c moves its word y at step y + c.
struct Skew {
    Count depth = 0;  ///< Words in a lane.
    Count lanes = 0;

    constexpr Count steps() const { return depth + lanes - 1; }

    constexpr Count words_before(Count step) const {
        const auto triangle = [](Count side) { return side > 0 ? side * (side + 1) / 2 : 0; };
        const Count ramps = std::min(depth, lanes);
        if (step <= ramps) return triangle(step);
        if (step >= std::max(depth, lanes)) return depth * lanes - triangle(steps() - step);
        return triangle(ramps) + (step - ramps) * ramps;
    }

    constexpr Count words_at(Count step) const { return words_before(step + 1) - words_before(step); }
};

/// The first step in [from, to) from which on `reached` holds, or `never`. A right `guess` saves the
/// bisection.
template <std::predicate<Count> Reached>
Count first_step(Count from, Count to, Count guess, const Reached& reached) {
    if (from >= to || !reached(to - 1)) return never;
    if (guess >= from && guess < to && reached(guess) && (guess == from || !reached(guess - 1))) return guess;
    return *std::ranges::partition_point(std::views::iota(from, to),
                                         [&](Count step) { return !reached(step); });
}

}  // namespace dsekit::systolic::detail

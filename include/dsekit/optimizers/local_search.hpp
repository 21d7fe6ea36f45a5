#pragma once

// What the policies that build on earlier designs have in common.

#include <dsekit/search/context.hpp>

#include <algorithm>
#include <cmath>
#include <utility>

namespace dsekit::detail {

/// How many designs to draw at random before trusting the best of them.
inline std::size_t opening_draws(const Context& context) {
    return std::clamp<std::size_t>(context.budget() / 10, 4, 20);
}

/// The share of the budget that is spent.
inline double progress_of(const Context& context) {
    return static_cast<double>(context.evaluations()) / static_cast<double>(context.budget());
}

/// A step for ordered slots, as a fraction of their range. It is of any order of magnitude between a bold one
/// and a finest that shrinks as the budget is spent.
inline double draw_step(Context& context) {
    return 0.7 * std::exp(-(2 + 4 * progress_of(context)) * context.rng().uniform());
}

/// Whether a settled point meets the rules, once the space's solver, if it has one, has mended it.
inline bool make_legal(const FlatSpace& space, Point& point, Rng& rng) {
    if (!space.broken_rule(point)) return true;
    auto mended = space.solver().near ? space.solver().near(point, rng) : std::nullopt;
    if (!mended) return false;
    point = *std::move(mended);
    space.settle(point, rng);
    return space.broken_rule(point) == nullptr;
}

}  // namespace dsekit::detail

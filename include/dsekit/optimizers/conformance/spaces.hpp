#pragma once

// The spaces and the objective of the conformance suite.

#include <dsekit/space/flat_space.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::detail::conformance {

inline FlatSpace array_of(std::size_t length, const Range& range) {
    return FlatSpace{Schema{{Parameter::array("x", length, Parameter::scalar("", range))}}};
}

inline FlatSpace every_kind() {
    return FlatSpace{Schema{{
        Parameter::scalar("vdd", Range::real(-0.3, 1.1)),
        Parameter::scalar("leakage", Range::real(1e-9, 1e3, Scale::log)),
        Parameter::scalar("entries", Range::integer(-8, 1'000'000, 8)),
        Parameter::scalar("ways", Range::ordinal({1, 2, 4, 8})),
        Parameter::scalar("replacement", Range::choice({"lru", "fifo", "random"})),
        Parameter::scalar("inclusive", Range::boolean()),
        Parameter::scalar("ports", Range::integer(2, 2)),
        Parameter::scalar("vendor", Range::choice({"only"})),
    }}};
}

/// Conditions two deep, and a list of records that may be empty.
inline FlatSpace nested() {
    const auto tile = Parameter::record("", {Parameter::scalar("kind", Range::choice({"core", "memory"})),
                                             Parameter::scalar("kib", Range::ordinal({16, 64, 256}))
                                                 .when(Condition::one_of("kind", {"memory"}))});
    return FlatSpace{Schema{{
        Parameter::scalar("prefetcher", Range::choice({"none", "stride", "stream"})),
        Parameter::scalar("throttled", Range::boolean())
            .when(Condition::one_of("prefetcher", {"stride", "stream"})),
        Parameter::scalar("threshold", Range::real(0, 1)).when(Condition::one_of("throttled", {true})),
        Parameter::list("tiles", 0, 5, tile),
    }}};
}

/// 801 slots, of which a design uses from 401 up.
inline FlatSpace wide() {
    const auto tile = Parameter::record("", {Parameter::scalar("dataflow", Range::choice({"os", "ws", "is"})),
                                             Parameter::scalar("macs", Range::ordinal({1, 4, 16})),
                                             Parameter::scalar("buffers", Range::integer(1, 32)),
                                             Parameter::scalar("vdd", Range::real(0.6, 1))});
    return FlatSpace{Schema{{Parameter::list("tiles", 100, 200, tile)}}};
}

/// Sorted tuples of levels, with a sum of at most `most`.
inline FlatSpace sorted_tuples(std::size_t length, int levels, double most) {
    FlatSpace space = array_of(length, Range::integer(0, levels - 1));
    space.set_canonical_form([](Point& point) { std::ranges::sort(point); });
    space.add_rule({"the sum is small", [most](const Point& point) {
                        return std::accumulate(point.begin(), point.end(), 0.0) <= most;
                    }});
    return space;
}

/// 24 scattered rows of a grid of 32,768.
inline FlatSpace table() {
    FlatSpace space = array_of(3, Range::integer(0, 31));
    std::vector<Point> rows;
    rows.reserve(24);
    for (int row = 0; row < 24; ++row)
        rows.push_back({1.0 * row, 1.0 * (row * 7 % 32), 1.0 * (row * row % 32)});
    space.restrict_to(std::move(rows), "it is a row of the table");
    return space;
}

/// Its moves are not always allowed, may change nothing, and reach only a few of its designs.
inline FlatSpace with_moves() {
    FlatSpace space = array_of(4, Range::integer(0, 7));
    space.add_start({0, 1, 2, 3});
    space.add_move(
        {"raise", [](Point& point, Rng&) { ++point[0]; }, [](const Point& point) { return point[0] < 7; }});
    space.add_move({"swap", [](Point& point, Rng& rng) { std::swap(point[0], point[rng.below(2)]); }});
    return space;
}

/// From 0 to 1 on any space: the mean squared distance of the active slots from `centre`.
inline double bowl(const Schema& schema, const Point& point, double centre = 0.3) {
    double sum = 0;
    double active = 0;
    for (const Slot& slot : schema) {
        if (!is_active(point[slot.index])) continue;
        sum += std::pow(slot.to_unit(point[slot.index]) - centre, 2);
        ++active;
    }
    return sum / active;
}

}  // namespace dsekit::detail::conformance

#pragma once

#include <dsekit/space/point.hpp>
#include <dsekit/space/range.hpp>

#include <functional>
#include <string>
#include <vector>

namespace dsekit {

using PointPredicate = std::function<bool(const Point&)>;

/// One scalar of a design: a range, its place, and when it applies.
struct Slot : Range {
    std::string path;   ///< Such as "chiplets[2].array". A list's length is "chiplets.size".
    std::size_t index;  ///< In the schema and in a Point.
    std::vector<PointPredicate> conditions{};
    std::string condition_text{};        ///< The conditions in words; empty if it always applies.
    std::vector<std::size_t> parents{};  ///< The earlier slots that the conditions read.
    std::size_t element_slots = 0;       ///< For a list's length: the slots of one element. They follow it.

    /// Reads only the slots before this one.
    bool applies(const Point& point) const {
        return conditions.empty() ||
               std::ranges::all_of(conditions, [&](const auto& holds) { return holds(point); });
    }

    /// Throws InputError, with the path and the values allowed, if the range lacks `value`.
    double coordinate(const Value& value) const {
        if (const auto found = find(value)) return *found;
        throw InputError{path, ": ", value.quoted(), " is not ", description()};
    }
};

}  // namespace dsekit

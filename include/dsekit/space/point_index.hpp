#pragma once

#include <dsekit/space/point.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <concepts>
#include <optional>

namespace dsekit {

/// Finds distinct points by their positions in a sequence that its user keeps. `at` gives the point there.
class PointIndex {
public:
    using Positions = boost::unordered_flat_map<std::uint64_t, std::size_t>;

    /// `hash` is the point's hash_value.
    template <std::invocable<std::size_t> At>
    std::optional<std::size_t> find(const Point& point, std::uint64_t hash, const At& at) const {
        return probe(point, hash, at);
    }

    /// Returns `position`, unless the point has one already.
    template <std::invocable<std::size_t> At>
    std::size_t insert(const Point& point, std::size_t position, const At& at) {
        std::uint64_t key = hash_value(point);
        if (const auto known = probe(point, key, at)) return *known;
        positions_.emplace(key, position);
        return position;
    }

private:
    /// Points with equal hashes take consecutive keys. Leaves `key` where `point` is, or would be.
    template <std::invocable<std::size_t> At>
    std::optional<std::size_t> probe(const Point& point, std::uint64_t& key, const At& at) const {
        for (;; ++key) {
            const auto entry = positions_.find(key);
            if (entry == positions_.end()) return std::nullopt;
            if (at(entry->second) == point) return entry->second;
        }
    }

    Positions positions_;
};

}  // namespace dsekit

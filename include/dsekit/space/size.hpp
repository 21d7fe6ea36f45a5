#pragma once

#include <dsekit/space/enumeration.hpp>

#include <cmath>
#include <optional>
#include <vector>

namespace dsekit {

/// How many legal, distinct designs a space has.
struct SpaceSize {
    std::optional<std::size_t> exact;  ///< If it is small enough to count.
    double log10_designs;              ///< Infinite if a parameter is real; minus infinity if none was found.
};

/// Counts a small space, and estimates a large one from random points, weighting each legal and canonical one
/// by the inverse of its probability (Knuth, 1975). The estimate is rough where those are rare.
inline SpaceSize size_of(const FlatSpace& space) {
    if (const auto size = space.declared_size()) return {size, std::log10(static_cast<double>(*size))};
    const Schema& schema = space.schema();
    if (const auto designs = all_designs(
            space, space.listing() ? space.listing()->size() : 10'000'000 / (schema.size() + 8))) {
        return {designs->size(), std::log10(static_cast<double>(designs->size()))};
    }
    if (!std::ranges::all_of(schema, &Slot::discrete)) return {std::nullopt, HUGE_VAL};

    const std::size_t draws = 100 + 2'000'000 / (schema.size() + 8);
    Rng rng{0};
    std::vector<double> log_weights;
    for (std::size_t i = 0; i < draws; ++i) {
        Point point(schema.size());
        const double proposed_weight = space.solver().propose ? space.solver().propose(point, rng) : 0;
        const Point proposed = point;
        schema.complete(point, rng);
        if (!space.is_design(point)) continue;
        double& log_weight = log_weights.emplace_back(proposed_weight);
        for (const Slot& slot : schema) {
            if (is_active(point[slot.index]) && !is_active(proposed[slot.index]))
                log_weight += std::log10(slot.high() + 1);
        }
    }
    if (log_weights.empty()) return {std::nullopt, -HUGE_VAL};
    const double largest = std::ranges::max(log_weights);
    double sum = 0;
    for (const double log_weight : log_weights) sum += std::pow(10, log_weight - largest);
    return {std::nullopt, largest + std::log10(sum / static_cast<double>(draws))};
}

}  // namespace dsekit

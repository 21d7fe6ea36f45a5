#pragma once

// The genetic operators of NSGA-II, for mixed kinds of slot.

#include <dsekit/space/moves.hpp>

#include <cmath>
#include <utility>

namespace dsekit {

namespace detail {

/// A random step needs no more than single precision, which is twice as fast.
inline double rough_pow(double base, double exponent) {
    return std::pow(static_cast<float>(base), static_cast<float>(exponent));
}

}  // namespace detail

/// Turns two parents into two children, crossing each slot with probability 1/2: by simulated binary
/// crossover (Deb and Agrawal, 1995) where both have an ordered value, else by exchange. Children stay nearer
/// to their parents as `index` grows. One that would leave a range is put at its end.
inline void cross(const Schema& schema, Point& a, Point& b, Rng& rng, double index) {
    std::uint64_t coins = 0;
    for (const Slot& slot : schema) {
        coins = slot.index % 32 == 0 ? rng() : coins >> 2;
        double& x = a[slot.index];
        double& y = b[slot.index];
        if ((coins & 1) == 0 || x == y) continue;
        if (slot.ordered() && is_active(x) && is_active(y)) {
            const double u = rng.uniform();
            const double spread = detail::rough_pow(u <= 0.5 ? 2 * u : 0.5 / (1 - u), 1 / (index + 1));
            const double from = slot.to_unit(x);
            const double to = slot.to_unit(y);
            x = slot.from_unit((from + to + spread * (from - to)) / 2);
            y = slot.from_unit((from + to - spread * (from - to)) / 2);
            if ((coins & 2) == 0) continue;
        }
        std::swap(x, y);
    }
}

/// Changes each active slot with probability `rate`. Reals take a polynomial step (Deb and Goyal, 1996),
/// which is smaller as `index` grows; discrete slots always move to another level.
inline void mutate_each(const Schema& schema, Point& point, Rng& rng, double rate, double index) {
    if (rate <= 0) return;
    // The gaps between changed slots are geometric, so the others cost nothing.
    const double log_miss = std::log1p(-rate);
    const auto gap = [&] { return std::floor(std::log1p(-rng.uniform()) / log_miss); };
    for (double position = gap(); position < static_cast<double>(schema.size()); position += 1 + gap()) {
        const Slot& slot = schema[static_cast<std::size_t>(position)];
        double& coordinate = point[slot.index];
        if (!is_active(coordinate) || slot.fixed()) continue;
        if (slot.discrete()) {
            mutate(slot, point, rng, 0.15);
        } else {
            const double u = rng.uniform(-1, 1);
            const double step = 1 - detail::rough_pow(1 - std::abs(u), 1 / (index + 1));
            coordinate = slot.from_unit(slot.to_unit(coordinate) + std::copysign(step, u));
        }
    }
}

}  // namespace dsekit

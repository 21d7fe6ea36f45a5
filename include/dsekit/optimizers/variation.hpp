#pragma once

// The genetic operators of NSGA-II, for mixed kinds of slot.

#include <dsekit/space/moves.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>
#include <vector>

namespace dsekit {

/// Turns two parents into two children, crossing each slot with probability 1/2: by simulated binary
/// crossover (Deb and Agrawal, 1995) where both have an ordered value, else by exchange. A child that would
/// leave a range is put at its end.
class Crossover {
public:
    /// Children stay nearer to their parents as `index` grows.
    explicit Crossover(double index) {
        constexpr int quantiles = 256;
        for (int i = 0; i < quantiles; ++i) {
            const double spread = std::pow((i + 0.5) / quantiles, 1 / (index + 1));
            spreads_.insert(spreads_.end(), {spread, 1 / spread, -spread, -1 / spread});
        }
    }

    void operator()(const Schema& schema, Point& a, Point& b, Rng& rng) const {
        // One draw tosses a coin for 64 slots, and only those that come up cost anything.
        for (std::size_t first = 0; first < schema.size(); first += 64) {
            for (std::uint64_t coins = rng(); coins != 0; coins &= coins - 1) {
                const std::size_t slot = first + static_cast<std::size_t>(std::countr_zero(coins));
                if (slot >= schema.size()) break;
                cross(schema[slot], a[slot], b[slot], rng);
            }
        }
    }

private:
    void cross(const Range& range, double& x, double& y, Rng& rng) const {
        if (!range.ordered() || !is_active(x) || !is_active(y)) {
            std::swap(x, y);
        } else if (range.discrete() || range.scale() == Scale::log) {
            if (x == y) return;  // the way through units could round
            const auto [first, second] = spread_out(range.to_unit(x), range.to_unit(y), rng);
            x = range.from_unit(first);
            y = range.from_unit(second);
        } else {
            const auto [first, second] = spread_out(x, y, rng);
            x = std::clamp(first, range.low(), range.high());
            y = std::clamp(second, range.low(), range.high());
        }
    }

    std::pair<double, double> spread_out(double x, double y, Rng& rng) const {
        const double half = (x - y) / 2;
        const double offset = rng.pick(spreads_) * half;
        return {y + half + offset, y + half - offset};
    }

    /// Equally likely ratios of the children's distance to the parents'. A negative one also exchanges them.
    std::vector<double> spreads_;
};

/// Changes each active slot with probability `rate`. Reals take a polynomial step (Deb and Goyal, 1996),
/// which is smaller as `index` grows; discrete slots always move to another level.
inline void mutate_each(const Schema& schema, Point& point, Rng& rng, double rate, double index) {
    if (rate <= 0) return;
    // The gaps between changed slots are geometric, so the others cost nothing.
    const double log_miss = std::log1p(-rate);
    const auto gap = [&] {
        const double misses = std::log(1 - rng.uniform()) / log_miss;
        return static_cast<std::size_t>(std::min(misses, static_cast<double>(schema.size())));
    };
    for (std::size_t position = gap(); position < schema.size(); position += 1 + gap()) {
        const Slot& slot = schema[position];
        double& coordinate = point[slot.index];
        if (!is_active(coordinate) || slot.fixed()) continue;
        if (slot.discrete()) {
            mutate(slot, point, rng, 0.15);
        } else {
            const double u = rng.uniform(-1, 1);
            const double step = 1 - std::pow(1 - std::abs(u), 1 / (index + 1));
            coordinate = slot.from_unit(slot.to_unit(coordinate) + std::copysign(step, u));
        }
    }
}

}  // namespace dsekit

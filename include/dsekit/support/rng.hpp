#pragma once

#include <boost/random/mersenne_twister.hpp>
#include <boost/random/normal_distribution.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>

namespace dsekit {

/// A seeded random stream. Unlike <random>'s distributions, it draws the same with every standard library.
class Rng {
public:
    using result_type = std::uint64_t;

    explicit Rng(std::uint64_t seed) : engine_{seed} {}

    static constexpr result_type min() { return 0; }
    static constexpr result_type max() { return UINT64_MAX; }
    result_type operator()() { return engine_(); }

    /// In [0, 1).
    double uniform() { return static_cast<double>(static_cast<std::int64_t>(engine_() >> 11)) * 0x1p-53; }
    double uniform(double low, double high) { return low + (high - low) * uniform(); }
    double normal() { return boost::random::normal_distribution<double>{}(engine_); }
    bool chance(double probability) { return uniform() < probability; }

    /// In [0, count), for a count from 1 to 2^53.
    std::size_t below(std::size_t count) {
        return static_cast<std::size_t>(uniform() * static_cast<double>(count));
    }

    /// One of the items, of which there must be some.
    template <std::ranges::random_access_range Items>
    decltype(auto) pick(Items& items) {
        return items[below(std::ranges::size(items))];
    }

    template <std::ranges::random_access_range Items>
    void shuffle(Items& items) {
        for (std::size_t left = std::ranges::size(items); left > 1; --left) {
            std::ranges::swap(items[left - 1], items[below(left)]);
        }
    }

private:
    boost::random::mt19937_64 engine_;
};

}  // namespace dsekit

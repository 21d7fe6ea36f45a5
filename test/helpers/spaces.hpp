#pragma once

#include <dsekit/space/space.hpp>

#include <vector>

namespace helpers {

/// Slots x0, x1, ..., all with one range.
inline dsekit::FlatSpace cube(std::size_t slots, const dsekit::Range& range) {
    std::vector<dsekit::Parameter> parameters;
    parameters.reserve(slots);
    for (std::size_t i = 0; i < slots; ++i)
        parameters.push_back(dsekit::Parameter::scalar(dsekit::concat('x', i), range));
    return dsekit::FlatSpace{dsekit::Schema{std::move(parameters)}};
}

inline double sum_of(const dsekit::Point& point) { return std::accumulate(point.begin(), point.end(), 0.0); }

enum class Prefetcher { none, stride };

struct Cache {
    int ways = 1;
    int kib = 32;
    Prefetcher prefetcher = Prefetcher::none;
    int degree = 0;

    friend bool operator==(const Cache&, const Cache&) = default;
};

/// 85 legal designs: 17 shapes, with no prefetcher or one of 4 degrees.
inline dsekit::Space<Cache> cache_space() {
    using namespace dsekit;
    Space<Cache> space{
        field("ways", &Cache::ways, ordinal({1, 2, 4, 8, 16})),
        field("kib", &Cache::kib, ordinal({32, 64, 128, 256})),
        field("prefetcher", &Cache::prefetcher,
              choice<Prefetcher>({{"none", Prefetcher::none}, {"stride", Prefetcher::stride}})),
        field("degree", &Cache::degree, integer(1, 4)).when("prefetcher", {"stride"})};
    space.require("a way holds at least 8 KiB",
                  [](const Cache& cache) { return cache.kib / cache.ways >= 8; });
    return space;
}

}  // namespace helpers

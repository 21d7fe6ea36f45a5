// A struct and a function give a Pareto front. Build with: g++ -std=c++20 -O2 -Iinclude FILE
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/search/search.hpp>
#include <dsekit/space/space.hpp>

#include <cmath>
#include <iostream>

struct Cache {
    int ways;
    int kib;
};

dsekit::Metrics simulate(const Cache& cache) {
    return {{"miss_rate", 0.5 / std::sqrt(cache.kib) * (1 + 1.0 / cache.ways)},
            {"area_mm2", 0.004 * cache.kib * (1 + 0.05 * cache.ways)}};
}

int main() {
    dsekit::Space<Cache> space{field("ways", &Cache::ways, dsekit::ordinal({1, 2, 4, 8, 16})),
                               field("kib", &Cache::kib, dsekit::integer(16, 512, 16))};
    space.require("a way holds at least 8 KiB", [](const Cache& c) { return c.kib / c.ways >= 8; });

    const auto result = search(space, simulate, dsekit::Nsga2{{.population = 16}}, {.budget = 80, .jobs = 4});
    for (const auto& [trial, cache, metrics, report] : result.front) {
        std::cout << cache.kib << " KiB, " << cache.ways << " ways: " << metrics["miss_rate"] << " misses\n";
    }
}

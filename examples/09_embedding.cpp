// The search of docs/tutorial-embedding.md: an expensive model, a goal with a limit, and few evaluations.
#include <dsekit/dsekit.hpp>
#include <dsekit/optimizers/bayes.hpp>

#include <cmath>
#include <iostream>

using namespace dsekit;

enum class Prefetcher { none, stride };

struct Cache {
    int ways;
    int kib;
    Prefetcher prefetcher;
    int degree;
};

Evaluation<> simulate(const Cache& cache) {
    if (cache.ways == 16 && cache.kib > 256) return Evaluation<>::infeasible("it misses timing");
    const double misses = 0.5 / std::sqrt(cache.kib) * (1 + 1.0 / cache.ways) / (1 + 0.1 * cache.degree);
    const double area = 0.004 * cache.kib * (1 + 0.05 * cache.ways) + 0.02 * cache.degree;
    return {{{"ipc", 2 / (1 + 20 * misses)}, {"area_mm2", area}, {"watts", 0.3 * area + 0.1 * cache.degree}}};
}

int main() {
    Space<Cache> space{
        field("ways", &Cache::ways, ordinal({1, 2, 4, 8, 16})),
        field("kib", &Cache::kib, ordinal({32, 64, 128, 256, 512})),
        field("prefetcher", &Cache::prefetcher,
              choice<Prefetcher>({{"none", Prefetcher::none}, {"stride", Prefetcher::stride}})),
        field("degree", &Cache::degree, integer(1, 4)).when("prefetcher", {"stride"})};
    space.require("a way holds at least 8 KiB", [](const Cache& c) { return c.kib / c.ways >= 8; });

    const SearchOptions options{.budget = 24,
                                .jobs = 4,
                                .objectives = {maximize("ipc"), minimize("area_mm2")},
                                .limits = {at_most("watts", 0.7)}};
    const auto result = search(space, simulate, Bayes{{.startup = 8}}, options);

    for (const auto& [trial, cache, metrics, report] : result.front) {
        std::cout << cache.kib << " KiB, " << cache.ways << " ways, degree " << cache.degree << ": IPC "
                  << metrics["ipc"] << " in " << metrics["area_mm2"] << " mm2\n";
    }
    for (const Trial& trial : result.trials) {
        if (!trial.ok()) std::cout << space.schema().text(trial.point) << ": " << trial.reason << '\n';
    }
}

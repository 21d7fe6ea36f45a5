// CHICO-Agent's sweep of annealing schedules on one problem, under the published model. Its 390 runs make
// some four million steps, which is too many to keep in journals as `dsekit compare` would. Usage:
// bench_papers_annealing WORKLOAD PROFILE

#include <dsekit/domains/crosslayer/model.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/search/search.hpp>

#include <fmt/core.h>

#include <ctime>

int main(int argc, char** argv) {
    using namespace dsekit::crosslayer;
    const auto* benchmark = std::ranges::find(benchmarks, argc == 3 ? argv[1] : "", &Benchmark::name);
    const auto* profile = std::ranges::find(profiles, argc == 3 ? argv[2] : "", &Profile::name);
    if (benchmark == benchmarks.end() || profile == profiles.end()) {
        fmt::print(stderr, "usage: bench_papers_annealing WORKLOAD PROFILE, as in wl6 mobile\n");
        return 2;
    }
    const Model model{{{{benchmark->gemm}}, profile->weights, Mends::published()}};
    const auto space = space_of(model.problem());

    fmt::print("start,cooling,evaluations,score,cpu_s\n");
    std::uint64_t seed = 0;
    for (int start = 4'000; start <= 10'000; start += 500) {
        for (int percent = 70; percent <= 99; ++percent) {
            const dsekit::Anneal::Schedule schedule{
                .start = static_cast<double>(start), .cooling = percent / 100.0, .steps = 50, .end = 0.001};
            const std::clock_t began = std::clock();
            const auto result = dsekit::search(space, model, dsekit::Anneal{{.schedule = schedule}},
                                               {.budget = 1'000'000, .seed = seed++});
            fmt::print("{},{},{},{},{}\n", start, schedule.cooling, result.evaluations,
                       result.front.at(0).metrics["score"],
                       static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC);
        }
    }
}

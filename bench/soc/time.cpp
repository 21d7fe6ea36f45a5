// The time to evaluate a design, trace included. Each iteration takes another random design, so that the
// branch predictor cannot learn one.

#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>

#include "soc/graphs.hpp"

#include <benchmark/benchmark.h>

namespace {

using namespace dsekit;

void evaluate(benchmark::State& state, soc::Workload workload) {
    const soc::Simulator simulator{std::move(workload), soc::meteor_lake()};
    const soc::Scenario& scenario = *simulator.scenario();
    Rng rng{1};
    std::vector designs(1 + 400'000 / scenario.workload.size(), scenario.all_on(0));
    for (auto& design : designs) {
        for (auto& unit : design.units) unit = rng.below(design.settings.size());
        for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
            design.settings[unit] = rng.below(scenario.platform.units[unit].settings.size());
        }
    }
    std::size_t next = 0;
    for ([[maybe_unused]] auto iteration : state)
        benchmark::DoNotOptimize(simulator.run(designs[next++ % designs.size()]));
    state.counters["per_node"] = {
        static_cast<double>(scenario.workload.size()),
        benchmark::Counter::kIsIterationInvariantRate | benchmark::Counter::kInvert};
}

void hrnet(benchmark::State& state) { evaluate(state, soc::hrnet()); }

/// The arguments are the number of nodes, and how far back a node may read.
void generated(benchmark::State& state) {
    evaluate(state, graphs::random(static_cast<std::size_t>(state.range(0)),
                                   static_cast<std::size_t>(state.range(1)), 1));
}

void gappy(benchmark::State& state) {
    evaluate(state, graphs::gappy(static_cast<std::size_t>(state.range(0))));
}

}  // namespace

BENCHMARK(hrnet)->Unit(benchmark::kMicrosecond);
BENCHMARK(generated)
    ->ArgsProduct({{100, 1'000, 10'000}, {8, 100, 10'000}})
    ->ArgNames({"nodes", "reach"})
    ->Unit(benchmark::kMicrosecond);
BENCHMARK(gappy)->RangeMultiplier(10)->Range(100, 10'000)->ArgName("nodes")->Unit(benchmark::kMicrosecond);

#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>

#include "helpers/errors.hpp"

#include <array>

namespace soc_simulator_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;
using doctest::Approx;

constexpr std::size_t cpu = 0;
constexpr std::size_t gpu = 1;
constexpr std::size_t npu = 2;

Approx near(double value, double share) { return Approx(value).epsilon(share).scale(0); }

double gmacs(const Workload& workload) {
    double sum = 0;
    for (const Node& node : workload.nodes()) sum += *node.macs / 1e9;
    return sum;
}

Design random_design(const Scenario& scenario, Rng& rng) {
    Design design = scenario.all_on(0);
    for (auto& unit : design.units) unit = rng.below(design.settings.size());
    for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
        design.settings[unit] = rng.below(scenario.platform.units[unit].settings.size());
    }
    return design;
}

TEST_CASE("soc: the networks have the paper's node counts and their layers' MACs") {
    CHECK(depth_anything().size() == 28);
    CHECK(gmacs(depth_anything()) == near(652, 1e-3));
    CHECK(hrnet().size() == 98);
    CHECK(hrnet().edges().size() == 162);
    CHECK(gmacs(hrnet()) == near(217.2, 1e-3));
    CHECK(imagebind().size() == 72);
    CHECK(gmacs(imagebind()) == near(32 * 5.22 + 12 * 5.10 + 12 * 0.378 + 6 * 0.854, 5e-3));
    CHECK(speech_vqa().size() == 71);
    CHECK(gmacs(speech_vqa()) == near(3.2 + 12 * 14.07 + 24 * 3.37 + 36 * 40.5, 2e-3));
}

TEST_CASE("soc: Meteor Lake reproduces TraceDSE's calibration node and all-GPU HRNet") {
    const Simulator simulator{hrnet(), meteor_lake()};
    const Scenario& scenario = *simulator.scenario();
    const std::array latency_ms{51.5, 46.7, 51.3};
    const std::array energy_j{3.81, 1.40, 1.04};
    for (const std::size_t unit : {cpu, gpu, npu}) {
        CHECK(simulator.run(scenario.all_on(unit)).runs[96].length_ms() == near(latency_ms[unit], 0.01));
        CHECK(scenario.priors.latency_ms(96, unit) == near(latency_ms[unit], 0.01));
        CHECK(scenario.priors.energy_j(96, unit) == near(energy_j[unit], 0.01));
    }
    CHECK(simulator.run(scenario.all_on(gpu)).latency_ms == near(393, 0.01));
    CHECK(scenario.platform.units[cpu].settings.size() == 40);
    CHECK(scenario.platform.units[npu].settings.size() == 4);
}

TEST_CASE("soc: TraceDSE's candidate Y beats X, however the other 94 nodes are spread") {
    const Simulator simulator{hrnet(), meteor_lake()};
    Rng rng{1};
    for (int round = 0; round < 50; ++round) {
        Design y = simulator.scenario()->all_on(round == 0 ? gpu : npu);
        for (std::size_t node = 0; node < 94 && round > 1; ++node)
            y.units[node] = rng.chance(0.5) ? gpu : npu;
        y.units[94] = y.units[95] = gpu;
        y.units[96] = y.units[97] = npu;
        Design x = y;
        x.units[94] = npu;
        CHECK(simulator.run(y).latency_ms < simulator.run(x).latency_ms);
    }
}

TEST_CASE("soc: priors mislead once units share the chip") {
    const Simulator simulator{hrnet(), meteor_lake()};
    Design design = simulator.scenario()->all_on(gpu);
    design.units[94] = cpu;
    design.units[97] = npu;
    CHECK(simulator.scenario()->priors.latency_ms(94, cpu) == near(40.2, 0.01));
    CHECK(simulator.run(design).runs[94].length_ms() == near(63.1, 0.1));
}

TEST_CASE("soc: a trace keeps dependencies, transfers and one node a unit") {
    Rng rng{2};
    for (const Network& network : networks) {
        const Simulator simulator{network.build(), meteor_lake(), {.latency_noise = 0.1}};
        const Workload& workload = simulator.scenario()->workload;
        const Trace trace = simulator.run(random_design(*simulator.scenario(), rng));
        const auto& units = trace.design.units;
        for (std::size_t i = 0; i < workload.edges().size(); ++i) {
            const auto [from, to, bytes] = workload.edges()[i];
            CHECK(trace.transfer_ms[i] == Approx(units[from] == units[to] ? 0 : 0.1 + bytes / 15e6));
            CHECK(trace.runs[to].start_ms >= trace.runs[from].end_ms + trace.transfer_ms[i]);
        }
        int overlaps = 0;
        for (std::size_t a = 0; a < units.size(); ++a) {
            for (std::size_t b = 0; b < a; ++b) {
                if (units[a] == units[b] && trace.runs[a].start_ms < trace.runs[b].end_ms &&
                    trace.runs[b].start_ms < trace.runs[a].end_ms)
                    ++overlaps;
            }
        }
        CHECK(overlaps == 0);
        CHECK(trace.latency_ms == std::ranges::max(trace.runs, {}, &Interval::end_ms).end_ms);
        CHECK(*trace.energy_j == Approx(std::reduce(trace.unit_energy_j.begin(), trace.unit_energy_j.end()) +
                                        trace.latency_ms / 100));
    }
}

TEST_CASE("soc: noise has the size asked for, and belongs to the design and the seed") {
    const Simulator exact{imagebind(), meteor_lake()};
    const Simulator noisy{imagebind(), meteor_lake(), {.energy_noise = 0.03}};
    const Simulator reseeded{imagebind(), meteor_lake(), {.energy_noise = 0.03, .noise_seed = 1}};
    Rng rng{4};
    double squares = 0;
    for (int round = 0; round < 1000; ++round) {
        const Design design = random_design(*exact.scenario(), rng);
        squares += std::pow(*noisy.run(design).energy_j / *exact.run(design).energy_j - 1, 2);
    }
    CHECK(std::sqrt(squares / 1000) == near(0.03, 0.08));

    const Design design = exact.scenario()->all_on(gpu);
    Design alike = design;
    alike.settings[cpu] = 7;
    CHECK(noisy.run(design) == noisy.run(alike));
    CHECK(noisy.run(design).latency_ms == exact.run(design).latency_ms);
    CHECK(noisy.run(design).energy_j != reseeded.run(design).energy_j);
}

TEST_CASE("soc: a perturbed platform is profiled afresh") {
    const Simulator plain{hrnet(), meteor_lake()};
    const Simulator changed{hrnet(), meteor_lake(), {.perturb = 5}};
    const Design design = plain.scenario()->all_on(npu);
    const double ratio = changed.run(design).latency_ms / plain.run(design).latency_ms;
    CHECK(ratio != Approx(1));
    CHECK(std::abs(std::log2(ratio)) <= 1);
    CHECK(changed.run(design).runs[50].length_ms() == Approx(changed.scenario()->priors.latency_ms(50, npu)));
}

TEST_CASE("soc: measurements are used as given, and the model supplies the rest") {
    const Workload workload{
        {{.name = "a", .latency_ms = {{"CPU", 21.05}}, .energy_j = {{"cpu", 0.1}}},
         {.name = "b", .macs = 2.1e9, .latency_ms = {{"cpu", 7}}, .energy_j = {{"cpu", 0.5}}}},
        {{0, 1, 0}}};
    const Simulator simulator{workload, meteor_lake()};
    const Trace measured = simulator.run(simulator.scenario()->all_on(cpu));
    CHECK(measured.latency_ms == Approx(28.05));
    CHECK(*measured.energy_j == Approx(0.6));
    const Trace modelled = simulator.run(simulator.scenario()->all_on(gpu));
    CHECK(modelled.latency_ms == Approx((0.3 + 21 * 0.94 / 2.1) + (0.3 + 2)));
    CHECK(*modelled.energy_j == Approx(modelled.latency_ms * 0.030));
    CHECK(simulator.estimated()[cpu].latency.empty());
    CHECK(simulator.estimated()[npu].energy == std::vector<std::size_t>{0, 1});
}

TEST_CASE("soc: a bad workload, platform or design is refused with its cause") {
    const std::vector<Node> abc{{"a", 1}, {"b", 1}, {"c", 1}};
    const auto simulate = [](const Node& node, const PlatformModel& platform) {
        return Simulator{{{node}, {}}, platform};
    };
    CHECK_REFUSED(Workload(abc, {{0, 1}, {1, 2}, {2, 1}}), "cycle: b -> c -> b");
    CHECK_REFUSED(Workload(abc, {{0, 0}}), "cycle: a -> a");
    CHECK_REFUSED(Workload(abc, {{0, 3}}), "an edge joins nodes 0 and 3, but the last is 2");
    CHECK_REFUSED(Workload({{"a", 1}, {"a", 1}}, {}), "node 'a': the name is used twice");
    CHECK_REFUSED(Workload({}, {}), "no nodes");
    CHECK_REFUSED(simulate({"a"}, meteor_lake()), "give its macs or a measured latency_ms");
    CHECK_REFUSED(simulate({.name = "a", .latency_ms = {{"gpu", -2}}}, meteor_lake()),
                  "node 'a': latency_ms on gpu must be 0 or more, not -2");
    CHECK_REFUSED(simulate({.name = "a", .latency_ms = {{"fpga", 2}}}, meteor_lake()),
                  "node 'a': unknown unit 'fpga'; expected one of cpu, gpu, npu");
    CHECK_REFUSED(simulate(abc[0], {"p", {{.name = "dsp", .power_w = 1}}}), "needs that unit's tflops");
    CHECK_REFUSED(simulate(abc[0], {"p", {{.name = "dsp", .tflops = 1}}}), "needs that unit's power_w");
    CHECK_REFUSED(simulate(abc[0], {"p", {{.name = "dsp", .tflops = 0}}}),
                  "unit 'dsp': tflops must be above 0");
    CHECK_REFUSED(simulate(abc[0], {"p", {{"dsp"}, {"DSP"}}}), "unit 'DSP': the name is used twice");
    CHECK_REFUSED(simulate(abc[0], meteor_lake()).run({{3}, {0, 0, 0}}), "uses unit 3, but the last is 2");
    CHECK_REFUSED(simulate(abc[0], meteor_lake()).run({{0}, {0, 1, 0}}), "gives 'gpu' setting 1");
    CHECK_REFUSED(Simulator(hrnet(), meteor_lake(), {.energy_noise = 3}),
                  "energy_noise must be from 0 to 1, not 3");
}

}  // namespace
}  // namespace soc_simulator_test

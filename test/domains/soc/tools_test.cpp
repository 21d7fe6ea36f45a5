#include <dsekit/domains/soc/cost_model.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/domains/soc/tools.hpp>

#include "helpers/errors.hpp"

namespace soc_tools_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;
using doctest::Approx;

/// a feeds b, c and d, which feed e. Each takes twice as long on the slow unit, and a transfer takes 1 ms.
Simulator diamond() {
    std::vector<Node> nodes;
    for (const auto& [name, ms] : {std::pair{"a", 2.0}, {"b", 10.0}, {"c", 6.0}, {"d", 3.0}, {"e", 1.0}}) {
        nodes.push_back({.name = name, .latency_ms = {{"fast", ms}, {"slow", 2 * ms}}});
    }
    return {{nodes, {{0, 1}, {0, 2}, {0, 3}, {1, 4}, {2, 4}, {3, 4}}},
            {.name = "pair",
             .units = {{.name = "fast", .power_w = 10}, {.name = "slow", .power_w = 2}},
             .shared_power_w = 1,
             .transfer_ms = 1}};
}

TEST_CASE("soc: the tools read a small trace as one would by hand") {
    // fast: a 0-2, b 2-12, c 12-18. slow: d 3-9, e 19-21.
    const Simulator simulator = diamond();
    const Scenario& scenario = *simulator.scenario();
    const Trace trace = simulator.run({{0, 0, 0, 1, 1}, {0, 0}});
    REQUIRE(trace.latency_ms == 21);

    const auto path = critical_path(scenario, trace);
    CHECK(listed(path, [&](const CriticalStep& step) { return scenario.workload.nodes()[step.node].name; }) ==
          "a, b, c, e");
    CHECK(path[1].share == Approx(10.0 / 21));
    CHECK(!path[1].queued);
    CHECK(path[2].queued);
    CHECK(path[3].wait_ms == 1);

    const auto longest = bottlenecks(scenario, trace, 2);
    REQUIRE(longest.size() == 2);
    CHECK(longest[0].node == 1);
    CHECK(longest[0].speedups == std::vector{1.0, 0.5});
    CHECK(bottlenecks(scenario, trace, 99).size() == 5);

    const auto uses = utilization(scenario, trace);
    CHECK(uses[0].busy_ms == 18);
    CHECK(uses[0].idle == std::vector<Interval>{{18, 21}});
    CHECK(uses[1].idle == std::vector<Interval>{{0, 3}, {9, 19}});
    CHECK(uses[1].share == Approx(8.0 / 21));

    CHECK(inspect_node(scenario, trace, 2).queue_delay_ms == 10);
    CHECK(inspect_node(scenario, trace, 4).transfer_delay_ms == 1);
    CHECK(inspect_node(scenario, trace, 3).prior_ms == std::vector{3.0, 6.0});
    CHECK_REFUSED(inspect_node(scenario, trace, 5), "there is no node 5");

    const auto energy = *energy_breakdown(trace);
    CHECK(energy.units[0].share == Approx(180.0 / 217));
    CHECK(energy.shared.energy_j == Approx(0.021));
    CHECK(!energy_breakdown(Trace{trace.design}));

    CostModel model{simulator.scenario()};
    model.learn(trace);
    CHECK(estimate_latency(model, trace, {{0, 0, 1, 0, 0}, {0, 0}}) == Approx(17).epsilon(0.01));
    CHECK_REFUSED(estimate_latency(model, trace, {{0}, {0, 0}}), "the design has 1 nodes");
}

TEST_CASE("soc: a cost model learns contention, transfers and settings that the priors lack") {
    const Simulator simulator{hrnet(), meteor_lake(), {.perturb = 3}};
    Rng rng{1};
    const auto draw = [&] {
        Design design{{}, {20, 0, 3}};
        while (design.units.size() < 98) design.units.push_back(rng.below(3));
        return design;
    };
    const auto worst_error = [&](const CostModel& model) {
        double worst = 0;
        for (int i = 0; i < 20; ++i) {
            const Trace trace = simulator.run(draw());
            const auto [latency_ms, energy_j] = model.predict(trace.design);
            worst = std::max({worst, std::abs(latency_ms / trace.latency_ms - 1),
                              std::abs(energy_j / *trace.energy_j - 1)});
        }
        return worst;
    };
    CostModel model{simulator.scenario()};
    CHECK(worst_error(model) > 0.15);
    CHECK(model.doubt(2, 3) > 0.2);
    for (int i = 0; i < 3; ++i) model.learn(simulator.run(draw()));
    CHECK(worst_error(model) < 0.03);
    CHECK(model.doubt(2, 3) < 0.03);
}

}  // namespace
}  // namespace soc_tools_test

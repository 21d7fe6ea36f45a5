#include <dsekit/domains/soc/executor.hpp>
#include <dsekit/domains/soc/heft.hpp>
#include <dsekit/support/rng.hpp>

#include <doctest/doctest.h>

#include <array>

namespace soc_heft_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;

/// Each edge's bytes are its cost in ms.
struct Example {
    Workload workload;
    CostTable latency_ms;
    std::vector<double> edge_ms{};
};

Example example(const std::vector<std::vector<double>>& costs, std::vector<Edge> edges) {
    std::vector<Node> nodes;
    CostTable table{costs.size(), costs[0].size()};
    for (std::size_t node = 0; node < costs.size(); ++node) {
        nodes.push_back({.name = concat(node), .macs = 0});
        for (std::size_t unit = 0; unit < table.units(); ++unit) table(node, unit) = costs[node][unit];
    }
    Example made{{std::move(nodes), std::move(edges)}, table};
    for (const Edge& edge : made.workload.edges()) made.edge_ms.push_back(edge.bytes);
    return made;
}

std::vector<Interval> execute(const Example& given, const std::vector<std::size_t>& units, double slowdown) {
    const std::size_t count = given.latency_ms.units();
    Timing timing{{}, {}, std::vector(count * count, slowdown)};
    for (std::size_t node = 0; node < units.size(); ++node)
        timing.node_ms.push_back(given.latency_ms(node, units[node]));
    timing.cut(given.workload, units, given.edge_ms);
    Executor executor;
    executor.run(given.workload, {priority_order(given.workload, given.latency_ms, given.edge_ms)},
                 {units, std::vector<std::size_t>(count)}, timing);
    return executor.runs();
}

TEST_CASE("soc: HEFT gives the schedule of Topcuoglu, Hariri and Wu") {
    const auto paper = example({{14, 16, 9},
                                {13, 19, 18},
                                {11, 13, 19},
                                {13, 8, 17},
                                {12, 13, 10},
                                {13, 16, 9},
                                {7, 15, 11},
                                {5, 11, 14},
                                {18, 12, 20},
                                {21, 7, 16}},
                               {{0, 1, 18},
                                {0, 2, 12},
                                {0, 3, 9},
                                {0, 4, 11},
                                {0, 5, 14},
                                {1, 7, 19},
                                {1, 8, 16},
                                {2, 6, 23},
                                {3, 7, 27},
                                {3, 8, 23},
                                {4, 8, 13},
                                {5, 7, 15},
                                {6, 9, 17},
                                {7, 9, 11},
                                {8, 9, 13}});
    const std::array published{108.0, 77.0, 80.0, 80.0, 69.0, 63.333, 42.667, 35.667, 44.333, 14.667};
    const auto ranks = upward_ranks(paper.workload, paper.latency_ms, paper.edge_ms);
    for (std::size_t node = 0; node < ranks.size(); ++node)
        CHECK(ranks[node] == doctest::Approx(published[node]).epsilon(1e-4));

    const Schedule schedule = heft(paper.workload, paper.latency_ms, paper.edge_ms);
    CHECK(schedule.makespan_ms == 80);
    CHECK(schedule.units == std::vector<std::size_t>{2, 0, 2, 1, 2, 1, 2, 0, 1, 1});
    CHECK(
        schedule.runs ==
        std::vector<Interval>{
            {0, 9}, {27, 40}, {9, 28}, {18, 26}, {28, 38}, {26, 42}, {38, 49}, {57, 62}, {56, 68}, {73, 80}});
    CHECK(execute(paper, schedule.units, 0) == schedule.runs);
}

TEST_CASE("soc: a late node fills an earlier gap only if it fits") {
    for (const auto& [length, start] : {std::pair{4.0, 0.0}, std::pair{12.0, 0.0}, std::pair{12.5, 32.0}}) {
        const auto given = example({{10, 10}, {20, 20}, {length, length}}, {{0, 1, 2}});
        CHECK(execute(given, {0, 1, 1}, 0)[2] == Interval{start, start + length});
    }
}

TEST_CASE("soc: among thousands of gaps, a node gets the first that holds it") {
    constexpr std::size_t nodes = 3000;
    Rng rng{1};
    Plan plan;
    plan.reset(nodes, 1);
    std::map<double, double> busy;
    int wrong = 0;
    for (std::size_t node = 0; node < nodes; ++node) {
        const double ready = rng.chance(0.3) ? 0 : rng.uniform(0, 20'000);
        const double length = std::pow(10, rng.uniform(-1, 1.5));
        double start = ready;
        for (auto run = busy.begin(); run != busy.end() && run->first < start + length; ++run)
            start = std::max(start, run->second);
        const auto slot = plan.earliest(0, ready, length);
        wrong += slot.start_ms == start ? 0 : 1;
        plan.place(node, 0, slot, length);
        busy[start] = start + length;
    }
    CHECK(wrong == 0);
}

TEST_CASE("soc: units slow each other only while both are busy") {
    // Node 1 takes 4 x 1.5 ms, in which node 0 does 4 of its 10.
    CHECK(execute(example({{10, 10}, {4, 4}}, {}), {0, 1}, 0.5) == std::vector<Interval>{{0, 12}, {0, 6}});
}

TEST_CASE("soc: without contention the executor follows HEFT, also with ties and nodes of no length") {
    Rng rng{3};
    for (int round = 0; round < 60; ++round) {
        const auto whole = [&](std::size_t below) { return static_cast<double>(rng.below(below)); };
        std::vector<std::vector<double>> costs;
        std::vector<Edge> edges;
        for (std::size_t node = 0; node < (round % 10 == 0 ? 1500U : 40U); ++node) {
            costs.push_back({whole(5), whole(9), whole(3)});
            while (node > 0 && rng.chance(0.6)) edges.push_back({rng.below(node), node, whole(30)});
        }
        const auto given = example(costs, edges);
        const Schedule schedule = heft(given.workload, given.latency_ms, given.edge_ms);
        CHECK(execute(given, schedule.units, 0) == schedule.runs);
    }
}

}  // namespace
}  // namespace soc_heft_test

// The built-in domains from C++. Each has a space, an evaluator with a typed report, and a guided policy.
#include <dsekit/domains/array/evaluator.hpp>
#include <dsekit/domains/array/guided.hpp>
#include <dsekit/domains/crosslayer/guided.hpp>
#include <dsekit/domains/crosslayer/solver.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/domains/systolic/simulate.hpp>
#include <dsekit/search/search.hpp>

#include <iostream>

void map_a_network() {
    using namespace dsekit::soc;
    const Simulator simulator{depth_anything(), meteor_lake()};
    const auto& scenario = simulator.scenario();
    const auto result = dsekit::search(MappingSpace{scenario}, simulator, guided(scenario), {.budget = 8});

    std::cout << "soc: " << result.front.at(0).metrics["latency_ms"] << " ms at best\n";
}

void design_a_package() {
    using namespace dsekit::crosslayer;
    const Model model{{.workload = {{{.m = 1316, .k = 24, .n = 144}}}, .weights = profiles[1].weights}};
    const auto space = space_of(model.problem());
    const auto found = dsekit::search(space, model, guided(space, model.problem().workload), {.budget = 12});
    const Solution optimum = solve(model);

    std::cout << "crosslayer: " << notation(found.front.at(0).design) << " scores "
              << found.front.at(0).metrics["score"] << ", and the optimum " << optimum.value << '\n';
}

void design_an_array() {
    using namespace dsekit::chiplet_array;
    const ArraySpace space{task_named("64tops")};
    const ArrayEvaluator evaluate{space.task()};
    const auto result = dsekit::search(space, evaluate, guided(space), {.budget = 3});
    const Report report = evaluate.report(result.front.at(0).design);
    const BottleneckState state = diagnose(report, survey(report));

    std::cout << "array: " << to_string(report.design) << ": " << state.description << '\n';
}

void count_cycles() {
    using namespace dsekit::systolic;
    const Counts counts =
        simulate({.m = 197, .k = 768, .n = 768}, {.rows = 64, .columns = 64, .bandwidth = 51});

    std::cout << "systolic: " << counts.total_cycles << " cycles, " << counts.stall_cycles << " stalled\n";
}

int main() {
    map_a_network();
    design_a_package();
    design_an_array();
    count_cycles();
}

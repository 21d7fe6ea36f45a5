// Every general policy on every kind of space, by type and with a journal, in a program that links only
// dsekit::headers.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN

#include <dsekit/agents/beacon.hpp>
#include <dsekit/agents/chico.hpp>
#include <dsekit/agents/tracedse.hpp>
#include <dsekit/catalog/briefings/array.hpp>
#include <dsekit/catalog/briefings/crosslayer.hpp>
#include <dsekit/catalog/briefings/soc.hpp>
#include <dsekit/domains/array/evaluator.hpp>
#include <dsekit/domains/crosslayer/model.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/evaluators/table.hpp>
#include <dsekit/io/durable.hpp>
#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/grid.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/ppo.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>

#include "agents/scripted_model.hpp"
#include "helpers/files.hpp"

#include <boost/json/src.hpp>

namespace {

using namespace dsekit;

template <DesignSpace Space, Evaluator<typename Space::Design> Evaluate, std::copy_constructible Report>
void run_every_policy(const Space& space, const Evaluate& evaluate,
                      const agents::Briefing<Report>& briefing) {
    const SearchOptions options{.budget = 12};
    const auto check = [](const auto& result) {
        CHECK(result.evaluations == 12);
        CHECK(!result.front.empty());
        CHECK(std::ranges::count(result.trials, "stand-in", &Trial::origin) < 6);
    };
    const auto run = [&](auto... policies) {
        (check(search(space, evaluate, std::move(policies), options)), ...);
    };
    agents::TraceDseOptions whole_budget;
    whole_budget.converge = false;
    const llm::Models models{helpers::scripted(helpers::Player{space})};
    run(Random{}, Grid{}, Nsga2{}, Tpe{}, Anneal{}, Ppo{}, Bayes{},
        agents::tracedse(briefing, models, whole_budget), agents::chico(briefing, models));

    const helpers::Scratch scratch;
    check(search(space, evaluate, agents::beacon(briefing, models), options, {scratch.path()}));
    CHECK(StoredRun{scratch.path()}.trials().size() == 12);
}

}  // namespace

TEST_CASE("soc") {
    const soc::Simulator simulator{soc::hrnet(), soc::meteor_lake()};
    run_every_policy(soc::MappingSpace{simulator.scenario()}, simulator, soc::briefing(simulator.scenario()));
}

TEST_CASE("crosslayer") {
    const crosslayer::Model model{{.workload = {{crosslayer::benchmarks[0].gemm}}}};
    run_every_policy(space_of(model.problem()), model,
                     crosslayer::briefing(model.problem().workload, model.problem().weights));
}

TEST_CASE("array") {
    const auto task = chiplet_array::task_named("64tops");
    const chiplet_array::ArrayEvaluator evaluator{task, {.mapper = chiplet_array::Mapper::pipeline}};
    run_every_policy(chiplet_array::ArraySpace{task}, evaluator, chiplet_array::briefing(task));
}

TEST_CASE("table") {
    std::string text = "a,b,time\n";
    for (int row = 0; row < 300; row += 2) text += concat(row % 15, ',', row / 15, ',', 1 + row % 7, '\n');
    const std::array tables{Table{text, "table.csv"}};
    const TableEvaluator table{tables, {.parameters = {"a", "b"}}};
    run_every_policy(table.space(), table, agents::Briefing<>{});
}

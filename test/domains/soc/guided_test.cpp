#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/io/rules.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/search/search.hpp>

#include "helpers/errors.hpp"

#include <stdexcept>

namespace soc_guided_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;

constexpr std::size_t npu = 2;

static_assert(DesignSpace<MappingSpace> && Optimizer<Guided> && Critic<TraceCritic> &&
              Proposer<ModelProposer>);
static_assert(!std::constructible_from<ModelProposer, Simulator> &&
              !std::constructible_from<TraceCritic, PlatformModel>);

template <Evaluator<Design> Evaluate>
Result<Design> run_guided(const std::shared_ptr<const Scenario>& scenario, const Evaluate& evaluate,
                          const SearchOptions& options) {
    return search(MappingSpace{scenario}, evaluate, guided(scenario, {.effort = 0.25}), options);
}

Result<Design> run_nsga2(const Simulator& simulator, SearchOptions options = {}) {
    options.budget = 700;
    return search(MappingSpace{simulator.scenario()}, simulator, Nsga2{{.population = 16}}, options);
}

double fastest(const Result<Design>& result) { return result.front.at(0).metrics["latency_ms"]; }

double hypervolume_ratio(const Result<Design>& a, const Result<Design>& b) {
    std::array<CostMatrix, 2> fronts{CostMatrix{2}, CostMatrix{2}};
    std::array reference{0.0, 0.0};
    for (const auto* result : {&a, &b}) {
        for (const auto& solution : result->front) {
            const auto& costs = result->trials[solution.trial].costs;
            fronts[result == &a ? 0 : 1].push_back(costs);
            reference = {std::max(reference[0], 1.1 * costs[0]), std::max(reference[1], 1.1 * costs[1])};
        }
    }
    return hypervolume(fronts[0], reference) / hypervolume(fronts[1], reference);
}

TEST_CASE("soc: the space has only valid settings, and none for an unused unit") {
    const Simulator simulator{depth_anything(), meteor_lake()};
    const MappingSpace space{simulator.scenario()};
    CHECK(space.starts().size() == 3);
    Rng rng{1};
    for (int i = 0; i < 200; ++i) {
        const Point point = space.draw(rng);
        REQUIRE(space.broken_rule(point) == nullptr);
        CHECK(space.encode(space.decode(point)) == point);
    }
    Point point = space.starts()[0];
    const Slot& type = space.schema().at("settings.cpu.core_type");
    point[type.index] = type.coordinate("E");
    CHECK(space.broken_rule(point) != nullptr);
    CHECK_REFUSED(space.decode(point), "'cpu' has no such setting");

    point = space.encode({std::vector<std::size_t>(28, 1), {5, 0, 2}});
    space.canonicalize(point);
    CHECK(point == space.starts()[1]);
}

TEST_CASE("soc: guided in 30 evaluations matches NSGA-II in 700") {
    for (const Network& network : networks) {
        CAPTURE(network.name);
        const Simulator simulator{network.build(), meteor_lake()};
        CHECK(hypervolume_ratio(run_guided(simulator.scenario(), simulator, {.budget = 30}),
                                run_nsga2(simulator)) >= 1);
    }
}

TEST_CASE("soc: guided says why it chose each design, and repeats with its seed and jobs") {
    const Simulator simulator{hrnet(), meteor_lake(), {.perturb = 1}};
    const SearchOptions options{.budget = 20, .jobs = 6, .seed = 2};
    const auto first = run_guided(simulator.scenario(), simulator, options);
    const auto second = run_guided(simulator.scenario(), simulator, options);
    CHECK(std::ranges::equal(first.trials, second.trials, {}, &Trial::point, &Trial::point));
    for (std::size_t id = 3; id < 20; ++id) {
        CHECK(first.trials[id].rationale.starts_with("predicted "));
        CHECK(first.trials[id].rationale.find("hypervolume") != std::string::npos);
    }
    CHECK(hypervolume_ratio(first, run_nsga2(simulator)) >= 1);
}

TEST_CASE("soc: guided follows the traces where the priors are wrong") {
    // The priors are of a chip whose NPU has a quarter of the real speed.
    PlatformModel profiled = meteor_lake();
    profiled.units[npu].tflops = 1.9 / 4;
    const auto scenario = Simulator{imagebind(), profiled}.scenario();
    const Simulator real{imagebind(), meteor_lake()};
    CHECK(fastest(run_guided(scenario, real, {.budget = 20})) < fastest(run_nsga2(real)));
}

TEST_CASE("soc: guided serves one objective, with a limit on the other") {
    const Simulator simulator{hrnet(), meteor_lake()};
    for (const auto& [objective, limit] : {std::pair{"latency_ms", at_most("energy_j", 8.3)},
                                           std::pair{"energy_j", at_most("latency_ms", 280)}}) {
        const SearchOptions options{.budget = 15, .objectives = {minimize(objective)}, .limits = {limit}};
        const auto ours = run_guided(simulator.scenario(), simulator, options);
        REQUIRE(ours.front.size() == 1);
        CHECK(ours.front[0].metrics[objective] <
              run_nsga2(simulator, options).front.at(0).metrics[objective]);
    }
    const auto hopeless =
        run_guided(simulator.scenario(), simulator, {.budget = 6, .limits = {at_most("latency_ms", 1)}});
    CHECK(hopeless.trials.back().metrics["latency_ms"] < 260);
    CHECK(hopeless.trials.back().rationale.find("no design is expected to be feasible") != std::string::npos);
}

TEST_CASE(
    "soc: guided works where energy cannot be measured, and refuses an objective that it cannot predict") {
    const Simulator simulator{hrnet(), meteor_lake()};
    Scenario timed = *simulator.scenario();
    timed.priors.energy_j = {};
    const auto scenario = std::make_shared<const Scenario>(timed);
    const auto board = [&](const Design& design) {
        Trace trace = simulator.run(design);
        trace.energy_j.reset();
        trace.unit_energy_j.clear();
        return evaluation_of(trace);
    };
    CHECK(fastest(run_guided(scenario, board, {.budget = 12})) < 250);
    CHECK_REFUSED(run_guided(scenario, simulator, {.budget = 5}),
                  "guided cannot predict the objective 'energy_j'");
}

TEST_CASE("soc: guided learns what fails, and is not put off by failures that come by chance") {
    const Simulator simulator{hrnet(), meteor_lake()};
    const auto run_failing = [&](const std::function<bool(const Design&, const Job&)>& fails) {
        const auto board = [&](const Design& design, const Job& job) {
            if (fails(design, job)) throw std::runtime_error{"the driver crashed"};
            return simulator(design);
        };
        return run_guided(simulator.scenario(), board, {.budget = 30});
    };
    const auto no_turbo = run_failing(
        [](const Design& design, const Job&) { return design.uses(npu) && design.settings[npu] == 0; });
    CHECK(std::ranges::count(no_turbo.trials, Status::failed, &Trial::status) <= 5);
    CHECK(fastest(no_turbo) < 260);
    CHECK(fastest(run_failing([](const Design& design, const Job&) { return design.units[97] == npu; })) <
          260);
    CHECK(fastest(run_failing([](const Design&, const Job& job) { return job.trial % 3 == 2; })) < 245);
}

TEST_CASE("soc: guided keeps a study's own rules") {
    const Simulator simulator{hrnet(), meteor_lake()};
    MappingSpace space{simulator.scenario()};
    require(space, {"mapping.head0 == 'gpu' and mapping.head3 == 'npu' and mapping.stem == 'cpu'"});
    space.drop_illegal_starts();
    const auto result =
        search(space, simulator, guided(simulator.scenario(), {.effort = 0.25}), {.budget = 12});
    CHECK(result.evaluations == 12);
    CHECK(std::ranges::count(result.trials, "start", &Trial::origin) == 0);
    CHECK(fastest(result) < 270);
}

TEST_CASE("soc: guided learns from trials that it did not ask for, with or without traces") {
    const Simulator simulator{depth_anything(), meteor_lake()};
    const auto probes_of_npu = [&](bool warned) {
        MappingSpace space{simulator.scenario()};
        for (std::size_t setting = 1; warned && setting < 4; ++setting)
            space.add_start(space.encode({std::vector(28, npu), {0, 0, setting}}));
        const auto result =
            search(space, simulator, guided(simulator.scenario(), {.effort = 0.25}), {.budget = 12});
        return std::ranges::count_if(result.trials, [](const Trial& trial) {
            return trial.rationale.find("npu is untested") != std::string::npos;
        });
    };
    CHECK(probes_of_npu(false) > 0);
    CHECK(probes_of_npu(true) == 0);

    const auto meter = [&](const Design& design) {
        return Evaluation<Trace>{.metrics = simulator(design).metrics};
    };
    const auto untraced = run_guided(simulator.scenario(), meter, {.budget = 12});
    CHECK(untraced.front.size() >= 6);
    CHECK(listed(untraced.notes).find("without traces") != std::string::npos);
}

TEST_CASE("soc: guided uses up a small space") {
    const Simulator simulator{{{{"a", 1e9}, {"b", 0}}, {{0, 1, 100}}}, meteor_lake()};
    const auto result = search(MappingSpace{simulator.scenario()}, simulator,
                               guided(simulator.scenario(), {.effort = 0.02}), {.budget = 1000});
    CHECK(result.stopped == StopReason::exhausted);
    CHECK(result.evaluations == (40 + 1 + 4) + 2 * (40 + 4 + 40 * 4));
}

TEST_CASE("soc: the critic turns TraceDSE's candidate X into Y") {
    const Simulator simulator{hrnet(), meteor_lake()};
    const MappingSpace space{simulator.scenario()};
    Design x = simulator.scenario()->all_on(1);
    x.units[94] = x.units[96] = x.units[97] = npu;
    const Trial trial{.id = 0, .point = space.encode(x)};
    const Trace trace = simulator.run(x);
    const History history{Goal{}};
    Context context{space, history, 0, 1};
    const Critique critique =
        TraceCritic{simulator.scenario()}.critique(context, std::array{Reported<Trace>{trial, trace}});
    CHECK(critique.findings.at(0).find("the longest being head3 on npu") != std::string::npos);
    const auto advice = std::ranges::find_if(critique.revisions, [](const Revision& revision) {
        return revision.reason.starts_with("move head0 to gpu");
    });
    REQUIRE(advice != critique.revisions.end());
    CHECK(listed(advice->edits, &Edit::path) == "mapping.head0");
}

TEST_CASE("soc: the critic's advice helps another optimizer") {
    const Simulator simulator{hrnet(), meteor_lake()};
    const MappingSpace space{simulator.scenario()};
    for (const std::uint64_t seed : {0, 1, 2}) {
        const auto advised =
            search(space, simulator, Loop{Nsga2{{.population = 16}}, TraceCritic{space.scenario()}},
                   {.budget = 60, .seed = seed});
        CHECK(hypervolume_ratio(advised, search(space, simulator, Nsga2{{.population = 16}},
                                                {.budget = 60, .seed = seed})) > 1);
    }
}

}  // namespace
}  // namespace soc_guided_test

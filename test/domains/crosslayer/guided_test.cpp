#include <dsekit/domains/crosslayer/guided.hpp>
#include <dsekit/domains/crosslayer/solver.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/io/file.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include "fixtures.hpp"

#include <set>
#include <sstream>

namespace guided_test {
namespace {

using namespace fixtures;

auto searched(const Model& model, const dsekit::SearchOptions& options) {
    const auto space = space_of(model.problem());
    return dsekit::search(space, model, guided(space, model.problem().workload), options);
}

void collect_includes(const std::string& header, std::set<std::string>& found) {
    if (!found.insert(header).second) return;
    std::istringstream lines{dsekit::read_file(DSEKIT_SOURCE_DIR "/include/" + header)};
    for (std::string line; std::getline(lines, line);) {
        if (line.starts_with("#include <dsekit/"))
            collect_includes(line.substr(10, line.find('>') - 10), found);
    }
}

TEST_CASE("guided cannot name the evaluator or its constants") {
    std::set<std::string> found;
    collect_includes("dsekit/domains/crosslayer/guided.hpp", found);
    CHECK(found.contains("dsekit/domains/crosslayer/report.hpp"));
    for (const char* hidden : {"technology", "mends", "floorplan", "calibration", "model"}) {
        CHECK_FALSE(found.contains(dsekit::concat("dsekit/domains/crosslayer/", hidden, ".hpp")));
    }
}

TEST_CASE("guided comes within 1% of the optimum, also with constants that it is not told") {
    dsekit::Rng rng{21};
    int close = 0;
    for (std::size_t round = 0; round < 12; ++round) {
        const Model model{{.workload = {{round < 6 ? benchmarks[round].gemm : random_gemm(rng)}},
                           .weights = profiles[round % 4].weights,
                           .mends = round % 2 == 0 ? Mends::published() : Mends::physical(),
                           .technology = round % 3 == 0 ? Technology{} : perturbed({}, round)}};
        const double optimum = solve(model).value;
        const double found = searched(model, {.budget = 100, .seed = round}).front[0].metrics["score"];
        CHECK(found >= optimum - 1e-9 * std::abs(optimum));
        close += found <= optimum + 0.01 * std::abs(optimum) ? 1 : 0;
    }
    CHECK(close >= 11);
}

TEST_CASE("guided keeps to a blacklist and to limits, on a network, in parallel") {
    const Model model{{.workload = {{benchmarks[2].gemm, 2}, {benchmarks[3].gemm}},
                       .blacklist = {Ban{{{"node", {7}}}}, Ban{{{"memory", {"HBM3"}}}}}}};
    const double deadline = model.report(*solve(model).best).totals.latency_ns * 0.7;
    const auto result =
        searched(model, {.budget = 80, .jobs = 2, .limits = {dsekit::at_most("latency_ns", deadline)}});
    CHECK(result.front.at(0).metrics["score"] <
          1.03 * solve(model, {.ceilings = {deadline, HUGE_VAL, HUGE_VAL, HUGE_VAL}}).value);
    CHECK(result.trials.back().rationale.c_str() == doctest::Contains{"expect latency"});
}

TEST_CASE("guided spreads over the front of four objectives") {
    const Model model{{{{benchmarks[0].gemm}}}};
    dsekit::SearchOptions options;
    for (const Figure& figure : figures)
        options.objectives.push_back(dsekit::minimize(std::string{figure.metric}));
    const auto ours = searched(model, options);
    const auto blind = dsekit::search(space_of(model.problem()), model, dsekit::Random{}, options);
    CHECK(ours.front.size() > 30);
    for (const Figure& figure : figures) {
        const auto value = [&](const auto& solution) { return solution.metrics[figure.metric]; };
        CHECK(value(std::ranges::min(ours.front, {}, value)) <=
              value(std::ranges::min(blind.front, {}, value)));
    }
}

TEST_CASE("the analyses name what bounds a design and where its energy and cost go") {
    const Model model{{{{benchmarks[4].gemm}}}};
    Design design = uniform(1, 0);
    CHECK(latency_bound(model.report(design)).resource == "memory");
    design = uniform(2, 2);
    design.vertical = Vertical::tsv;
    CHECK(latency_bound(model.report(design)).place == "link 0-1");
    const Report single = model.report(uniform(1, 0));
    CHECK(breakdown(single.energy).front().name == "dram");
    CHECK(text_of(breakdown(CostParts{.dies = 1, .memory = 3})) == "memory 75%, dies 25%");

    const Report crowded = Model{{{{{128, 4096, 64}}}}}.report(uniform(4, 0));
    CHECK(load_balance(crowded).unused_dies == 2);
    CHECK(load_balance(crowded).imbalance == close_to(2));
    CHECK(std::ranges::count(findings_of(crowded), "2 of the chiplets get no tile") == 1);

    const Report pair = model.report(uniform(2, 0));
    const auto effects = parameter_effects(std::array{&single, &pair});
    const Effect& hbm = *std::ranges::find(effects, dsekit::Value{"HBM3"}, &Effect::value);
    CHECK(hbm.designs == 1);
    CHECK(hbm.best_score == pair.score);
    CHECK(hbm.relative.energy_pj == close_to(std::sqrt(pair.totals.energy_pj / single.totals.energy_pj)));
}

}  // namespace
}  // namespace guided_test

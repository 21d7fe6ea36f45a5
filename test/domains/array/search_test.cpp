#include <dsekit/catalog/array.hpp>
#include <dsekit/io/design_json.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include "fixtures.hpp"
#include "helpers/errors.hpp"
#include "helpers/files.hpp"

#include <Eigen/Cholesky>

#include <set>

namespace array_search_test {

using namespace array_fixtures;

Report published(const Design& design) {
    return ArrayEvaluator{task_named("512tops"), {Mends::published(), Mapper::layerwise}}.report(design);
}

TEST_CASE("array space: designs keep their order and their JSON form") {
    const ArraySpace space{task_named("512tops")};
    const Design design = design_of("o64/2 w4/64");
    CHECK(
        to_text(design_to_json(space.schema(), space.encode(design))) ==
        R"({"chiplets":[{"dataflow":"OS","macs_k":64,"glb_mib":2},{"dataflow":"WS","macs_k":4,"glb_mib":64}],)"
        R"("dram_gbps":16,"nop_gbps":32,"tp":8,"micro_batch":32})");
    CHECK_REFUSED(space.encode(design_of("w32/8", 16, 32, 8, 256)), "micro_batch: 256 is not one of");
    Rng rng{1};
    for (int i = 0; i < 50; ++i) {
        Point point = space.sample(rng);
        CHECK(space.encode(ArraySpace::decode(point)) == point);
        resize_list(space.schema()[0], point, rng, point[0] < 4);
        space.settle(point, rng);
        CHECK(space.encode(ArraySpace::decode(point)) == point);
    }
}

TEST_CASE("array space: a random walk takes one action of the paper at a time") {
    const ArraySpace space{task_named("512tops")};
    CHECK(space.moves().size() == 22);
    const auto trials = search(space, [](const Design&) { return 1.0; }, RandomWalk{}, {.budget = 60}).trials;
    CHECK(ArraySpace::decode(trials[0].point) == task_named("512tops").initial_design());
    std::set<Knob> used;
    for (std::size_t i = 1; i < trials.size(); ++i) {
        const auto changes =
            changes_between(ArraySpace::decode(trials[i - 1].point), ArraySpace::decode(trials[i].point));
        REQUIRE(!changes.empty());
        CHECK(changes.front().knob == changes.back().knob);
        used.insert(changes.front().knob);
    }
    CHECK(used.size() >= 7);
}

TEST_CASE("array space: the kernel sees layout, and is positive definite") {
    const Design corner = design_of("o32/8 w32/8x15");
    CHECK(layout_kernel(corner, corner) == 1);
    CHECK(layout_kernel(corner, design_of("w32/8 o32/8 w32/8x14")) >
          layout_kernel(corner, design_of("w32/8x10 o32/8 w32/8x5")));
    const Design top = design_of("o32/8x4 w32/8x4");
    CHECK(layout_kernel(top, design_of("o32/8x8 w32/8x8")) >
          layout_kernel(top, design_of("w32/8x8 o32/8x8")));
    Rng rng{2};
    std::vector<Design> designs(40);
    std::ranges::generate(designs, [&] { return random_design(rng, 64); });
    Eigen::MatrixXd gram(40, 40);
    for (std::size_t i = 0; i < 1600; ++i)
        gram(static_cast<Eigen::Index>(i)) = layout_kernel(designs[i / 40], designs[i % 40]);
    CHECK(gram.llt().info() == Eigen::Success);
}

TEST_CASE("array tools: edits stay in the space") {
    const Scenario task = task_named("512tops");
    const auto modified = [&](const Change& change) {
        return modify_hardware_parameter(task, beacon_512(), {&change, 1});
    };
    CHECK(layout_text(modified({Knob::chiplets, 16})) == "w32/8x2 o32/8 w32/8x13");
    CHECK(layout_text(modified({Knob::glb_mib, 16, 7})) == "w32/8x2 o32/8 w32/8x4 w32/16");
    CHECK_REFUSED(modified({Knob::tp, 3}), "tp: 3 is not one of 1, 2, 4");
    CHECK_REFUSED(modified({Knob::macs_k, 64, 8}), "there is no chiplet 8 among 8");
    CHECK_REFUSED(modified({Knob::tp, 4, 0}), "tp belongs to the whole array");
    CHECK_REFUSED(knob_named("macs"), "did you mean 'macs_k'");
    CHECK(layout_text(step_hardware_parameter(task, beacon_512(), {Knob::dataflow, false}).value()) ==
          "w32/8x8");
    CHECK(!step_hardware_parameter(task, beacon_512(), {Knob::dram_gbps, false}));
    const HardwareSummary summary = summarize_hardware_config(task, beacon_512());
    CHECK(summary.kinds.size() == 2);
    CHECK(summary.glb_mib == 64);
    CHECK(summary.steps.size() == 14);
}

TEST_CASE("array tools: every view adds up to the report") {
    const Report report = published(beacon_512());
    Load all{};
    for (const Load& group : summarize_operator_groups(report)) all.add(group);
    CHECK(all.critical_cycles == report.latency_cycles);
    CHECK(all.energy.total() == doctest::Approx(report.energy.total()));
    CHECK(summarize_monetary_cost(report).shares.chiplets == doctest::Approx(0.604).epsilon(1e-3));
    const ExecutionTimeline timeline = build_execution_timeline(report);
    CHECK(report.runs[timeline.critical_path.front()].start == 0);
    std::int64_t covered = 0;
    for (const auto& [from, to] : timeline.chiplets[3].idle) covered += to - from;
    for (const LayerRun& run : report.runs) covered += run.chiplet == 3 ? run.end - run.start : 0;
    CHECK(covered == report.latency_cycles);
    const auto views = summarize_layer_rank_views(report, 2);
    CHECK(views[2].name == "energy");
    CHECK(is_attention(report.layers[views[2].layers[1].first].group));
    CHECK(inspect_layer_details(report, "ffn1.0").weight_bytes == 5120 * 2560);
    CHECK_REFUSED(inspect_layer_details(report, "score"), "did you mean 'scores'");
    CHECK(to_json(report).at("traceEvents").as_array().size() == 1 + 8 + report.runs.size());
}

TEST_CASE("array tools: states are compared with the previous and the best") {
    const std::array reports{published(beacon_512()), published(design_of("w32/8x8", 256)),
                             published(design_of("w32/8x8", 256, 512))};
    const std::array states{reports.data(), &reports[1], &reports[2]};
    const StateComparison comparison = compare_search_states(states);
    CHECK(comparison.evaluations_since_best == 2);
    CHECK(comparison.from_previous.ratios.latency_cycles < 1);
    CHECK(comparison.from_previous.changes.size() == 1);
    CHECK(modify_hardware_parameter(task_named("512tops"), beacon_512(), comparison.from_best.changes) ==
          reports[2].design);
    CHECK_REFUSED(select_analysis_base({}, Base::best), "no design has been evaluated");
}

TEST_CASE("array critics: planted bottlenecks are named") {
    const auto worst = [](const Design& design) {
        const Report report = published(design);
        return diagnose(report, survey(report)).layers.front().cause;
    };
    CHECK(worst(design_of("w32/8x8", 256, 512, 4)) == Cause::buffer);
    CHECK(worst(design_of("o32/8x8", 256, 512, 8, 1)) == Cause::scheduling);
    CHECK(worst(design_of("w128/8x2", 16, 512)) == Cause::memory);
    CHECK(worst(design_of("w128/8x256", 256, 32)) == Cause::communication);
}

TEST_CASE("array critics: the chain's revisions reach any optimizer") {
    const ArraySpace space{task_named("64tops")};
    const ArrayEvaluator evaluate{space.task(), {Mends::published(), Mapper::layerwise}};
    const auto result = search(space, evaluate, Loop{RandomWalk{}, bottleneck_critic(space)}, {.budget = 24});
    CHECK(std::ranges::count(result.trials, "model critic", &Trial::origin) > 0);
    CHECK(std::ranges::count(result.trials, "layer critic", &Trial::origin) > 0);
}

TEST_CASE("array guided: it passes Beacon's result within 25 evaluations") {
    const ArraySpace space{task_named("512tops")};
    const auto result =
        search(space, ArrayEvaluator{space.task(), {Mends::published()}}, guided(space), {.budget = 25});
    CHECK(result.front.at(0).metrics["objective"] < 3.25e20);
}

TEST_CASE("array guided: one move merges or splits chiplets of mixed sizes at the same TOPS") {
    const Scenario task = task_named("512tops");
    const Design mixed = design_of("w128/8 o64/8 w32/4 w8/2x3 w4/2x2");
    Rng rng{3};
    std::set<std::size_t> counts;
    for (int i = 0; i < 500; ++i) {
        const Design design = chiplet_array::detail::reshaped(task, mixed, rng).value_or(mixed);
        design.check();
        if (design.tops() == mixed.tops()) counts.insert(design.chiplets.size());
    }
    CHECK(counts == std::set<std::size_t>{4, 8, 16});
}

TEST_CASE("array guided: a family that has had many evaluations falls behind") {
    const Design tried = design_of("w32/8x8");
    chiplet_array::detail::CandidatePool pool{0.3};
    CHECK(pool.visit(tried));
    for (int i = 0; i < 9; ++i) CHECK(!pool.visit(tried));
    const Design sibling = design_of("o32/8x8");
    const Design untried = design_of("w64/8x4");
    for (const auto& [design, score] : {std::pair{&sibling, 1.1}, {&tried, 1.0}, {&untried, 1.2}})
        pool.rank({design, {0, 0, 0}, nullptr}, score);
    CHECK(pool.admit(tried));
    CHECK(!pool.admit(tried));
    CHECK(*pool.ranked().begin()->second.design == untried);
    REQUIRE(pool.leaders().size() == 2);
    CHECK(*pool.leaders().rbegin()->second.design == tried);
}

TEST_CASE("array guided: it follows other objectives, limits and rules, with several jobs") {
    ArraySpace space{task_named("64tops")};
    space.add_rule({"at most 4 chiplets", [](const Point& point) { return point[0] <= 2; }});
    const auto result =
        search(space, ArrayEvaluator{space.task(), {.mapper = Mapper::pipeline}}, guided(space, {100}),
               {.budget = 24,
                .jobs = 3,
                .objectives = {minimize("latency_cycles")},
                .limits = {at_most("cost_usd", 40)}});
    CHECK(result.trials.front().status == Status::infeasible);
    CHECK(result.front.at(0).metrics["latency_cycles"] < result.trials.front().metrics["latency_cycles"]);
    CHECK_REFUSED(guided(space, {0}), "candidates must be from 1");
}

TEST_CASE("array guided: no part of the evaluator is among the headers that it includes") {
    std::set<std::string> reached;
    for (std::vector<std::string> open{"dsekit/domains/array/guided.hpp"}; !open.empty();) {
        std::istringstream text{
            read_file(std::filesystem::path{DSEKIT_SOURCE_DIR} / "include" / open.back())};
        open.pop_back();
        for (std::string word; text >> word;) {
            const std::string header = word.substr(1, word.size() - 2);
            if (word.starts_with("<dsekit/") && reached.insert(header).second) open.push_back(header);
        }
    }
    CHECK(reached.contains("dsekit/domains/array/report.hpp"));
    for (const std::string& header : reached) {
        for (const char* part : {"array/model/", "array/mappers/", "array/evaluator"})
            CHECK(header.find(part) == std::string::npos);
    }
}

Transformer model_from(std::string_view text) {
    const json::value config = parse_json(text);
    return read_transformer(JsonView{config});
}

TEST_CASE("array files: Hugging Face configurations of several families") {
    const Transformer llama =
        model_from(R"({"model_type": "llama", "hidden_size": 4096, "num_attention_heads": 32,
        "num_key_value_heads": 8, "intermediate_size": 14336, "hidden_act": "silu", "head_dim": null})");
    CHECK(std::tuple{llama.kv_heads, llama.head_size, llama.gated, llama.pre_norm} ==
          std::tuple{8, 128, true, true});
    const Transformer gpt2 =
        model_from(R"({"n_embd": 768, "n_head": 12, "n_inner": null, "activation_function": "gelu_new"})");
    CHECK(std::tuple{gpt2.kv_heads, gpt2.ffn_width, gpt2.gated} == std::tuple{12, 3072, false});
    const Transformer gemma = model_from(R"({"text_config": {"model_type": "gemma3_text", "hidden_size": 2560,
        "num_attention_heads": 8, "head_dim": 256, "intermediate_size": 10240}})");
    CHECK(std::tuple{gemma.head_size, gemma.gated} == std::tuple{256, true});
    CHECK(model_from(R"({"hidden_size": 4544, "num_attention_heads": 71, "multi_query": true})").kv_heads ==
          1);
    CHECK_REFUSED(model_from(R"({"hidden_size": 4096})"), "'num_attention_heads' is missing");
    CHECK_REFUSED(model_from(R"({"n_embd": 768, "n_head": 0})"), "n_head: expected a number above 0");
    CHECK_REFUSED(model_from(R"({"n_embd": 768, "n_head": 12, "n_head_kv": 5})"), "cannot share 5 KV heads");
    CHECK_REFUSED(model_from(R"({"num_local_experts": 8})"), "a mixture of experts is not modelled");
}

TEST_CASE("array files: a study of the user's own model and requests") {
    const helpers::Scratch folder;
    folder.write("config.json", R"({"n_embd": 768, "n_head": 12})");
    Catalog catalog;
    add_array(catalog);
    const json::value settings =
        parse_json(R"({"config": "config.json", "requests": "batch.csv", "tops": 16})");
    const auto problem = [&](std::string_view batch) {
        folder.write("batch.csv", batch);
        return catalog.domain_problem("array", {"", JsonView{settings}, folder.path()});
    };
    const Problem own = problem("new_tokens,prompt_tokens,count\n512,0,1\n,900,10\n");
    CHECK(own.space.schema().at("micro_batch").description() == "one of 1, 2, 4, 8, 16");
    const Outcome outcome = own(own.space.starts().front(), {});
    CHECK(outcome.report.as<Report>()->requests.back().context == 901);
    CHECK(outcome.report.as<Report>()->design.tops() == 16);
    CHECK(own.notes.front() == "simulated with the physical model and the refined mapper");
    CHECK(problem("New Tokens;Prompt Tokens;Count\r\n512;0;1\r\n1;900;10\r\n").identity == own.identity);
    CHECK(problem("new_tokens\n512\n").identity != own.identity);
    CHECK_REFUSED(problem("prompt_token\n5\n"), "did you mean 'prompt_tokens'");
    CHECK_REFUSED(problem("new_tokens\n1\n0\n"), "new_tokens must be from 1");
    CHECK_REFUSED(catalog.problem("array/64tops", {{"model", "publishd"}, {"tops", 8}}),
                  "did you mean 'published'");
}

}  // namespace array_search_test

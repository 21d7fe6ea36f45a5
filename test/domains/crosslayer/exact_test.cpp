#include <dsekit/domains/crosslayer/exact.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/search/search.hpp>

#include "fixtures.hpp"

namespace exact_test {
namespace {

using namespace fixtures;

Model mobile() { return Model{{{{benchmarks[0].gemm}}, profiles[1].weights}}; }

TEST_CASE("exact keeps to the study's rules, limits and objective") {
    const Model model = mobile();
    auto space = space_of(model.problem());
    space.require("an odd number of chiplets",
                  [](const Design& design) { return design.chiplets.size() % 2 == 1; });
    const auto result =
        dsekit::search(space, model, Exact{space, model},
                       {.objectives = {dsekit::minimize("latency_ns")},
                        .limits = {dsekit::at_most("cost_usd", 0.5), dsekit::at_least("area_mm2", 1.5)}});
    CHECK(result.stopped == dsekit::StopReason::proved);
    const auto& best = result.front.at(0);
    CHECK(best.design.chiplets.size() % 2 == 1);
    dsekit::Rng rng{1};
    int rivals = 0;
    for (int draw = 0; draw < 50'000; ++draw) {
        const Design design = space.decode(space.sample(rng));
        const Figures totals = model.report(design).totals;
        if (totals.cost_usd > 0.5 || totals.area_mm2 < 1.5) continue;
        ++rivals;
        REQUIRE(totals.latency_ns >= best.metrics["latency_ns"]);
    }
    CHECK(rivals > 100);
    REQUIRE(result.notes.size() == 1);
    CHECK(result.notes[0].ends_with("No design is better than the best one here"));
}

TEST_CASE("an interrupted exact leaves its best design and its gap") {
    const Model model = mobile();
    const auto space = space_of(model.problem());
    std::stop_source source;
    const auto result = dsekit::search(
        space, model, Exact{space, model},
        {.stop = source.get_token(), .on_trial = [&](const auto&, const auto&) { source.request_stop(); }});
    CHECK(result.stopped == dsekit::StopReason::interrupted);
    CHECK(result.front.size() == 1);
    CHECK(result.notes.at(0).c_str() == doctest::Contains{"so the gap is at most"});
}

TEST_CASE("exact says when no design meets the limits") {
    const Model model = mobile();
    const auto space = space_of(model.problem());
    const auto result =
        dsekit::search(space, model, Exact{space, model}, {.limits = {dsekit::at_most("area_mm2", 0.1)}});
    CHECK(result.front.empty());
    CHECK(result.notes.at(0).ends_with("No design meets the rules and limits"));
}

}  // namespace
}  // namespace exact_test

#include <dsekit/domains/crosslayer/solver.hpp>
#include <dsekit/io/json_view.hpp>

#include "fixtures.hpp"
#include "helpers/files.hpp"

#include <span>
#include <vector>

namespace solver_test {
namespace {

using namespace fixtures;

/// Every combination of the choices other than chiplets and stack, legal or not.
std::vector<Design> settings(const Design& design, const Scope& scope) {
    std::vector<Design> all{design};
    const auto vary = [&](bool applies, auto member, const auto& values) {
        if (!applies) return;
        for (Design each : std::exchange(all, {})) {
            for (const auto value : values) each.*member = value, all.push_back(each);
        }
    };
    vary(design.has_lateral(), &Design::lateral, every<Lateral>);
    vary(design.has_lateral(), &Design::protocol, every<Protocol>);
    std::erase_if(all, [&](const Design& each) {
        return !speaks(each.lateral, each.protocol) || !offers(scope, each.lateral);
    });
    vary(design.has_vertical(), &Design::vertical, every<Vertical>);
    vary(scope.topologies && design.ground_dies() > 2, &Design::topology, every<Topology>);
    vary(scope.data_sharing, &Design::data_sharing, std::array{false, true});
    vary(true, &Design::memory, every<Memory>);
    vary(true, &Design::order, std::array{0, 1});
    vary(true, &Design::dataflow, every<Dataflow>);
    vary(true, &Design::split_k, std::array{false, true});
    return all;
}

/// The least score of all designs made of up to `most` chiplets from `kinds`.
double exhaustive(const Model& model, std::span<const Chiplet> kinds, std::size_t most,
                  const Design& prefix = {}) {
    double least = HUGE_VAL;
    for (unsigned members = 0; !prefix.chiplets.empty() && members < 1U << prefix.chiplets.size();
         ++members) {
        Design design = prefix;
        for (std::size_t die = 0; die < design.chiplets.size(); ++die) {
            if ((members >> die & 1U) != 0) design.stack.push_back(die);
        }
        if (design.stack.size() == 1) continue;
        design.style = style_for(design.chiplets.size(), design.stack.size());
        canonicalize(design, model.hardware().library());
        for (const Design& each : settings(design, model.problem().scope())) {
            if (broken_rule(each, model.hardware().library())) continue;
            if (std::ranges::any_of(model.problem().blacklist,
                                    [&](const Ban& ban) { return ban.covers(each); }))
                continue;
            least = std::min(least, model.report(each).score);
        }
    }
    for (std::size_t kind = 0; prefix.chiplets.size() < most && kind < kinds.size(); ++kind) {
        Design longer = prefix;
        longer.chiplets.push_back(kinds[kind]);
        least = std::min(least, exhaustive(model, kinds.subspan(kind), most, longer));
    }
    return least;
}

Blacklist all_but(std::span<const Chiplet> kinds, std::size_t most) {
    Blacklist bans;
    for (std::size_t count = most + 1; count <= max_chiplets; ++count)
        bans.push_back(Ban{{{"chiplets", {count}}}});
    for (const int array : array_sides) {
        for (const int node : nodes_nm) {
            std::vector<dsekit::Value> sizes;
            for (const int kib : sram_choices(array)) {
                if (std::ranges::count(kinds, Chiplet{array, node, kib}) == 0) sizes.emplace_back(kib);
            }
            std::vector<Ban::Term> terms{{"array", {array}}, {"node", {node}}};
            if (sizes.size() < 4) terms.push_back({"sram_kib", sizes});
            bans.emplace_back(terms);
        }
    }
    return bans;
}

Problem random_problem(int round, dsekit::Rng& rng) {
    const auto weight = [&] { return std::exp2(rng.uniform(-6, 0)); };
    return {.workload = {{round % 3 == 0 ? rng.pick(benchmarks).gemm : random_gemm(rng)}},
            .weights = {4 * weight(), weight(), weight(), weight()},
            .mends = round % 2 == 0 ? Mends::published() : Mends::physical(),
            .technology = round % 4 < 2 ? Technology{} : perturbed({}, rng()),
            .interposers = round % 5 == 0};
}

TEST_CASE("the solver finds what exhaustive search finds, on reduced spaces") {
    dsekit::Rng rng{11};
    for (int round = 0; round < 20; ++round) {
        Problem problem = random_problem(round, rng);
        const std::size_t most = round >= 18 ? 6 : 3 + (round % 5) / 4;
        std::vector<Chiplet> kinds{random_chiplet(rng)};
        kinds.push_back({kinds[0].array, kinds[0].node, random_sram(kinds[0].array, rng)});
        if (most == 3) kinds.push_back(random_chiplet(rng));
        problem.blacklist = all_but(kinds, most);
        if (round % 3 == 1) problem.blacklist.push_back(Ban{{{"vertical", {"HB"}}}});
        if (round % 7 == 2) problem.blacklist.push_back(Ban{{{"split_k", {false}}}});
        const Model model{problem};
        const Solution solution = solve(model);
        CAPTURE(round);
        REQUIRE(solution.proved);
        CHECK(solution.value == close_to(exhaustive(model, kinds, most)));
        CHECK(solution.value == close_to(model.report(*solution.best).score));
    }
}

TEST_CASE("no bound is above the design that it stands for, with any set of mends") {
    dsekit::Rng rng{12};
    for (int round = 0; round < 12; ++round) {
        Problem problem = random_problem(round, rng);
        for (const Mend& mend : all_mends)
            problem.mends.*mend.on = round < 6 ? problem.mends.*mend.on : rng.chance(0.5);
        const Model model{problem};
        const Bounds bounds{model};
        for (int i = 0; i < 3000; ++i) {
            const Design design = random_design(problem.scope(), model.hardware().library(), rng);
            const Figures actual = model.report(design).totals;
            const auto require_below = [&](const Figures& least) {
                for (const Figure& figure : figures)
                    REQUIRE(least.*figure.of <= actual.*figure.of * (1 + 1e-12));
            };
            INFO(notation(design), " in round ", round);
            PerChiplet<Die> dies;
            for (const Chiplet& each : design.chiplets)
                dies.push_back(rng.chance(0.5) ? bounds.ideal_die(each) : model.hardware().library()[each]);
            Figures least = bounds.roofline(dies);
            require_below(least);
            bounds.bound_manufacture(design, dies, least);
            for (const Package& package : {bounds.unpackaged(design, dies), bounds.packaged(design, dies)}) {
                bounds.bound_execution(bounds.plans(design, dies), design, package, least);
                require_below(least);
            }
        }
    }
}

TEST_CASE("the solver proves the recorded optima of the published model") {
    const auto path = helpers::shared_file("reference/crosslayer-values.json");
    if (!path) return;
    const auto document = dsekit::read_json(*path);
    int optima = 0;
    for (const dsekit::JsonView& record : dsekit::JsonView{document}["designs"].items()) {
        if (!record.find("optimal_for")) continue;
        for (const dsekit::JsonView& profile : record["optimal_for"].items()) {
            const Model model{{{{benchmarks.at(record["workload"].integer<std::size_t>() - 1).gemm}},
                               std::ranges::find(profiles, profile.text(), &Profile::name)->weights,
                               Mends::published()}};
            CHECK(solve(model).value == close_to(record["score"][profile.text()].number()));
            ++optima;
        }
    }
    CHECK(optima == 14);
}

TEST_CASE("stopped early, the solver brackets the optimum") {
    const Model model{{{{benchmarks[5].gemm}}, profiles[1].weights}};
    const Solution whole = solve(model);
    CHECK(whole.gap() == 0);
    Solver solver{model};
    for (const std::size_t steps : {1, 8'000, 20'000}) {
        const Solution part = solver.advance(steps);
        CHECK_FALSE(part.proved);
        CHECK(part.lower_bound <= whole.value);
        CHECK(part.value >= whole.value);
        CHECK(part.gap() > 0);
    }
    CHECK(solver.advance().value == whole.value);
}

TEST_CASE("the solver keeps to ceilings and other requirements, and says when nothing does") {
    const Model model{{{{benchmarks[0].gemm}}}};
    const Report free = model.report(*solve(model).best);
    const Figures ceilings{free.totals.latency_ns / 2, HUGE_VAL, HUGE_VAL, HUGE_VAL};
    const Report quick = model.report(*solve(model, {.ceilings = ceilings}).best);
    CHECK(quick.totals.latency_ns <= ceilings.latency_ns);
    CHECK(quick.score > free.score);
    const auto other = [&](const Design& design, const Figures&) {
        return design.style != free.design.style;
    };
    CHECK(solve(model, {.accepts = other}).best->style != free.design.style);
    const Solution none = solve(model, {.ceilings = {HUGE_VAL, HUGE_VAL, 0.1, HUGE_VAL}});
    CHECK(none.proved);
    CHECK_FALSE(none.best);
}

}  // namespace
}  // namespace solver_test

#include <dsekit/dsekit.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

namespace critic_test {

using namespace dsekit;

struct Worst {
    std::size_t slot;
};

Evaluation<Worst> evaluate(const Point& point) {
    return {{{"sum", helpers::sum_of(point)}},
            Worst{static_cast<std::size_t>(std::ranges::max_element(point) - point.begin())}};
}

/// Clears the worst slot of each design that is the best so far.
struct ClearWorst {
    using Report = Worst;

    static Critique critique(Context& context, std::span<const Reported<Worst>> trials) {
        Critique critique;
        for (const auto& [trial, worst] : trials) {
            if (context.front().ids().at(0) != trial.id) continue;
            critique.findings.push_back(concat("x", worst.slot, " is the largest"));
            critique.revisions.push_back(
                {trial.id, {{concat('x', worst.slot), 0}}, critique.findings.back()});
        }
        return critique;
    }
};

struct Relabel {
    static Critique refine(Context&, std::span<const Reported<NoReport>>, Critique earlier) {
        for (Revision& revision : earlier.revisions) revision.origin = "second";
        return earlier;
    }
};

struct Always {
    Edit edit;
    Critique critique(Context&, std::span<const Reported<NoReport>> trials) const {
        return {{"always"}, {{trials.front().trial.id, {edit}, "always", "always"}}};
    }
};

/// Proposes only what the critic says, after one random design.
struct Obedient {
    static Batch propose(Context& context, const Critique& critique, std::size_t count) {
        if (context.trials().empty()) return Random::ask(context, count);
        if (critique.revisions.empty()) return Batch::done();
        return Batch::of(1, [&] { return claim_revision(context, critique.revisions.front()); });
    }
};

static_assert(Critic<ClearWorst> && Critic<Chain<ClearWorst, Relabel>> && !Critic<Relabel>);
static_assert(Proposer<Obedient> && Optimizer<Loop<Obedient, ClearWorst>> && !Optimizer<ClearWorst>);
static_assert(std::same_as<ReportOf<Loop<Obedient, Chain<Always, ClearWorst>>>, Worst>);

FlatSpace space() { return helpers::cube(10, Range::integer(0, 99)); }

auto count_from(const std::deque<Trial>& trials, std::string_view origin) {
    return std::ranges::count(trials, origin, &Trial::origin);
}

TEST_CASE("a critic's edits reach an optimum that the optimizer alone does not") {
    const auto advised = search(space(), evaluate, Loop{Random{}, ClearWorst{}}, {.budget = 40});
    CHECK(advised.front.at(0).metrics["sum"] == 0);
    CHECK(search(space(), evaluate, Random{}, {.budget = 40}).front.at(0).metrics["sum"] > 100);
    const Trial& best = advised.trials[advised.front[0].trial];
    CHECK(best.origin == "critic");
    CHECK(best.rationale.ends_with("is the largest"));
    CHECK(count_from(advised.trials, "random") >= 20);
}

TEST_CASE("a proposer gets each critique once") {
    const auto result = search(space(), evaluate, Loop{Obedient{}, ClearWorst{}});
    CHECK(result.evaluations == 11);
    CHECK(result.trials[0].origin == "proposer");
}

TEST_CASE("a chain refines or joins critiques") {
    const auto refined =
        search(space(), evaluate, Loop{Nsga2{}, Chain{ClearWorst{}, Relabel{}}}, {.budget = 30, .jobs = 3});
    CHECK(count_from(refined.trials, "second") > 0);
    CHECK(count_from(refined.trials, "critic") == 0);
    const auto joined =
        search(space(), evaluate, Loop{Random{}, Chain{ClearWorst{}, Always{{"x0", 1}}}}, {.budget = 30});
    CHECK(count_from(joined.trials, "critic") > 0);
    CHECK(count_from(joined.trials, "always") > 0);
}

TEST_CASE("an edit out of range is dropped, and a misspelt one is an error") {
    CHECK(count_from(search(space(), evaluate, Loop{Random{}, Always{{"x0", 500}}}).trials, "random") == 100);
    CHECK_REFUSED(search(space(), evaluate, Loop{Random{}, Always{{"y0", 1}}}),
                  "unknown parameter 'y0'; did you mean 'x0'?");
}

TEST_CASE("edits_between gives the edits that turn one design into another") {
    const auto caches = helpers::cache_space();
    const Point from = caches.encode({2, 64});
    const Point to = caches.encode({2, 128, helpers::Prefetcher::stride, 3});
    const auto edits = edits_between(caches.schema(), from, to);
    CHECK(edits.size() == 3);
    CHECK(edited(caches.schema(), from, edits) == to);
}

}  // namespace critic_test

#include <dsekit/optimizers/conformance.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>

#include "helpers/errors.hpp"

#include <memory>

namespace conformance_test {
namespace {

using namespace dsekit;

/// Random search with one flaw, in `ask` or in `tell`.
struct Flawed {
    std::function<std::optional<Batch>(Context&)> instead = [](Context&) { return std::nullopt; };
    std::function<void(const Context&, const Trial&)> hear = [](const Context&, const Trial&) {};

    Batch ask(Context& context, std::size_t count) const {
        auto batch = instead(context);
        return batch ? *std::move(batch) : Random::ask(context, count);
    }
    void tell(Context& context, std::span<const Trial> trials) const {
        for (const Trial& trial : trials) hear(context, trial);
    }
};

/// The failed checks, as "check: reason" lines.
doctest::String verdict(const Flawed& policy, const ConformanceOptions& options = {.budget = 24}) {
    std::string lines;
    for (const auto& [check, reason] : check_conformance(policy, options))
        lines += concat(check, ": ", reason, '\n');
    return lines.c_str();
}

void expect(bool holds) {
    if (!holds) throw std::runtime_error{"surprised"};
}

TEST_CASE_TEMPLATE("built-in policies conform", Policy, Random, Nsga2) {
    CHECK_NOTHROW(require_conformance(Policy{}));
}

TEST_CASE("a policy that cannot be copied is checked through a factory") {
    struct Unique : Random {
        std::unique_ptr<int> state;
    };
    CHECK(check_conformance([] { return Unique{}; }).empty());
    CHECK_REFUSED(check_conformance(Random{}, {.budget = 1}), "budget must be 2 or more, not 1");
}

TEST_CASE("undeclared values are caught") {
    const Flawed between_levels{.instead = [](Context& context) {
        Point point = context.space().sample(context.rng());
        point[point.size() - 1] = 0.5;
        return Batch{point};
    }};
    CHECK_THROWS_WITH_AS(
        require_conformance(between_levels),
        doctest::Contains("every kind of parameter: it proposed a value that was not declared: vendor"),
        std::logic_error);
}

TEST_CASE("repeats are caught, of finished and of pending trials") {
    const Flawed forgetful{
        .instead = [](Context& context) { return Batch{context.space().sample(context.rng())}; }};
    CHECK(verdict(forgetful) == doctest::Contains("a used-up space: it proposed the design of trial"));

    const Flawed impatient{.instead = [](Context& context) -> std::optional<Batch> {
        if (context.pending().empty()) return std::nullopt;
        return Batch{{context.trials()[context.pending()[0]].point}, Batch::State::waiting};
    }};
    CHECK(verdict(impatient) == doctest::Contains("results out of order: it proposed the design of trial"));
}

TEST_CASE("giving up and waiting for nothing are caught") {
    const Flawed quitter{.instead = [](Context& context) {
        return context.evaluations() < 10 ? std::nullopt : std::optional{Batch::done()};
    }};
    CHECK(verdict(quitter) == doctest::Contains("a table of designs: it stopped after 10 of 24 designs"));
    CHECK(verdict(quitter, {.may_stop_early = true}) == "");
    CHECK(verdict({.instead = [](Context&) { return Batch::done(); }}, {.may_stop_early = true}) ==
          doctest::Contains("it proposed nothing"));
    CHECK(verdict({.instead = [](Context&) { return Batch::waiting(); }}) ==
          doctest::Contains("it keeps waiting"));
}

TEST_CASE("each false assumption fails the check that is there for it") {
    const auto assuming = [](bool (*holds)(const Context&, const Trial&)) {
        return verdict(
            {.hear = [holds](const Context& context, const Trial& trial) { expect(holds(context, trial)); }});
    };
    const auto fails = [](std::string_view check) {
        return doctest::Contains(concat(check, ": it threw: surprised").c_str());
    };
    CHECK(assuming([](const Context&, const Trial&) { return true; }) == "");
    CHECK(assuming([](const Context&, const Trial& t) { return !t.costs.empty(); }) ==
          fails("failures in half the space"));
    CHECK(assuming([](const Context&, const Trial& t) { return t.costs.size() < 3; }) ==
          fails("unlike scales"));
    CHECK(assuming([](const Context&, const Trial& t) { return t.point.size() < 800; }) ==
          fails("800 slots"));
    CHECK(assuming([](const Context&, const Trial& t) { return std::ranges::all_of(t.point, is_active); }) ==
          fails("conditions and lists"));
    CHECK(assuming([](const Context&, const Trial& t) { return !t.imported; }) ==
          fails("it did not ask for"));
    CHECK(assuming([](const Context& c, const Trial& t) {
              return c.pending().empty() || t.id < c.pending()[0];
          }) == fails("results out of order"));
    CHECK(assuming([](const Context& c, const Trial& t) { return t.costs.empty() || !c.front().empty(); }) ==
          fails("a limit that nothing meets"));
    CHECK(assuming([](const Context&, const Trial& t) {
              return !t.ok() || std::isfinite(t.costs[0] * t.costs[0]);
          }) == fails("a huge objective"));
    CHECK(assuming([](const Context& c, const Trial& t) {
              return t.id != 9 || t.costs != c.trials()[0].costs;
          }) == fails("a constant objective"));
}

TEST_CASE("reading metrics for costs, and state that outlives a run, are caught") {
    Flawed policy;
    policy.instead = [](Context& context) {
        if (!context.trials().empty() && context.trials()[0].metrics.find("value") > 0) context.rng()();
        return std::nullopt;
    };
    CHECK(verdict(policy) == "minimising f is maximising -f: the runs part at trial 1\n");

    Rng outside{1};
    policy.instead = [&](Context& context) {
        context.rng() = Rng{outside()};
        return std::nullopt;
    };
    CHECK(verdict(policy) == doctest::Contains("the same seed gives the same run: the runs part at trial"));
}

}  // namespace
}  // namespace conformance_test

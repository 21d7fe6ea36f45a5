#include <dsekit/dsekit.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

namespace study_test {

using namespace dsekit;

/// Proposes a fixed list, tagged by position, and keeps what it is told.
struct Scripted {
    std::vector<Point> script;
    Batch::State ending = Batch::State::done;
    std::vector<Trial> told{};

    Batch ask(Context&, std::size_t) const {
        Batch batch{{}, ending};
        for (const Point& point : script) batch.proposals.emplace_back(point, batch.proposals.size());
        return batch;
    }
    void tell(Context&, std::span<const Trial> trials) {
        told.insert(told.end(), trials.begin(), trials.end());
    }
};

FlatSpace line() {
    auto space = helpers::cube(1, Range::integer(0, 9));
    space.add_rule({"not seven", [](const Point& point) { return point[0] != 7; }});
    return space;
}

TEST_CASE("every proposal gets one tell with its tag, and only new legal designs are charged") {
    Study study{line(), Scripted{{{1}, {7}, {1}, {12}, {2}, {1}}}};
    const auto first = study.ask(1);
    const auto second = study.ask(1);
    study.tell(second.at(0).trial, 20);
    study.tell(first.at(0).trial, 10);
    CHECK(study.ask(5).empty());
    CHECK(study.context().evaluations() == 2);

    std::map<std::uint64_t, Trial> told;
    for (const Trial& trial : study.policy().told) CHECK(told.emplace(*trial.tag, trial).second);
    REQUIRE(told.size() == 6);
    CHECK(told[0].fresh());
    CHECK(told[1].status == Status::illegal);
    CHECK(told[1].reason == "breaks the rule: not seven");
    CHECK(told[3].reason == "x0: 12 is not the coordinate of an integer from 0 to 9");
    for (const std::uint64_t tag : {2U, 5U}) {
        CHECK(told[tag].repeat);
        CHECK(told[tag].metrics["value"] == 10);
    }
}

TEST_CASE("designs are made canonical before rules are checked and repeats are sought") {
    auto space = helpers::cube(2, Range::integer(0, 9));
    space.set_canonical_form([](Point& point) { std::ranges::sort(point); });
    space.add_rule({"ascending", [](const Point& point) { return point[0] <= point[1]; }});
    Study study{space, Scripted{{{5, 2}, {2, 5}}}};
    const auto tasks = study.ask(2);
    REQUIRE(tasks.size() == 1);
    CHECK(tasks[0].design == Point{2, 5});
}

TEST_CASE("outcomes stay apart, and only ok trials reach the front") {
    Study study{line(),
                Random{},
                {.objectives = {maximize("speed")}, .limits = {at_most("area", 10), at_least("speed", 1)}}};
    REQUIRE(study.ask(7).size() == 7);
    study.tell(0, {{"speed", 2}, {"area", 10}});
    study.tell(1, {{"speed", 9}, {"area", 15}});
    study.tell(2, {{"speed", HUGE_VAL}, {"area", 1}});
    study.tell(3, {{"speed", 5}, {"area", std::nan("")}});
    study.tell(4, Evaluation<>::timeout("600 s"));
    study.tell(5, Evaluation<>::infeasible("does not route"));
    study.tell(6, {{"sped", 5}, {"area", 1}});

    const auto& trials = study.trials();
    CHECK(trials[0].costs == std::vector{-2.0});
    CHECK(trials[1].status == Status::infeasible);
    CHECK(trials[1].reason == "breaks the limit area <= 10");
    CHECK(trials[1].violation == 0.5);
    CHECK(trials[2].status == Status::failed);
    CHECK(trials[2].reason == "speed is infinite");
    CHECK(trials[3].reason == "area is NaN");
    CHECK(trials[4].status == Status::timeout);
    CHECK(trials[5].status == Status::infeasible);
    CHECK(trials[6].reason == "unknown metric 'speed'; did you mean 'sped'?");
    CHECK(study.context().front().ids() == std::vector<std::size_t>{0});
}

TEST_CASE("a result is taken once, and only for a trial that was asked for") {
    Study study{line(), Random{}};
    study.tell(study.ask()->trial, 1);
    CHECK_REFUSED(study.tell(0, 2), "trial 0 already has its result");
    CHECK_REFUSED(study.tell(4, 2), "trial 4 was never asked for");
}

TEST_CASE("starting designs come first and are charged; imported results are free and never rerun") {
    auto space = line();
    space.add_start({3});
    space.add_start({4});
    Study study{space, Random{}, {.budget = 3}};
    CHECK(study.add({4}, 40));
    CHECK(!study.add({4}, 41));
    CHECK_REFUSED(study.add({7}, 70), "breaks the rule: not seven");
    const auto tasks = study.ask(10);
    REQUIRE(tasks.size() == 3);
    CHECK(tasks[0].design == Point{3});
    CHECK(study.trials()[1].origin == "start");
    CHECK(study.trials()[2].origin == "random");
    CHECK(study.trials()[0].imported);
}

TEST_CASE("a host's own design is charged, and the policy hears of it without a tag") {
    Study study{line(), Scripted{}, {.budget = 1}};
    const auto task = study.submit({5});
    CHECK(!study.submit({5}));
    CHECK_REFUSED(study.submit({6}), "the budget is spent");
    study.tell(task->trial, 1);
    CHECK(study.policy().told.at(0).origin == "host");
    CHECK(!study.policy().told.at(0).tag);
    CHECK(study.stopped() == StopReason::budget);
    study.set_budget(2);
    CHECK(study.submit({6}));
    CHECK_REFUSED(study.set_budget(1), "less than the 2 evaluations already charged");
}

TEST_CASE("a solver's proof is reported once its designs are evaluated") {
    Study study{line(), Scripted{{{1}}, Batch::State::proved}};
    const auto task = study.ask();
    CHECK(!study.stopped());
    study.tell(task->trial, 1);
    CHECK(study.stopped() == StopReason::proved);
}

TEST_CASE("a claim near a taken design of a listed space is the nearest free one") {
    auto space = helpers::cube(2, Range::integer(0, 99));
    space.restrict_to({{0, 0}, {10, 10}, {50, 50}, {99, 0}}, "is listed");
    const History history{Goal{}};
    Context context{space, history, 1, 10};
    CHECK(context.claim_near({12, 12}) == Point{10, 10});
    CHECK(context.claim_near({12, 12}) == Point{0, 0});
    CHECK(context.claim_near({12, 12}) == Point{50, 50});
    CHECK(context.claim_random() == Point{99, 0});
    CHECK(!context.claim_random());
    CHECK(!context.claim_near({12, 12}));
}

}  // namespace study_test

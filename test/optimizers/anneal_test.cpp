#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/conformance.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace anneal_test {
namespace {

using namespace dsekit;
using namespace helpers;

Anneal on(Anneal::Schedule schedule) { return Anneal{{.schedule = schedule}}; }

/// A line whose only move is one step to the right.
FlatSpace one_way(int length) {
    FlatSpace space = cube(1, Range::integer(0, length));
    space.add_start({0});
    space.add_move(
        {"right", [](Point& p, Rng&) { ++p[0]; }, [length](const Point& p) { return p[0] < length; }});
    return space;
}

TEST_CASE("anneal conforms, with and without a schedule") {
    CHECK_NOTHROW(require_conformance(Anneal{}));
    CHECK_NOTHROW(
        require_conformance(on({.start = 1, .cooling = 0.9, .steps = 5}), {.may_stop_early = true}));
}

TEST_CASE("CarbonPATH's schedule takes 75,650 steps, repeats included") {
    Study study{
        cube(2, Range::integer(0, 5)), on({.start = 4000, .cooling = 0.99, .steps = 50}), {.budget = 1000}};
    finish(study, sphere(2));
    CHECK(study.policy().steps() == 75'650);
    CHECK(study.trials().size() == 36);
    CHECK(study.policy().current()->costs[0] == 0);
    CHECK(study.context().notes() ==
          std::vector<std::string>{"anneal: the schedule ended after 75650 steps"});
}

TEST_CASE("an uphill move is accepted with probability exp(-rise / temperature), and the best is kept") {
    Study study{
        one_way(10'000), on({.start = 2, .cooling = 0.5, .steps = 5'000, .end = 1.5}), {.budget = 10'000}};
    finish(study, [](const Point& p) { return Metrics{{"value", 3 * p[0]}}; });
    CHECK(study.policy().current()->point[0] / 5'000 ==
          doctest::Approx(std::exp(-1.5)).scale(0).epsilon(0.08));
    CHECK(study.front().at(0).design == Point{0});
}

TEST_CASE("its own temperatures do not depend on the objective's unit") {
    const auto scaled = [](double factor) {
        const auto measure = [=](const Point& p) {
            return Metrics{{"value", factor * sphere(0.3)(p)["value"]}};
        };
        return searched(cube(4, Range::real(0, 1)), measure, Anneal{}, {.budget = 300}).trials.back().point;
    };
    CHECK(scaled(0x1p-200) == scaled(0x1p200));
}

TEST_CASE("by default it climbs early and settles late") {
    Study study{cube(30, Range::integer(0, 9)), Anneal{}, {.budget = 3000}};
    std::array<int, 3> climbs{};
    while (const auto task = study.ask()) {
        const Trial* before = study.policy().current();
        study.tell(task->trial, sphere(4)(task->design));
        if (before && study.policy().current()->costs[0] > before->costs[0]) ++climbs.at(task->trial / 1000);
    }
    CHECK(climbs[0] > 5);
    CHECK(climbs[2] < climbs[0] / 5);
}

TEST_CASE("anneal goes on from a better result that it did not ask for") {
    Study study{one_way(1000), on({.start = 1}), {.budget = 50}};
    const Measure rightwards = sphere(1000);
    for (int i = 0; i < 5; ++i) {
        const auto task = study.ask();
        study.tell(task->trial, rightwards(task->design));
    }
    study.add({500}, rightwards({500}));
    study.add({200}, rightwards({200}));
    CHECK(study.ask()->design == Point{501});
}

TEST_CASE("a bad schedule is refused") {
    CHECK_REFUSED(on({}), "anneal: start must be finite and above end, which is 0.001, not 0");
    CHECK_REFUSED(on({.start = 1, .cooling = 1}), "cooling must be above 0 and below 1, not 1");
    CHECK_REFUSED(on({.start = 1, .steps = 0}), "steps must be 1 or more, not 0");
    CHECK_REFUSED(on({.start = 1, .end = 0}), "end must be above 0, not 0");
}

}  // namespace
}  // namespace anneal_test

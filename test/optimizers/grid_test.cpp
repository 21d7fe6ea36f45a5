#include <dsekit/optimizers/conformance.hpp>
#include <dsekit/optimizers/grid.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace grid_test {
namespace {

using namespace dsekit;
using namespace helpers;

std::vector<Point> designs_of(const FlatSpace& space, std::size_t budget, const Grid& grid = {}) {
    std::vector<Point> designs;
    for (const Trial& trial : searched(space, sphere(0), grid, {.budget = budget}).trials)
        designs.push_back(trial.point);
    return designs;
}

TEST_CASE("grid conforms") { CHECK_NOTHROW(require_conformance(Grid{})); }

TEST_CASE("grid lists the legal designs in order") {
    FlatSpace space = cube(2, Range::integer(0, 2));
    space.add_rule({"ascending", [](const Point& p) { return p[0] < p[1]; }});
    CHECK(designs_of(space, 10) == std::vector<Point>{{0, 1}, {0, 2}, {1, 2}});

    const auto result = searched(cache_space(), sphere(0), Grid{}, {.budget = 100});
    CHECK(result.evaluations == 85);
    CHECK(result.stopped == StopReason::exhausted);
    CHECK(result.notes.empty());
}

TEST_CASE("a space beyond the budget is swept from coarse to fine") {
    CHECK(designs_of(cube(1, Range::real(0, 8)), 6) == std::vector<Point>{{0}, {8}, {4}, {2}, {6}, {1}});
    CHECK(designs_of(cube(2, Range::integer(0, 100)), 5) ==
          std::vector<Point>{{0, 0}, {0, 100}, {100, 0}, {100, 100}, {0, 50}});
}

TEST_CASE("a sweep whose budget is raised reaches every design") {
    Study study{cube(2, Range::integer(0, 10)), Grid{}, {.budget = 7}};
    finish(study, sphere(0));
    CHECK(study.context().notes().size() == 1);
    study.set_budget(500);
    finish(study, sphere(0));
    CHECK(study.trials().size() == 121);
    CHECK(study.context().notes().empty());
}

TEST_CASE("a resolution gives one sweep") {
    CHECK(designs_of(cube(1, Range::real(0, 9)), 50, Grid{{.resolution = 3}}) ==
          std::vector<Point>{{0}, {4.5}, {9}});
    CHECK_REFUSED(Grid{{.resolution = 1}}, "grid: resolution must be 2 or more, not 1");
}

TEST_CASE("grid names a rule that nothing satisfies") {
    for (const Range& range : {Range::integer(0, 3), Range::real(0, 1)}) {
        FlatSpace space = cube(2, range);
        space.add_rule({"negative", [](const Point& p) { return p[0] < 0; }, 0});
        CHECK_REFUSED(designs_of(space, 10), "no design that satisfies the rule 'negative'");
    }
}

TEST_CASE("grid says so when it cannot find legal designs in order") {
    FlatSpace space = cube(60, Range::boolean());
    space.add_rule({"the first is on", [](const Point& p) { return p[0] == 1; }});
    const auto result = searched(space, sphere(0), Grid{}, {.budget = 5});
    CHECK(result.evaluations == 5);
    CHECK(result.notes.back().ends_with("drew them at random"));
}

}  // namespace
}  // namespace grid_test

// What every policy that learns from results must achieve, beyond conforming.

#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/ppo.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>
#include <dsekit/pareto/hypervolume.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace learning_test {

using namespace dsekit;
using namespace helpers;

TEST_CASE_TEMPLATE("it spreads along a concave front of unlike scales", Policy, Anneal, Nsga2, Ppo, Tpe) {
    const Measure zdt2 = [](const Point& p) {
        const double g = 1 + 3 * (sum_of(p) - p[0]);
        return Metrics{{"f0", 1e-6 * p[0]}, {"f1", 1e6 * (g - p[0] * p[0] / g)}};
    };
    const Score volume = [](const Result<Point>& result) {
        CostMatrix costs{2};
        for (const auto& solution : result.front) costs.push_back(result.trials[solution.trial].costs);
        return hypervolume(costs, std::array{1.1e-6, 1.1e6});
    };
    // The true front has 0.543, and one end of it alone 0.11.
    CHECK(median_score(cube(4, Range::real(0, 1)), zdt2, Policy{}, {.budget = 600, .jobs = 2}, volume) >
          0.35);
}

TEST_CASE_TEMPLATE("it finds the few designs within a limit", Policy, Anneal, Nsga2, Ppo, Tpe) {
    const Measure measure = [](const Point& p) {
        return Metrics{{"speed", p[0] + p[1]}, {"area", sum_of(p)}};
    };
    const SearchOptions options{
        .budget = 500, .objectives = {maximize("speed")}, .limits = {at_most("area", 16)}};
    CHECK(median_score(cube(8, Range::integer(0, 15)), measure, Policy{}, options) <= -10);
}

TEST_CASE_TEMPLATE("it improves on random search among conditions and lists", Policy, Anneal, Nsga2, Ppo,
                   Tpe) {
    const auto stage = Parameter::record(
        "", {Parameter::scalar("buffered", Range::boolean()),
             Parameter::scalar("depth", Range::integer(0, 9)).when(Condition::one_of("buffered", {true}))});
    const FlatSpace space{Schema{{Parameter::list("stages", 1, 8, stage)}}};
    const Measure shortfall = [](const Point& p) {
        double missing = 0;
        for (std::size_t depth = 2; depth < p.size(); depth += 2)
            missing += is_active(p[depth]) ? 9 - p[depth] : 10;
        return Metrics{{"value", missing}};
    };
    CHECK(median_score(space, shortfall, Policy{}, {.budget = 500}) <
          median_score(space, shortfall, Random{}, {.budget = 500}) / 2);
}

TEST_CASE("the elite is ordered by violation, rank and crowding") {
    const auto ok = [](std::size_t id, double f0, double f1) {
        return Trial{.id = id, .status = Status::ok, .costs = {f0, f1}};
    };
    const std::vector trials{Trial{.id = 0, .status = Status::failed, .violation = HUGE_VAL},
                             Trial{.id = 1, .status = Status::infeasible, .costs = {0, 0}, .violation = 1},
                             ok(2, 9, 9),
                             ok(3, 2, 7),
                             ok(4, 4, 4),
                             ok(5, 1, 8),
                             ok(6, 8, 1)};
    std::vector<const Trial*> elite(trials.size());
    std::ranges::transform(trials, elite.begin(), [](const Trial& trial) { return &trial; });
    keep_elite(elite, 6);
    CHECK(listed(elite, &Trial::id) == "6, 5, 4, 3, 2, 1");
}

}  // namespace learning_test

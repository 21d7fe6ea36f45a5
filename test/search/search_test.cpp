#include <dsekit/dsekit.hpp>
#include <dsekit/search/convergence.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

#include <atomic>
#include <latch>
#include <thread>

namespace search_test {

using namespace dsekit;
using namespace std::chrono_literals;
using helpers::Cache;
using helpers::cube;

Metrics simulate(const Cache& cache) {
    return {{"misses", 1.0 / (cache.kib + cache.ways + cache.degree)}, {"area", cache.kib}};
}

/// Draws with no regard to rules or repeats.
struct Careless {
    static Batch ask(Context& context, std::size_t) { return Point(context.schema().size()); }
};

struct Stubborn {
    Point point;
    Batch ask(Context&, std::size_t) const { return point; }
};

TEST_CASE_TEMPLATE("a small space is used up, each design once", Policy, Random, Nsga2, Careless) {
    for (const std::size_t jobs : {1U, 4U}) {
        std::atomic<int> calls = 0;
        const auto counted = [&](const Cache& cache) { return ++calls, simulate(cache); };
        const auto result = search(helpers::cache_space(), counted, Policy{}, {.budget = 1000, .jobs = jobs});
        CHECK(result.stopped == StopReason::exhausted);
        CHECK(result.evaluations == 85);
        CHECK(calls == 85);
        CHECK(result.front.size() == 4);
    }
}

TEST_CASE("a policy that only repeats itself is stopped, with a note") {
    const auto result = search(cube(1, Range::real(0, 1)), helpers::sum_of, Stubborn{{0.5}});
    CHECK(result.evaluations == 1);
    CHECK(result.stopped == StopReason::converged);
    CHECK(result.notes == std::vector<std::string>{"the policy had no new design to propose"});
}

TEST_CASE("a rule that nothing satisfies, or a misspelt objective, is an error") {
    auto space = helpers::cache_space();
    CHECK_REFUSED(search(space, simulate, Random{}, {.objectives = {minimize("mises")}}),
                  "did you mean 'misses'?");
    CHECK_REFUSED(search(space, simulate, Random{}, {.jobs = 0}), "jobs must be from 1");
    space.require("tiny", [](const Cache& cache) { return cache.kib < 8; });
    CHECK_REFUSED(search(space, simulate, Nsga2{}), "no design that satisfies the rule 'tiny'");
    CHECK_REFUSED(search(space, simulate, Stubborn{{0, 0, 0, 0}}), "breaks the rule: tiny");
}

TEST_CASE("an evaluator that throws fails its trial, not the run") {
    const auto fragile = [](const Point& point) {
        if (point[0] < 0.3) throw std::runtime_error{"deadlock"};
        if (point[0] < 0.6) throw 42;  // NOLINT(misc-throw-by-value-catch-by-reference)
        return point[0];
    };
    const auto result = search(cube(1, Range::real(0, 1)), fragile, Random{}, {.budget = 50, .jobs = 3});
    CHECK(result.evaluations == 50);
    for (const Trial& trial : result.trials) {
        CHECK(trial.ok() == (trial.point[0] >= 0.6));
        CHECK((trial.reason == "deadlock") == (trial.point[0] < 0.3));
    }
}

TEST_CASE("the same seed and jobs give the same run, however long each evaluation takes") {
    const auto run = [](std::uint64_t seed, std::size_t delays) {
        const auto uneven = [=](const Point& point, const Job& job) {
            std::this_thread::sleep_for(100us * (job.trial * delays % 7));
            return helpers::sum_of(point);
        };
        std::vector<Point> points;
        for (const Trial& trial :
             search(cube(4, Range::real(0, 1)), uneven, Nsga2{}, {.jobs = 5, .seed = seed}).trials) {
            points.push_back(trial.point);
        }
        return points;
    };
    CHECK(run(1, 3) == run(1, 5));
    CHECK(run(1, 3) != run(2, 3));
}

TEST_CASE("in finished order, one slow job holds up no other") {
    std::latch others{19};
    const auto evaluate = [&](const Point& point, const Job& job) {
        job.trial == 0 ? others.wait() : others.count_down();
        return point[0];
    };
    const auto result = search(cube(1, Range::real(0, 1)), evaluate, Random{},
                               {.budget = 20, .jobs = 2, .order = Order::finished});
    CHECK(result.evaluations == 20);
}

TEST_CASE("an interrupt keeps finished results, and leaves cancelled trials pending") {
    std::stop_source interrupt;
    const auto evaluate = [&](const Point& point, const Job& job) {
        if (job.trial == 6) interrupt.request_stop();
        while (job.trial == 5 && !job.stop.stop_requested()) std::this_thread::yield();
        if (job.trial == 5) throw Cancelled{};
        return point[0];
    };
    const SearchOptions options{.jobs = 2, .order = Order::finished, .stop = interrupt.get_token()};
    const auto result = search(cube(1, Range::real(0, 1)), evaluate, Random{}, options);
    CHECK(result.stopped == StopReason::interrupted);
    CHECK(result.trials.at(5).status == Status::pending);
    CHECK(result.trials.at(6).ok());
}

TEST_CASE("a time limit ends a search that its budget would not") {
    const auto result = search(cube(2, Range::real(0, 1)), helpers::sum_of, Random{},
                               {.budget = SIZE_MAX, .time_limit = 20ms});
    CHECK(result.stopped == StopReason::time);
}

TEST_CASE("the convergence rule stops after five rounds without gain") {
    const auto improves_until_30 = [](const Point&, const Job& job) {
        const auto cost = static_cast<double>(100 - std::min<std::size_t>(job.trial, 30));
        return Metrics{{"latency", cost}, {"energy", cost - 1e-4 * static_cast<double>(job.trial)}};
    };
    const auto result = search(cube(1, Range::real(0, 1)), improves_until_30, Random{},
                               {.budget = 500, .stop_when = Convergence{}});
    CHECK(result.stopped == StopReason::converged);
    CHECK(result.evaluations == 32 + 5 * 8);
}

TEST_CASE("a fault of the evaluator itself ends the run") {
    const auto space = cube(1, Range::real(0, 1));
    const auto full = [](const Point&) -> double { throw EvaluatorFault{"the disk is full"}; };
    CHECK_THROWS_WITH_AS(search(space, full, Random{}, {.jobs = 2}), "the disk is full", EvaluatorFault);

    struct WrongPath {
        static bool external() { return true; }
        Evaluation<> operator()(const Point&, const Job& job) const {
            return Evaluation<>::failed(concat("no trials/", job.trial, "/sim"));
        }
    };
    CHECK_THROWS_WITH_AS(search(space, WrongPath{}, Random{}),
                         "the first 8 trials all failed in the same way: no trials/0/sim", EvaluatorFault);
}

TEST_CASE("a policy that is waiting with nothing in flight is asked again") {
    struct Slow {
        std::shared_ptr<int> polls = std::make_shared<int>(0);
        Batch ask(Context& context, std::size_t count) const {
            return ++*polls < 4 ? Batch::waiting() : Random::ask(context, count);
        }
    };
    CHECK(search(cube(1, Range::real(0, 1)), helpers::sum_of, Slow{}, {.budget = 3}).evaluations == 3);
}

TEST_CASE("the front keeps its reports, and an evaluator may name its objectives") {
    struct Reporting {
        static std::vector<Objective> objectives() { return {maximize("b")}; }
        Evaluation<std::string> operator()(const Point& point) const {
            return {{{"a", 0}, {"b", point[0]}}, concat(point[0])};
        }
    };
    const auto result = search(cube(1, Range::integer(0, 9)), Reporting{}, Random{});
    REQUIRE(result.front.size() == 1);
    CHECK(*result.front[0].report.as<std::string>() == "9");
}

}  // namespace search_test

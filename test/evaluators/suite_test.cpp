#include <dsekit/evaluators/repeats.hpp>
#include <dsekit/evaluators/suite.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

namespace suite_test {

using namespace dsekit;
using doctest::Approx;
using helpers::Cache;

namespace {

auto program(const std::string& workload) {
    return [size = workload == "small" ? 1 : 4](const Cache& cache) {
        if (size * cache.ways > 32) return Evaluation<int>::infeasible("too slow");
        return Evaluation<int>{{{"time", size * cache.ways}, {"ipc", 1.0 / size}, {"area", 12}}, size};
    };
}

Evaluation<std::map<std::string, int>> on_both(SuiteOptions options, int ways = 2) {
    return suite_of({"small", "large"}, program, std::move(options))(Cache{ways});
}

}  // namespace

TEST_CASE("a suite combines each metric, and keeps every workload's value and report") {
    const auto result = on_both({});
    CHECK(result.metrics["time"] == Approx(4));
    CHECK(result.metrics["area"] == 12);
    CHECK(result.metrics["time.large"] == 8);
    CHECK(*result.report == std::map<std::string, int>{{"small", 1}, {"large", 4}});

    const Metrics mixed = on_both({Combine::sum, {{"ipc", Combine::mean}}}).metrics;
    CHECK(mixed["time"] == 10);
    CHECK(mixed["ipc"] == 0.625);
}

TEST_CASE("the worst case follows each objective's direction") {
    const Metrics worst = on_both(SuiteOptions::worst_case({minimize("time"), maximize("ipc")})).metrics;
    CHECK(worst["time"] == 8);
    CHECK(worst["ipc"] == 0.25);
    CHECK(worst["area"] == 12);
    CHECK(!on_both(SuiteOptions::worst_case({minimize("time")})).metrics.find("ipc"));
}

TEST_CASE("one bad workload decides the trial") {
    const auto result = on_both({}, 16);
    CHECK(result.status == Status::infeasible);
    CHECK(result.reason == "large: too slow");
    CHECK(result.metrics.empty());
    CHECK_REFUSED(combined(std::array{1.0, -2.0}, Combine::geomean),
                  "no geometric mean of the negative value -2");
    CHECK(std::isnan(combined(std::array{1.0, std::nan("")}, Combine::min)));
    CHECK_REFUSED(suite_of({"a", "a"}, program), "the workload 'a' is given twice");
    CHECK_REFUSED(suite_of({}, program), "at least one workload");
}

TEST_CASE("repeats give the mean and the spread, and only the mean is a default objective") {
    std::vector<std::string> folders;
    Repeats noisy{[&](const Cache& cache, const Job& job) {
                      folders.push_back(job.folder);
                      return Metrics{{"time", cache.ways + 2.0 * static_cast<double>(job.repeat)}};
                  },
                  3};
    CHECK(noisy(Cache{}, {.folder = "7"}).metrics == Metrics{{"time", 5}, {"time.stddev", 2}});
    CHECK(folders == std::vector<std::string>{"7/repeat-1", "7/repeat-2", "7/repeat-3"});

    const auto result = search(helpers::cache_space(), noisy, Random{}, {.budget = 5});
    CHECK(result.evaluations == 5);
    CHECK(result.objectives == std::vector{minimize("time")});
}

TEST_CASE("repeats stop at a failure or an interrupt") {
    Repeats flaky{[](const Cache&, const Job& job) {
                      return job.repeat == 2 ? throw std::runtime_error{"crash"} : 1.0;
                  },
                  3};
    CHECK(flaky(Cache{}).reason == "repeat 2: crash");
    std::stop_source interrupt;
    interrupt.request_stop();
    CHECK_THROWS_AS(flaky(Cache{}, {.stop = interrupt.get_token()}), Cancelled);
    CHECK_REFUSED(Repeats(program("small"), 0), "repeats must be 1 or more");
}

}  // namespace suite_test

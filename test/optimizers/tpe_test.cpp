#include <dsekit/io/rules.hpp>
#include <dsekit/optimizers/conformance.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace tpe_test {

using namespace dsekit;
using namespace helpers;

const Range unit = Range::real(0, 1);

TEST_CASE("tpe conforms") {
    CHECK_NOTHROW(require_conformance(Tpe{}));
    CHECK_NOTHROW(require_conformance(Tpe{{.startup = 1, .good = 100}}, {.budget = 20}));
}

TEST_CASE("a kernel is a product of densities over the slots that both designs have") {
    const Schema schema{{Parameter::scalar("kind", Range::choice({"a", "b", "c"})),
                         Parameter::scalar("x", unit).when(Condition::one_of("kind", {"a", "b"}))}};
    const FlatSpace space{schema};
    detail::tpe::Parzen parzen{space};
    parzen.push_back({0, 0.5});
    parzen.push_back({1, 0.9});
    parzen.truncate(1);
    parzen.push_back({2, inactive});
    detail::tpe::Candidates candidates;
    candidates.fill({2, inactive});
    candidates[0] = {0, 0.6};
    candidates[1] = {1, 0.5};
    const detail::tpe::LogKernels kernels = parzen.log_kernels(candidates, std::array{0.25, 0.1}).exp();

    const double peak = 1 / (0.1 * std::sqrt(2 * std::numbers::pi));
    CHECK(kernels(0, 0) == doctest::Approx(2 * peak * std::exp(-0.5)));
    CHECK(kernels(1, 0) == doctest::Approx(0.5 * peak));
    CHECK(kernels(2, 0) == doctest::Approx(0.5));
    CHECK(kernels(0, 1) == doctest::Approx(0.5));
    CHECK(kernels(2, 1) == doctest::Approx(2));
}

TEST_CASE("the candidate chosen is like the good designs and unlike the rest") {
    using namespace detail::tpe;
    LogKernels kernels = LogKernels::Zero(candidate_count, 2);
    kernels.row(3) << 900, 899;
    kernels.row(5) << 500, 490;
    kernels.row(7) << 5, -1000;
    const Mixtures mixtures{.good = {{0}}, .rest = {{1}}, .failed = {}};
    Eligible eligible = Eligible::Constant(true);
    CHECK(best_candidate(kernels, mixtures, eligible) == 5);
    eligible[5] = false;
    CHECK(best_candidate(kernels, mixtures, eligible) == 7);
}

TEST_CASE("good designs are chosen by the volume they add, not for being extreme") {
    const std::vector<Trial> trials{{.id = 0, .costs = {0, 100}},
                                    {.id = 1, .costs = {1, 50}},
                                    {.id = 2, .costs = {11, 21}},
                                    {.id = 3, .costs = {10, 20}},
                                    {.id = 4, .costs = {100, 0}}};
    std::vector<const Trial*> order(trials.size());
    std::ranges::transform(trials, order.begin(), [](const Trial& trial) { return &trial; });
    detail::tpe::order_by_volume(order, 4);
    CHECK(listed(order, &Trial::id) == "3, 1, 4, 0, 2");
}

TEST_CASE("tpe is far ahead of random search, on reals and on choices, alone and in batches") {
    for (const FlatSpace& space : {cube(6, unit), cube(12, Range::choice({0, 1, 2, 3, 4}))}) {
        const double random = median_score(space, sphere(0.9), Random{}, {.budget = 200});
        CHECK(median_score(space, sphere(0.9), Tpe{}, {.budget = 200}) < random / 5);
        CHECK(median_score(space, sphere(0.9), Tpe{}, {.budget = 200, .jobs = 8}) < random / 3);
    }
}

TEST_CASE("tpe keeps out of a failing half, even when the best designs border on it") {
    const Measure half = [](const Point& p) {
        return p[0] < 0.5 ? Metrics{{"value", std::nan("")}} : sphere(0.3)(p);
    };
    const Score late_failures = [](const Result<Point>& result) {
        return static_cast<double>(
            std::ranges::count(result.trials | std::views::drop(100), Status::failed, &Trial::status));
    };
    CHECK(median_score(cube(5, unit), half, Tpe{}, {.budget = 200}, late_failures) < 15);
    CHECK(median_score(cube(5, unit), half, Tpe{}, {.budget = 200}) < 0.06);  // the least is 0.04
}

TEST_CASE("tpe tells apart the factors of a product, which crowd at the low end of their ranges") {
    FlatSpace space = cube(6, Range::integer(1, 4096));
    require(space, {"x0 * x1 * x2 == 4096", "x3 * x4 * x5 == 3600"});
    const Measure measure = [](const Point& p) {
        double sum = 0;
        for (std::size_t i = 0; const double best : {4, 64, 16, 30, 8, 15})
            sum += std::pow(std::log2((p[i++] + 1) / best), 2);
        return Metrics{{"value", sum}};
    };
    CHECK(median_score(space, measure, Tpe{}, {.budget = 100}) <
          median_score(space, measure, Random{}, {.budget = 100}) / 2);
}

TEST_CASE("imported results take the place of the random start") {
    Study study{cube(2, unit), Tpe{}, {.budget = 12}};
    for (int i = 0; i < 100; ++i) {
        const Point point{0.1 * std::floor(i / 10.0), 0.1 * (i % 10)};
        study.add(point, sphere(0.8)(point));
    }
    const auto near = [](const Task<Point>& task) { return sphere(0.8)(task.design)["value"] < 0.04; };
    CHECK(std::ranges::count_if(study.ask(12), near) >= 9);
}

TEST_CASE("bad options are refused") {
    CHECK_REFUSED(Tpe{{.startup = 0}}, "tpe: startup must be 1 or more, not 0");
    CHECK_REFUSED(Tpe{{.good = 0}}, "tpe: good must be from 1");
}

}  // namespace tpe_test

#include <dsekit/analysis/importance.hpp>
#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include "helpers/spaces.hpp"

#include <doctest/doctest.h>

namespace importance_test {
namespace {

using namespace dsekit;

std::vector<Factor> uniform_factors(std::size_t count, std::size_t trials, Rng& rng) {
    std::vector factors(count, Factor{std::vector<double>(trials)});
    for (Factor& factor : factors) std::ranges::generate(factor.values, [&] { return rng.uniform(); });
    return factors;
}

/// The first three of eight slots matter, and not by a sum of their own effects.
Metrics roofline(const Point& x) {
    return {{"time", std::max(1 / (0.3 + x[0]), 2 - x[1]) + x[0] * x[2] + x[0]}};
}

template <Optimizer Policy>
void check_idle_parameters(const Policy& policy) {
    const FlatSpace space = helpers::cube(8, Range::real(0, 1));
    std::vector<double> idle;
    for (const std::uint64_t seed : {1U, 2U, 3U}) {
        const auto result = search(space, roofline, policy, {.budget = 200, .seed = seed});
        const auto [shares, explained, logarithmic] =
            parameter_importance(space.schema(), result.trials, "time");
        idle.push_back(std::ranges::max(std::span{shares}.subspan(3)));
        CHECK(shares[0] + shares[1] + shares[2] > 0.5);
    }
    std::ranges::sort(idle);
    CHECK(idle[1] < 0.01);
    CHECK(idle[2] < 0.05);
}

TEST_CASE("a parameter with no effect ranks near zero, whatever policy chose the trials") {
    check_idle_parameters(Random{});
    check_idle_parameters(Nsga2{});
    check_idle_parameters(Anneal{});
}

TEST_CASE("the shares of a sum are those of its variance, among hundreds of parameters") {
    Rng rng{1};
    const auto factors = uniform_factors(300, 300, rng);
    std::vector<double> metric;
    for (std::size_t i = 0; i < 300; ++i) metric.push_back(2 * factors[7].values[i] - factors[250].values[i]);
    const Importance found = parameter_importance(factors, metric);
    CHECK(found.shares[7] == doctest::Approx(0.8).epsilon(0.04));
    CHECK(found.shares[250] == doctest::Approx(0.2).epsilon(0.04));
    CHECK(found.shares[7] + found.shares[250] > 0.9);
}

TEST_CASE("a conditional parameter gets its own effect, and not its condition's") {
    Rng rng{2};
    auto factors = uniform_factors(3, 300, rng);
    auto& [kinds, ordered] = factors[0];
    ordered = false;
    std::vector<double> metric;
    for (std::size_t i = 0; i < 300; ++i) {
        kinds[i] = std::floor(5 * kinds[i]);
        if (kinds[i] != 2) factors[1].values[i] = factors[2].values[i] = inactive;
        metric.push_back(kinds[i] == 2 ? 1 + 3 * factors[2].values[i] : 0);
    }
    const Importance found = parameter_importance(factors, metric);
    CHECK(found.shares[0] > 0.7);
    CHECK(found.shares[1] < 0.005);
    CHECK(found.shares[2] > 0.05);
}

TEST_CASE("parameters that matter only together are found") {
    Rng rng{3};
    const auto factors = uniform_factors(4, 400, rng);
    std::vector<double> metric;
    for (std::size_t i = 0; i < 400; ++i)
        metric.push_back((factors[1].values[i] - 0.5) * (factors[3].values[i] - 0.5));
    const Importance found = parameter_importance(factors, metric);
    CHECK(std::min(found.shares[1], found.shares[3]) > 0.25);
    CHECK(std::max(found.shares[0], found.shares[2]) < 0.02);
}

TEST_CASE("noise, a constant and a handful of trials are put down to no parameter") {
    Rng rng{4};
    const auto factors = uniform_factors(10, 100, rng);
    CHECK(std::ranges::max(parameter_importance(factors, uniform_factors(1, 100, rng)[0].values).shares) <
          0.02);
    CHECK(parameter_importance(factors, std::vector(100, 3.0)).shares == std::vector(10, 0.0));
    const auto few = uniform_factors(1, 5, rng);
    CHECK(parameter_importance(few, few[0].values).explained == 0);
    CHECK_THROWS_WITH(parameter_importance(few, {1, 2}), "a parameter has 5 values for 2 trials");
}

}  // namespace
}  // namespace importance_test

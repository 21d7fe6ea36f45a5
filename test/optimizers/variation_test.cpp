#include <dsekit/optimizers/variation.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

namespace variation_test {
namespace {

using namespace dsekit;

constexpr std::size_t slots = 10'000;

Point filled(double coordinate) {
    Point point(slots);
    std::ranges::fill(point, coordinate);
    return point;
}

TEST_CASE("crossover changes half the slots, keeps their means, and spreads as its index says") {
    const auto space = helpers::cube(slots, Range::real(-100, 100));
    Point a = filled(1);
    Point b = filled(-1);
    Rng rng{1};
    Crossover{2}(space.schema(), a, b, rng);
    const auto share = [&](auto holds) {
        return static_cast<double>(std::ranges::count_if(a, holds)) / slots;
    };
    CHECK(std::ranges::equal(a, b, [](double x, double y) { return x == -y; }));
    CHECK(std::abs(share([](double x) { return x == 1; }) - 0.5) < 0.02);
    CHECK(std::abs(share([](double x) { return x < 0; }) - 0.25) < 0.02);
    // Of the crossed half, b^(index + 1) / 2 have a spread below b, and as many above 1 / b.
    CHECK(std::abs(share([](double x) { return std::abs(x) < 0.5; }) - 0.125 / 4) < 0.006);
    CHECK(std::abs(share([](double x) { return std::abs(x) > 2; }) - 0.125 / 4) < 0.006);
}

TEST_CASE("mutation changes slots at its rate") {
    const auto space = helpers::cube(slots, Range::choice({"a", "b", "c"}));
    Rng rng{1};
    for (const double rate : {0.0, 0.1, 1.0}) {
        Point point = filled(0);
        mutate_each(space.schema(), point, rng, rate, 20);
        CHECK(std::abs(static_cast<double>(std::ranges::count(point, 0.0)) / slots - (1 - rate)) < 0.01);
    }
}

}  // namespace
}  // namespace variation_test

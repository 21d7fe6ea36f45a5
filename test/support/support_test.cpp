#include <dsekit/support/names.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"

using namespace dsekit;

TEST_CASE("an unknown name suggests the nearest, or lists the known ones") {
    const std::vector<std::string> units{"CPU", "GPU", "vision"};
    CHECK_REFUSED(throw unknown("unit", "gpu", units), "unknown unit 'gpu'; did you mean 'GPU'?");
    CHECK_REFUSED(throw unknown("unit", "hexagon", units), "expected one of CPU, GPU, vision");
}

TEST_CASE("items and enumerators are found by name") {
    enum class Unit { cpu, gpu };
    constexpr std::array<std::string_view, 2> names{"CPU", "GPU"};
    CHECK(enumerator<Unit>("unit", "GPU", names) == Unit::gpu);
    CHECK_REFUSED(enumerator<Unit>("unit", "gpu", names), "unknown unit 'gpu'; did you mean 'GPU'?");

    using Price = std::pair<std::string, int>;
    const std::vector<Price> prices{{"DDR", 1}, {"HBM", 4}};
    CHECK(find_named("memory", "HBM", prices, &Price::first)->second == 4);
}

TEST_CASE("within() says where an error happened") {
    CHECK_REFUSED(within("a.json", [] { throw InputError{"line ", 3, " has ", 0.5}; }),
                  "a.json: line 3 has 0.5");
}

TEST_CASE("a long list is cut short") { CHECK(listed(std::vector{1, 2, 3}, {}, 2) == "1, 2, ..."); }

TEST_CASE("below() and shuffle() are uniform") {
    Rng rng{3};
    std::array<int, 4> drawn{};
    std::array<int, 4> first{};
    for (int i = 0; i < 40'000; ++i) {
        std::array<std::size_t, 4> order{0, 1, 2, 3};
        rng.shuffle(order);
        ++first.at(order[0]);
        ++drawn.at(rng.below(4));
    }
    for (const int count : drawn) CHECK(std::abs(count - 10'000) < 400);
    for (const int count : first) CHECK(std::abs(count - 10'000) < 400);
}

#include <dsekit/space/enumeration.hpp>
#include <dsekit/space/space.hpp>

#include "helpers/errors.hpp"
#include "helpers/spaces.hpp"

#include <array>
#include <set>

namespace space_test {

using namespace dsekit;
using helpers::Cache;
using helpers::Prefetcher;

struct Die {
    unsigned macs = 0;
    std::string dataflow;
    std::optional<int> banks;

    friend auto operator<=>(const Die&, const Die&) = default;
};

struct Package {
    bool stacked = false;
    float vdd = 0;
    double leakage = 0;
    std::array<std::uint8_t, 3> links{};
    std::vector<bool> gated;
    std::vector<Die> dies;

    friend bool operator==(const Package&, const Package&) = default;
};

Space<Package> package_space() {
    const auto die =
        record(field("macs", &Die::macs, integer(16, 64, 16)),
               field("dataflow", &Die::dataflow, choice({"OS", "WS"})),
               field("banks", &Die::banks, ordinal({2, 4})).when("dataflow", {"WS"}).when("stacked", {true}));
    return {field("stacked", &Package::stacked, boolean()),
            field("vdd", &Package::vdd, real(0.1, 0.7)),
            field("leakage", &Package::leakage, real(1e-6, 1, Scale::log)),
            field("links", &Package::links, array(3, integer(1, 200))),
            field("gated", &Package::gated, list(0, 2, boolean())),
            field("dies", &Package::dies, list(1, 4, die))};
}

TEST_CASE("every kind of parameter decodes to declared values and encodes back") {
    const auto space = package_space();
    Rng rng{1};
    std::set<std::size_t> lengths;
    int tiny_leakages = 0;
    for (int i = 0; i < 500; ++i) {
        const Package package = space.decode(space.sample(rng));
        CHECK(space.decode(space.encode(package)) == package);
        lengths.insert(package.dies.size());
        tiny_leakages += package.leakage < 1e-3 ? 1 : 0;
        for (const Die& die : package.dies) {
            CHECK(die.macs % 16 == 0);
            CHECK(die.banks.has_value() == (package.stacked && die.dataflow == "WS"));
        }
    }
    CHECK(lengths == std::set<std::size_t>{1, 2, 3, 4});
    CHECK(std::abs(tiny_leakages - 250) < 50);
}

TEST_CASE("a float member at the end of its range still encodes") {
    const auto space = package_space();
    Rng rng{2};
    Point point = space.sample(rng);
    point[1] = 0.7;
    CHECK(space.encode(space.decode(point))[1] <= 0.7);
}

TEST_CASE("designs that differ only where a parameter does not apply are one point") {
    const auto space = helpers::cache_space();
    const Point point = space.encode({2, 64, Prefetcher::none, 3});
    CHECK(point == space.encode({2, 64, Prefetcher::none, 99}));
    CHECK(hash_value(Point{0.0, inactive}) == hash_value(Point{-0.0, -inactive}));
    CHECK(space.schema().text(point) == "ways=2, kib=64, prefetcher=none");
    CHECK(!space.schema().value(point, "degree"));
}

TEST_CASE("an undeclared value is refused with its path and the values allowed") {
    CHECK_REFUSED(helpers::cache_space().encode({3, 64}), "ways: 3 is not one of 1, 2, 4, 8, 16");
    CHECK_REFUSED(helpers::cache_space().encode({2, 64, Prefetcher::stride, 9}),
                  "degree: 9 is not an integer from 1 to 4");
    Package package{true, 0.5F, 0.5, {1, 1, 1}, {}, {{16, "WS", 2}, {32, "IS", 2}}};
    CHECK_REFUSED(package_space().encode(package), "dies[1].dataflow: 'IS' is not one of 'OS', 'WS'");
    package.dies[1] = {32, "WS", std::nullopt};
    CHECK_REFUSED(package_space().encode(package), "dies[1].banks is missing");
    package.dies.clear();
    CHECK_REFUSED(package_space().encode(package), "dies.size: 0 is not an integer from 1 to 4");
}

TEST_CASE("a faulty declaration is refused") {
    const auto ways = field("ways", &Cache::ways, ordinal({1, 2}));
    const auto kib = [] { return field("kib", &Cache::kib, integer(1, 2)); };
    CHECK_REFUSED(field("kib", &Cache::kib, integer(4, 1)), "kib: the minimum 4 is above the maximum 1");
    CHECK_REFUSED(field("kib", &Cache::kib, ordinal({1, 2, 1})), "kib: 1 is listed twice");
    CHECK_REFUSED(field("links", &Package::links, array(3, integer(1, 300))), "300 does not fit");
    CHECK_REFUSED(field("links", &Package::links, array(4, integer(1, 3))), "always has 3 elements");
    CHECK_REFUSED(field("vdd", &Package::vdd, real(0, 1, Scale::log)), "a log scale needs a minimum above 0");
    CHECK_REFUSED((Space<Cache>{ways, ways}), "'ways' is declared twice");
    CHECK_REFUSED((Space<Cache>{ways, kib().when("way", {1})}),
                  "unknown earlier parameter 'way'; did you mean 'ways'?");
    CHECK_REFUSED((Space<Cache>{ways, kib().when("ways", {3})}),
                  "the condition of kib: ways: 3 is not one of 1, 2");
}

TEST_CASE("a rule that nothing satisfies is named") {
    Rng rng{1};
    auto space = helpers::cache_space();
    SUBCASE("alone") {
        space.require("tiny", [](const Cache& cache) { return cache.kib < 8; });
        CHECK_REFUSED(space.sample(rng), "no design that satisfies the rule 'tiny'");
    }
    SUBCASE("with the rule that it contradicts") {
        space.require("narrow ways", [](const Cache& cache) { return cache.kib / cache.ways < 8; });
        CHECK_REFUSED(space.sample(rng), "together: 'a way holds at least 8 KiB', 'narrow ways'");
    }
}

TEST_CASE("enumeration lists each legal, canonical design once") {
    CHECK(all_designs(helpers::cache_space(), 85)->size() == 85);
    CHECK(!all_designs(helpers::cache_space(), 84));
    CHECK(!all_designs(package_space(), 1000));

    struct Stack {
        std::vector<int> dies;
    };
    Space<Stack> stacks{field("dies", &Stack::dies, list(1, 3, integer(1, 3)))};
    CHECK(all_designs(stacks, 100)->size() == 3 + 9 + 27);
    stacks.canonical_form([](Stack& stack) { std::ranges::sort(stack.dies); });
    CHECK(all_designs(stacks, 100)->size() == 3 + 6 + 10);
}

TEST_CASE("enumeration prunes by rules on early slots") {
    auto space = helpers::cube(30, Range::boolean());
    for (std::size_t i = 1; i < 30; ++i)
        space.add_rule({"equal", [i](const Point& p) { return p[i] == p[0]; }, i});
    CHECK(all_designs(space, 10)->size() == 2);
}

TEST_CASE("a neighbour is a different design made of declared values") {
    const auto space = package_space();
    Rng rng{3};
    Point point = space.sample(rng);
    for (int i = 0; i < 2000; ++i) {
        const Point next = space.neighbour(point, rng);
        REQUIRE(next != point);
        REQUIRE(!space.schema().fault(next));
        space.schema().require_complete(next);
        point = next;
    }
}

TEST_CASE("shrinking a list can remove any element, and keeps the others in order") {
    struct Row {
        std::vector<int> items;
    };
    const Space<Row> space{field("items", &Row::items, list(0, 4, integer(1, 9)))};
    Rng rng{4};
    std::set<std::vector<int>> results;
    for (int i = 0; i < 50; ++i) {
        Point point = space.encode({{1, 2, 3}});
        resize_list(space.schema()[0], point, rng, false);
        results.insert(space.decode(point).items);
    }
    CHECK(results == std::set<std::vector<int>>{{1, 2}, {1, 3}, {2, 3}});
}

TEST_CASE("a space's own moves replace the generic ones, also in a copy") {
    std::optional original{helpers::cache_space()};
    original->move("double", [](Cache& cache, Rng&) { cache.kib *= 2; });
    const auto space = *original;
    original.reset();
    Rng rng{5};
    CHECK(space.decode(space.neighbour(space.encode({2, 64}), rng)) == Cache{2, 128});
    CHECK(space.decode(space.neighbour(space.encode({2, 256}), rng)) == Cache{2, 256});
}

}  // namespace space_test

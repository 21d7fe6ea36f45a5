#include <dsekit/io/rules.hpp>
#include <dsekit/space/size.hpp>

#include "helpers/errors.hpp"

#include <unordered_map>
#include <unordered_set>

namespace rules_test {
namespace {

using namespace dsekit;

/// Whether `expression` is true where a = 6, `link-latency` = 2.5, tiles[1].size = 4 and policy = 'lru'.
bool holds(const std::string& expression) {
    const std::array names{"a", "link-latency", "tiles[1].size", "policy"};
    const std::array values{6.0, 2.5, 4.0, text_code("lru")};
    const Formula formula = parse_condition(expression, [&](std::string_view name) {
        const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
        if (index == names.size()) throw unknown("parameter", name, names);
        return name == "policy" ? Symbol{index, {"lru", "fifo"}, false} : Symbol{index};
    });
    return calculate(formula, [&](std::size_t variable) { return values[variable]; }) == 1;
}

std::string repeated(std::string_view piece, int times) {
    std::string text;
    for (int i = 0; i < times; ++i) text += piece;
    return text;
}

TEST_CASE("expressions read as they do in Python") {
    for (const char* expression : {"1 + 2 * a == 13",
                                   "a - 2 - 1 == 3",
                                   "a / 4 / 3 == .5",
                                   "a // 4 == 1",
                                   "-a % 4 == 2",
                                   "2 ^ 3 ^ 2 == 512",
                                   "-2 ** 2 == -4",
                                   "2 ^ -1 == 0.5",
                                   "1 < a <= 6 < 1e1",
                                   "a > 9 or a > 5 and a < 7",
                                   "not a < 3",
                                   "!(a < 3) && true",
                                   "a in [1, 2 * 3,]",
                                   "a not in (1, 2)",
                                   "a in[6]",
                                   "a\u00A0>\u00A05\u00A0and a",
                                   "policy == 'lru'",
                                   "policy != \"fifo\"",
                                   "policy in ['fifo', 'lru']",
                                   "`link-latency` * 2 == 5",
                                   "tiles[1].size == 4",
                                   "min(a, 3, 9) + max(a, 1) == 9",
                                   "abs(1 - a) == 5",
                                   "log2(tiles[1].size) % 1 == 0",
                                   "ceil(a / 4) + floor(2.5) + round(2.6) + sqrt(4) == 9",
                                   "(a > 1) + (a > 2) + (a > 9) == 2",
                                   "a",
                                   "0.1 * 3 <= 0.3",
                                   "0.3 % 0.1 == 0",
                                   "floor(0.3 / 0.1) == 3",
                                   "1e15 + 1 != 1e15"}) {
        CAPTURE(std::string{expression});
        CHECK(holds(expression));
        CHECK_FALSE(holds(concat("not (", expression, ")")));
    }
    for (const char* undefined : {"a % 0 == 0", "a / 0 > 1", "sqrt(-a) < 1", "min(log2(0), 1) <= 1"})
        CHECK_FALSE(holds(undefined));
    CHECK(holds("a" + repeated(" + a", 20'000) + " > 0"));
}

TEST_CASE("a fault in an expression is pointed at") {
    CHECK_REFUSED(holds("a < polcy"),
                  "\"a < polcy\", column 5: unknown parameter 'polcy'; did you mean 'policy'?");
    CHECK_REFUSED(holds("link-latency < 2"), "backticks: `link-latency`");
    CHECK_REFUSED(holds("policy == lru"), "write the value in quotes, as 'lru'");
    CHECK_REFUSED(holds("policy == 'LRU'"), "column 11: unknown policy value 'LRU'; did you mean 'lru'?");
    CHECK_REFUSED(holds("policy == 1"), "'policy' is text, but is compared with a number");
    CHECK_REFUSED(holds("policy + 1 < 2"), "takes only ==, != and in");
    CHECK_REFUSED(holds("a = 6"), "column 3: expected an operator, found '='; compare with '=='");
    CHECK_REFUSED(holds("a * 2"), "expected a comparison");
    CHECK_REFUSED(holds("(a < 2"), "column 7: expected ')', found the end");
    CHECK_REFUSED(holds("a <"), "expected a value");
    CHECK_REFUSED(holds(""), "column 1: expected a value");
    CHECK_REFUSED(holds("a < 64k"), "'64k' is not a number");
    CHECK_REFUSED(holds("policy == 'lru"), "never closed");
    CHECK_REFUSED(holds("lg2(a) < 2"), "did you mean 'log2'?");
    CHECK_REFUSED(holds("abs(a, 1) < 2"), "abs takes one argument");
    for (const char* opening : {"(", "-", "not ", "2^", "abs(", "a*a/"}) {
        CHECK_REFUSED(holds(repeated(opening, 100'000) + "a"), "nested more than 64 deep");
    }
    CHECK_REFUSED(holds(repeated("(", 40) + "a" + repeated(" in [0, 1])", 40)), "too large");
}

TEST_CASE("a limit says by how much it is missed") {
    const Metrics metrics{{"area", 15}, {"power", 3}};
    CHECK(limit("area <= 12").excess(metrics) == 0.25);
    CHECK(limit("20 > area").excess(metrics) == -0.25);
    CHECK(limit("area <= 15").excess(metrics) <= 0);
    CHECK(limit("area < 15").excess(metrics) > 0);
    CHECK(limit("area <= 12 and power >= 6").excess(metrics) == 0.75);
    CHECK(limit("area <= 12 or power >= 6").excess(metrics) == 0.25);
    CHECK(limit("not area > 12").excess(metrics) == 0.25);
    CHECK(limit("area <= power").excess(metrics) == 0.8);
    CHECK_REFUSED(limit("aera <= 1").excess(metrics), "unknown metric 'aera'");
}

FlatSpace integers(std::size_t count, std::int64_t low, std::int64_t high) {
    return FlatSpace{
        Schema{{Parameter::array("x", count, Parameter::scalar("", Range::integer(low, high)))}}};
}

std::string joined(std::string_view between, int first, int last) {
    std::string text;
    for (int i = first; i <= last; ++i) text += concat(i == first ? "" : between, "x[", i, "]");
    return text;
}

/// Draws without the retries of FlatSpace::sample, and requires each to be legal.
std::vector<Point> draws(const FlatSpace& space, std::size_t count) {
    Rng rng{1};
    std::vector<Point> points(count);
    std::ranges::generate(points, [&] { return space.draw(rng); });
    REQUIRE(std::ranges::none_of(points,
                                 [&](const Point& point) { return space.broken_rule(point) != nullptr; }));
    return points;
}

double mean_of(const std::vector<Point>& points, std::size_t slot) {
    double total = 0;
    for (const Point& point : points) total += point[slot];
    return total / static_cast<double>(points.size());
}

std::string random_number(Rng& rng, int depth) {
    const std::array leaves{"a", "b", "c", "d", "a", "b", "value_or(d, 1)", "0", "2", "3", "12", "0.5"};
    const std::array operators{" + ", " - ", " * ", " * ", " / ", " % ", " // ", " ^ "};
    const std::array functions{"abs(", "-(", "log2(", "sqrt(", "ceil(", "min(b, ", "max(c, "};
    if (depth == 0 || rng.chance(0.2)) return rng.pick(leaves);
    const std::string operand = random_number(rng, depth - 1);
    if (rng.chance(0.25)) return rng.pick(functions) + operand + ')';
    const char* const symbol = rng.pick(operators);
    return concat('(', operand, symbol, random_number(rng, depth - 1), ')');
}

std::string random_rule(Rng& rng, int depth) {
    const std::array relations{" == ", " == ", " != ", " < ", " <= ", " >= "};
    const std::array connectives{" or ", " and ", " and not "};
    const bool compound = depth > 0 && rng.chance(0.4);
    std::string text = '(' + (compound ? random_rule(rng, depth - 1) : random_number(rng, 2));
    text += compound ? rng.pick(connectives) : rng.pick(relations);
    return text + (compound ? random_rule(rng, depth - 1) : random_number(rng, 1)) + ')';
}

TEST_CASE("the solver lists exactly the designs that trying all of them finds") {
    const FlatSpace free{Schema{{Parameter::scalar("a", Range::integer(-3, 8)),
                                 Parameter::scalar("b", Range::integer(2, 12, 2)),
                                 Parameter::scalar("c", Range::choice({3, 0.1, 0, 12})),
                                 Parameter::scalar("d", Range::integer(0, 4)).when(condition("a > 2"))}}};
    const std::vector<Point> grid = *all_designs(free, 10'000);
    Rng rng{3};
    int refused = 0;
    for (int trial = 0; trial < 1500; ++trial) {
        const std::vector<std::string> texts{random_rule(rng, 2), random_rule(rng, 1)};
        CAPTURE(texts[0] + ", " + texts[1]);
        FlatSpace tried = free;
        tried.restrict_to(grid, "in the grid");
        FlatSpace solved = free;
        try {
            require(tried, texts);
        } catch (const InputError&) {
            ++refused;
            CHECK_REFUSED(require(solved, texts), "no design satisfies");
            continue;
        }
        require(solved, texts);
        const std::vector<Point> expected = *all_designs(tried, 10'000);
        const std::vector<Point> found = *solved.solver().all(10'000);
        using Set = std::unordered_set<Point, PointHash>;
        REQUIRE(found.size() == expected.size());
        REQUIRE(Set(found.begin(), found.end()) == Set(expected.begin(), expected.end()));
        draws(solved, 3);
        Point repaired = *solved.solver().near(rng.pick(grid), rng);
        solved.settle(repaired, rng);
        REQUIRE(solved.broken_rule(repaired) == nullptr);
    }
    CHECK(refused > 100);
    CHECK(refused < 1200);
}

TEST_CASE("tile sizes that multiply to an extent are counted, and drawn uniformly") {
    FlatSpace space = integers(5, 1, 4096);  // One in 6 * 10^14 is legal.
    require(space, {joined(" * ", 0, 4) + " == 4096"});
    CHECK(all_designs(space, 10'000)->size() == 1820);  // 16 choose 4
    CHECK_FALSE(all_designs(space, 1819));

    FlatSpace nested = integers(3, 1, 1'000'000'000);
    require(nested, {"x[1] % x[2] == 0", "x[0] % x[1] == 0", "10^9 % x[0] == 0"});
    CHECK(all_designs(nested, 100'000)->size() ==
          220 * 220);  // (12 choose 3) for the twos, and for the fives

    require(space, {"x[0] * x[1] <= 4", "x[2] % x[3] == 0"});
    std::unordered_map<Point, int, PointHash> counts;
    const std::size_t legal = all_designs(space, 10'000)->size();
    for (const Point& point : draws(space, 50 * legal)) ++counts[point];
    CHECK(counts.size() == legal);
    double chi_square = 0;
    for (const auto& [point, count] : counts) chi_square += (count - 50) * (count - 50) / 50.0;
    CHECK(chi_square < 1.3 * static_cast<double>(legal));
}

TEST_CASE("draws are well spread where the legal designs are too many to list") {
    SUBCASE("a tight budget") {
        FlatSpace space = integers(16, 0, 1000);
        require(space, {joined(" + ", 0, 15) + " <= 170"});
        const auto points = draws(space, 400);
        for (const std::size_t slot : {0, 7, 15})
            CHECK(mean_of(points, slot) == doctest::Approx(10).epsilon(0.2));
    }
    SUBCASE("an exact sum") {
        FlatSpace space = integers(10, 0, 1'000'000);
        require(space, {joined(" + ", 0, 9) + " == 1000"});
        const auto points = draws(space, 200);
        for (const std::size_t slot : {0, 9})
            CHECK(mean_of(points, slot) == doctest::Approx(100).epsilon(0.25));
    }
    SUBCASE("an order") {
        FlatSpace space = integers(15, 0, 159);
        require(space, {joined(" < ", 0, 14)});
        const auto points = draws(space, 400);
        CHECK(mean_of(points, 3) == doctest::Approx(39).epsilon(0.2));
        CHECK(mean_of(points, 11) == doctest::Approx(120).epsilon(0.1));
    }
    SUBCASE("reals that sum to one") {
        FlatSpace space{Schema{{Parameter::array("x", 3, Parameter::scalar("", Range::real(0.1, 0.9)))}}};
        require(space, {joined(" + ", 0, 2) + " == 1"});
        CHECK(mean_of(draws(space, 200), 0) == doctest::Approx(1.0 / 3).epsilon(0.03));
    }
    SUBCASE("a small ball of reals") {
        FlatSpace space{Schema{{Parameter::array("x", 3, Parameter::scalar("", Range::real(-1e4, 1e4)))}}};
        require(space, {"(x[0] - 5)^2 + x[1]^2 + x[2]^2 <= 1"});
        const auto points = draws(space, 400);
        CHECK(mean_of(points, 0) == doctest::Approx(5).epsilon(0.02));
        const auto in_the_core = [](const Point& p) { return std::hypot(p[0] - 5, p[1], p[2]) < 0.794; };
        CHECK(std::ranges::count_if(points, in_the_core) == doctest::Approx(200).epsilon(0.15));
    }
}

TEST_CASE("a rule may span hundreds of parameters") {
    for (const char* bound : {" <= 1000", " <= 150", " == 150"}) {
        FlatSpace space = integers(200, 0, 9);
        require(space, {joined(" + ", 0, 199) + bound});
        Rng rng{1};
        CHECK(space.broken_rule(space.draw(rng)) == nullptr);
    }
}

TEST_CASE("a space too large to list is still sized") {
    FlatSpace space = integers(16, 1, 4096);
    require(space, {joined(" * ", 0, 4) + " == 4096", joined(" * ", 5, 9) + " == 4096",
                    joined(" * ", 10, 14) + " == 4096", "x[0] != x[5]"});
    // 523,276 of the 1820^2 pairs have the same first factor: the sum of (k + 3 choose 3)^2 up to k = 12.
    const double expected = (1820.0 * 1820 - 523'276) * 1820 * 4096;
    CHECK(std::pow(10, size_of(space).log10_designs) == doctest::Approx(expected).epsilon(0.02));
}

TEST_CASE("a repair changes little") {
    FlatSpace space{Schema{{Parameter::array("x", 6, Parameter::scalar("", Range::integer(0, 1'000'000))),
                            Parameter::scalar("v", Range::real(0, 1))}}};
    require(space, {"x[0] * x[1] * x[2] == 720720", "x[3] % 1000 == 0", "x[4] * v <= 10"});
    Rng rng{1};
    const Point legal{60, 12, 1001, 5000, 30, 7, 0.3};
    CHECK(space.solver().near(legal, rng) == legal);
    for (int i = 0; i < 20; ++i) {
        const Point repaired = *space.solver().near({120, 12, 1001, 5400, 40, 7, 0.3}, rng);
        CHECK(space.broken_rule(repaired) == nullptr);
        CHECK(repaired[3] == 5000);
        CHECK(repaired[5] == 7);
        CHECK((repaired[0] == 120 || repaired[1] == 12 || repaired[2] == 1001));
        CHECK(((repaired[4] == 33 && repaired[6] == 0.3) || (repaired[4] == 40 && repaired[6] > 0.2499)));
    }
}

TEST_CASE("a rule on a parameter that does not apply is met, and a condition on one is not") {
    FlatSpace space{
        Schema{{Parameter::scalar("prefetcher", Range::choice({"none", "stride"})),
                Parameter::scalar("degree", Range::integer(1, 4)).when(condition("prefetcher != 'none'")),
                Parameter::scalar("throttle", Range::boolean()).when(condition("degree != 3"))}}};
    require(space, {"degree >= 3"});
    CHECK(listed(*all_designs(space, 100),
                 [&](const Point& point) { return '(' + space.schema().text(point) + ')'; }) ==
          "(prefetcher=none), (prefetcher=stride, degree=3), (prefetcher=stride, degree=4, throttle=false), "
          "(prefetcher=stride, degree=4, throttle=true)");
    require(space, {"value_or(degree, 0) == 3"});
    CHECK(all_designs(space, 100)->size() == 1);
}

TEST_CASE("rules that conflict are named, and the others are not") {
    FlatSpace space = integers(6, 1, 1'000'000);
    CHECK_REFUSED(require(space, {"x[0] < x[1]", "x[2] > 2e6"}), "no design satisfies the rule 'x[2] > 2e6'");
    CHECK_REFUSED(require(space, {"x[0] * x[1] == 1024", "x[2] < x[0]", "x[1] % 3 == 0", "x[5] > 3"}),
                  "no design satisfies these rules together: 'x[0] * x[1] == 1024', 'x[1] % 3 == 0'");
    CHECK_REFUSED(require(space, {"x[0] < x[1]", "x[4] < x[5]", "x[1] < x[0]"}),
                  "these rules together: 'x[0] < x[1]', 'x[1] < x[0]'");
    CHECK_REFUSED(require(space, {"1 > 2"}), "the rule '1 > 2'");
    CHECK(space.rules().empty());
}

}  // namespace
}  // namespace rules_test

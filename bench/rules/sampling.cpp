// What it costs to draw and repair designs under rules that random designs almost never meet.
#include <dsekit/io/rules.hpp>

#include <fmt/core.h>

#include <ctime>
#include <unordered_set>

namespace {

using namespace dsekit;

struct Case {
    std::string name;
    std::vector<Parameter> parameters{};
    std::vector<std::string> rules{};
};

Parameter integers(std::string name, std::size_t count, std::int64_t low, std::int64_t high) {
    return Parameter::array(std::move(name), count, Parameter::scalar("", Range::integer(low, high)));
}

std::string joined(std::string_view name, std::string_view between, int count) {
    std::string text;
    for (int i = 0; i < count; ++i) text += concat(i == 0 ? "" : between, name, '[', i, ']');
    return text;
}

/// The seven loops of a convolution, each split over four levels: registers, the array, a buffer and DRAM.
Case convolution(std::string name, int buffer_words, int least_busy) {
    Case mapping{std::move(name)};
    std::string busy = "1";
    for (const auto& [loop, extent] :
         {std::pair{"n", 16}, {"k", 512}, {"c", 256}, {"p", 56}, {"q", 56}, {"r", 3}, {"s", 3}}) {
        mapping.parameters.push_back(integers(loop, 4, 1, extent));
        mapping.rules.push_back(concat(joined(loop, " * ", 4), " == ", extent));
        busy += concat(" * ", loop, "[1]");
    }
    const auto words = [](int levels) {
        const auto tile = [&](std::string_view loop) { return joined(loop, "*", levels); };
        return fmt::format("{1}*{2}*{5}*{6} + {0}*{1}*{3}*{4} + {0}*{2}*({3}+{5}-1)*({4}+{6}-1)", tile("n"),
                           tile("k"), tile("c"), tile("p"), tile("q"), tile("r"), tile("s"));
    };
    mapping.rules.push_back(concat(least_busy, " <= ", busy, " <= 1024"));
    mapping.rules.push_back(words(1) + " <= 512");
    mapping.rules.push_back(concat(words(3), " <= ", buffer_words));
    return mapping;
}

std::vector<Case> cases() {
    return {
        {"5 factors of 4096", {integers("x", 5, 1, 4096)}, {joined("x", " * ", 5) + " == 4096"}},
        {"4 nested tiles of 720720",
         {integers("x", 4, 1, 1'000'000)},
         {"720720 % x[0] == 0", "x[0] % x[1] == 0", "x[1] % x[2] == 0", "x[2] % x[3] == 0"}},
        {"8 factors of 720720", {integers("x", 8, 1, 720'720)}, {joined("x", " * ", 8) + " == 720720"}},
        convolution("convolution mapping", 1 << 20, 1),
        convolution("the same, tight", 4096, 1024),
        {"16 shares of at most 170", {integers("x", 16, 0, 1000)}, {joined("x", " + ", 16) + " <= 170"}},
        {"16 shares of exactly 170", {integers("x", 16, 0, 1000)}, {joined("x", " + ", 16) + " == 170"}},
        {"100 shares of at most 1000", {integers("x", 100, 0, 1000)}, {joined("x", " + ", 100) + " <= 1000"}},
        {"15 rising sizes", {integers("x", 15, 1, 1000)}, {joined("x", " < ", 15)}},
    };
}

double cpu_ms() { return 1e3 * static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

void measure(const Case& problem) {
    constexpr std::size_t count = 500;
    Rng rng{1};
    FlatSpace space{Schema{problem.parameters}};
    const double start = cpu_ms();
    require(space, problem.rules);
    space.draw(rng);
    const double ready = cpu_ms();
    std::vector<Point> points(count);
    std::ranges::generate(points, [&] { return space.draw(rng); });
    const double drawn = cpu_ms();
    const std::unordered_set<Point, PointHash> distinct{points.begin(), points.end()};
    for (std::size_t i = 0; i < count; ++i)
        points.push_back(*space.solver().near(space.neighbour(points[i], rng), rng));
    const double repaired = cpu_ms();
    const auto illegal = std::ranges::count_if(
        points, [&](const Point& point) { return space.broken_rule(point) != nullptr; });
    fmt::print("{:28}{:10.1f}{:10.1f}{:11.1f}{:10}{:9}\n", problem.name, ready - start,
               1e3 * (drawn - ready) / count, 1e3 * (repaired - drawn) / count, distinct.size(), illegal);
}

}  // namespace

int main() try {
    fmt::print("{:28}{:>10}{:>10}{:>11}{:>10}{:>9}\n", "500 draws and repairs", "setup ms", "draw us",
               "repair us", "distinct", "illegal");
    for (const Case& problem : cases()) measure(problem);
} catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    return 1;
}

// Rules written as expressions are solved, so a search works where almost no random design is legal.
#include <dsekit/dsekit.hpp>
#include <dsekit/io/rules.hpp>

#include <iostream>

/// One loop of 65,536 steps, split over four levels.
struct Tiling {
    int registers;
    int lanes;
    int buffer;
    int memory;
};

namespace {

dsekit::Metrics simulate(const Tiling& t) {
    return {{"cycles", 65536.0 / t.lanes + 200.0 * t.memory + 4.0 * t.memory * t.buffer},
            {"area", t.lanes * (8.0 + t.registers + 0.1 * t.registers * t.buffer)}};
}

}  // namespace

int main() try {
    const auto factor = dsekit::integer(1, 65536);
    dsekit::Space<Tiling> space{
        field("registers", &Tiling::registers, factor), field("lanes", &Tiling::lanes, factor),
        field("buffer", &Tiling::buffer, factor), field("memory", &Tiling::memory, factor)};
    require(space, {"registers * lanes * buffer * memory == 65536", "registers <= 32", "lanes % 4 == 0"});

    const auto result = search(space, simulate, dsekit::Nsga2{{.population = 16}},
                               {.budget = 100, .limits = {dsekit::limit("area <= 4000")}});
    for (const auto& [trial, tiling, metrics, report] : result.front) {
        std::cout << tiling.lanes << " lanes: " << metrics["cycles"] << " cycles, area " << metrics["area"]
                  << '\n';
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

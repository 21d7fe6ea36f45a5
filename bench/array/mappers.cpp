// CPU time of the simulator and the mappers, and the quality of the default mapper against the genetic one.

#include "../../test/domains/array/fixtures.hpp"
#include "../../test/domains/array/plain.hpp"

#include <sys/resource.h>

#include <ctime>
#include <iostream>

namespace {

using namespace array_fixtures;

struct Timed {
    double seconds;
    double result;
};

template <std::invocable Action>
Timed timed(Action action) {
    const std::clock_t start = std::clock();
    const double result = action();
    return {static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC, result};
}

/// A whole evaluation, with its latency x energy.
Timed evaluated(std::string_view task, const Design& design, const Mends& model, Mapper mapper) {
    return timed([&] {
        const Report report = ArrayEvaluator{task_named(task), {model, mapper}}.report(design);
        return static_cast<double>(report.latency_cycles) * report.energy.total();
    });
}

void time_models(std::string_view task, const Design& design, Mapper mapper) {
    const double published = evaluated(task, design, Mends::published(), mapper).seconds;
    const double physical = evaluated(task, design, Mends::physical(), mapper).seconds;
    std::cout << task << ", " << to_string(design) << ", " << name_of(mapper) << ": published "
              << rounded(published, 2) << " s, physical " << rounded(physical, 2) << " s (x"
              << rounded(physical / published, 2) << ")\n"
              << std::flush;
}

void time_plain_simulator() {
    const Machine machine{task_named("512tops"), beacon_512(), Mends::published()};
    PlainSimulator plain{machine};
    Rng rng{0};
    double seconds = 0;
    for (int i = 0; i < 120; ++i)
        seconds += timed([&] { return plain.run(random_mapping(machine, rng)).product(); }).seconds;
    std::cout << "operation by operation, 100 x the time of 120 mappings: " << rounded(100 * seconds, 2)
              << " s\n";
}

/// The mapper alone, without pricing the tiles, which is the same for all.
Timed mapped(const Machine& machine, Mapper mapper) {
    return timed([&] {
        Simulator simulator{machine};
        return simulator.run(find_mapping(simulator, mapper)).product();
    });
}

/// The default mapper's time and latency x energy, over those of the genetic one.
std::vector<Timed> compared(const Mends& model, std::size_t designs, Rng& rng) {
    std::vector<Timed> ratios;
    for (std::size_t i = 0; i < designs; ++i) {
        const Machine machine{task_named(task_names.at(i % task_names.size())), random_design(rng, 32, 4),
                              model};
        const Timed genetic = mapped(machine, Mapper::genetic);
        const Timed refined = mapped(machine, Mapper::refined);
        ratios.push_back({refined.seconds / genetic.seconds, refined.result / genetic.result});
    }
    return ratios;
}

/// On random designs, which the mapper's settings were not chosen on: ten, and then fifty more.
void compare_mappers(const Mends& model) {
    Rng rng{2028};
    for (const std::size_t designs : {10U, 50U}) {
        std::vector<Timed> ratios = compared(model, designs, rng);
        std::cout << model_name(model) << ", refined over genetic on " << designs << " designs\n";
        for (const auto& [name, figure, digits] :
             {std::tuple{"latency x energy", &Timed::result, 7}, std::tuple{"time", &Timed::seconds, 2}}) {
            std::ranges::sort(ratios, {}, figure);
            std::cout << "  " << name << ':';
            for (const Timed& ratio : ratios) std::cout << ' ' << rounded(ratio.*figure, digits);
            std::cout << '\n' << std::flush;
        }
    }
}

}  // namespace

int main() {
    time_plain_simulator();
    for (const Mapper mapper : {Mapper::genetic, Mapper::refined}) {
        time_models("64tops", design_of("w16/8 o16/8", 16, 32, 8, 64), mapper);
        time_models("512tops", beacon_512(), mapper);
        time_models("2048tops", design_of("w32/16x25 o32/16x6 o32/32", 64, 128, 16), mapper);
    }
    compare_mappers(Mends::published());
    compare_mappers(Mends::physical());
    time_models("2048tops", design_of("w32/8x256", 64, 128, 16, 1), Mapper::refined);
    time_models("2048tops", design_of("w32/8x256", 64, 128, 64, 1), Mapper::refined);
    const Timed largest =
        evaluated("2048tops", design_of("w32/8x256", 64, 128, 16, 1), Mends::published(), Mapper::genetic);
    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    std::cout << "256 chiplets, TP 16, micro-batch 1, genetic, published: " << rounded(largest.seconds, 2)
              << " s\npeak memory: " << usage.ru_maxrss / 1024 << " MiB\n";
}

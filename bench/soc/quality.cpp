// bench_soc_quality [KEY=VALUE]...: the hypervolume of `guided` after 30 evaluations over that of NSGA-II
// after 700, on each built-in workload. The keys are those of Conditions.

#include <dsekit/catalog/settings.hpp>
#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/search/search.hpp>

#include "soc/board.hpp"

#include <fmt/core.h>

#include <ctime>

namespace {

using namespace dsekit;

struct Conditions {
    std::string platform;
    double energy_noise = 0;
    bool perturb = false;
    bool unlike = false;
    std::size_t seeds = 11;
    std::size_t budget = 30;
    std::size_t jobs = 1;
};

/// Throws InputError for an unknown key.
Conditions read_conditions(std::span<char*> arguments) {
    OptionTable<Conditions> table;
    table.add("platform", &Conditions::platform, "a platform file; by default Meteor Lake")
        .add("energy_noise", &Conditions::energy_noise, "seen by the policies, but not in the score")
        .add("perturb", &Conditions::perturb, "another perturbation for each seed")
        .add("unlike", &Conditions::unlike, "evaluate on boards::Unlike, not the simulator")
        .add("seeds", &Conditions::seeds, "they count from 1")
        .add("budget", &Conditions::budget, "of guided")
        .add("jobs", &Conditions::jobs, "of guided");
    json::value settings = json::object{};
    for (const char* argument : arguments) add_setting(settings.get_object(), argument);
    require_known(JsonView{settings}, table.infos());
    return table.read(JsonView{settings});
}

soc::PlatformModel platform_of(const Conditions& given) {
    if (given.platform.empty()) return soc::meteor_lake();
    const json::value file = read_json(given.platform);
    return soc::read_platform(JsonView{file});
}

using Machine = std::function<Evaluation<soc::Trace>(const soc::Design&)>;

/// What the designs that a search returned really cost, less any that are then dominated.
CostMatrix true_front(const Result<soc::Design>& result, const Machine& exact) {
    Archive front;
    for (const auto& solution : result.front) {
        const soc::Trace trace = *exact(solution.design).report;
        front.insert(solution.trial, std::array{trace.latency_ms, *trace.energy_j});
    }
    return front.costs();
}

/// The reference point is 1.1 times the worst values over both fronts.
double hypervolume_ratio(const CostMatrix& ours, const CostMatrix& theirs) {
    const std::array reference{1.1 * std::max(ours[ours.size() - 1][0], theirs[theirs.size() - 1][0]),
                               1.1 * std::max(ours[0][1], theirs[0][1])};
    return hypervolume(ours, reference) / hypervolume(theirs, reference);
}

void compare(const soc::Network& network, const Conditions& given) {
    std::vector<double> ratios;
    double slowest = 0;
    for (std::size_t seed = 1; seed <= given.seeds; ++seed) {
        const auto perturb = given.perturb ? std::optional{seed} : std::nullopt;
        const soc::Simulator noisy{
            network.build(),
            platform_of(given),
            {.energy_noise = given.energy_noise, .noise_seed = seed, .perturb = perturb}};
        const soc::MappingSpace space{noisy.scenario()};
        Machine measured = noisy;
        Machine exact = soc::Simulator{network.build(), platform_of(given), {.perturb = perturb}};
        if (given.unlike) measured = exact = boards::Unlike{noisy.scenario()};
        const std::clock_t start = std::clock();
        const auto ours = search(space, measured, soc::guided(space.scenario()),
                                 {.budget = given.budget, .jobs = given.jobs, .seed = seed});
        slowest = std::max(slowest, static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
        const auto theirs = search(space, measured, Nsga2{{.population = 16}}, {.budget = 700, .seed = seed});
        ratios.push_back(hypervolume_ratio(true_front(ours, exact), true_front(theirs, exact)));
    }
    std::ranges::sort(ratios);
    fmt::print(
        "{:<16}median {:.4f}  least {:.4f}  most {:.3f}  at least 1 in {} of {}  slowest run {:.2f} s\n",
        network.name, ratios[ratios.size() / 2], ratios.front(), ratios.back(),
        std::ranges::count_if(ratios, [](double ratio) { return ratio >= 1; }), ratios.size(), slowest);
}

}  // namespace

int main(int count, char** arguments) try {
    const Conditions given = read_conditions({arguments + 1, arguments + count});
    for (const soc::Network& network : soc::networks) compare(network, given);
} catch (const std::exception& error) {
    std::fputs(concat(error.what(), '\n').c_str(), stderr);
    return 1;
}

// dsekit's side of compare.py, for the measurements that the command cannot make. It prints numbers.
//
//     nsga2-time POPULATION SEED                    CPU seconds for an evaluation, over a run of ZDT1
//     nsga2-population PROBLEM SEED                 the costs of the final population, a design on each line
//     tpe-time reals|choices OBJECTIVES TRIALS SEED CPU seconds for a trial, after so many random ones
//     tpe-failures axis|diagonal SEED               how many of trials 101 to 200 fail

#include <dsekit/domains/synthetic/synthetic.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/tpe.hpp>
#include <dsekit/search/search.hpp>

#include <ctime>
#include <iostream>

namespace {

using namespace dsekit;

constexpr std::size_t nsga2_budget = 25'000;

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

FlatSpace array_of(std::size_t length, const Range& range) {
    return FlatSpace{Schema{{Parameter::array("x", length, Parameter::scalar("", range))}}};
}

double sum_of(const Point& x) { return std::accumulate(x.begin(), x.end(), 0.0); }

double sphere(const Point& x) {
    return std::accumulate(x.begin(), x.end(), 0.0,
                           [](double sum, double v) { return sum + (v - 0.3) * (v - 0.3); });
}

/// Includes evaluating, and keeping every trial and the front. As for pagmo, the result is freed afterwards.
double nsga2_time(std::size_t population, std::uint64_t seed) {
    const synthetic::Problem problem{synthetic::Function::zdt1};
    const double start = cpu_seconds();
    const auto result = search(problem.space(), problem, Nsga2{{.population = population}},
                               {.budget = nsga2_budget, .seed = seed});
    return (cpu_seconds() - start) / static_cast<double>(result.evaluations);
}

void print_nsga2_population(std::string_view name, std::uint64_t seed) {
    const synthetic::Problem problem{synthetic::function_named(name)};
    const SearchOptions options{.budget = nsga2_budget, .seed = seed};
    Study study{problem.space(), Nsga2{{.population = 100}}, options};
    drive(study, problem, options);
    for (const std::size_t id : study.policy().population())
        std::cout << listed(study.trials()[id].costs) << '\n';
}

double tpe_time(bool reals, std::size_t objectives, std::size_t trials, std::uint64_t seed) {
    constexpr std::size_t warm_up = 2;
    constexpr std::size_t timed = 10;
    Study study{
        reals ? array_of(10, Range::real(0, 1)) : array_of(100, Range::choice({0, 1, 2, 3, 4, 5, 6, 7})),
        Tpe{{.startup = trials}},
        {.budget = trials + warm_up + timed, .seed = seed}};
    double start = 0;
    while (const auto task = study.ask()) {
        Metrics metrics{{"f0", sphere(task->design)}};
        if (objectives == 2) metrics.set("f1", -sum_of(task->design));
        study.tell(task->trial, std::move(metrics));
        if (task->trial + 1 == trials + warm_up) start = cpu_seconds();
    }
    return (cpu_seconds() - start) / timed;
}

/// Half of the space fails, the sphere's centre with it, so the best designs lie on the border.
std::ptrdiff_t tpe_failures(bool diagonal, std::uint64_t seed) {
    Study study{array_of(5, Range::real(0, 1)), Tpe{}, {.budget = 200, .seed = seed}};
    while (const auto task = study.ask()) {
        const Point& x = task->design;
        study.tell(task->trial, (diagonal ? sum_of(x) / 5 : x[0]) < 0.5 ? std::nan("") : sphere(x));
    }
    return std::ranges::count(study.trials() | std::views::drop(100), Status::failed, &Trial::status);
}

}  // namespace

int main(int argc, char** argv) {
    const std::vector<std::string> words(argv + 1, argv + argc);
    const auto number = [&](std::size_t i) { return std::stoul(words.at(i)); };
    if (words.at(0) == "nsga2-time") {
        std::cout << nsga2_time(number(1), number(2)) << '\n';
    } else if (words.at(0) == "nsga2-population") {
        print_nsga2_population(words.at(1), number(2));
    } else if (words.at(0) == "tpe-time") {
        std::cout << tpe_time(words.at(1) == "reals", number(2), number(3), number(4)) << '\n';
    } else {
        std::cout << tpe_failures(words.at(1) == "diagonal", number(2)) << '\n';
    }
}

// The cross-layer model's speed, the solver's, and how near each policy comes to the proved optimum.
// Usage: bench_crosslayer_search speed|exact|policies|annealing [SEEDS]

#include <dsekit/catalog/crosslayer.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>
#include <dsekit/search/search.hpp>

#include <fmt/format.h>

#include <ctime>
#include <iostream>

namespace {

using namespace dsekit::crosslayer;
using dsekit::AnyPolicy;
using dsekit::model_name;

constexpr std::array models{Mends::published(), Mends::physical()};

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

double median(std::vector<double> values) {
    std::ranges::sort(values);
    return values[values.size() / 2];
}

struct Suite {
    std::string_view name;
    bool other_shapes;
    bool perturb;
};

constexpr std::array<Suite, 4> suites{{{"paper", false, false},
                                       {"perturbed", false, true},
                                       {"other shapes", true, false},
                                       {"both", true, true}}};

/// The paper's 24 problems, or as many with sides from 24 to 8192 and weights from 0.1 to 1, each
/// log-uniform.
std::vector<Problem> problems_of(const Suite& suite, const Mends& mends) {
    dsekit::Rng rng{1};
    const auto between = [&](double low, double high) { return low * std::pow(high / low, rng.uniform()); };
    const auto side = [&] { return static_cast<Count>(between(24, 8192)); };
    std::vector<Problem> problems;
    for (const Benchmark& benchmark : benchmarks) {
        for (const Profile& profile : profiles) {
            Problem& problem = problems.emplace_back(Problem{{{benchmark.gemm}}, profile.weights, mends});
            if (suite.perturb) problem.technology = perturbed({}, problems.size());
            if (!suite.other_shapes) continue;
            problem.workload = {{{side(), side(), side()}}};
            for (const Figure& figure : figures) problem.weights.*figure.of = between(0.1, 1);
        }
    }
    return problems;
}

void time_evaluations() {
    for (const Mends& mends : models) {
        double seconds = 0;
        double checksum = 0;
        std::vector<Design> designs(100'000);
        for (dsekit::Rng rng{1}; const Benchmark& benchmark : benchmarks) {
            const Model model{{.workload = {{benchmark.gemm}}, .mends = mends}};
            std::ranges::generate(designs, [&] {
                return random_design(model.problem().scope(), model.hardware().library(), rng);
            });
            const double start = cpu_seconds();
            for (const Design& design : designs) checksum += model(design).metrics["score"];
            seconds += cpu_seconds() - start;
        }
        const auto count = static_cast<double>(designs.size() * benchmarks.size());
        fmt::print("{:9}  {:.2f} us an evaluation, with its rules, metrics and report (mean score {:.4g})\n",
                   model_name(mends), 1e6 * seconds / count, checksum / count);
    }
}

void time_proofs() {
    for (const Mends& mends : models) {
        for (const Suite& suite : suites) {
            std::vector<double> seconds;
            for (const Problem& problem : problems_of(suite, mends)) {
                const double start = cpu_seconds();
                const Solution solution = solve(Model{problem});
                seconds.push_back(cpu_seconds() - start);
                if (suite.name == "paper")
                    fmt::print("  {:9.4f}  {}\n", solution.value, notation(*solution.best));
            }
            fmt::print("{:9}  {:12}  24 proofs in {:.2f} s, the longest {:.2f} s\n", model_name(mends),
                       suite.name, std::accumulate(seconds.begin(), seconds.end(), 0.0),
                       std::ranges::max(seconds));
        }
    }
}

AnyPolicy policy_named(const std::string& name, const dsekit::Space<Design>& space,
                       const Workload& workload) {
    if (name == "guided") return {name, guided(space, workload)};
    if (name == "anneal") return {name, dsekit::Anneal{}};
    if (name == "carbonpath") return {name, dsekit::Anneal{{.schedule = carbonpath_schedule}}};
    if (name == "nsga2") return {name, dsekit::Nsga2{}};
    if (name == "tpe") return {name, dsekit::Tpe{}};
    return {name, dsekit::Random{}};
}

struct Case {
    Model model;
    dsekit::Space<Design> space = space_of(model.problem());
    double optimum = solve(model).value;
};

/// Each problem counts with the median of its seeds.
void compare(const std::vector<Case>& cases, const std::string& policy, std::size_t budget,
             std::size_t seeds) {
    const double start = cpu_seconds();
    std::vector<double> gaps;
    std::vector<double> arrivals;
    for (const auto& [model, space, optimum] : cases) {
        const auto gap_of = [&](double score) { return (score - optimum) / std::abs(optimum); };
        std::vector<double> seed_gaps;
        std::vector<double> seed_arrivals;
        for (std::uint64_t seed = 0; seed < seeds; ++seed) {
            const auto result =
                dsekit::search(space, model, policy_named(policy, space, model.problem().workload),
                               {.budget = budget, .seed = seed});
            const auto first = std::ranges::find_if(
                result.trials, [&](const dsekit::Trial& trial) { return gap_of(trial.costs[0]) <= 0.01; });
            seed_gaps.push_back(gap_of(result.front[0].metrics["score"]));
            seed_arrivals.push_back(first == result.trials.end() ? HUGE_VAL
                                                                 : static_cast<double>(first->id + 1));
        }
        gaps.push_back(median(seed_gaps));
        arrivals.push_back(median(seed_arrivals));
    }
    fmt::print(
        "  {:10} budget {:5}  within 1%: {:2} of {}  gap: median {:6.2f}%, worst {:6.2f}%  median "
        "evaluations to 1%: {:4}  {:.3f} s a run\n",
        policy, budget, std::ranges::count_if(gaps, [](double gap) { return gap <= 0.01; }), gaps.size(),
        100 * median(gaps), 100 * std::ranges::max(gaps), median(arrivals),
        (cpu_seconds() - start) / static_cast<double>(cases.size() * seeds));
    std::cout.flush();
}

void compare_all(std::span<const Suite> chosen,
                 std::initializer_list<std::pair<const char*, std::size_t>> budgets, std::size_t seeds) {
    for (const Mends& mends : models) {
        for (const Suite& suite : chosen) {
            fmt::print("{}, {}\n", model_name(mends), suite.name);
            std::vector<Case> cases;
            for (const Problem& problem : problems_of(suite, mends)) cases.push_back({Model{problem}});
            for (const auto& [policy, budget] : budgets) compare(cases, policy, budget, seeds);
        }
    }
}

}  // namespace

int main(int argc, char** argv) try {
    const std::string part = argc > 1 ? argv[1] : "";
    const std::size_t seeds = argc > 2 ? std::stoul(argv[2]) : 5;
    if (part == "speed") {
        time_evaluations();
    } else if (part == "exact") {
        time_proofs();
    } else if (part == "policies") {
        compare_all(suites, {{"guided", 100}, {"tpe", 100}, {"anneal", 100}, {"nsga2", 100}, {"random", 100}},
                    seeds);
    } else if (part == "annealing") {
        compare_all(std::span{suites}.first(1), {{"anneal", 1000}, {"carbonpath", 75'650}}, seeds);
    } else {
        throw dsekit::unknown("part", part, std::array{"speed", "exact", "policies", "annealing"});
    }
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
}

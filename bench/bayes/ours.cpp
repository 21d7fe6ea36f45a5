// `bench_bayes_ours FUNCTION` prints the median best value after 100 trials, and the milliseconds a trial.
// `bench_bayes_ours stress` measures failures, batches, long runs and wide spaces.

#include <dsekit/domains/synthetic/synthetic.hpp>
#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/tpe.hpp>
#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/search/study.hpp>

#include <fmt/core.h>

#include <ctime>

namespace {

using namespace dsekit;
using synthetic::Function;

struct Experiment {
    std::string name;
    synthetic::Problem problem;
    std::size_t budget;
    std::size_t seeds;
    std::size_t jobs = 1;
    double reference = 1.1;
    PointPredicate fails{};
};

struct Figures {
    double quality;        ///< The best value, or the hypervolume.
    double late_failures;  ///< As a share of the second half of the trials.
    double milliseconds;
};

/// Keeps `jobs` trials pending, and finishes the oldest first.
template <Optimizer Policy>
Figures run(const Experiment& experiment, std::uint64_t seed) {
    const std::clock_t began = std::clock();
    Study study{experiment.problem.space(), Policy{}, {.budget = experiment.budget, .seed = seed}};
    double late_failures = 0;
    while (!study.stopped()) {
        study.ask(experiment.jobs - study.context().pending().size());
        const Trial& trial = study.trials()[study.context().pending().front()];
        if (experiment.fails && experiment.fails(trial.point)) {
            late_failures += trial.id >= experiment.budget / 2 ? 1 : 0;
            study.fail(trial.id, "crashed");
        } else {
            study.tell(trial.id, experiment.problem(trial.point));
        }
    }
    const auto trials = static_cast<double>(experiment.budget);
    const double milliseconds = 1e3 * static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC / trials;
    const CostMatrix front = study.context().front().costs();
    const std::vector reference(front.objectives(), experiment.reference);
    return {front.objectives() == 1 ? front[0][0] : hypervolume(front, reference), 2 * late_failures / trials,
            milliseconds};
}

template <Optimizer Policy>
Figures medians(const Experiment& experiment) {
    std::vector<Figures> runs(experiment.seeds);
    for (std::size_t seed = 0; seed < runs.size(); ++seed) runs[seed] = run<Policy>(experiment, seed);
    const auto median = [&](double Figures::* figure) {
        std::ranges::sort(runs, {}, figure);
        return runs[runs.size() / 2].*figure;
    };
    return {median(&Figures::quality), median(&Figures::late_failures), median(&Figures::milliseconds)};
}

void stress() {
    const synthetic::Problem hartmann{Function::hartmann6};
    const synthetic::Problem zdt1{Function::zdt1, {.variables = 5}};
    const auto low = [](std::size_t slot) {
        return [slot](const Point& point) { return point[slot] < 0.5; };
    };
    const std::vector<Experiment> experiments{
        {"Hartmann-6, failing where x0 < 0.5", hartmann, 200, 11, 1, 0, low(0)},
        {"ZDT1, 5 reals, failing where x1 < 0.5", zdt1, 200, 11, 1, 3, low(1)},
        {"Hartmann-6, 16 jobs", hartmann, 200, 11, 16},
        {"ZDT1, 5 reals", zdt1, 200, 5},
        {"DTLZ2, 6 objectives", synthetic::Problem{Function::dtlz2, {.objectives = 6}}, 200, 3},
        {"ZDT1, 30 reals", synthetic::Problem{Function::zdt1}, 1000, 1},
        {"ZDT1, 800 reals", synthetic::Problem{Function::zdt1, {.variables = 800}}, 200, 1, 1, 7}};
    fmt::print("| Problem | Trials | Seeds | bayes | tpe | Late failures | ms a trial |\n");
    for (const Experiment& experiment : experiments) {
        const Figures ours = medians<Bayes>(experiment);
        fmt::print("| {} | {} | {} | {:.3f} | {:.3f} | {:.0f}% | {:.1f} |\n", experiment.name,
                   experiment.budget, experiment.seeds, ours.quality, medians<Tpe>(experiment).quality,
                   100 * ours.late_failures, ours.milliseconds);
    }
}

}  // namespace

int main(int argc, char** argv) {
    const std::string name = argc > 1 ? argv[1] : "stress";
    if (name == "stress") {
        stress();
    } else {
        const Figures figures =
            medians<Bayes>({name, synthetic::Problem{synthetic::function_named(name)}, 100, 11});
        fmt::print("{} {}\n", figures.quality, figures.milliseconds);
    }
}

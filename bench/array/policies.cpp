// The median, over five seeds, of the best objective after 25 and after 100 evaluations.
// Arguments: TASKS MODELS PERTURB POLICIES, each a list with commas, and then [MAPPER [FIRST_SEED]]. PERTURB
// is "no" or "yes"; with "yes", each seed also perturbs the constants. A line is printed as soon as it is
// known.

#include <dsekit/domains/array/evaluator.hpp>
#include <dsekit/domains/array/guided.hpp>
#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/ppo.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include <ctime>
#include <iostream>
#include <ranges>

namespace {

using namespace dsekit;
using namespace dsekit::chiplet_array;

std::vector<std::string> split(std::string_view list) {
    std::vector<std::string> items;
    for (const auto item : std::views::split(list, ',')) items.emplace_back(item.begin(), item.end());
    return items;
}

/// One of Beacon's tasks, or "own": a user's model, batch and target that no policy was tuned on.
Scenario scenario_named(std::string_view name) {
    if (name != "own") return task_named(name);
    std::vector<Request> requests(64, {.prompt_tokens = 3000, .generated_tokens = 200});
    requests.front() = {.new_tokens = 1024};
    return {{"Llama-3.1-8B", 4096, 32, 8, 128, 14336, true, true}, 300, requests};
}

std::deque<Trial> trials_of(std::string_view policy, const ArraySpace& space, const ArrayEvaluator& evaluate,
                            std::uint64_t seed) {
    const auto run = [&](auto chosen) {
        return search(space, evaluate, std::move(chosen), {.budget = 100, .seed = seed}).trials;
    };
    if (policy == "guided") return run(guided(space));
    if (policy == "random") return run(Random{});
    if (policy == "walk") return run(RandomWalk{});
    if (policy == "bayes") return run(Bayes{});
    if (policy == "ppo") return run(Ppo{});
    throw unknown("policy", policy, std::array{"guided", "random", "walk", "bayes", "ppo"});
}

void measure(const std::string& task, const std::string& policy, ArrayEvaluator::Options options,
             bool perturb, std::uint64_t first_seed) {
    const Scenario scenario = scenario_named(task);
    const ArraySpace space{scenario};
    const std::clock_t start = std::clock();
    std::array<std::vector<double>, 2> best;
    for (std::uint64_t seed = first_seed; seed < first_seed + 5; ++seed) {
        if (perturb) options.perturb = seed;
        double least = HUGE_VAL;
        for (const Trial& trial : trials_of(policy, space, ArrayEvaluator{scenario, options}, seed)) {
            least = std::min(least, trial.costs.at(0));
            if (trial.id == 24 || trial.id == 99) best.at(trial.id == 24 ? 0 : 1).push_back(least);
        }
    }
    std::cout << task << ' ' << model_name(options.model) << (perturb ? " perturbed " : " plain ")
              << name_of(options.mapper) << ' ' << policy;
    for (std::vector<double>& values : best) {
        const std::string each = listed(values, [](double value) { return rounded(value, 3); });
        std::ranges::sort(values);
        std::cout << "  " << rounded(values.at(2), 3) << " (" << each << ')';
    }
    std::cout << "  " << rounded(static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / 5, 2)
              << " s a search\n"
              << std::flush;
}

}  // namespace

int main(int count, char** given) {
    std::vector<std::string> arguments{
        "64tops,512tops,2048tops", "published,physical", "no,yes", "guided,random,bayes,ppo", "refined", "1"};
    std::copy_n(given + 1, std::min(count - 1, 6), arguments.begin());
    for (const std::string& task : split(arguments[0])) {
        for (const std::string& model : split(arguments[1])) {
            for (const std::string& perturb : split(arguments[2])) {
                for (const std::string& policy : split(arguments[3]))
                    measure(task, policy, {model_named<Mends>(model), mapper_named(arguments[4])},
                            perturb == "yes", std::stoull(arguments[5]));
            }
        }
    }
    return 0;
}

#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/grid.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/ppo.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>

namespace dsekit {

namespace detail {

inline PolicyEntry random_entry() {
    return {"random",
            "Random legal designs, none twice",
            {{"walk", "take one random step from each design to the next, by the problem's moves", "false"}},
            [](const PolicyRequest& request) {
                const auto walk = request.settings.find("walk");
                return walk && walk->boolean() ? AnyPolicy{"random", RandomWalk{}}
                                               : AnyPolicy{"random", Random{}};
            }};
}

inline PolicyEntry grid_entry() {
    return policy_entry<Grid>(
        "Every legal design in order; from coarse to fine if the budget is too small",
        OptionTable<Grid::Options>{}.add("resolution", &Grid::Options::resolution,
                                         "makes one sweep, with this many values of each real parameter"));
}

inline PolicyEntry nsga2_entry() {
    using Options = Nsga2::Options;
    return policy_entry<Nsga2>(
        "NSGA-II, for large budgets and cheap evaluations",
        OptionTable<Options>{}
            .add("population", &Options::population,
                 "designs in a generation; 0 for a tenth of the budget, from 8 to 100")
            .add("crossover", &Options::crossover, "chance that two parents are crossed")
            .add("mutation", &Options::mutation, "chance that a slot mutates; by default 1 / slots")
            .add("crossover_index", &Options::crossover_index,
                 "larger keeps children nearer to their parents")
            .add("mutation_index", &Options::mutation_index, "larger makes smaller steps in reals"));
}

inline PolicyEntry tpe_entry() {
    return policy_entry<Tpe>(
        "The tree-structured Parzen estimator, for hundreds to thousands of evaluations",
        OptionTable<Tpe::Options>{}
            .add("startup", &Tpe::Options::startup, "results to collect at random first")
            .add("good", &Tpe::Options::good,
                 "how many results count as good; by default it grows with them, up to 25"));
}

/// Any of its options makes the schedule explicit.
inline PolicyEntry anneal_entry() {
    using Schedule = Anneal::Schedule;
    const auto table =
        OptionTable<Schedule>{}
            .add("start", &Schedule::start,
                 "first temperature of an explicit schedule, in the objective's unit")
            .add("cooling", &Schedule::cooling, "with start: multiplies the temperature after each level")
            .add("steps", &Schedule::steps, "with start: moves in a level")
            .add("end", &Schedule::end, "with start: the temperature at which the search ends");
    auto options = table.infos();
    options.front().default_text.clear();
    return {"anneal", "Simulated annealing, which picks its own temperatures unless given a schedule",
            std::move(options), [table](const PolicyRequest& request) {
                if (request.settings.object().empty()) return AnyPolicy{"anneal", Anneal{}};
                if (!request.settings.find("start"))
                    throw InputError{"anneal: a schedule needs start, the first temperature"};
                return AnyPolicy{"anneal", Anneal{{.schedule = table.read(request.settings)}}};
            }};
}

inline PolicyEntry ppo_entry() {
    using Options = Ppo::Options;
    return policy_entry<Ppo>(
        "Reinforcement learning of which move to make next",
        OptionTable<Options>{}
            .add("patience", &Options::patience,
                 "moves without a gain before going back to the best design; 0 for never")
            .add("rollout", &Options::rollout, "moves between updates")
            .add("epochs", &Options::epochs, "gradient steps in an update")
            .add("hidden", &Options::hidden, "width of the two hidden layers")
            .add("learning_rate", &Options::learning_rate, "Adam's step size")
            .add("clip", &Options::clip, "bound on the change of an action's probability ratio")
            .add("entropy", &Options::entropy, "weight of the entropy bonus")
            .add("discount", &Options::discount, "worth of a reward one move later")
            .add("lambda", &Options::lambda, "decay of generalised advantage estimation"));
}

}  // namespace detail

/// Adds the black-box policies.
inline void add_policies(Catalog& catalog) {
    catalog.add(detail::random_entry());
    catalog.add(detail::grid_entry());
    catalog.add(detail::nsga2_entry());
    catalog.add(detail::tpe_entry());
    catalog.add(detail::anneal_entry());
    catalog.add(detail::ppo_entry());
}

}  // namespace dsekit

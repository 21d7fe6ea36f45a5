#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>

namespace dsekit {

/// Adds the black-box policies.
inline void add_policies(Catalog& catalog) {
    catalog.add(PolicyEntry{"random", "Random legal designs, none twice", {}, [](const PolicyRequest&) {
                                return AnyPolicy{"random", Random{}};
                            }});
    catalog.add(policy_entry<Nsga2>(
        "NSGA-II, for large budgets and cheap evaluations",
        OptionTable<Nsga2::Options>{}
            .add("population", &Nsga2::Options::population,
                 "designs in a generation; 0 for a tenth of the budget, from 8 to 100")
            .add("crossover", &Nsga2::Options::crossover, "chance that two parents are crossed")
            .add("mutation", &Nsga2::Options::mutation, "chance that a slot mutates; by default 1 / slots")
            .add("crossover_index", &Nsga2::Options::crossover_index,
                 "larger keeps children nearer to their parents")
            .add("mutation_index", &Nsga2::Options::mutation_index, "larger makes smaller steps in reals")));
}

}  // namespace dsekit

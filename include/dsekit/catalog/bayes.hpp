#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/optimizers/bayes.hpp>

namespace dsekit {

inline void add_bayes(Catalog& catalog) {
    catalog.add(policy_entry<Bayes>(
        "Bayesian optimisation, for the best design in the fewest evaluations",
        OptionTable<Bayes::Options>{}
            .add("startup", &Bayes::Options::startup,
                 "designs before the first model; 0 for 6 and one for each real, up to 16")
            .add("capacity", &Bayes::Options::capacity, "most trials in a model; time grows as its square")));
}

}  // namespace dsekit

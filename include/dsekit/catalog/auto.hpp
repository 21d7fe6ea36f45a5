#pragma once

#include <dsekit/catalog/catalog.hpp>

namespace dsekit {

/// Adds `auto`, which chooses among the catalog's and the problem's policies.
inline void add_auto(Catalog& catalog) {
    const auto choose = [](const PolicyRequest& request) {
        const bool guided = std::ranges::count(request.problem.policies, "guided", &PolicyEntry::name) > 0;
        AnyPolicy policy =
            request.catalog.policy(guided ? "guided" : "nsga2", request.problem, request.budget);
        policy.why =
            guided ? "the problem has reports and a critic that reads them" : "the problem has no critic";
        return policy;
    };
    catalog.add(
        PolicyEntry{"auto", "Chooses a policy for the problem and the budget, and says why", {}, choose});
}

}  // namespace dsekit

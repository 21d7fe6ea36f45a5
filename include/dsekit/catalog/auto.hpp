#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/space/enumeration.hpp>

namespace dsekit {

struct PolicyChoice {
    std::string policy;
    std::string why;
};

/// What `auto` chooses for a problem and a budget.
inline PolicyChoice choose_policy(const Problem& problem, std::size_t budget) {
    if (std::ranges::count(problem.policies, "guided", &PolicyEntry::name) > 0)
        return {"guided", "the problem has reports and a critic that reads them"};

    const std::size_t most_listed = std::min(budget, 1'000'000 / problem.space.schema().size());
    if (const auto designs = all_designs(problem.space, most_listed); designs && !designs->empty())
        return {"grid", concat("the budget covers every legal design (", designs->size(), ')')};

    // A suggestion of bayes takes milliseconds, and one of tpe a fraction of one. That is nothing beside a
    // program or a batch, but it adds up beside a function in this process.
    const std::size_t scale = problem.runs_processes || !problem.evaluate ? 5 : 1;
    const std::size_t few = 1'000 * scale;
    const std::size_t many = 10'000 * scale;
    // There bayes is drawn to the corners of the space, and tpe finds the better front.
    if (budget <= few && problem.objectives.size() > 3 &&
        !std::ranges::all_of(problem.space.schema(), &Slot::discrete))
        return {"tpe", "there are real parameters and more than three objectives"};
    if (budget <= few) return {"bayes", concat("each evaluation counts in a budget of at most ", few)};
    if (budget <= many)
        return {"tpe", concat("a budget above ", few, " calls for a quicker model than bayes")};
    return {"nsga2", concat("a budget above ", many, " is enough for a population to evolve")};
}

/// Adds `auto`. The catalog also needs the policies of add_policies and add_bayes.
inline void add_auto(Catalog& catalog) {
    const auto make = [](const PolicyRequest& request) {
        auto [name, why] = choose_policy(request.problem, request.budget);
        AnyPolicy policy = request.catalog.policy(name, request.problem, request.budget);
        policy.why = std::move(why);
        return policy;
    };
    catalog.add(
        PolicyEntry{"auto", "Chooses a policy for the problem and the budget, and says why", {}, make});
}

}  // namespace dsekit

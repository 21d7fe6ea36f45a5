#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/domains/synthetic/synthetic.hpp>

namespace dsekit {

inline void add_synthetic(Catalog& catalog) {
    using Options = synthetic::Problem::Options;
    OptionTable<Options> options;
    options
        .add("variables", &Options::variables, "how many variables ZDT or DTLZ2 has; 0 for the usual number")
        .add("metrics", &Options::objectives, "how many objectives DTLZ2 has; 0 for 3");
    auto keys = options.infos();
    keys.push_back({"function", "in a study file: which of the functions"});

    const auto make = [options](const ProblemRequest& request) {
        const auto chosen = request.settings.find("function");
        const std::string name =
            chosen || request.name.empty() ? request.settings["function"].text() : request.name;
        const synthetic::Problem function{synthetic::function_named(name), options.read(request.settings)};
        Problem problem = Problem::of(function.space(), function);
        problem.summary = "The test function " + name;
        for (const Objective& objective : problem.objectives) problem.metrics.push_back(objective.metric);
        problem.optimal_designs = [function](const Problem& posed) {
            const bool as_published = posed.objectives == function.objectives() && posed.limits.empty() &&
                                      posed.space.rules().empty();
            return as_published ? function.pareto_set() : std::vector<Point>{};
        };
        return problem;
    };
    catalog.add(DomainEntry{"synthetic",
                            "Standard test functions with known optima",
                            {synthetic::function_names.begin(), synthetic::function_names.end()},
                            keys,
                            make});
}

}  // namespace dsekit

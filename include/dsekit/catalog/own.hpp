#pragma once

// A program's own policies and problems, by name beside the built-in ones.

#include <dsekit/catalog/catalog.hpp>

namespace dsekit {

/// Each run gets a copy of `policy`. For one with options or that cannot be copied, add a PolicyEntry.
template <Optimizer Policy>
    requires std::copy_constructible<Policy>
void add_policy(Catalog& catalog, const std::string& name, Policy policy) {
    catalog.add(PolicyEntry{name, "", {}, [=](const PolicyRequest&) { return AnyPolicy{name, policy}; }});
}

/// Names each problem DOMAIN/NAME, by its own `name`.
inline void add_problems(Catalog& catalog, const std::string& domain, const std::vector<Problem>& problems) {
    std::vector<std::string> names(problems.size());
    std::ranges::transform(problems, names.begin(), &Problem::name);
    const auto make = [=](const ProblemRequest& request) {
        const auto found = find_named("problem", request.name, problems, &Problem::name);
        return *found;
    };
    catalog.add(DomainEntry{domain, "", names, {}, make});
}

}  // namespace dsekit

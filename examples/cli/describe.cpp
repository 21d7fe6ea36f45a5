// dsekit list and dsekit describe.

#include <dsekit/io/problem_json.hpp>
#include <dsekit/space/outline.hpp>
#include <dsekit/space/size.hpp>

#include "catalog.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

using namespace dsekit;
using Rows = std::vector<std::vector<std::string>>;

json::array to_json(const std::vector<OptionInfo>& options) {
    json::array all;
    for (const auto& [name, help, default_text] : options)
        all.push_back(json::object{{"name", name}, {"help", help}, {"default", default_text}});
    return all;
}

json::array to_json(std::span<const PolicyEntry> policies) {
    json::array all;
    for (const PolicyEntry& policy : policies) {
        all.push_back(json::object{
            {"name", policy.name}, {"summary", policy.summary}, {"options", to_json(policy.options)}});
    }
    return all;
}

void print_options(const std::vector<OptionInfo>& options, const std::string& indent) {
    Rows rows;
    for (const auto& [name, help, default_text] : options)
        rows.push_back({concat(name, default_text.empty() ? "" : "=", default_text), help});
    print_table(rows, indent);
}

json::object catalog_to_json() {
    json::array domains;
    for (const DomainEntry& domain : catalog().domains()) {
        domains.push_back(json::object{{"name", domain.name},
                                       {"summary", domain.summary},
                                       {"options", to_json(domain.options)},
                                       {"policies", to_json(domain.policies)}});
    }
    return {{"problems", json::value_from(catalog().problem_names())},
            {"domains", domains},
            {"policies", to_json(catalog().policies())}};
}

std::string size_text(const SpaceSize& size) {
    if (std::isinf(size.log10_designs))
        return size.log10_designs > 0 ? "continuous" : "too few of its points are legal to estimate it";
    if (size.exact) return concat(*size.exact, " legal designs");
    const double exponent = std::floor(size.log10_designs);
    return concat("about ", rounded(std::pow(10, size.log10_designs - exponent), 2), 'e', exponent,
                  " legal designs");
}

void print_section(const std::string& title, const Rows& rows) {
    if (rows.empty()) return;
    std::cout << '\n' << title << '\n';
    print_table(rows, "  ");
}

}  // namespace

void list(bool as_json) {
    if (as_json) {
        std::cout << to_text(catalog_to_json()) << '\n';
        return;
    }
    std::cout << "Problems, with their options for --set KEY=VALUE\n";
    for (const DomainEntry& domain : catalog().domains()) {
        std::cout << '\n' << "  " << domain.name << ": " << domain.summary << '\n';
        Rows rows;
        for (std::size_t i = 0; i < domain.problems.size(); ++i) {
            if (i % 4 == 0) rows.emplace_back();
            rows.back().push_back(concat(domain.name, '/', domain.problems[i]));
        }
        print_table(rows, "    ");
        print_options(domain.options, "      ");
    }
    std::cout << "\nPolicies, with their options for --policy NAME:KEY=VALUE,...\n\n";
    for (const PolicyEntry& policy : catalog().policies()) {
        std::cout << "  " << policy.name << ": " << policy.summary << '\n';
        print_options(policy.options, "      ");
    }
    for (const DomainEntry& domain : catalog().domains()) {
        for (const PolicyEntry& policy : domain.policies) {
            std::cout << "  " << policy.name << ", for " << domain.name << ": " << policy.summary << '\n';
            print_options(policy.options, "      ");
        }
    }
}

void describe(const ProblemArguments& arguments, bool as_json) {
    const Problem problem = catalog().problem(arguments.problem, settings_of(arguments));
    const SpaceSize size = size_of(problem.space);
    if (as_json) {
        json::object described = problem_to_json(problem.space, problem.objectives, problem.limits);
        described["name"] = problem.name;
        described["metrics"] = json::value_from(problem.metrics);
        described["size"] =
            size.exact ? json::value(*size.exact) : json::value(std::pow(10, size.log10_designs));
        described["size_log10"] = size.log10_designs;
        described["size_is_exact"] = size.exact.has_value();
        described["notes"] = json::value_from(problem.notes);
        json::array& starts = described["starts"].emplace_array();
        for (const Point& start : problem.space.starts())
            starts.push_back(design_to_json(problem.space.schema(), start));
        std::cout << to_text(described) << '\n';
        return;
    }
    std::cout << printable(problem.name + (problem.summary.empty() ? "" : ": " + problem.summary)) << '\n';
    std::cout << "Size: " << size_text(size) << '\n';
    for (const std::string& note : problem.notes) std::cout << "Note: " << printable(note) << '\n';
    Rows parameters;
    for (const SlotGroup& group : outline(problem.space.schema()))
        parameters.push_back({group.label, group.values});
    print_section("Parameters", parameters);

    Rows rules;
    for (const Rule& rule : problem.space.rules()) rules.push_back({rule.description});
    print_section("Rules", rules);

    Rows metrics;
    for (const auto& [metric, sense] : problem.objectives)
        metrics.push_back({metric, sense == Sense::minimize ? "minimised" : "maximised"});
    for (const std::string& metric : problem.metrics) {
        if (std::ranges::count(problem.objectives, metric, &Objective::metric) == 0)
            metrics.push_back({metric});
    }
    print_section("Metrics", metrics);

    Rows limits;
    for (const Limit& limit : problem.limits) limits.push_back({limit.description});
    print_section("Limits", limits);

    if (!problem.policies.empty()) std::cout << "\nIts own policies\n";
    for (const PolicyEntry& policy : problem.policies) {
        std::cout << "  " << policy.name << ": " << policy.summary << '\n';
        print_options(policy.options, "      ");
    }
}

}  // namespace cli

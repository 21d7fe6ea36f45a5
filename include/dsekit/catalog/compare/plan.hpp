#pragma once

#include <dsekit/analysis/comparison/formats.hpp>
#include <dsekit/catalog/catalog.hpp>
#include <dsekit/io/json_changes.hpp>

#include <filesystem>

namespace dsekit {

/// Policies on problems, by their names in a catalog.
struct ComparisonPlan {
    std::vector<std::string> problems{};  ///< Names, or paths of study files.
    /// As Catalog::policy takes them, optionally with a label first, as in "small=nsga2:population=8".
    std::vector<std::string> policies{};
    std::size_t seeds = 10;  ///< They count from 0.
    std::size_t budget = 100;
    /// The designs that all runs of a seed begin with, and are charged for: the problem's own, and random
    /// ones to make up this number. By default its own if it has any, and else 5 or half the budget.
    std::optional<std::size_t> starts{};
    json::object settings{};  ///< Of every problem.
    json::object models{};    ///< See endpoints.hpp.
    comparison::Scoring scoring{};

    /// Throws InputError for a value out of range.
    void check() const {
        if (problems.empty()) throw InputError{"a comparison needs a problem"};
        if (policies.empty()) throw InputError{"a comparison needs policies; name each with --policy"};
        require_between("seeds", static_cast<double>(seeds), 1, 10'000);
        require_between("the budget", static_cast<double>(budget), 1, 1e12);
        if (starts && *starts >= budget)
            throw InputError{*starts, " starting designs leave nothing of a budget of ", budget};
        scoring.check(0);
    }

    static std::filesystem::path path_in(const std::filesystem::path& folder) {
        return folder / "comparison-plan.json";
    }

    /// Throws InputError if the folder has other files, or runs that were made on other terms.
    void require_fit(const std::filesystem::path& folder) const {
        if (!exists(path_in(folder))) {
            if (!exists(folder) || (is_directory(folder) && is_empty(folder))) return;
            throw InputError{folder.string(), " is neither a comparison nor empty; choose another folder"};
        }
        const ComparisonPlan earlier = of_folder(folder);
        json::object before = earlier.terms();
        json::object now = terms();
        if (earlier.models.empty() || models.empty()) before["models"] = now["models"] = nullptr;
        if (const auto changes = changes_between(before, now); !changes.empty()) {
            throw InputError{"the runs in ", folder.string(), " were made on other terms: ", listed(changes),
                             "; choose another folder"};
        }
    }

    json::object to_json(const Catalog& catalog) const {
        using comparison::detail::array_of;
        const auto anchored = [&](const std::string& problem) {
            return catalog.has_problem(problem)
                       ? problem
                       : std::filesystem::absolute(problem).lexically_normal().string();
        };
        json::object plan{{"problems", array_of(problems, anchored)},
                          {"policies", array_of(policies)},
                          {"seeds", seeds},
                          {"budget", budget},
                          {"settings", settings},
                          {"models", models},
                          {"reference", array_of(scoring.reference)},
                          {"logarithmic", scoring.logarithmic},
                          {"within", scoring.within},
                          {"alpha", scoring.alpha}};
        if (starts) plan["starts"] = *starts;
        if (scoring.target) plan["target"] = *scoring.target;
        return plan;
    }

    /// The plan with which the comparison in `folder` was last run.
    static ComparisonPlan of_folder(const std::filesystem::path& folder) {
        if (!exists(path_in(folder))) throw InputError{"there is no comparison in ", folder.string()};
        const json::value file = read_json(path_in(folder));
        return within(path_in(folder).string(), [&] { return from_json(JsonView{file}); });
    }

private:
    static ComparisonPlan from_json(const JsonView& stored) {
        ComparisonPlan plan{.seeds = stored["seeds"].integer<std::size_t>(),
                            .budget = stored["budget"].integer<std::size_t>(),
                            .settings = stored["settings"].object(),
                            .models = stored["models"].object()};
        for (const JsonView& name : stored["problems"].items()) plan.problems.push_back(name.text());
        for (const JsonView& name : stored["policies"].items()) plan.policies.push_back(name.text());
        for (const JsonView& value : stored["reference"].items())
            plan.scoring.reference.push_back(value.number());
        read_setting(stored["logarithmic"], plan.scoring.logarithmic);
        read_setting(stored["within"], plan.scoring.within);
        read_setting(stored["alpha"], plan.scoring.alpha);
        if (const auto given = stored.find("starts")) read_setting(*given, plan.starts);
        if (const auto given = stored.find("target")) read_setting(*given, plan.scoring.target);
        return plan;
    }

    /// What all runs in a folder must share. Policies plan for their budget, so a run that was extended is
    /// not one that had the larger budget.
    json::object terms() const {
        json::object names;
        for (const auto& [role, endpoint] : models) {
            if (endpoint.is_object() && endpoint.get_object().contains("model"))
                names[role] = endpoint.at("model");
        }
        return {{"budget", budget},
                {"starts", starts ? json::value(*starts) : json::value("the default")},
                {"settings", settings},
                {"models", std::move(names)}};
    }
};

}  // namespace dsekit

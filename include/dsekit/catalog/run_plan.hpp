#pragma once

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/io/journal_reader.hpp>
#include <dsekit/search/convergence.hpp>
#include <dsekit/search/options.hpp>
#include <dsekit/support/names.hpp>

#include <array>
#include <filesystem>

namespace dsekit {

inline constexpr std::array<std::string_view, 3> order_names{"auto", "asked", "finished"};

/// A search by names: all that is needed to start it, and to start it again.
struct RunPlan {
    std::string problem{};  ///< A name, or the path of a study file.
    json::object settings{};
    std::string policy = "auto";
    std::size_t budget = 100;
    std::uint64_t seed = 0;
    std::size_t jobs = 1;
    std::string order = "auto";  ///< One of order_names.
    bool converge = false;       ///< Stop by the default Convergence rule.
    json::object models{};       ///< See endpoints.hpp.
    // These two hold for one sitting, and are not stored.
    std::vector<std::string> warm_starts{};
    std::optional<std::chrono::duration<double>> time_limit{};

    SearchOptions options(const Problem& made, const std::filesystem::path& folder) const {
        if (budget == 0) throw InputError{"the budget must be 1 or more"};
        SearchOptions all{.budget = budget,
                          .jobs = jobs,
                          .seed = seed,
                          .objectives = made.objectives,
                          .limits = made.limits,

                          .time_limit = time_limit,
                          .order = enumerator<Order>("order", order, order_names)};
        all.run_folder = absolute(folder).string();
        if (converge) all.stop_when = Convergence{};
        all.check();
        return all;
    }

    /// For the journal. A study file is kept by two paths, so that it is found whether the run moves with it
    /// or alone.
    json::object to_json(const Catalog& catalog, const std::filesystem::path& folder) const {
        json::object plan{{"problem", problem}, {"settings", settings}, {"policy", policy},
                          {"jobs", jobs},       {"order", order},       {"converge", converge}};
        if (!models.empty()) plan["models"] = models;
        if (!catalog.has_problem(problem)) {
            plan["problem"] = std::filesystem::absolute(problem).lexically_normal().string();
            plan["problem_from_run"] = std::filesystem::proximate(problem, absolute(folder)).string();
        }
        return plan;
    }

    /// The plan of the run in `folder`, as it was last started or resumed.
    static RunPlan of_run(const std::filesystem::path& folder) {
        JournalReader reader{folder};
        json::value host = reader.header()["host"].value();
        RunPlan plan{.budget = reader.header()["budget"].integer<std::size_t>(),
                     .seed = reader.header()["search"]["seed"].integer<std::uint64_t>()};
        reader.skim_events({"budget", "resume"}, [&](std::string_view name, const JsonView& event) {
            if (name == "budget") plan.budget = event["budget"].integer<std::size_t>();
            if (name == "resume") host = event["host"].value();
        });
        const JsonView stored{host};
        if (!stored.find("problem"))
            throw InputError{"the run in ", folder.string(),
                             " was started by a C++ program; run that again to resume it"};
        plan.problem = stored["problem"].text();
        if (const auto relative = stored.find("problem_from_run");
            relative && exists(folder / relative->text())) {
            plan.problem = weakly_canonical(folder / relative->text()).string();
        }
        plan.settings = stored["settings"].object();
        plan.policy = stored["policy"].text();
        plan.jobs = stored["jobs"].integer<std::size_t>();
        plan.order = stored["order"].text();
        plan.converge = stored["converge"].boolean();
        if (const auto named = stored.find("models")) plan.models = named->object();
        return plan;
    }
};

}  // namespace dsekit

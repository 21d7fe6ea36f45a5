#pragma once

#include <dsekit/agents/generic_tools.hpp>

#include <functional>
#include <string>

namespace dsekit::agents {

/// What agents are told about a problem, beyond its space and its goal. All of it is optional, and none of it
/// may come from the evaluator's hidden constants.
struct Knowledge {
    std::string description{};  ///< What is being designed, and how its parameters bear on its metrics.
    std::string structure{};    ///< The workload, such as its graph.
    std::string priors{};       ///< What was measured before the search.
    Toolbox tools{};
    std::function<json::value(const StoredReport&)> raw_report{};

    bool reads_reports() const { return raw_report || !tools.tools().empty(); }
};

/// Knowledge whose tools read reports of one type. Agents made from it need an evaluator with that report.
template <std::copy_constructible Report = NoReport>
struct Briefing : Knowledge {
    /// Wraps `analyse(report, use)` as a tool. It gets an optional argument `trial`, whose report it is
    /// given.
    template <std::invocable<const Report&, const ToolUse&> Analyse>
    void add_tool(std::string name, Purpose purpose, std::string summary,
                  std::vector<shape::Member> arguments, const Analyse& analyse) {
        arguments.push_back(trial_argument());
        tools.add(std::move(name), purpose, std::move(summary), arguments, [analyse](const ToolUse& use) {
            const Trial& trial = use.trial();
            const auto* report = trial.report.as<Report>();
            if (!report) throw InputError{"trial ", trial.id, " has no report"};
            return json::value(analyse(*report, use));
        });
    }

    /// The same for `analyse(report)`, which has no arguments of its own.
    template <std::invocable<const Report&> Analyse>
    void add_tool(std::string name, Purpose purpose, std::string summary, Analyse analyse) {
        add_tool(
            std::move(name), purpose, std::move(summary), {},
            [analyse = std::move(analyse)](const Report& report, const ToolUse&) { return analyse(report); });
    }
};

/// The generic tools, and the problem's own, which replace any of the same name.
inline Toolbox toolbox_of(const Knowledge& knowledge) {
    Toolbox tools = generic_tools();
    for (const Tool& tool : knowledge.tools.tools()) tools.add(tool);
    return tools;
}

inline std::string goal_text(const Context& context) {
    const auto aim = [](const Objective& objective) {
        return concat(objective.sense == Sense::minimize ? "minimise " : "maximise ", objective.metric);
    };
    std::string text =
        context.objectives().empty() ? "minimise every metric" : listed(context.objectives(), aim);
    if (!context.limits().empty())
        text += "\nLimits on metrics: " + listed(context.limits(), &Limit::description);
    return text;
}

inline std::string parameters_text(const Schema& schema) {
    std::string text;
    for (const SlotGroup& group : outline(schema)) text += concat(group.label, ": ", group.values, '\n');
    return clipped(std::move(text), 8'000);
}

inline std::string rules_text(const FlatSpace& space) {
    std::string text;
    for (const Rule& rule : space.rules()) text += concat("- ", rule.description, '\n');
    return clipped(std::move(text), 4'000);
}

/// The part of a prompt that never changes during a run, so that providers can cache it.
inline std::string problem_text(const Context& context, const Knowledge& knowledge) {
    return section("Problem", knowledge.description) + section("Goal", goal_text(context)) +
           section("Parameters", parameters_text(context.schema())) +
           section("Rules that every design must meet", rules_text(context.space())) +
           section("Workload", clipped(knowledge.structure, 16'000)) +
           section("Priors", clipped(knowledge.priors, 16'000));
}

/// An agent, or a policy made of agents, with the type of report that its tools read.
template <std::move_constructible Part, std::copy_constructible R>
struct Reading : Part {
    using Report = R;
    explicit Reading(Part part) : Part{std::move(part)} {}
};

}  // namespace dsekit::agents

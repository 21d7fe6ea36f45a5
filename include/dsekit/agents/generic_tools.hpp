#pragma once

#include <dsekit/agents/edits.hpp>
#include <dsekit/agents/search_text.hpp>

#include <map>
#include <set>

namespace dsekit::agents {

inline shape::Member trial_argument() {
    return {"trial", shape::integer("default: the trial under analysis"), false};
}

namespace detail {

inline json::value compare_search_states(const ToolUse& use) {
    const Trial& trial = use.trial();
    auto others = latest_trials(use.context, 2);
    others.push_back(*best_trial(use.context));
    std::string text = result_text(trial) + '\n';
    for (const std::size_t id : std::set(others.begin(), others.end())) {
        if (id == trial.id) continue;
        const Trial& other = use.context.trials()[id];
        text += concat(id == others.back() ? "best, " : "recent, ", result_text(other), "; it differs in ",
                       design_text(use.context.schema(), other.point, 500, &trial.point), '\n');
    }
    return json::value(text);
}

/// The mean of each objective over the ok trials that have each value, or lie in each third of a long range.
inline json::value parameter_effects(const ToolUse& use) {
    json::array effects;
    for (const Slot* slot : slots_matching(use.context.schema(), use.arguments["path"].text())) {
        const bool by_level = slot->discrete() && slot->levels() <= 12;
        std::map<double, std::vector<const Trial*>> by_value;
        for (const Trial& trial : use.context.trials()) {
            const double coordinate = trial.point[slot->index];
            if (!trial.ok() || !is_active(coordinate)) continue;
            by_value[by_level ? coordinate
                              : slot->from_unit(
                                    (std::floor(std::min(slot->to_unit(coordinate) * 3, 2.0)) + 0.5) / 3)]
                .push_back(&trial);
        }
        for (const auto& [coordinate, trials] : by_value) {
            json::object effect{{"path", slot->path},
                                {by_level ? "value" : "around", to_json(slot->value(coordinate))},
                                {"trials", trials.size()}};
            for (const Objective& objective : use.context.objectives()) {
                double sum = 0;
                for (const Trial* trial : trials) sum += trial->metrics[objective.metric];
                effect["mean " + objective.metric] = sum / static_cast<double>(trials.size());
            }
            effects.push_back(std::move(effect));
        }
    }
    return effects;
}

inline json::value check_design(const ToolUse& use) {
    Rng rng{0};
    const Point point = revised(use.context, use.arguments, rng);
    if (const Trial* known = use.context.find(point))
        return json::value("legal, but it is " + result_text(*known));
    return json::value("legal and new: " + design_text(use.context.schema(), point, 1'200));
}

}  // namespace detail

/// Tools that work on any space, from its trials alone.
inline Toolbox generic_tools() {
    Toolbox tools;
    tools.add("compare_search_states", Purpose::search, "Sets a trial beside the latest ones and the best.",
              {trial_argument()}, detail::compare_search_states);
    tools.add("select_analysis_base", Purpose::search, "Makes a trial the one under analysis.",
              {{"trial", shape::integer()}}, [](const ToolUse& use) {
                  use.base = use.trial().id;
                  return json::value(result_text(use.trial()));
              });
    tools.add("parameter_effects", Purpose::overview,
              "Mean objectives so far for each value of some parameters.",
              {{"path", shape::text("a parameter; * matches any text")}}, detail::parameter_effects);
    tools.add(
        "inspect_trial", Purpose::detail, "A trial's result, its design and why it was proposed.",
        {trial_argument()}, [](const ToolUse& use) {
            const Trial& trial = use.trial();
            return json::value(concat(result_text(trial), "\nWhy: ", clipped(trial.rationale, 300),
                                      "\nDesign: ", design_text(use.context.schema(), trial.point, 2'000)));
        });
    tools.add("check_design", Purpose::design,
              "Says whether edits give a legal, new design. It costs no evaluation.",
              {{"base", shape::integer("the trial to start from; -1 for none")}, {"edits", edits_shape()}},
              detail::check_design);
    return tools;
}

}  // namespace dsekit::agents

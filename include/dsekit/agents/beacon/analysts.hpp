#pragma once

// Beacon's two critics. A "layer" is whatever part of a design the problem's tools can inspect.

#include <dsekit/agents/beacon/options.hpp>
#include <dsekit/agents/crew.hpp>

namespace dsekit::agents {

/// The titles of the findings that the solution agent looks for.
inline constexpr std::string_view retrieval_title = "Bottleneck: ";
inline constexpr std::string_view focus_title = "Recommended focus: ";

inline std::string search_state_text(const Context& context) {
    return standing_text(context) +
           (context.front().size() > 1 ? section("Pareto front", front_text(context)) : "") +
           section("The latest trials", trials_text(context, latest_trials(context, 6)));
}

/// Says where to optimise: it chooses the trial to analyse, and the layers to diagnose (the paper's Table I).
class ModelLevelAgent {
public:
    ModelLevelAgent(Crew crew, BeaconOptions options)
        : crew_{std::move(crew)}, options_{std::move(options)} {}

    Critique critique(Context& context, std::span<const Reported<NoReport>>) {
        if (!options_.hierarchy || context.front().empty()) return {};
        return work_.poll([&] { return survey(context); }).value_or(Critique{.pending = true});
    }

private:
    static constexpr std::string_view role =
        "You analyse how a whole workload runs on a hardware design. First choose the trial to analyse: the "
        "latest, unless it was a step "
        "back and an earlier one is a better base. Then weigh several views of it, and name the few layers "
        "or parts that most deserve a "
        "diagnosis; name none if the trouble is in the system as a whole. Do not propose changes.\n\n";

    static json::object answer_shape() {
        const auto layer = shape::object({{"layer", shape::text()},
                                          {"operator_group", shape::text()},
                                          {"concern_type", shape::text()},
                                          {"ranking_metric", shape::text()},
                                          {"evidence", shape::text()},
                                          {"confidence", shape::number("0 to 1")}});
        return shape::object({{"analysis_base", shape::integer("a trial")},
                              {"summary", shape::text()},
                              {"candidate_layers", shape::list_of(layer)},
                              {"bottleneck_objective", shape::text("a metric, or mixed")},
                              {"rank_views", shape::list_of(shape::text(), "those you used")},
                              {"global_findings", shape::list_of(shape::text())}});
    }

    Step<Critique> survey(Context& context) {
        Consultation question{"model-level", concat(role, problem_text(context, *crew_.knowledge)),
                              search_state_text(context), answer_shape(),
                              toolbox_of(*crew_.knowledge).only({Purpose::search, Purpose::overview})};
        question.turns = options_.turns();
        question.base = latest_trials(context, 1).front();
        question.check = [&](const JsonView& answer) {
            if (trial_numbered(context, answer["analysis_base"]).costs.empty())
                throw answer["analysis_base"].error("that trial has no metrics");
        };
        auto step = consult(*crew_.desk, context, question);
        const auto answer = co_await step;
        Critique critique{.base = best_trial(context)};
        if (answer) {
            critique.base = JsonView{*answer}["analysis_base"].integer<std::size_t>();
            critique.findings.push_back("Whole-model analysis: " + brief_json(*answer, 2'500));
        }
        co_return critique;
    }

    Crew crew_;
    BeaconOptions options_;
    Background<Critique> work_;
};

/// Says why those layers are bottlenecks, as the Bottleneck State Description (the paper's Table II).
class LayerLevelAgent {
public:
    LayerLevelAgent(Crew crew, BeaconOptions options)
        : crew_{std::move(crew)}, options_{std::move(options)} {}

    Critique refine(Context& context, std::span<const Reported<NoReport>>, Critique earlier) {
        if (!work_.running() && (!options_.hierarchy || earlier.findings.empty())) return earlier;
        return work_.poll([&] { return diagnose(context, std::move(earlier)); })
            .value_or(Critique{.pending = true});
    }

private:
    static constexpr std::string_view role =
        "You diagnose bottlenecks in a hardware design. Inspect the layers or parts that the whole-model "
        "analysis names, and find whether "
        "compute, memory, communication, buffers, scheduling or imbalance holds each back. Describe the "
        "bottleneck so that a like one could "
        "be recognised later, and say which parameters bear on it. Do not propose a design.\n\n";

    static json::object answer_shape() {
        const auto cause = shape::one_of(
            {"compute", "memory", "communication", "buffer", "scheduling", "imbalance", "other"});
        const auto ratios = shape::object(
            {{"compute", shape::number()}, {"memory", shape::number()}, {"communication", shape::number()}});
        const auto diagnosis = shape::object({{"layer", shape::text()},
                                              {"impact_types", shape::list_of(shape::text())},
                                              {"root_causes", shape::list_of(cause)},
                                              {"ratios", ratios},
                                              {"features", shape::list_of(shape::text())},
                                              {"explanation", shape::text()}});
        return shape::object(
            {{"primary_impact", shape::text("a metric, or mixed")},
             {"dominant_root_cause", cause},
             {"layer_diagnoses", shape::list_of(diagnosis)},
             {"retrieval_description", shape::text("a sentence or two")},
             {"root_cause_summary", shape::text()},
             {"recommended_focus", shape::list_of(shape::text(), "parameters, the most promising first")}});
    }

    Step<Critique> diagnose(Context& context, Critique critique) {
        const Trial& base = context.trials()[critique.base.value_or(*best_trial(context))];
        Consultation question{
            "layer-level", concat(role, problem_text(context, *crew_.knowledge)),
            section("Under analysis",
                    concat(result_text(base), '\n', design_text(context.schema(), base.point, 3'000))) +
                critique_text(critique),
            answer_shape(), toolbox_of(*crew_.knowledge).only({Purpose::detail})};
        question.turns = options_.turns();
        question.base = base.id;
        auto step = consult(*crew_.desk, context, question);
        const auto answer = co_await step;
        if (answer) {
            const JsonView state{*answer};
            critique.findings = {
                concat(retrieval_title, state["dominant_root_cause"].text(), " limits ",
                       clipped(state["primary_impact"].text(), 60), ". ",
                       clipped(state["retrieval_description"].text(), 500)),
                concat(focus_title,
                       clipped(listed(state["recommended_focus"].items(), &JsonView::text), 400)),
                "Bottleneck State Description: " + brief_json(*answer, 2'500)};
        }
        co_return critique;
    }

    Crew crew_;
    BeaconOptions options_;
    Background<Critique> work_;
};

}  // namespace dsekit::agents

#pragma once

#include <dsekit/agents/beacon/analysts.hpp>
#include <dsekit/agents/memory.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

namespace dsekit::agents {

/// The first untried design one step from a repeated one, as Beacon repairs it without the model. Parameters
/// that `focus` names come first, in its order, and up is tried before down. Failing that, any free design
/// nearby.
inline std::optional<Point> repair_duplicate(Context& context, const Point& repeated,
                                             std::string_view focus) {
    const Schema& schema = context.schema();
    auto groups = outline(schema);
    ranges::stable_sort(groups, {}, [&](const SlotGroup& group) {
        const std::string& path = schema[group.slots[0]].path;
        return focus.find(path.ends_with(".size") ? path : path.substr(path.rfind('.') + 1));
    });
    for (const SlotGroup& group : groups) {
        const Slot& slot = schema[group.slots[0]];
        for (const double direction : {1.0, -1.0}) {
            Point next = repeated;
            if (!is_active(next[slot.index])) break;
            next[slot.index] += direction * (slot.discrete() ? 1 : (slot.high() - slot.low()) / 20);
            if (!slot.contains(next[slot.index])) continue;
            if (slot.element_slots > 0) fill_new_elements(slot, next);
            if (auto claimed = context.claim(std::move(next))) return claimed;
        }
    }
    return context.claim_near(repeated);
}

/// Says how to change the hardware (the paper's Table III), from any critic's diagnosis and from like cases.
class SolutionAgent {
public:
    SolutionAgent(Crew crew, BeaconOptions options)
        : crew_{std::move(crew)}, options_{std::move(options)}, memory_{options_.memory_file} {}

    bool reads_reports() const { return crew_.knowledge->reads_reports(); }
    const Desk& desk() const { return *crew_.desk; }

    Batch propose(Context& context, const Critique& critique, std::size_t) {
        if (!critique.findings.empty() || critique.base) diagnosis_ = critique;
        if (!work_.running() && !context.pending().empty()) return Batch::waiting();
        return work_.poll([&] { return solve(context); }).value_or(Batch::waiting());
    }

private:
    static constexpr std::string_view role =
        "You choose the next hardware design to evaluate. Map the diagnosed bottleneck to the parameters "
        "that bear on it, learn from "
        "like cases what helped and what did not, mind the cost, and give one new design as edits to the "
        "trial under analysis.\n\n";

    /// A design that was proposed, until its result makes it a case.
    struct Attempt {
        Case state;
        std::size_t base;
        Point point;
    };

    static json::object answer_shape() {
        return shape::object(
            {{"strategy", shape::text("a short name")},
             {"hardware_update", shape::text("the intent")},
             {"selected_candidate", shape::text("the tool call that gave it, if any")},
             {"actions", edits_shape()},
             {"rationale", shape::text()},
             {"history_usage", shape::text("how the cases bore on it")},
             {"cost_risk", shape::text()},
             {"expected_objective_direction", shape::one_of({"better", "worse", "uncertain"})}});
    }

    static std::string titled(const Critique& critique, std::string_view title) {
        const auto found = std::ranges::find_if(
            critique.findings, [&](const std::string& finding) { return finding.starts_with(title); });
        return found == critique.findings.end() ? "" : found->substr(title.size());
    }

    static Case state_of(const Context& context, const Critique& diagnosis, const Trial& base) {
        std::string bottleneck = titled(diagnosis, retrieval_title);
        if (bottleneck.empty())
            bottleneck =
                diagnosis.findings.empty() ? result_text(base) : clipped(listed(diagnosis.findings), 600);
        return {bottleneck, design_text(context.schema(), base.point, 400), ""};
    }

    /// Nothing if the design failed: Beacon keeps no such case.
    static std::optional<Case> case_of(const Context& context, Attempt attempt) {
        const Trial* after = context.find(attempt.point);
        const Trial& before = context.trials()[attempt.base];
        if (!after || after->costs.empty() || before.costs.empty()) return std::nullopt;
        const auto change = [&](const Metrics::Entry& metric) {
            return concat(metric.first, ' ', rounded(before.metrics.find(metric.first).value_or(NAN)), " -> ",
                          rounded(metric.second));
        };
        attempt.state.story =
            concat("Facing: ", clipped(attempt.state.bottleneck, 200),
                   " With: ", clipped(attempt.state.hardware, 200),
                   " Set: ", design_text(context.schema(), after->point, 200, &before.point),
                   " Result: ", listed(after->metrics, change, 8));
        return attempt.state;
    }

    Step<std::string> recall_cases(Context& context, Case state) {
        auto recalling = memory_.recall(*crew_.desk, context, std::move(state), options_.recalled);
        const std::vector<std::string> stories = co_await recalling;
        std::string text;
        for (const std::string& story : stories) text += concat("- ", clipped(story, 1'000), '\n');
        co_return text;
    }

    Step<Batch> solve(Context& context) {
        const Critique diagnosis = std::exchange(diagnosis_, {});
        const auto attempt = std::exchange(attempt_, std::nullopt);
        if (const auto learned = attempt && options_.memory ? case_of(context, *attempt) : std::nullopt) {
            auto keeping = memory_.keep(context, *learned);
            co_await keeping;
        }
        const Toolbox tools = toolbox_of(*crew_.knowledge);
        Consultation question{"solution", concat(role, problem_text(context, *crew_.knowledge)),
                              search_state_text(context), answer_shape(),
                              options_.hierarchy ? tools.only({Purpose::search, Purpose::design}) : tools};
        question.turns = options_.turns();
        question.base = diagnosis.base ? diagnosis.base : best_trial(context);
        Case state;
        if (question.base) {
            state = state_of(context, diagnosis, context.trials()[*question.base]);
            question.situation +=
                section("Under analysis", trials_text(context, std::vector(1, *question.base))) +
                critique_text(diagnosis);
        }
        if (question.base && options_.memory) {
            auto recalling = recall_cases(context, state);
            const std::string cases = co_await recalling;
            question.situation += section("Like cases", cases);
        }
        Point point;
        question.check = [&](const JsonView& answer) {
            const json::value design{{"base", question.base ? static_cast<std::int64_t>(*question.base) : -1},
                                     {"edits", answer["actions"].value()}};
            point = revised_or_hint(context, JsonView{design});
        };
        auto step = consult(*crew_.desk, context, question);
        const auto answer = co_await step;
        auto proposal = answer ? proposal_of(context, std::move(point), JsonView{*answer}, diagnosis)
                               : crew_.desk->stand_in(context);
        if (proposal && answer && question.base) attempt_ = Attempt{state, *question.base, proposal->point};
        co_return Batch::of(1, [&] { return proposal; });
    }

    static std::optional<Proposal> proposal_of(Context& context, Point point, const JsonView& answer,
                                               const Critique& diagnosis) {
        const std::string bottleneck = titled(diagnosis, retrieval_title);
        const std::string why = clipped(concat(bottleneck, bottleneck.empty() ? "" : " ",
                                               answer["strategy"].text(), ": ", answer["rationale"].text()),
                                        1'500);
        const Trial* known = context.find(point);
        if (!known) return Proposal{std::move(point), Tag{}, "solution", why};
        auto repaired = repair_duplicate(context, point, titled(diagnosis, focus_title));
        if (!repaired) return std::nullopt;
        return Proposal{*std::move(repaired), Tag{}, "repair",
                        concat("one step from trial ", known->id, ", which the model proposed again. ", why)};
    }

    Crew crew_;
    BeaconOptions options_;
    Memory memory_;
    Critique diagnosis_;
    std::optional<Attempt> attempt_;
    Background<Batch> work_;
};

}  // namespace dsekit::agents

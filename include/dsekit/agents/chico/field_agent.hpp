#pragma once

#include <dsekit/agents/chico/notebook.hpp>
#include <dsekit/search/plan.hpp>

#include <coroutine>

namespace dsekit::agents {

/// A conversation about one plan, as an optimizer: its `evaluate` tool yields proposals, and waits for their
/// tells. It must stay where it is once it has been asked.
class FieldAgent {
public:
    FieldAgent(Crew crew, std::shared_ptr<const Notebook> notebook, Plan plan)
        : crew_{std::move(crew)}, notebook_{std::move(notebook)}, plan_{std::move(plan)} {}

    Batch ask(Context& context, std::size_t) {
        if (auto summary = work_.poll([&] { return explore(context); })) {
            summary_ = *std::move(summary);
            return {std::exchange(outbox_, {}), Batch::State::done};
        }
        return outbox_.empty() ? Batch::waiting() : Batch{std::exchange(outbox_, {})};
    }

    void tell(Context&, std::span<const Trial> trials) {
        for (const Trial& trial : trials) results_ += result_text(trial) + '\n';
        awaited_ -= std::min(awaited_, trials.size());
        if (awaited_ == 0 && waiting_) std::exchange(waiting_, {}).resume();
    }

    std::string findings() const { return concat(plan_.name, ": ", summary_); }

private:
    struct Results : std::suspend_always {
        FieldAgent* agent;
        void await_suspend(std::coroutine_handle<> waiting) const { agent->waiting_ = waiting; }
    };

    std::string plan_text(const Schema& schema) const {
        const auto allowed = [&](const Restriction& restriction) {
            const Slot& slot = schema[restriction.slot];
            return concat(slot.path, " in [",
                          listed(restriction.coordinates,
                                 [&](double coordinate) { return slot.value(coordinate).text(); }),
                          ']');
        };
        return concat(plan_.brief, "\nStay within: ",
                      plan_.restrictions.empty() ? "the whole space"
                                                 : clipped(listed(plan_.restrictions, allowed, 64), 2'000),
                      "\nYou may evaluate ", plan_.evaluations, " designs.");
    }

    Step<ToolResult> evaluate(Context& context, json::value arguments) {
        const std::string faults =
            accept_designs(context, JsonView{arguments}["designs"], "field", plan_.evaluations - spent_,
                           outbox_, [&](const Point& point) {
                               if (const auto objection = plan_.objection(context.schema(), point))
                                   throw InputError{*objection};
                           });
        for (Proposal& proposal : outbox_) proposal.rationale = concat(plan_.name, ": ", proposal.rationale);
        const bool none = outbox_.empty();
        awaited_ = outbox_.size();
        spent_ += awaited_;
        const Results results{{}, this};
        if (!none) co_await results;
        ToolResult result{clipped(concat(std::exchange(results_, {}), faults), 3'000) +
                              concat(plan_.evaluations - spent_, " evaluations are left."),
                          none};
        co_return result;
    }

    Step<std::string> explore(Context& context) {
        Consultation question{"field", "You are a field agent.\n\n" + notebook_->persistent_text(),
                              standing_text(context) +
                                  section("The end of KNOWHOW.md", notebook_->recent_knowhow()) +
                                  section("Your plan", plan_text(context.schema())),
                              shape::object({{"summary", shape::text("what you learned, with numbers")}}),
                              toolbox_of(*crew_.knowledge).only({Purpose::overview, Purpose::detail})};
        question.action =
            Action{{"evaluate", "Evaluates designs, and gives their metrics.",
                    shape::object({{"designs", shape::list_of(design_shape())}})},
                   [&](json::value arguments) { return evaluate(context, std::move(arguments)); }};
        question.check = [&](const JsonView&) {
            if (spent_ == 0) throw InputError{"first evaluate a design, with the evaluate tool"};
        };
        auto step = consult(*crew_.desk, context, question);
        const auto answer = co_await step;
        if (answer) co_return clipped(JsonView{*answer}["summary"].text(), 1'200);
        if (auto stand_in = spent_ == 0 ? crew_.desk->stand_in(context) : std::nullopt)
            outbox_.push_back(*std::move(stand_in));
        co_return concat("the field agent evaluated ", spent_, " designs, and gave no usable write-up");
    }

    Crew crew_;
    std::shared_ptr<const Notebook> notebook_;
    Plan plan_;
    std::vector<Proposal> outbox_;
    std::size_t awaited_ = 0;
    std::size_t spent_ = 0;
    std::coroutine_handle<> waiting_;
    std::string results_;
    std::string summary_;
    Background<std::string> work_;
};

/// Gives each plan a field agent.
struct FieldAgents {
    Crew crew;
    std::shared_ptr<const Notebook> notebook;

    bool reads_reports() const { return crew.knowledge->reads_reports(); }
    FieldAgent assign(Context&, const Plan& plan) const { return {crew, notebook, plan}; }
};

}  // namespace dsekit::agents

#pragma once

#include <dsekit/agents/chico/notebook.hpp>
#include <dsekit/search/plan.hpp>

#include <memory>

namespace dsekit::agents {

/// CHICO-Agent's admin. Each iteration it takes in the field agents' write-ups, and plans from the best
/// designs so far ("go with the winners").
class ChicoAdmin {
public:
    ChicoAdmin(Crew crew, ChicoOptions options)
        : crew_{std::move(crew)},
          options_{std::move(options)},
          notebook_{std::make_shared<Notebook>(options_)} {
        require_between("agents", static_cast<double>(options_.agents), 1, 1'000);
        require_between("evaluations", static_cast<double>(options_.evaluations), 1, HUGE_VAL);
    }

    const Desk& desk() const { return *crew_.desk; }
    bool reads_reports() const { return crew_.knowledge->reads_reports(); }
    std::shared_ptr<const Notebook> notebook() const { return notebook_; }

    std::optional<std::vector<Plan>> plan(Context& context, std::span<const std::string> findings) {
        if (!work_.running() && !context.pending().empty()) return std::nullopt;
        return work_.poll([&] { return orchestrate(context, {findings.begin(), findings.end()}); });
    }

    void tell(Context& context, std::span<const Trial>) {
        notebook_->write_results(context, context.evaluations() == context.budget());
    }

private:
    static json::object answer_shape() {
        const auto restriction = shape::object(
            {{"path", shape::text("a parameter; * matches any text")},
             {"values",
              shape::list_of(shape::scalar(), "those allowed; for a real, the least and the greatest")}});
        const auto plan =
            shape::object({{"title", shape::text()},
                           {"brief", shape::text("what to try, from which trial, and the evidence for it")},
                           {"restrict", shape::list_of(restriction, "the plan's part of the space")}});
        return shape::object(
            {{"insights",
              shape::text("all that is worth knowing so far, briefly; it replaces your last summary")},
             {"plans", shape::list_of(plan)}});
    }

    Plan read_plan(const Context& context, const JsonView& given, std::size_t number) const {
        Plan plan{concat("plan ", iteration_, '.', number, ", ", clipped(given["title"].text(), 100)),
                  clipped(given["brief"].text(), 1'500),
                  {},
                  notebook_->blacklist()};
        for (const JsonView& restriction : given["restrict"].items()) {
            const auto values = restriction["values"].items();
            if (values.empty()) throw restriction.error("allow at least one value");
            for (const Slot* slot : slots_matching(context.schema(), restriction["path"].text())) {
                std::erase_if(plan.restrictions,
                              [&](const Restriction& earlier) { return earlier.slot == slot->index; });
                plan.restrictions.push_back({slot->index, {}});
                for (const JsonView& value : values)
                    plan.restrictions.back().coordinates.push_back(coordinate_in(*slot, value));
            }
        }
        return plan;
    }

    void close_iteration(Context& context, const std::vector<std::string>& findings) {
        std::string entry;
        for (const std::string& finding : findings) entry += concat("- ", finding, '\n');
        const auto best = best_trial(context);
        if (best != std::exchange(best_, best) && !context.front().empty())
            entry += concat("\nNew best: ", result_text(context.trials()[*best]), '\n');
        notebook_->learn(entry + '\n');
        notebook_->write_results(context, true);
        barren_iterations_ = context.evaluations() == evaluations_ ? barren_iterations_ + 1 : 0;
    }

    Step<std::vector<Plan>> orchestrate(Context& context, std::vector<std::string> findings) {
        if (iteration_ == 0) notebook_->open(context, *crew_.knowledge);
        if (iteration_ > 0) close_iteration(context, findings);
        std::vector<Plan> plans;
        if ((options_.iterations > 0 && iteration_ == options_.iterations) || barren_iterations_ == 2) {
            context.note(barren_iterations_ == 2 ? "two iterations in a row found no new design"
                                                 : concat("all ", iteration_, " iterations are done"));
            co_return plans;
        }
        ++iteration_;
        evaluations_ = context.evaluations();
        const std::size_t left = context.budget() - context.evaluations();
        const std::size_t wanted = std::min(options_.agents, left);

        auto winners = Notebook::winners(context);
        Consultation question{"admin", "You are the admin.\n\n" + notebook_->persistent_text(),
                              standing_text(context) +
                                  section("BEST.csv", winners.size() > 10 ? front_text(context)
                                                                          : trials_text(context, winners)) +
                                  section("Values tried so far", exploration_text(context)) +
                                  section("Your last summary", insights_) +
                                  section("The end of KNOWHOW.md", notebook_->recent_knowhow()) +
                                  concat("This is iteration ", iteration_, ". Write ", wanted, " plans."),
                              answer_shape(), toolbox_of(*crew_.knowledge).only({Purpose::overview})};
        question.check = [&](const JsonView& answer) {
            plans.clear();
            for (const JsonView& given : answer["plans"].items()) {
                if (plans.size() < wanted) plans.push_back(read_plan(context, given, plans.size() + 1));
            }
            if (plans.empty()) throw InputError{"write at least one plan"};
            insights_ = clipped(answer["insights"].text(), 3'000);
        };
        auto step = consult(*crew_.desk, context, question);
        co_await step;
        notebook_->learn(concat("## Iteration ", iteration_, "\n\n",
                                plans.empty() ? "The admin gave no usable plan." : insights_, "\n\n"));
        if (plans.empty())
            plans.push_back({concat("plan ", iteration_, ".1"),
                             "The admin gave no plan. Search the whole space.",
                             {},
                             notebook_->blacklist()});
        for (std::size_t i = 0; i < plans.size(); ++i)
            plans[i].evaluations =
                std::min(options_.evaluations, (left + plans.size() - 1 - i) / plans.size());
        co_return plans;
    }

    Crew crew_;
    ChicoOptions options_;
    std::shared_ptr<Notebook> notebook_;
    std::string insights_;
    std::optional<std::size_t> best_;
    std::size_t iteration_ = 0;
    std::size_t evaluations_ = 0;  ///< When the iteration began.
    std::size_t barren_iterations_ = 0;
    Background<std::vector<Plan>> work_;
};

}  // namespace dsekit::agents

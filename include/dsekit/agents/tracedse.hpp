#pragma once

// TraceDSE (Yarramneni et al., MLCAD 2026): a critic reads each round's reports with tools, and a proposer
// writes the next round's designs. Either also works with a model-free partner.

#include <dsekit/agents/crew.hpp>
#include <dsekit/search/convergence.hpp>
#include <dsekit/search/loop.hpp>

namespace dsekit::agents {

struct TraceDseOptions : AgentOptions {
    std::size_t batch = 6;  ///< Designs a round.
    bool converge = true;   ///< Stop when 5 rounds in a row each gain under 0.5% hypervolume.
    // The paper's ablations turn these off.
    bool traces = true;        ///< Off: the critic sees only metrics.
    bool critic = true;        ///< Off: the proposer gets the raw reports, shortened, instead of a critique.
    bool search_state = true;  ///< Off: no Pareto front and no exploration summary.
    bool graph = true;         ///< Off: the workload's structure is not shown.
};

/// Writes the paper's three-part critique: feedback on each candidate, observations that it carries from
/// round to round, and recommended changes.
class LlmCritic {
public:
    /// It speaks once it has `round` unread trials and none is pending.
    LlmCritic(Crew crew, TraceDseOptions options, std::size_t round)
        : crew_{std::move(crew)}, options_{std::move(options)}, round_{round} {}

    bool reads_reports() const { return options_.traces && crew_.knowledge->reads_reports(); }

    template <std::copy_constructible Report>
    Critique critique(Context& context, std::span<const Reported<Report>> trials) {
        for (const auto& reported : trials) unread_.push_back(reported.trial.id);
        if (!work_.running() && unread_.size() < round_) return {};
        if (!work_.running() && !context.pending().empty()) return {.pending = true};
        return work_.poll([&] { return review(context); }).value_or(Critique{.pending = true});
    }

private:
    static constexpr std::string_view role =
        "You are the critic in a search of hardware designs. Study the latest candidates, with the tools "
        "where they help: find what "
        "limits each, and check a change before you recommend it. Say for each candidate which choices drove "
        "its metrics, keep a short "
        "list of patterns that hold across rounds, and recommend specific edits.\n\n";

    static json::object answer_shape() {
        return shape::object(
            {{"feedback",
              shape::list_of(shape::object({{"trial", shape::integer()}, {"comment", shape::text()}}))},
             {"observations", shape::list_of(shape::text(), "at most 8; they replace the earlier ones")},
             {"recommendations", shape::list_of(design_shape())}});
    }

    Step<Critique> review(Context& context) {
        std::vector<std::size_t> ids = std::exchange(unread_, {});
        ids.erase(ids.begin(), ids.end() - std::min<std::ptrdiff_t>(std::ssize(ids), 12));
        if (!options_.critic) co_return raw_reports(context, ids);

        Critique critique;
        const Toolbox tools = options_.traces ? toolbox_of(*crew_.knowledge) : generic_tools();
        Consultation question{"critic", concat(role, problem_text(context, *crew_.knowledge)),
                              standing_text(context) + section("Your observations so far", observations_) +
                                  section("The latest candidates", trials_text(context, ids)),
                              answer_shape(), tools.only({Purpose::overview, Purpose::detail})};
        question.check = [&](const JsonView& answer) { critique = read(context, answer); };
        auto step = consult(*crew_.desk, context, question);
        co_await step;
        co_return critique;
    }

    Critique read(const Context& context, const JsonView& answer) {
        Critique critique;
        for (const JsonView& advice : answer["recommendations"].items()) {
            const Trial& base = trial_numbered(context, advice["base"]);
            const Point changed = with_edits(context.schema(), base.point, advice["edits"]);
            critique.revisions.push_back({base.id, edits_between(context.schema(), base.point, changed),
                                          clipped(advice["reason"].text(), 1'000)});
        }
        for (const JsonView& feedback : answer["feedback"].items()) {
            critique.findings.push_back(concat("trial ", feedback["trial"].integer(), ": ",
                                               clipped(feedback["comment"].text(), 400)));
        }
        observations_.clear();
        for (const JsonView& observation : answer["observations"].items())
            observations_ += concat("- ", observation.text(), '\n');
        observations_ = clipped(std::move(observations_), 2'500);
        critique.findings.push_back(observations_);
        return critique;
    }

    Critique raw_reports(const Context& context, const std::vector<std::size_t>& ids) const {
        Critique critique;
        for (const std::size_t id : ids) {
            const StoredReport& report = context.trials()[id].report;
            if (!report || !options_.traces || !crew_.knowledge->raw_report) continue;
            critique.findings.push_back(
                concat("report of trial ", id, ": ",
                       brief_json(crew_.knowledge->raw_report(report), 7'500 / ids.size())));
        }
        return critique;
    }

    Crew crew_;
    TraceDseOptions options_;
    std::size_t round_;
    std::vector<std::size_t> unread_;
    std::string observations_;
    Background<Critique> work_;
};

/// Writes a round of designs from the priors, the workload, the search state and the critique.
class LlmProposer {
public:
    LlmProposer(Crew crew, TraceDseOptions options) : crew_{std::move(crew)}, options_{std::move(options)} {
        require_between("batch", static_cast<double>(options_.batch), 1, 64);
    }

    const Desk& desk() const { return *crew_.desk; }

    Batch propose(Context& context, const Critique& critique, std::size_t) {
        advice_.findings.insert(advice_.findings.begin(), critique.findings.begin(), critique.findings.end());
        advice_.revisions.insert(advice_.revisions.begin(), critique.revisions.begin(),
                                 critique.revisions.end());
        if (!work_.running() && !context.pending().empty()) return Batch::waiting();
        return work_.poll([&] { return write_round(context); }).value_or(Batch::waiting());
    }

private:
    static constexpr std::string_view role =
        "You are the proposer in a search of hardware designs, where evaluations are few and costly. Propose "
        "new designs that would "
        "improve or widen the Pareto front: act on the critique, keep what works, and also try what has been "
        "left out. Give each design "
        "as edits to an earlier trial, with your reason.\n\n";

    Step<Batch> write_round(Context& context) {
        if (options_.converge && convergence_(context)) {
            context.note("five rounds in a row each gained under 0.5% hypervolume");
            co_return Batch::done();
        }
        const std::size_t wanted = std::min(options_.batch, context.budget() - context.evaluations());
        std::string situation = standing_text(context);
        if (options_.search_state)
            situation += section("Pareto front", front_text(context)) +
                         section("Values tried so far", exploration_text(context));
        situation +=
            section("The last round",
                    trials_text(context, latest_trials(context, std::min<std::size_t>(options_.batch, 12))));
        situation += concat(critique_text(std::exchange(advice_, {})), "Propose ", wanted, " designs.");

        Knowledge shown = *crew_.knowledge;
        if (!options_.graph) shown.structure.clear();
        std::vector<Proposal> accepted;
        Consultation question{"proposer", concat(role, problem_text(context, shown)), situation,
                              shape::object({{"designs", shape::list_of(design_shape())}})};
        question.check = [&](const JsonView& answer) {
            const std::string faults =
                accept_designs(context, answer["designs"], "proposer", wanted, accepted, [](const Point&) {});
            if (accepted.size() < wanted && !faults.empty())
                throw InputError{faults, "Give others in their place."};
            if (accepted.empty()) throw InputError{"give at least one design"};
        };
        auto step = consult(*crew_.desk, context, question);
        co_await step;
        if (!accepted.empty()) co_return Batch{std::move(accepted)};
        co_return Batch::of(wanted, [&] { return crew_.desk->stand_in(context); });
    }

    Crew crew_;
    TraceDseOptions options_;
    Critique advice_;
    Convergence convergence_{{.round_size = 1}};
    Background<Batch> work_;
};

inline Loop<LlmProposer, LlmCritic> tracedse_loop(const Knowledge& knowledge, llm::Models models,
                                                  const TraceDseOptions& options) {
    const Crew crew{knowledge, std::move(models), options};
    return {LlmProposer{crew, options}, LlmCritic{crew, options, 1}};
}

template <std::copy_constructible Report>
auto tracedse(const Briefing<Report>& briefing, llm::Models models, const TraceDseOptions& options = {}) {
    return Reading<Loop<LlmProposer, LlmCritic>, Report>{tracedse_loop(briefing, std::move(models), options)};
}

/// For any optimizer: `Loop{Nsga2{}, llm_critic(briefing, models)}`. It speaks after every `options.batch`
/// trials.
template <std::copy_constructible Report>
auto llm_critic(const Briefing<Report>& briefing, llm::Models models, const TraceDseOptions& options = {}) {
    return Reading<LlmCritic, Report>{
        LlmCritic{Crew{briefing, std::move(models), options}, options, options.batch}};
}

/// For any critic: `Loop{llm_proposer(briefing, models), soc::TraceCritic{scenario}}`.
inline LlmProposer llm_proposer(const Knowledge& briefing, llm::Models models,
                                const TraceDseOptions& options = {}) {
    return {Crew{briefing, std::move(models), options}, options};
}

}  // namespace dsekit::agents

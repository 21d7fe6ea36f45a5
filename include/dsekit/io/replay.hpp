#pragma once

#include <dsekit/io/design_json.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/search/study.hpp>

#include <functional>

namespace dsekit {

/// How a resumed policy gets the reports of earlier trials.
struct ReportRecovery {
    ReportCodec codec{};  ///< Stores them in the journal.
    /// Evaluates a design again, for a policy that reads reports which the journal does not hold.
    std::function<StoredReport(const Point&, std::size_t trial)> recompute{};
};

/// Makes a fresh study repeat a journal's events, which restores its policy's whole state. Where the policy
/// now proposes something else, the recorded trials are put in as the host's, so that it still hears every
/// result.
template <DesignSpace Space, Optimizer Policy>
class Replay {
public:
    Replay(Study<Space, Policy>& study, const ReportRecovery& reports) : study_{study}, reports_{reports} {}

    void operator()(std::string_view name, const JsonView& event) {
        if (name == "ask") {
            ask(event);
        } else if (name == "result") {
            study_.tell(event["trial"].integer<std::size_t>(), outcome(event));
        } else if (name == "hold") {
            study_.hold(event["trial"].integer<std::size_t>(), outcome(event));
        } else if (name == "submit") {
            submit(proposal(event));
        } else if (name == "import") {
            Proposal imported = proposal(event);
            require_new(
                study_.add_point(std::move(imported.point), outcome(event), std::move(imported.origin)));
        } else if (name == "exchange" && study_.context().errands()) {
            study_.context().errands()->restore({event["errand"].integer<std::size_t>(),
                                                 event["question"].text(), to_text(event["answer"].value())});
        } else if (name == "budget") {
            study_.set_budget(event["budget"].integer<std::size_t>());
        } else if (name == "resume") {
            diverged_ = false;  // what follows was proposed after this same replay, so it may match again
        }
    }

private:
    void ask(const JsonView& event) {
        std::vector<Proposal> recorded;
        for (const JsonView& trial : event["trials"].items()) recorded.push_back(proposal(trial));
        const std::size_t matched =
            diverged_ ? 0 : study_.replay_ask(event["wanted"].integer<std::size_t>(), recorded);
        if (matched < recorded.size() && !std::exchange(diverged_, true)) {
            study_.note(concat("the policy now proposes another design than the recorded trial ",
                               study_.trials().size(),
                               "; it was told every recorded result, and goes on from them"));
        }
        for (std::size_t i = matched; i < recorded.size(); ++i) submit(std::move(recorded[i]));
    }

    void submit(Proposal recorded) { require_new(study_.submit_proposal(std::move(recorded)).has_value()); }

    static void require_new(bool added) {
        if (!added) throw InputError{"the space now takes this design for the same as an earlier one"};
    }

    Proposal proposal(const JsonView& trial) const {
        const auto rationale = trial.find("rationale");
        return {design_from_json(study_.space().schema(), trial["design"].value()), Tag{},
                trial["origin"].text(), rationale ? rationale->text() : ""};
    }

    Outcome outcome(const JsonView& event) const {
        Outcome outcome = outcome_from_json(event);
        const auto report = event.find("report");
        if (!report) return outcome;
        const auto trial = event["trial"].integer<std::size_t>();
        if (!report->value().is_null() && reports_.codec.read) {
            outcome.report = reports_.codec.read(report->value());
        } else if (reports_.recompute && reads_reports(study_.policy()) && trial < study_.trials().size()) {
            outcome.report = reports_.recompute(study_.trials()[trial].point, trial);
        }
        return outcome;
    }

    Study<Space, Policy>& study_;
    const ReportRecovery& reports_;
    bool diverged_ = false;
};

}  // namespace dsekit

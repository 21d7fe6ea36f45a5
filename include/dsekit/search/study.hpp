#pragma once

#include <dsekit/search/ledger.hpp>

#include <map>
#include <optional>
#include <vector>

namespace dsekit {

/// A design to evaluate, and the trial to report its result under.
template <std::move_constructible Design>
struct Task {
    std::size_t trial;
    Design design;
};

/// A search whose loop the caller owns: `ask` for designs, evaluate them anywhere, and `tell` the results in
/// any order. It gives out only legal designs, each once, and no more than the budget. Use it from one thread
/// at a time.
///
/// Of the options it uses `budget`, `seed`, `objectives`, `limits`, `stop_when` and `on_trial`.
template <DesignSpace Space, Optimizer Policy>
class Study {
public:
    using Design = typename Space::Design;

    [[gnu::cold]] Study(Space space, Policy policy, const SearchOptions& options = {})
        : space_{std::move(space)},
          policy_{std::move(policy)},
          ledger_{space_, options},
          on_trial_{options.on_trial} {}

    /// Up to `count` designs. Fewer if the policy needs results first, or if the study is over: see
    /// stopped().
    std::vector<Task<Design>> ask(std::size_t count) {
        std::vector<Task<Design>> tasks;
        for (const Trial* trial : ask_trials(count)) tasks.push_back(task(trial->id));
        return tasks;
    }

    /// ask(), for a caller that decodes the points itself. The span lasts until the next ask.
    std::span<const Trial* const> ask_trials(std::size_t count) {
        attend_errands();
        start_trials(count, [](const Point&) { return true; });
        if (context().has_errands() && ledger_.open()) context().errands()->launch();
        return started_;
    }

    /// Starts the policy's errands, such as model calls, and takes in their answers, waiting up to `patience`
    /// for one. Every ask does this too.
    void attend_errands(std::chrono::milliseconds patience = {}) {
        if (!context().has_errands()) return;
        if (ledger_.open()) context().errands()->launch();
        collect_answers(patience);
    }

    /// Takes in answers without starting anything.
    void collect_answers(std::chrono::milliseconds patience = {}) {
        if (context().has_errands()) context().errands()->collect(sink_, patience);
    }

    std::optional<Task<Design>> ask() {
        auto tasks = ask(1);
        return tasks.empty() ? std::nullopt : std::optional{std::move(tasks.front())};
    }

    /// Throws InputError if the trial is not pending, or if the first results all lack a metric of the goal.
    template <EvaluatorResult Evaluated = Metrics>
    void tell(std::size_t trial, Evaluated result) {
        static_assert(
            Carries<Evaluated, ReportOf<Policy>>,
            "the policy's critic needs a report that this result lacks: pass a dsekit::Evaluation<Report>");
        ledger_.require_pending(trial);
        held_.erase(trial);
        const bool joined_front = ledger_.finish(trial, outcome_of(std::move(result)));
        announce(trials()[trial], joined_front);
        if (on_trial_) on_trial_(trials()[trial], context());
        if (ledger_.goal_unmeasurable() && !trials()[trial].metrics.empty())
            throw InputError{trials()[trial].reason};
    }

    void fail(std::size_t trial, std::string reason) { tell(trial, Outcome::failed(std::move(reason))); }

    /// Starts a trial of the host's own choosing, charged like any other. Nothing if the design has one
    /// already. Throws InputError if it is illegal or the budget is spent.
    std::optional<Task<Design>> submit(const Design& design, std::string origin = "host") {
        return submit_proposal({space_.encode(design), Tag{}, std::move(origin)});
    }

    std::optional<Task<Design>> submit_proposal(Proposal proposal) {
        proposal.point = ledger_.legal(std::move(proposal.point), "the design");
        if (context().find(proposal.point)) return std::nullopt;
        if (context().evaluations() >= context().budget()) throw InputError{"the budget is spent"};
        const Trial& trial = ledger_.start(std::move(proposal));
        if (sink_) sink_->submitted(trial);
        return task(trial.id);
    }

    /// Adds a result from elsewhere, free of charge. False if the design has a trial already.
    /// Throws InputError if it is illegal.
    template <EvaluatorResult Evaluated = Metrics>
    bool add(const Design& design, Evaluated result) {
        return add_point(space_.encode(design), outcome_of(std::move(result)));
    }

    bool add_point(Point point, Outcome outcome, std::string origin = "imported") {
        point = ledger_.legal(std::move(point), "the design");
        if (context().find(point)) return false;
        const Trial& trial = ledger_.history().add({std::move(point), Tag{}, std::move(origin)}, true);
        announce(trial, ledger_.history().finish(trial.id, std::move(outcome)).joined_front);
        return true;
    }

    /// Keeps a result from the policy until release(), so that it can hear results in a fixed order.
    void hold(std::size_t trial, Outcome outcome) {
        ledger_.require_pending(trial);
        if (sink_) sink_->held(trial, outcome);
        held_.insert_or_assign(trial, std::move(outcome));
    }

    /// Tells the held result of `trial`. False if there is none.
    bool release(std::size_t trial) {
        auto held = held_.extract(trial);
        if (held) tell(trial, std::move(held.mapped()));
        return !held.empty();
    }

    /// The pending trials that have no result yet, held or told.
    std::vector<std::size_t> unfinished() const {
        std::vector<std::size_t> ids = context().pending();
        std::erase_if(ids, [&](std::size_t trial) { return held_.contains(trial); });
        return ids;
    }

    Task<Design> task(std::size_t trial) const { return {trial, space_.decode(trials()[trial].point)}; }

    /// Repeats a recorded `ask(count)`, and returns how many of the `recorded` designs it started, in order.
    /// It starts no other; a proposal that differs stays queued.
    std::size_t replay_ask(std::size_t count, std::span<const Proposal> recorded) {
        start_trials(count, [&](const Point& point) {
            return started_.size() < recorded.size() && point == recorded[started_.size()].point;
        });
        return started_.size();
    }

    /// `budget` is the new total. A study that had spent its budget, or converged, goes on.
    void set_budget(std::size_t budget) {
        ledger_.set_budget(budget);
        if (sink_) sink_->budget_changed(budget);
    }

    /// Sends later events to `sink`, which must outlive them; null stops that.
    void set_sink(EventSink* sink) { sink_ = sink; }
    void set_on_trial(decltype(SearchOptions::on_trial) on_trial) { on_trial_ = std::move(on_trial); }
    void note(std::string remark) { ledger_.context().note(std::move(remark)); }

    /// Why the study is over, once it is and no trial is pending.
    /// One whose errands are halted, as by a cap on tokens, is `interrupted`; if one has failed, this throws.
    std::optional<StopReason> stopped() {
        if (const auto reason = ledger_.stopped()) return reason;
        const bool idle = context().has_errands() && context().pending().empty() && !ledger_.has_queue();
        return idle && context().errands()->halted() ? std::optional{StopReason::interrupted} : std::nullopt;
    }
    /// Whether the policy last said that it is waiting.
    bool waiting() const { return ledger_.policy_waiting(); }

    const Space& space() const { return space_; }
    const Policy& policy() const { return policy_; }
    const Context& context() const { return ledger_.context(); }
    const std::deque<Trial>& trials() const { return context().trials(); }

    [[gnu::cold]] std::vector<Solution<Design>> front() const {
        std::vector<Solution<Design>> solutions;
        for (const std::size_t id : context().front().ids()) {
            const Trial& trial = trials()[id];
            solutions.push_back({id, space_.decode(trial.point), trial.metrics, trial.report});
        }
        return solutions;
    }

    /// Takes the trials out of the study. One that is not over counts as stopped for the reason given.
    [[gnu::cold]] Result<Design> result(StopReason unless_over = StopReason::interrupted) && {
        const StopReason reason = stopped().value_or(unless_over);
        if (reason == StopReason::converged && !ledger_.converged())
            note("the policy had no new design to propose");
        const auto objectives = context().objectives();
        return {front(),
                context().evaluations() - context().pending().size(),
                reason,
                context().notes(),
                {objectives.begin(), objectives.end()},
                std::move(ledger_.history()).trials()};
    }

private:
    /// Fills started_ with up to `count` new trials, stopping at a design that `accept` refuses.
    template <std::predicate<const Point&> Accept>
    void start_trials(std::size_t count, Accept accept) {
        started_.clear();
        bool changed = false;
        while (started_.size() < count && ledger_.open()) {
            if (!ledger_.has_queue()) {
                if (ledger_.policy_done() || ledger_.stalled()) break;
                consult_policy(
                    std::min(count - started_.size(), context().budget() - context().evaluations()));
                changed = std::exchange(news_, false) || changed || !waiting();
                if (ledger_.has_queue()) continue;
                if (context().has_errands() && context().errands()->deliver()) {
                    changed = true;
                } else if (waiting() || !context().pending().empty()) {
                    break;
                }
                continue;
            }
            changed = true;
            std::optional<Trial> answer;
            if (const Point* point = ledger_.screen_next(answer)) {
                if (!accept(*point)) break;
                started_.push_back(&ledger_.start_next());
            } else if (answer) {
                tell_policy(*answer);
            }
        }
        if (sink_ && changed) sink_->asked(count, started_);
    }

    void consult_policy(std::size_t count) {
        ledger_.enqueue(policy_.ask(ledger_.begin_ask(), count), name_of(policy_, "policy"));
    }

    void tell_policy(const Trial& trial) {
        news_ = true;
        dsekit::tell(policy_, ledger_.context(), {&trial, 1});
    }

    void announce(const Trial& trial, bool joined_front) {
        if (sink_) sink_->finished(trial);
        tell_policy(trial);
        while (const auto repeat = ledger_.next_repeat(trial)) tell_policy(*repeat);
        // Reports can be large, and unless the policy reads them only those of the front are of use.
        if (!joined_front && !reads_reports(policy_)) ledger_.history().drop_report(trial.id);
    }

    Space space_;
    Policy policy_;
    Ledger ledger_;
    decltype(SearchOptions::on_trial) on_trial_;
    std::map<std::size_t, Outcome> held_;
    std::vector<const Trial*> started_;
    EventSink* sink_ = nullptr;
    bool news_ = true;  ///< Whether the policy has heard anything since it was last asked.
};

}  // namespace dsekit

#pragma once

#include <dsekit/search/context.hpp>
#include <dsekit/search/events.hpp>
#include <dsekit/search/optimizer.hpp>
#include <dsekit/search/options.hpp>
#include <dsekit/search/result.hpp>

#include <optional>
#include <vector>

namespace dsekit {

/// A study's bookkeeping, which depends on neither the design type nor the policy: it screens proposals,
/// charges the budget, remembers who waits for which result, and knows when to stop.
class Ledger {
public:
    /// The space must outlive it.
    [[gnu::cold]] Ledger(const FlatSpace& space, const SearchOptions& options)
        : history_{Goal{options.objectives, options.limits}},
          context_{space, history_, options.seed, options.budget},
          stop_when_{options.stop_when} {
        context_.folder_ = options.run_folder;
        for (const Point& start : space.starts()) {
            queue_.emplace_back(legal(start, "a starting design"), Tag{}, "start");
        }
        std::ranges::reverse(queue_);
    }
    Ledger(const Ledger&) = delete;
    Ledger& operator=(const Ledger&) = delete;

    Context& context() { return context_; }
    const Context& context() const { return context_; }
    History& history() { return history_; }

    /// Whether another trial may start.
    bool open() const { return history_.charged() < context_.budget() && !converged(); }
    bool has_queue() const { return !queue_.empty(); }
    bool policy_done() const { return state_ == Batch::State::done || state_ == Batch::State::proved; }
    bool policy_waiting() const { return state_ == Batch::State::waiting; }

    /// Whether the policy has gone so long without a new design that asking again is pointless.
    bool stalled() { return idle_ >= patience || (idle_ >= suspicion && used_up()); }

    /// Forgets the claims of the previous call, and returns the context for the policy's next `ask`.
    Context& begin_ask() {
        context_.claimed_.clear();
        return context_;
    }

    /// The queue must be empty.
    void enqueue(Batch batch, std::string_view policy_name) {
        state_ = batch.state;
        if (batch.proposals.empty() && state_ == Batch::State::open && context_.pending_.empty()) ++idle_;
        for (Proposal& proposal : batch.proposals) {
            if (proposal.origin.empty()) proposal.origin = policy_name;
        }
        queue_ = std::move(batch.proposals);
        std::ranges::reverse(queue_);
    }

    /// Settles the first queued proposal. If it is a new, legal design, it stays queued for start_next() and
    /// is returned. Otherwise it is dropped and null is returned, with the policy's answer in `answer` if
    /// there is one yet.
    const Point* screen_next(std::optional<Trial>& answer) {
        Proposal& proposal = queue_.back();
        if (auto refusal = refuse(proposal.point)) {
            last_refusal_ = *refusal;
            answer = {.point = std::move(proposal.point),
                      .status = Status::illegal,
                      .violation = HUGE_VAL,
                      .reason = *refusal,
                      .origin = std::move(proposal.origin),
                      .tag = proposal.tag};
        } else if (const Trial* known = history_.find(proposal.point); !known) {
            return &proposal.point;
        } else if (known->status == Status::pending) {
            repeats_.push_back(std::move(proposal));
        } else {
            answer = repeat_of(*known, proposal.tag);
        }
        ++idle_;
        queue_.pop_back();
        return nullptr;
    }

    const Trial& start_next() {
        const Trial& trial = start(std::move(queue_.back()));
        queue_.pop_back();
        return trial;
    }

    /// Charges a settled, legal design that has no trial.
    const Trial& start(Proposal proposal) {
        const Trial& trial = history_.add(std::move(proposal));
        context_.pending_.push_back(trial.id);
        idle_ = 0;
        return trial;
    }

    /// `point`, settled. Throws InputError if it is illegal.
    Point legal(Point point, std::string_view what) {
        if (const auto refusal = refuse(point)) throw InputError{what, " is illegal: ", *refusal};
        return point;
    }

    void require_pending(std::size_t id) const {
        if (std::ranges::binary_search(context_.pending_, id)) return;
        throw InputError{"trial ", id,
                         id < history_.trials().size() ? " already has its result" : " was never asked for"};
    }

    /// Judges a pending trial, and says whether it joined the front.
    bool finish(std::size_t id, Outcome outcome) {
        context_.pending_.erase(std::ranges::lower_bound(context_.pending_, id));
        const auto [had_metrics, joined_front] = history_.finish(id, std::move(outcome));
        if (!had_metrics) ++lacking_metrics_;
        any_measured_ = any_measured_ || !history_.trials()[id].costs.empty();
        if (stop_when_ && stop_when_(context_)) converged_ = true;
        idle_ = 0;
        return joined_front;
    }

    /// The answer for one more proposal that repeated `trial` while it was pending, until none is left.
    std::optional<Trial> next_repeat(const Trial& trial) {
        for (Proposal& waiting : repeats_) {
            if (waiting.point != trial.point) continue;
            const Tag tag = waiting.tag;
            std::swap(waiting, repeats_.back());
            repeats_.pop_back();
            return repeat_of(trial, tag);
        }
        return std::nullopt;
    }

    /// Whether the first results all lacked a metric that the goal names, as they do when it is misspelt.
    bool goal_unmeasurable() const {
        return !any_measured_ && lacking_metrics_ > 0 &&
               lacking_metrics_ == std::min<std::size_t>(3, context_.budget());
    }

    void set_budget(std::size_t budget) {
        if (budget < history_.charged()) {
            throw InputError{"the budget ", budget, " is less than the ", history_.charged(),
                             " evaluations already charged"};
        }
        context_.budget_ = budget;
        converged_ = false;
    }

    /// Why the study is over, if it is. Throws InputError if the policy found no legal design at all.
    std::optional<StopReason> stopped() {
        if (!context_.pending_.empty()) return std::nullopt;
        if (state_ == Batch::State::proved && queue_.empty()) return StopReason::proved;
        if (history_.charged() >= context_.budget()) return StopReason::budget;
        if (converged()) return StopReason::converged;
        if (!stalled() && !(policy_done() && queue_.empty())) return std::nullopt;
        if (history_.trials().empty() && !last_refusal_.empty()) {
            throw InputError{"every design that the policy proposed was illegal; the last ", last_refusal_};
        }
        return used_up() ? StopReason::exhausted : StopReason::converged;
    }

    /// Whether it is the convergence rule, rather than the policy, that ends the study.
    bool converged() const { return converged_; }

private:
    /// After this many fruitless proposals in a row, check whether the space is used up.
    static constexpr std::size_t suspicion = 64;
    /// After this many, give up on the policy.
    static constexpr std::size_t patience = 20'000;

    static Trial repeat_of(Trial trial, Tag tag) {
        trial.tag = tag;
        trial.repeat = true;
        return trial;
    }

    /// Settles `point`, and says what makes it illegal, if anything does.
    std::optional<std::string> refuse(Point& point) {
        if (auto fault = context_.schema().fault(point)) return fault;
        context_.space().settle(point, context_.rng());
        const Rule* rule = context_.space().broken_rule(point);
        return rule ? std::optional{rule->refusal()} : std::nullopt;
    }

    /// Lists the space afresh, so that looking never changes what the policy draws.
    [[gnu::cold]] bool used_up() {
        const std::size_t tried = history_.trials().size();
        if (counted_ || tried < fewest_designs_) return tried >= fewest_designs_;
        const auto designs = all_designs(context_.space(), 2 * tried + 1'000);
        fewest_designs_ = designs ? designs->size() : 2 * tried + 1'000;
        counted_ = designs.has_value();
        return tried >= fewest_designs_;
    }

    History history_;
    Context context_;
    std::function<bool(const Context&)> stop_when_;
    std::vector<Proposal> queue_;    ///< The next one is last.
    std::vector<Proposal> repeats_;  ///< Of pending trials, whose results they wait for.
    bool converged_ = false;
    Batch::State state_ = Batch::State::open;
    std::string last_refusal_;
    std::size_t idle_ = 0;
    std::size_t fewest_designs_ = 0;  ///< That the space is known or taken to have.
    bool counted_ = false;            ///< Whether that is its exact size.
    std::size_t lacking_metrics_ = 0;
    bool any_measured_ = false;
};

}  // namespace dsekit

#pragma once

#include <dsekit/search/advised.hpp>
#include <dsekit/search/critic.hpp>

#include <type_traits>

namespace dsekit {

/// An optimizer made of a proposer and a critic, as in TraceDSE: the critic reads the new trials, and the
/// proposer acts on what it says. Any optimizer can stand in for the proposer.
template <Proposer P, Critic C>
class Loop {
public:
    using Report = typename SharedReport<P, C>::type;

    Loop(P proposer, C critic) : proposer_{std::move(proposer)}, critic_{std::move(critic)} {}

    template <Optimizer Inner>
        requires std::same_as<P, Advised<Inner>>
    Loop(Inner optimizer, C critic) : Loop{P{std::move(optimizer)}, std::move(critic)} {}

    bool reads_reports() const { return dsekit::reads_reports(proposer_) || dsekit::reads_reports(critic_); }

    Batch ask(Context& context, std::size_t count) {
        Critique critique;
        // A proposer that is waiting for a model is left to finish before the critic starts.
        if (critic_busy_ || !context.has_errands()) {
            const auto unread = with_reports<ReportOf<C>>(context, std::exchange(unread_, {}));
            if (critic_busy_ || !unread.empty()) critique = critic_.critique(context, std::span{unread});
            critic_busy_ = critique.pending;
        }
        if (critic_busy_) return Batch::waiting();
        Batch batch = proposer_.propose(context, critique, count);
        for (Proposal& proposal : batch.proposals) {
            if (proposal.origin.empty()) proposal.origin = name_of(proposer_, "proposer");
        }
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (trial.fresh()) unread_.push_back(trial.id);
        }
        dsekit::tell(proposer_, context, trials);
    }

    const P& proposer() const { return proposer_; }
    const C& critic() const { return critic_; }

private:
    P proposer_;
    C critic_;
    std::vector<std::size_t> unread_;
    bool critic_busy_ = false;
};

template <Optimizer Inner, Critic C>
    requires(!Proposer<Inner>)
Loop(Inner, C) -> Loop<Advised<Inner>, C>;

}  // namespace dsekit

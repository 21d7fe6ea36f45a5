#pragma once

#include <dsekit/search/critic.hpp>

#include <deque>
#include <iterator>

namespace dsekit {

/// Makes a proposer of any optimizer. While a critic's revisions last, every other design is one of them,
/// newest first; the optimizer hears of those as trials that it did not ask for.
template <Optimizer Inner>
class Advised {
public:
    using Report = ReportOf<Inner>;

    explicit Advised(Inner optimizer) : optimizer_{std::move(optimizer)} {}

    bool reads_reports() const { return dsekit::reads_reports(optimizer_); }

    Batch propose(Context& context, const Critique& critique, std::size_t count) {
        revisions_.insert(revisions_.begin(), critique.revisions.begin(), critique.revisions.end());
        while (revisions_.size() > most_kept) revisions_.pop_back();

        Batch batch;
        take_revisions(context, (count + (critics_turn_ ? 1 : 0)) / 2, batch);
        if (batch.proposals.size() < count && !ended_) {
            Batch own = optimizer_.ask(context, count - batch.proposals.size());
            for (Proposal& proposal : own.proposals) {
                if (proposal.origin.empty()) proposal.origin = name_of(optimizer_, "policy");
                batch.proposals.push_back(std::move(proposal));
            }
            ended_ = own.state == Batch::State::done;
            if (!ended_) batch.state = own.state;
        }
        take_revisions(context, count, batch);
        if (batch.proposals.size() % 2 == 1) critics_turn_ = !critics_turn_;
        // Pending trials may yet draw advice.
        if (ended_ && batch.proposals.empty() && context.pending().empty()) return Batch::done();
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) { dsekit::tell(optimizer_, context, trials); }

private:
    static constexpr std::size_t most_kept = 256;

    void take_revisions(Context& context, std::size_t up_to, Batch& batch) {
        for (; batch.proposals.size() < up_to && !revisions_.empty(); revisions_.pop_front()) {
            if (auto proposal = claim_revision(context, revisions_.front()))
                batch.proposals.push_back(*std::move(proposal));
        }
    }

    Inner optimizer_;
    std::deque<Revision> revisions_;
    bool critics_turn_ = true;
    bool ended_ = false;
};

}  // namespace dsekit

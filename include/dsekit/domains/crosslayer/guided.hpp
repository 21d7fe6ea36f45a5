#pragma once

#include <dsekit/domains/crosslayer/critic.hpp>
#include <dsekit/search/loop.hpp>

#include <deque>
#include <optional>

namespace dsekit::crosslayer {

/// Proposes a survey of the parts, then the critic's latest advice, and neighbours of the front if that runs
/// out.
class SurveyThenAdvice {
public:
    static constexpr std::string_view name = "guided";

    explicit SurveyThenAdvice(Space<Design> space) : space_{std::move(space)} {}

    Batch propose(Context& context, const Critique& critique, std::size_t count) {
        if (!survey_) survey_ = detail::survey(scope_of(space_.schema()), context.rng());
        if (!critique.revisions.empty()) advice_.assign(critique.revisions.begin(), critique.revisions.end());
        return Batch::of(count, [&] { return next(context); });
    }

private:
    std::optional<Proposal> next(Context& context) {
        while (surveyed_ < survey_->size()) {
            if (auto point = context.claim_near(space_.encode((*survey_)[surveyed_++]))) {
                return Proposal{*std::move(point),
                                {},
                                "survey",
                                "to see what these dies, this link and this memory are like"};
            }
        }
        for (; !advice_.empty(); advice_.pop_front()) {
            if (auto proposal = claim_revision(context, advice_.front())) return proposal;
        }
        const auto front = context.front().ids();
        return front.empty() ? context.claim_random()
                             : context.claim_near(context.trials()[context.rng().pick(front)].point);
    }

    Space<Design> space_;
    std::optional<std::vector<Design>> survey_;
    std::size_t surveyed_ = 0;
    std::deque<Revision> advice_;
};

/// The model-free policy of this domain. It is given the space and the workload, and no more.
inline Loop<SurveyThenAdvice, ReportCritic> guided(const Space<Design>& space, const Workload& workload) {
    return {SurveyThenAdvice{space}, ReportCritic{space, workload}};
}

}  // namespace dsekit::crosslayer

#pragma once

#include <dsekit/search/critic.hpp>
#include <dsekit/search/plan.hpp>
#include <dsekit/search/subspace.hpp>

#include <deque>
#include <map>

namespace dsekit {

/// Writes plans. It is given what each field agent of the last round found, and answers with the next round's
/// plans: nothing while it is thinking, and none when it is done. It may have a `tell`.
template <class A>
concept Admin = std::move_constructible<A> &&
                requires(A& admin, Context& context, std::span<const std::string> findings) {
                    { admin.plan(context, findings) } -> std::same_as<std::optional<std::vector<Plan>>>;
                };

/// Makes, for a plan, an optimizer that works on it until it is done, and then has `findings()`.
template <class F>
concept FieldCrew = std::move_constructible<F> && requires(F& field, Context& context, const Plan& plan) {
    { field.assign(context, plan) } -> Optimizer;
    { field.assign(context, plan).findings() } -> std::convertible_to<std::string>;
};

/// An optimizer made of an admin and field agents, as in CHICO-Agent: in each round the admin writes plans,
/// and one field agent for each searches at the same time. Any copyable optimizer can stand in for the field
/// agents.
template <Admin A, FieldCrew F>
class Team {
public:
    using Report = typename SharedReport<A, F>::type;

    Team(A admin, F field) : admin_{std::move(admin)}, field_{std::move(field)} {}

    template <Optimizer Inner>
        requires std::same_as<F, SubspaceCrew<Inner>>
    Team(A admin, Inner optimizer) : Team{std::move(admin), F{std::move(optimizer)}} {}

    bool reads_reports() const { return dsekit::reads_reports(admin_) || dsekit::reads_reports(field_); }

    Batch ask(Context& context, std::size_t count) {
        if (owners_.empty() && std::ranges::all_of(members_, &Member::done)) {
            for (Member& member : members_) findings_.push_back(member.agent.findings());
            members_.clear();
            const auto plans = admin_.plan(context, findings_);
            if (!plans) return Batch::waiting();
            if (plans->empty()) return Batch::done();
            findings_.clear();
            for (const Plan& plan : *plans) members_.push_back({field_.assign(context, plan)});
        }
        Batch batch;
        for (std::size_t index = 0; index < members_.size() && batch.proposals.size() < count; ++index) {
            take_from(index, context, count - batch.proposals.size(), batch);
        }
        const bool round_over = owners_.empty() && std::ranges::all_of(members_, &Member::done);
        return batch.proposals.empty() && !round_over ? Batch::waiting() : batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (Trial trial : trials) {
            const auto owner = owners_.extract(trial.tag.value_or(0));
            trial.tag = owner ? owner.mapped().tag : Tag{};
            if (owner) dsekit::tell(members_[owner.mapped().member].agent, context, {&trial, 1});
            trial.tag.reset();
            dsekit::tell(admin_, context, {&trial, 1});
        }
    }

    const A& admin() const { return admin_; }

private:
    struct Member {
        decltype(std::declval<F&>().assign(std::declval<Context&>(), Plan{})) agent;
        bool done = false;
    };

    struct Owner {
        std::size_t member;
        Tag tag;
    };

    void take_from(std::size_t index, Context& context, std::size_t count, Batch& batch) {
        Member& member = members_[index];
        if (member.done) return;
        Batch own = member.agent.ask(context, count);
        member.done = own.state == Batch::State::done || own.state == Batch::State::proved;
        for (Proposal& proposal : own.proposals) {
            owners_.emplace(++last_tag_, Owner{index, proposal.tag});
            proposal.tag = last_tag_;
            batch.proposals.push_back(std::move(proposal));
        }
    }

    A admin_;
    F field_;
    std::deque<Member> members_;
    std::vector<std::string> findings_;
    /// Of the proposals not yet told, by their tags, which start at 1.
    std::map<std::uint64_t, Owner> owners_;
    std::uint64_t last_tag_ = 0;
};

template <Admin A, Optimizer Inner>
Team(A, Inner) -> Team<A, SubspaceCrew<Inner>>;

}  // namespace dsekit

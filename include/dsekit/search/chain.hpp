#pragma once

#include <dsekit/search/critic.hpp>

#include <iterator>

namespace dsekit {

/// A critic that works on an earlier critic's critique: `refine(context, trials, earlier)` returns the new
/// one.
template <class C>
concept Refiner =
    std::move_constructible<C> &&
    requires(C& critic, Context& context, std::span<const Reported<ReportOf<C>>> trials, Critique earlier) {
        { critic.refine(context, trials, std::move(earlier)) } -> std::same_as<Critique>;
    };

/// A critic made of two, as Beacon chains a coarse analysis and a fine one. If the second is a Refiner it is
/// given the first one's critique; otherwise the two critiques are joined.
template <Critic First, class Second>
    requires Refiner<Second> || Critic<Second>
class Chain {
public:
    using Report = typename SharedReport<First, Second>::type;

    Chain(First first, Second second) : first_{std::move(first)}, second_{std::move(second)} {}

    bool reads_reports() const { return dsekit::reads_reports(first_) || dsekit::reads_reports(second_); }

    Critique critique(Context& context, std::span<const Reported<Report>> trials) {
        for (const auto& reported : trials) for_first_.push_back(reported.trial.id);
        if (!earlier_) {
            for_second_.insert(for_second_.end(), for_first_.begin(), for_first_.end());
            Critique first = first_.critique(
                context, with_reports<ReportOf<First>>(context, std::exchange(for_first_, {})));
            if (first.pending) return first;
            earlier_ = std::move(first);
        }
        Critique both = second_opinion(
            context, with_reports<ReportOf<Second>>(context, std::exchange(for_second_, {})), *earlier_);
        if (!both.pending) earlier_.reset();
        return both;
    }

private:
    Critique second_opinion(Context& context, std::span<const Reported<ReportOf<Second>>> trials,
                            Critique critique) {
        if constexpr (Refiner<Second>) {
            return second_.refine(context, trials, std::move(critique));
        } else {
            Critique more = second_.critique(context, trials);
            std::ranges::move(more.findings, std::back_inserter(critique.findings));
            std::ranges::move(more.revisions, std::back_inserter(critique.revisions));
            critique.pending = more.pending;
            return critique;
        }
    }

    First first_;
    Second second_;
    std::vector<std::size_t> for_first_;
    std::vector<std::size_t> for_second_;
    std::optional<Critique> earlier_;  ///< The first one's, while the second is thinking.
};

}  // namespace dsekit

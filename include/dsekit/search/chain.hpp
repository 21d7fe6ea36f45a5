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

    Critique critique(Context& context, std::span<const Reported<Report>> trials) {
        std::vector<std::size_t> ids(trials.size());
        std::ranges::transform(trials, ids.begin(), [](const auto& reported) { return reported.trial.id; });
        Critique critique = first_.critique(context, with_reports<ReportOf<First>>(context, ids));
        const auto for_second = with_reports<ReportOf<Second>>(context, ids);
        if constexpr (Refiner<Second>) {
            return second_.refine(context, for_second, std::move(critique));
        } else {
            Critique more = second_.critique(context, for_second);
            std::ranges::move(more.findings, std::back_inserter(critique.findings));
            std::ranges::move(more.revisions, std::back_inserter(critique.revisions));
            return critique;
        }
    }

private:
    First first_;
    Second second_;
};

}  // namespace dsekit

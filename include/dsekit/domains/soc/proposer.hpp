#pragma once

#include <dsekit/domains/soc/guided/selection.hpp>
#include <dsekit/search/critic.hpp>

#include <map>
#include <string>
#include <vector>

namespace dsekit::soc {

struct GuidedOptions {
    /// Scales how many candidates are scheduled on the estimate for each evaluation. From 0.001 to 1000.
    double effort = 1;
};

/// Schedules many candidates on a CostModel, starting from the front and from a critic's revisions, and
/// proposes those with the most expected gain in hypervolume.
class ModelProposer {
public:
    using Report = Trace;
    static constexpr std::string_view name = "guided";

    explicit ModelProposer(const std::shared_ptr<const Scenario>& scenario, GuidedOptions options = {})
        : options_{options}, appraiser_{scenario} {
        require_between("effort", options.effort, 0.001, 1000);
    }

    Batch propose(Context& context, const Critique& critique, std::size_t count) {
        appraiser_.aim(context);
        if (!appraiser_.gets_traces())
            context.note("results without traces teach guided nothing about settings or contention");
        std::vector<Design> leads = starting_leads(context);
        advice_.clear();
        for (const Revision& revision : critique.revisions) {
            auto point = edited(context.schema(), context.trials().at(revision.base).point, revision.edits);
            if (point) context.space().canonicalize(*point);
            if (!point || context.space().broken_rule(*point)) continue;
            advice_.emplace_back(leads.emplace_back(appraiser_.space().decode(*point)), revision.reason);
        }
        std::vector<Point> in_flight(context.pending().size());
        std::ranges::transform(context.pending(), in_flight.begin(),
                               [&](std::size_t id) { return context.trials()[id].point; });
        return Batch::of(count, [&] {
            auto proposal = next(context, leads, in_flight);
            if (proposal) in_flight.push_back(proposal->point);
            return proposal;
        });
    }

    void tell(Context&, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (trial.fresh()) appraiser_.learn(trial);
        }
    }

private:
    const Scenario& scenario() const { return appraiser_.model().scenario(); }

    /// The single-unit designs, and a spread of those on the front.
    std::vector<Design> starting_leads(Context& context) const {
        std::vector<Design> leads;
        for (std::size_t unit = 0; unit < scenario().platform.units.size(); ++unit)
            leads.push_back(scenario().all_on(unit));
        auto ids = context.front().ids();
        context.rng().shuffle(ids);
        ids.resize(std::min<std::size_t>(ids.size(), 48));
        for (const std::size_t id : ids)
            leads.push_back(appraiser_.space().decode(context.trials()[id].point));
        return leads;
    }

    /// How many designs to schedule before the next pick: most at first, and fewer of a large graph.
    std::size_t effort() const {
        const auto picks = static_cast<double>(picks_);
        const double nodes = static_cast<double>(std::max<std::size_t>(scenario().workload.size(), 64));
        return 1 + static_cast<std::size_t>(options_.effort * 100 / nodes *
                                            (300 + 24'000 / (3 + picks) + 2'000 / (1 + picks / 50)));
    }

    std::optional<Proposal> next(Context& context, std::span<const Design> leads,
                                 std::span<const Point> in_flight) {
        expected_.improve(context, appraiser_, leads, effort());
        const std::size_t spoken_for = context.evaluations() + in_flight.size() - context.pending().size();
        const std::size_t remaining = std::max(context.budget(), spoken_for + 1) - spoken_for;
        detail::Selection selection{context, appraiser_, held(context, in_flight), expected_.candidates(),
                                    remaining};
        auto pick = may_probe(in_flight) ? probe(context, selection) : std::nullopt;
        probes_in_a_row_ = pick ? probes_in_a_row_ + 1 : 0;
        if (!pick) pick = selection.best_expected();
        ++picks_;
        if (auto point =
                pick ? context.claim(appraiser_.space().encode(pick->candidate.design)) : std::nullopt) {
            if (pick->doubtful_unit) last_probe_ = *point;
            return Proposal{*std::move(point), Tag{}, pick->doubtful_unit ? "guided/probe" : "guided",
                            explain(*pick)};
        }
        auto point = context.claim_near(appraiser_.space().encode(context.rng().pick(leads)));
        if (!point) return std::nullopt;
        return Proposal{*std::move(point), Tag{}, "guided/nearby",
                        "every design that the estimate favours has been tried"};
    }

    /// One probe at a time, since each changes what is in doubt; and not to the neglect of the front.
    bool may_probe(std::span<const Point> in_flight) const {
        return appraiser_.gets_traces() && picks_ > 0 && probes_in_a_row_ < 2 &&
               std::ranges::find(in_flight, last_probe_) == in_flight.end();
    }

    std::optional<detail::Pick> probe(Context& context, detail::Selection& selection) {
        std::vector<Design> leads{scenario().all_on(0)};
        for (int i = 0; i < 24 && !expected_.candidates().empty(); ++i)
            leads.push_back(context.rng().pick(expected_.candidates()).design);
        const double hope = picks_ % 2 == 0 ? -2 : -1;
        hopeful_.improve(context, appraiser_, leads, effort() / 3, {hope, hope});
        return selection.best_probe(hopeful_.candidates());
    }

    /// The costs of the front, and those expected of the designs in flight. A traced trial's energy is the
    /// model's, which averages over the meter's noise.
    detail::Outlook held(const Context& context, std::span<const Point> in_flight) const {
        const auto appraise = [&](const Point& point) {
            return appraiser_.appraise(context, appraiser_.space().decode(point), point);
        };
        detail::Outlook outlook;
        for (const std::size_t id : context.front().ids()) {
            const Trial& trial = context.trials()[id];
            Prediction figures = appraise(trial.point).prediction;
            figures.latency_ms = trial.metrics.find(latency_metric).value_or(figures.latency_ms);
            if (!trial.report)
                figures.energy_j = trial.metrics.find(energy_metric).value_or(figures.energy_j);
            outlook.add(appraiser_.costs(figures));
        }
        for (const Point& point : in_flight) {
            if (const auto appraisal = appraise(point); appraisal.violation == 0)
                outlook.add(appraisal.costs);
        }
        return outlook;
    }

    std::string explain(const detail::Pick& pick) const {
        const auto& [design, appraisal] = pick.candidate;
        std::string why = concat("predicted ", rounded(appraisal.prediction.latency_ms), " ms");
        if (!scenario().priors.energy_j.empty())
            why += concat(" and ", rounded(appraisal.prediction.energy_j), " J");
        why += " with " + scenario().platform.summarize(design);
        const std::string gain = rounded(100 * pick.gain, 2) + "% of hypervolume";
        if (const auto unit = pick.doubtful_unit) {
            return concat(why, "; that setting of ", scenario().platform.units[*unit].name,
                          " is untested, and is expected to add ", gain, " beyond the predicted front");
        }
        if (appraisal.violation > 0)
            return why + "; no design is expected to be feasible, and this one comes nearest";
        why += pick.gain > 0 ? "; expected to add " + gain
                             : "; no design is expected to add hypervolume, and this one comes nearest";
        const auto advice = std::ranges::find(advice_, design, &std::pair<Design, std::string>::first);
        return advice == advice_.end() ? why : concat(why, "; the critic's advice: ", advice->second);
    }

    GuidedOptions options_;
    detail::Appraiser appraiser_;
    detail::Explorer expected_;
    detail::Explorer hopeful_;
    std::vector<std::pair<Design, std::string>> advice_;  ///< The latest revisions, with their reasons.
    std::size_t picks_ = 0;
    int probes_in_a_row_ = 0;
    Point last_probe_;
};

}  // namespace dsekit::soc

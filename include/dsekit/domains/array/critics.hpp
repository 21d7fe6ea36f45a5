#pragma once

// Beacon's model-level and layer-level agents as plain code. Both look at the best design so far.

#include <dsekit/domains/array/bottleneck.hpp>
#include <dsekit/domains/array/space.hpp>
#include <dsekit/search/chain.hpp>

#include <optional>
#include <span>

namespace dsekit::chiplet_array {

namespace detail {

/// Of the trials that have a report: the one that breaks the limits least, and then is best in the first
/// objective.
inline std::optional<Reported<Report>> leading_trial(const Context& context) {
    const Trial* best = nullptr;
    for (const Trial& trial : context.trials()) {
        if (trial.costs.empty() || !trial.report.as<Report>()) continue;
        if (!best || std::pair{trial.violation, trial.costs[0]} < std::pair{best->violation, best->costs[0]})
            best = &trial;
    }
    if (!best) return std::nullopt;
    return Reported<Report>{*best, *best->report.as<Report>()};
}

inline void revise(const ArraySpace& space, const Trial& base, const std::optional<Design>& revised,
                   std::string reason, std::string origin, Critique& critique) {
    if (!revised) return;
    critique.revisions.push_back({base.id, edits_between(space.schema(), base.point, space.encode(*revised)),
                                  std::move(reason), std::move(origin)});
}

}  // namespace detail

/// Finds where the time, energy and money go, and advises on what concerns the whole array.
class ModelCritic {
public:
    using Report = chiplet_array::Report;

    explicit ModelCritic(ArraySpace space) : space_{std::move(space)} {}

    Critique critique(Context& context, std::span<const Reported<Report>>) const {
        const auto base = detail::leading_trial(context);
        if (!base) return {};
        const Report& report = base->report;
        const Survey overview = survey(report);
        const Price shares = summarize_monetary_cost(report).shares;
        const std::string busy =
            concat("the chiplets are busy for ", percent(overview.utilization), " of the time");
        Critique critique{{concat("trial ", base->trial.id, ": ", busy, "; they are ",
                                  percent(shares.chiplets), " of the cost, IO and DRAM ", percent(shares.io),
                                  " and the package ", percent(shares.package)),
                           concat("look at ", listed(overview.suspects, [&](const Suspect& s) {
                                      return report.layers[s.layer].name;
                                  }))}};
        const auto advise = [&](const std::optional<Design>& revised, std::string reason) {
            detail::revise(space_, base->trial, revised, std::move(reason), "model critic", critique);
        };
        const auto stepped = [&](Knob knob, bool up) {
            return step_hardware_parameter(space_.task(), report.design, {knob, up});
        };
        if (overview.dram_share < Survey::slack)
            advise(stepped(Knob::dram_gbps, false),
                   concat("DRAM takes only ", percent(overview.dram_share), " of the busy time"));
        if (overview.nop_share < Survey::slack)
            advise(stepped(Knob::nop_gbps, false),
                   concat("links take only ", percent(overview.nop_share), " of the busy time"));
        if (const double tops = report.design.tops(); tops_penalty(tops, report.target_tops) > 1.5)
            advise(stepped(Knob::macs_k, tops < report.target_tops),
                   concat(tops, " TOPS miss the target of ", report.target_tops));
        advise(regrained(space_.task(), report.design, overview.utilization < 0.75), busy);
        return critique;
    }

private:
    ArraySpace space_;
};

/// Explains the layers that the survey singles out. Its first finding is the Bottleneck State Description's
/// line.
class LayerCritic {
public:
    using Report = chiplet_array::Report;

    explicit LayerCritic(ArraySpace space) : space_{std::move(space)} {}

    Critique refine(Context& context, std::span<const Reported<Report>>, Critique critique) const {
        const auto base = detail::leading_trial(context);
        if (!base) return critique;
        const BottleneckState state = diagnose(base->report, survey(base->report));
        critique.findings.push_back(state.description);
        for (const LayerDiagnosis& layer : state.layers) critique.findings.push_back(layer.explanation);
        for (const Step& step : state.focus) {
            detail::revise(space_, base->trial,
                           step_hardware_parameter(space_.task(), base->report.design, step),
                           state.description, "layer critic", critique);
        }
        return critique;
    }

private:
    ArraySpace space_;
};

using BottleneckCritic = Chain<ModelCritic, LayerCritic>;

inline BottleneckCritic bottleneck_critic(const ArraySpace& space) {
    return {ModelCritic{space}, LayerCritic{space}};
}

}  // namespace dsekit::chiplet_array

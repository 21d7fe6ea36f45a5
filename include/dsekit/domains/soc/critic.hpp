#pragma once

#include <dsekit/domains/soc/cost_model.hpp>
#include <dsekit/domains/soc/space.hpp>
#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/search/critic.hpp>

#include <string>
#include <vector>

namespace dsekit::soc {

namespace detail {

/// A change to a design, and what it is predicted to save as a share of latency plus a share of energy.
struct Suggestion {
    Design design;
    std::string reason;
    double saving;
};

/// One trace, read with the six tools.
class TraceReview {
public:
    TraceReview(const CostModel& model, const Trace& trace)
        : model_{&model},
          trace_{&trace},
          path_{critical_path(scenario(), trace)},
          uses_{utilization(scenario(), trace)},
          energy_{energy_breakdown(trace)},
          energy_j_{model.predict(trace.design).energy_j} {}

    std::string finding() const {
        const CriticalStep longest = std::ranges::max(path_, {}, &CriticalStep::latency_ms);
        const double prior_ms = inspect_node(scenario(), *trace_, longest.node).prior_ms[longest.unit];
        std::string text =
            concat("the critical path has ", path_.size(), " nodes, the longest being ",
                   node_name(longest.node), " on ", unit_name(longest.unit), " (",
                   rounded(longest.latency_ms, 3), " ms, prior ", rounded(prior_ms, 3), " ms)");
        for (std::size_t unit = 0; unit < uses_.size(); ++unit) {
            text += concat("; ", unit_name(unit), " is busy ", percent(uses_[unit].share), " of the time");
            if (energy_) text += concat(" and draws ", percent(energy_->units[unit].share), " of the energy");
        }
        return text;
    }

    /// Those that the estimate bears out.
    std::vector<Suggestion> suggestions() && {
        rebalance();
        relieve_bottlenecks();
        fill_idle_time();
        unload_hungriest_unit();
        for (std::size_t unit = 0; unit < uses_.size(); ++unit) {
            if (uses_[unit].nodes > 0) reconfigure(unit);
        }
        return std::move(suggestions_);
    }

private:
    const Scenario& scenario() const { return model_->scenario(); }
    const std::string& node_name(std::size_t node) const { return scenario().workload.nodes()[node].name; }
    const std::string& unit_name(std::size_t unit) const { return scenario().platform.units[unit].name; }

    /// Keeps a change that saves latency or energy.
    void screen(Design design, const std::string& reason) {
        canonicalize(design);
        if (design == trace_->design ||
            std::ranges::find(suggestions_, design, &Suggestion::design) != suggestions_.end())
            return;
        const double latency_ms = estimate_latency(*model_, *trace_, design);
        const double time_saved = share(trace_->latency_ms - latency_ms, trace_->latency_ms);
        const double energy_saved = share(energy_j_ - model_->predict(design).energy_j, energy_j_);
        if (std::max(time_saved, energy_saved) < 1e-3) return;
        std::string effect = concat(" (estimated ", rounded(latency_ms), " ms");
        if (energy_j_ > 0)
            effect += concat(", ", rounded(100 * std::abs(energy_saved), 2),
                             energy_saved > 0 ? "% less" : "% more", " energy");
        suggestions_.push_back({std::move(design), reason + effect + ')', time_saved + energy_saved});
    }

    void move(std::size_t node, std::size_t unit, const std::string& because) {
        Design design = trace_->design;
        design.units[node] = unit;
        screen(std::move(design), concat("move ", node_name(node), " to ", unit_name(unit), ": ", because));
    }

    /// Where a unit mostly idles, schedules anew for speed and for thrift, each without whichever unit is not
    /// worth using.
    void rebalance() {
        const auto idlest = std::ranges::min_element(uses_, {}, &UnitUse::share);
        if (idlest->share > 0.5) return;
        for (const double ms_per_j : {0.0, share(trace_->latency_ms, energy_j_)}) {
            std::vector designs{model_->schedule(trace_->design.settings, ms_per_j, {})};
            for (std::size_t unit = 0; unit < uses_.size(); ++unit) {
                designs.push_back(
                    model_->schedule(trace_->design.settings, ms_per_j, std::bitset<max_units>{}.set(unit)));
            }
            const Design best = std::ranges::min(designs, {}, [&](const Design& design) {
                const auto [latency_ms, energy_j] = model_->predict(design);
                return latency_ms + ms_per_j * energy_j;
            });
            screen(best, concat("spread the nodes as ", scenario().platform.summarize(best), ": ",
                                unit_name(static_cast<std::size_t>(idlest - uses_.begin())), " is busy only ",
                                percent(idlest->share), " of the time"));
        }
    }

    void relieve_bottlenecks() {
        for (const auto& [node, unit, latency_ms, speedups] : bottlenecks(scenario(), *trace_, 4)) {
            if (std::ranges::find(path_, node, &CriticalStep::node) == path_.end()) continue;
            for (std::size_t other = 0; other < speedups.size(); ++other) {
                if (other == unit || speedups[other] <= 1) continue;
                move(node, other,
                     concat("it takes ", rounded(latency_ms, 3), " ms of the critical path, ",
                            rounded(speedups[other], 3), " times its prior there"));
            }
        }
    }

    /// Moves the critical nodes that queued longest to units that were idle when they became ready.
    void fill_idle_time() {
        std::vector<std::pair<double, std::size_t>> waits;
        for (const CriticalStep& step : path_) {
            if (step.queued)
                waits.emplace_back(inspect_node(scenario(), *trace_, step.node).queue_delay_ms, step.node);
        }
        std::ranges::sort(waits, std::greater{});
        waits.resize(std::min<std::size_t>(waits.size(), 3));
        for (const auto& [wait_ms, node] : waits) {
            const double ready_ms = trace_->runs[node].start_ms - wait_ms;
            for (std::size_t unit = 0; unit < uses_.size(); ++unit) {
                double idle_ms = 0;
                for (const Interval& idle : uses_[unit].idle) {
                    idle_ms += std::max(
                        0.0, std::min(idle.end_ms, ready_ms + wait_ms) - std::max(idle.start_ms, ready_ms));
                }
                if (idle_ms > wait_ms / 2)
                    move(node, unit,
                         concat("it queues for ", rounded(wait_ms, 3), " ms, while that unit idles for ",
                                rounded(idle_ms, 3)));
            }
        }
    }

    /// Moves the node that would save most energy off the unit that draws most.
    void unload_hungriest_unit() {
        if (!energy_) return;
        const auto hungriest = static_cast<std::size_t>(
            std::ranges::max_element(energy_->units, {}, &EnergyPart::share) - energy_->units.begin());
        const CostTable energy_j = model_->alone(trace_->design.settings).energy_j;
        const auto nodes = queues(scenario(), *trace_)[hungriest];
        for (std::size_t unit = 0; unit < uses_.size() && !nodes.empty(); ++unit) {
            const std::size_t node = std::ranges::max(
                nodes, {}, [&](std::size_t n) { return energy_j(n, hungriest) - energy_j(n, unit); });
            if (energy_j(node, unit) >= energy_j(node, hungriest)) continue;
            move(node, unit,
                 concat(unit_name(hungriest), " draws ", percent(energy_->units[hungriest].share),
                        " of the energy"));
        }
    }

    /// Tries the maximum, and the other setting with the least product of latency and energy.
    void reconfigure(std::size_t unit) {
        const Unit& described = scenario().platform.units[unit];
        Design design = trace_->design;
        const auto set = [&](std::size_t setting) {
            design.settings[unit] = setting;
            screen(design, concat("use ", described.label(setting), ": it is busy ",
                                  percent(uses_[unit].share), " of the time"));
        };
        set(0);
        std::size_t best = 0;
        double least = never;
        for (std::size_t setting = 1; setting < described.settings.size(); ++setting) {
            design.settings[unit] = setting;
            const auto [latency_ms, energy_j] = model_->predict(design);
            if (latency_ms * energy_j < std::exchange(least, std::min(least, latency_ms * energy_j)))
                best = setting;
        }
        set(best);
    }

    const CostModel* model_;
    const Trace* trace_;
    std::vector<CriticalStep> path_;
    std::vector<UnitUse> uses_;
    std::optional<EnergyBreakdown> energy_;
    double energy_j_;  ///< As predicted, so free of the meter's noise.
    std::vector<Suggestion> suggestions_;
};

}  // namespace detail

/// Reads traces with the six tools, and advises moving bottlenecks, filling idle time, unloading the unit
/// that draws most energy, and changing settings. It gives only advice that its CostModel bears out.
class TraceCritic {
public:
    using Report = Trace;

    explicit TraceCritic(std::shared_ptr<const Scenario> scenario)
        : space_{scenario}, model_{std::move(scenario)} {}

    const CostModel& model() const { return model_; }

    Critique critique(Context& context, std::span<const Reported<Trace>> trials) {
        for (const auto& reported : trials) model_.learn(reported.report);
        Critique critique;
        std::multimap<std::pair<bool, double>, Revision, std::greater<>> ranked;
        const auto front = context.front().ids();
        for (const auto& [trial, trace] : trials) {
            detail::TraceReview review{model_, trace};
            critique.findings.push_back(concat("trial ", trial.id, ": ", review.finding()));
            const bool on_front = std::ranges::find(front, trial.id) != front.end();
            for (auto& [design, reason, saving] : std::move(review).suggestions()) {
                ranked.emplace(
                    std::pair{on_front, saving},
                    Revision{trial.id, edits_between(context.schema(), trial.point, space_.encode(design)),
                             std::move(reason)});
            }
        }
        for (auto& [rank, revision] : ranked) critique.revisions.push_back(std::move(revision));
        return critique;
    }

private:
    MappingSpace space_;
    CostModel model_;
};

}  // namespace dsekit::soc

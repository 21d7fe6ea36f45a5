#pragma once

#include <dsekit/domains/soc/executor.hpp>
#include <dsekit/domains/soc/guided/appetite.hpp>
#include <dsekit/domains/soc/guided/trace_reading.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <bitset>
#include <memory>
#include <span>
#include <vector>

namespace dsekit::soc {

struct Prediction {
    double latency_ms = 0;
    double energy_j = 0;  ///< 0 where the priors have no energies.
};

/// One way that a unit's setting could turn out, in standard deviations from what is expected. Less is
/// better.
struct Luck {
    double time = 0;
    double energy = 0;
};

/// What designs cost, as learned from the priors and from traces: the effect of each setting, contention
/// between each pair of units, transfer delays, shared power, and each node's own departure from its prior.
class CostModel {
public:
    explicit CostModel(std::shared_ptr<const Scenario> scenario)
        : scenario_{std::move(scenario)},
          corrections_{scenario_->workload.size(), scenario_->platform.units.size()},
          prior_w_{corrections_} {
        const auto& [workload, platform, priors] = *scenario_;
        for (std::size_t unit = 0; unit < platform.units.size(); ++unit) {
            works_.push_back(detail::split_priors(*scenario_, unit));
            appetites_.emplace_back(paces_.emplace_back(platform.units[unit], platform.units.size()));
            for (std::size_t node = 0; node < workload.size(); ++node) {
                corrections_(node, unit) = 1;
                if (!priors.energy_j.empty())
                    prior_w_(node, unit) =
                        1e3 * detail::share(priors.energy_j(node, unit), priors.latency_ms(node, unit));
            }
        }
        update_transfers();
    }

    const Scenario& scenario() const { return *scenario_; }

    void learn(const Trace& trace) {
        learn_times(trace);
        const auto& edges = scenario_->workload.edges();
        for (std::size_t i = 0; i < edges.size(); ++i) {
            if (trace.design.units[edges[i].from] != trace.design.units[edges[i].to])
                transfers_.record(edges[i].bytes, trace.transfer_ms[i]);
        }
        update_transfers();
        if (trace.energy_j && trace.latency_ms > 0) learn_energy(trace);
    }

    /// Schedules the design on the estimated costs. `luck` is empty, or has an entry for each unit.
    Prediction predict(const Design& design, std::span<const Luck> luck = {}) const {
        thread_local Executor executor;
        thread_local Timing timing;
        thread_local std::vector<Effect> effects;
        const std::size_t units = paces_.size();
        effects.clear();
        timing.slowdown.clear();
        for (std::size_t unit = 0; unit < units; ++unit) {
            effects.push_back(effect(unit, design.settings[unit], luck.empty() ? Luck{} : luck[unit]));
            for (const auto& slowed : paces_)
                timing.slowdown.push_back(slowed.contention(unit) / effects.back().stretch.arithmetic);
        }
        double energy_mj = 0;
        timing.node_ms.resize(design.units.size());
        for (std::size_t node = 0; node < design.units.size(); ++node) {
            const std::size_t unit = design.units[node];
            const auto [ms, mj] = cost(node, unit, effects[unit]);
            timing.node_ms[node] = ms;
            energy_mj += mj;
        }
        timing.cut(scenario_->workload, design.units, edge_ms_);
        const double latency_ms = executor.run(scenario_->workload, orders_, design, timing);
        return {latency_ms, (energy_mj + shared_w_ * latency_ms) / 1e3};
    }

    /// What each node would cost alone on each unit at these settings. The energies leave out shared power.
    Priors alone(std::span<const std::size_t> settings, Luck luck = {}) const {
        Priors table{corrections_, corrections_};
        for (std::size_t unit = 0; unit < settings.size(); ++unit) {
            const Effect at_setting = effect(unit, settings[unit], luck);
            for (std::size_t node = 0; node < corrections_.nodes(); ++node) {
                const auto [ms, mj] = cost(node, unit, at_setting);
                table.latency_ms(node, unit) = ms;
                table.energy_j(node, unit) = mj / 1e3;
            }
        }
        return table;
    }

    /// The design that HEFT builds on the estimated costs, taking a joule to be worth `ms_per_j`, and keeping
    /// off the units that are `barred`.
    Design schedule(std::vector<std::size_t> settings, double ms_per_j, std::bitset<max_units> barred,
                    Luck luck = {}) const {
        auto [latency_ms, surcharge_ms] = alone(settings, luck);
        for (std::size_t node = 0; node < latency_ms.nodes(); ++node) {
            for (std::size_t unit = 0; unit < settings.size(); ++unit) {
                surcharge_ms(node, unit) = barred[unit] ? never : ms_per_j * surcharge_ms(node, unit);
            }
        }
        Design design{heft(scenario_->workload, latency_ms, edge_ms_, surcharge_ms).units,
                      std::move(settings)};
        canonicalize(design);
        return design;
    }

    /// The relative deviation of a setting's time or of its energy, whichever is less certain.
    double doubt(std::size_t unit, std::size_t setting) const {
        const double energy =
            scenario_->priors.energy_j.empty() ? 0 : appetites_[unit].cost(setting).deviation;
        return std::max(paces_[unit].slowness(setting).deviation, energy);
    }

private:
    struct Effect {
        detail::Stretch stretch;
        double power;
    };

    Effect effect(std::size_t unit, std::size_t setting, Luck luck) const {
        const double slowness = std::max(0.0, paces_[unit].slowness(setting).at(luck.time));
        return {paces_[unit].stretch(slowness),
                std::exp(appetites_[unit].cost(setting).at(luck.energy) - slowness)};
    }

    /// In ms and mJ.
    std::pair<double, double> cost(std::size_t node, std::size_t unit, const Effect& at_setting) const {
        const double ms = at_setting.stretch.of(works_[unit][node]);
        return {ms * corrections_(node, unit),
                ms * at_setting.power * std::max(0.0, prior_w_(node, unit) - shared_w_)};
    }

    void update_transfers() {
        edge_ms_.clear();
        for (const Edge& edge : scenario_->workload.edges())
            edge_ms_.push_back(transfers_.delay_ms(edge.bytes));
        orders_ = orders_to_try(scenario_->workload, scenario_->priors.latency_ms, edge_ms_);
    }

    void learn_times(const Trace& trace) {
        const auto& [units, settings] = trace.design;
        auto runs = detail::timed_runs(*scenario_, trace);
        std::erase_if(runs, [&](const auto& run) {
            return run.length_ms <= 0 || scenario_->priors.latency_ms(run.node, units[run.node]) <= 0;
        });
        // The longest runs are the best measured, and the ones that matter.
        ranges::stable_sort(runs, std::greater{}, [&](const auto& run) {
            return scenario_->priors.latency_ms(run.node, units[run.node]);
        });
        std::vector<std::size_t> recorded(paces_.size());
        for (auto& run : runs) {
            const std::size_t unit = units[run.node];
            run.work = works_[unit][run.node];
            if (recorded[unit]++ < 24) paces_[unit].record(settings[unit], run);
        }
        for (int pass = 0; pass < 2; ++pass) {
            for (std::size_t unit = 0; unit < paces_.size(); ++unit) {
                if (recorded[unit] > 0) paces_[unit].fit(paces_);
            }
        }
        for (const auto& run : runs) {
            const std::size_t unit = units[run.node];
            const double ratio =
                paces_[unit].alone_ms(run, paces_) / effect(unit, settings[unit], {}).stretch.of(run.work);
            corrections_(run.node, unit) = std::lerp(corrections_(run.node, unit), ratio, 0.4);
        }
    }

    void learn_energy(const Trace& trace) {
        const auto& [units, settings] = trace.design;
        std::vector<detail::MeteredWork> readings(paces_.size());
        const Priors expected = alone(settings);
        for (std::size_t node = 0; node < units.size(); ++node) {
            const auto [arithmetic_ms, other_ms] = works_[units[node]][node];
            const double watts = prior_w_(node, units[node]);
            auto& [energy_mj, work, weighted] = readings[units[node]];
            work = {work.arithmetic_ms + arithmetic_ms, work.other_ms + other_ms};
            weighted = {weighted.arithmetic_ms + watts * arithmetic_ms, weighted.other_ms + watts * other_ms};
            energy_mj += 1e3 * expected.energy_j(node, units[node]);
        }
        const auto breakdown = energy_breakdown(trace);
        if (breakdown)
            shared_w_ += (1e3 * breakdown->shared.energy_j / trace.latency_ms - shared_w_) / ++breakdowns_;
        // A meter that gives only the total is taken to find every unit equally far from what was expected.
        const double surprise = detail::share(*trace.energy_j, predict(trace.design).energy_j);
        for (std::size_t unit = 0; unit < paces_.size(); ++unit) {
            auto& reading = readings[unit];
            reading.energy_mj =
                breakdown ? 1e3 * breakdown->units[unit].energy_j : surprise * reading.energy_mj;
            if (trace.design.uses(unit)) appetites_[unit].record(settings[unit], reading);
            appetites_[unit].fit(paces_[unit], shared_w_);
        }
    }

    std::shared_ptr<const Scenario> scenario_;
    std::vector<std::vector<detail::Work>> works_;  ///< By unit, then node.
    CostTable corrections_;                         ///< Factors on times.
    CostTable prior_w_;
    std::vector<detail::Pace> paces_;
    std::vector<detail::Appetite> appetites_;
    detail::TransferFit transfers_;
    std::vector<double> edge_ms_;
    Orders orders_;
    double shared_w_ = 0;
    double breakdowns_ = 0;
};

/// The latency expected after a change of mapping or settings: that of `trace`, scaled as the model predicts.
/// Throws InputError if `changed` does not fit the model's scenario.
inline double estimate_latency(const CostModel& model, const Trace& trace, const Design& changed) {
    model.scenario().check(changed);
    const double before = model.predict(trace.design).latency_ms;
    return model.predict(changed).latency_ms * (before > 0 ? trace.latency_ms / before : 1);
}

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/soc/evaluation.hpp>
#include <dsekit/domains/soc/executor.hpp>
#include <dsekit/domains/soc/node_costs.hpp>
#include <dsekit/support/rng.hpp>

#include <boost/container_hash/hash.hpp>

#include <cmath>
#include <memory>
#include <numeric>
#include <optional>

namespace dsekit::soc {

/// Noise is log-normal with mean 1, and also blurs the priors. A design gets the same noise every time.
struct SimulatorOptions {
    double energy_noise = 0;   ///< The relative deviation of a reading of energy, from 0 to 1.
    double latency_noise = 0;  ///< The relative deviation of each node's time, from 0 to 1.
    std::uint64_t noise_seed = 0;
    /// The seed for perturbed(); absent leaves the platform as it is.
    std::optional<std::uint64_t> perturb{};
};

/// A calibrated model of inference on a SoC, with transfer delays, contention and shared power.
class Simulator {
public:
    /// Throws InputError for a figure out of range, or one that can be neither read nor estimated.
    Simulator(Workload workload, PlatformModel platform, SimulatorOptions options = {})
        : options_{options},
          model_{options.perturb ? perturbed(checked(std::move(platform)), *options.perturb)
                                 : checked(std::move(platform))},
          costs_{workload, model_} {
        require_between("energy_noise", options.energy_noise, 0, 1);
        require_between("latency_noise", options.latency_noise, 0, 1);
        for (const Edge& edge : workload.edges()) {
            edge_ms_.push_back(model_.transfer_ms + detail::moving_ms(edge.bytes, model_.transfer_gbps));
        }
        scenario_ =
            std::make_shared<const Scenario>(Scenario{std::move(workload), declared(model_), profile()});
        orders_ = orders_to_try(scenario_->workload, scenario_->priors.latency_ms, edge_ms_);
    }

    /// What a policy may be given.
    const std::shared_ptr<const Scenario>& scenario() const { return scenario_; }
    /// For each unit.
    const std::vector<Estimated>& estimated() const { return costs_.estimated; }

    /// Safe to call from several threads. Throws InputError if the design does not fit the scenario.
    Trace run(const Design& design) const {
        scenario_->check(design);
        thread_local Executor executor;
        thread_local Timing timing;
        Trace trace{.design = design, .unit_energy_j = std::vector<double>(model_.units.size())};
        canonicalize(trace.design);
        set_costs(timing, trace);
        if (options_.latency_noise > 0) {
            Rng rng = noise_for(trace.design, 1);
            for (double& ms : timing.node_ms) ms *= blur(rng, options_.latency_noise);
        }
        trace.latency_ms = executor.run(scenario_->workload, orders_, design, timing);
        trace.runs = executor.runs();
        trace.transfer_ms = timing.edge_ms;
        meter(trace);
        return trace;
    }

    Evaluation<Trace> operator()(const Design& design) const { return evaluation_of(run(design)); }

private:
    static double blur(Rng& rng, double deviation) {
        return deviation > 0 ? std::exp(deviation * (rng.normal() - deviation / 2)) : 1;
    }

    Rng noise_for(const Design& design, std::size_t stream) const {
        boost::hash_combine(stream, options_.noise_seed);
        boost::hash_combine(stream, design.units);
        boost::hash_combine(stream, design.settings);
        return Rng{stream};
    }

    Priors profile() const {
        Priors priors{costs_.fixed_ms, costs_.fixed_ms};
        Rng rng{options_.noise_seed};
        for (std::size_t unit = 0; unit < model_.units.size(); ++unit) {
            const SettingModel& maximum = model_.units[unit].settings.front();
            for (std::size_t node = 0; node < costs_.fixed_ms.nodes(); ++node) {
                const double ms = costs_.latency_ms(node, unit, maximum.speed);
                const double watts = costs_.power_w(node, unit) * maximum.power + costs_.shared_power_w;
                priors.latency_ms(node, unit) = ms * blur(rng, options_.latency_noise);
                priors.energy_j(node, unit) = watts * ms / 1e3 * blur(rng, options_.energy_noise);
            }
        }
        return priors;
    }

    /// Sets the stand-alone times, and each unit's energy: a unit that waits for memory draws no more.
    void set_costs(Timing& timing, Trace& trace) const {
        const Design& design = trace.design;
        const std::size_t units = model_.units.size();
        const auto setting = [&](std::size_t unit) -> const SettingModel& {
            return model_.units[unit].settings[design.settings[unit]];
        };
        timing.node_ms.resize(design.units.size());
        for (std::size_t node = 0; node < design.units.size(); ++node) {
            const std::size_t unit = design.units[node];
            timing.node_ms[node] = costs_.latency_ms(node, unit, setting(unit).speed);
            trace.unit_energy_j[unit] += timing.node_ms[node] * costs_.power_w(node, unit);
        }
        timing.cut(scenario_->workload, design.units, edge_ms_);
        timing.slowdown.resize(units * units);
        for (std::size_t busy = 0; busy < units; ++busy) {
            trace.unit_energy_j[busy] *= setting(busy).power / 1e3;
            for (std::size_t slowed = 0; slowed < units; ++slowed) {
                timing.slowdown[busy * units + slowed] =
                    model_.units[slowed].contention * setting(busy).speed;
            }
        }
    }

    /// Totals the energy. Noise blurs the total, and also how it is split.
    void meter(Trace& trace) const {
        auto& parts = trace.unit_energy_j;
        const double shared = costs_.shared_power_w * trace.latency_ms / 1e3;
        trace.energy_j = std::accumulate(parts.begin(), parts.end(), shared);
        if (options_.energy_noise == 0 || trace.energy_j == 0) return;
        Rng rng = noise_for(trace.design, 2);
        *trace.energy_j *= blur(rng, options_.energy_noise);
        for (double& part : parts) part *= blur(rng, options_.energy_noise);
        const double sum =
            std::accumulate(parts.begin(), parts.end(), shared * blur(rng, options_.energy_noise));
        for (double& part : parts) part *= *trace.energy_j / sum;
    }

    SimulatorOptions options_;
    PlatformModel model_;
    detail::NodeCosts costs_;
    std::vector<double> edge_ms_;
    std::shared_ptr<const Scenario> scenario_;
    Orders orders_;
};

}  // namespace dsekit::soc

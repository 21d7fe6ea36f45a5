#pragma once

#include <dsekit/domains/soc/evaluation.hpp>
#include <dsekit/domains/soc/scenario.hpp>
#include <dsekit/support/rng.hpp>

#include <cmath>
#include <memory>

namespace boards {

/// A machine that behaves unlike both the simulator and guided's estimate. Each node responds to each setting
/// in its own way, nodes start in the order of the graph with no insertion, a node's pace is fixed by who is
/// busy when it starts, transfers grow with the root of their size, and the meter gives only total energy.
class Unlike {
public:
    explicit Unlike(std::shared_ptr<const dsekit::soc::Scenario> scenario) : scenario_{std::move(scenario)} {
        dsekit::Rng rng{7};
        for (const auto& unit : scenario_->platform.units) {
            auto& settings = factors_.emplace_back();
            while (settings.size() < unit.settings.size()) {
                const double slowness = settings.empty() ? 0 : rng.uniform(0.1, 1);
                auto& factors =
                    settings.emplace_back(Factors{{}, std::exp(-slowness * rng.uniform(0.8, 1.5))});
                for (std::size_t node = 0; node < scenario_->workload.size(); ++node)
                    factors.time.push_back(std::exp(slowness * rng.uniform(0.6, 1.2)));
            }
        }
    }

    dsekit::soc::Trace run(const dsekit::soc::Design& design) const {
        const auto& [workload, platform, priors] = *scenario_;
        dsekit::soc::Trace trace{design, std::vector<dsekit::soc::Interval>(workload.size()),
                                 std::vector<double>(workload.edges().size()), 0, 0};
        std::vector<double> free_ms(platform.units.size());
        for (std::size_t node = 0; node < workload.size(); ++node) {
            const std::size_t unit = design.units[node];
            double start = free_ms[unit];
            for (const auto input : workload.inputs(node)) {
                const auto& edge = workload.edges()[input.idx];
                if (design.units[edge.from] != unit)
                    trace.transfer_ms[input.idx] = std::sqrt(edge.bytes) / 2000;
                start = std::max(start, trace.runs[edge.from].end_ms + trace.transfer_ms[input.idx]);
            }
            const bool crowded = std::ranges::max(free_ms) > start;
            const Factors& factors = factors_[unit][design.settings[unit]];
            free_ms[unit] = start + priors.latency_ms(node, unit) * factors.time[node] * (crowded ? 1.25 : 1);
            trace.runs[node] = {start, free_ms[unit]};
            *trace.energy_j += priors.energy_j(node, unit) * factors.time[node] * factors.power;
        }
        trace.latency_ms = std::ranges::max(free_ms);
        return trace;
    }

    auto operator()(const dsekit::soc::Design& design) const { return evaluation_of(run(design)); }

private:
    struct Factors {
        std::vector<double> time;  ///< For each node.
        double power;
    };

    std::shared_ptr<const dsekit::soc::Scenario> scenario_;
    std::vector<std::vector<Factors>> factors_;  ///< By unit, then setting.
};

}  // namespace boards

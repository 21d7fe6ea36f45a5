#pragma once

#include <dsekit/domains/soc/platform_model.hpp>
#include <dsekit/domains/soc/scenario.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dsekit::soc {

/// The nodes whose figures on one unit come from the platform's model, not from a measurement.
struct Estimated {
    std::vector<std::size_t> latency;
    std::vector<std::size_t> energy;
};

namespace detail {

/// What each node costs alone on each unit, at speed and power 1: as measured, or else as modelled.
struct NodeCosts {
    CostTable fixed_ms;       ///< Dispatch and output, which no setting changes.
    CostTable arithmetic_ms;  ///< The rest.
    CostTable power_w;        ///< The unit's own.
    double shared_power_w;
    std::vector<Estimated> estimated;  ///< For each unit.

    NodeCosts(const Workload& workload, const PlatformModel& model)
        : fixed_ms{workload.size(), model.units.size()},
          arithmetic_ms{fixed_ms},
          power_w{fixed_ms},
          shared_power_w{model.shared_power_w},
          estimated(model.units.size()) {
        const Platform platform = declared(model);
        const auto stretch = within("unmatched_ms", [&] { return stretches(workload, platform); });
        std::vector<Figures> energies;
        for (std::size_t node = 0; node < workload.size(); ++node) {
            const Node& given = workload.nodes()[node];
            within(concat("node '", given.name, '\''), [&] {
                Figures times = by_unit(platform, given.latency_ms);
                for (std::size_t unit = 0; unit < times.size(); ++unit) {
                    if (times[unit]) *times[unit] *= stretch[unit];
                }
                set_times(workload, model, node, times);
                energies.push_back(by_unit(platform, given.energy_j));
                check_energies(model, node, energies.back());
            });
        }
        for (std::size_t node = 0; node < workload.size(); ++node) set_powers(model, node, energies[node]);
    }

    double latency_ms(std::size_t node, std::size_t unit, double speed = 1) const {
        return fixed_ms(node, unit) + arithmetic_ms(node, unit) / speed;
    }

private:
    using Figures = std::vector<std::optional<double>>;

    static Figures by_unit(const Platform& platform, const std::map<std::string, double>& by_name) {
        Figures figures(platform.units.size());
        for (const auto& [name, figure] : by_name) {
            if (std::exchange(figures[platform.find(name)], figure))
                throw InputError{"unit '", name, "' is given twice"};
        }
        return figures;
    }

    /// For each unit, the factor that shares its unmatched time among its measured nodes.
    static std::vector<double> stretches(const Workload& workload, const Platform& platform) {
        std::vector<double> factors(platform.units.size(), 1);
        for (const auto& [unit, unmatched_ms] : workload.unmatched_ms()) {
            double matched_ms = 0;
            for (const Node& node : workload.nodes()) {
                for (const auto& [name, ms] : node.latency_ms)
                    matched_ms += boost::iequals(name, unit) ? ms : 0;
            }
            if (matched_ms == 0) throw InputError{"no node has a latency_ms on '", unit, "' to add it to"};
            factors[platform.find(unit)] += unmatched_ms / matched_ms;
        }
        return factors;
    }

    void set_times(const Workload& workload, const PlatformModel& model, std::size_t node,
                   const Figures& measured) {
        const Node& given = workload.nodes()[node];
        const double written = workload.outputs(node).empty() ? given.output_bytes : 0;
        std::optional<double> macs = given.macs;
        for (std::size_t unit = 0; unit < measured.size(); ++unit) {
            const UnitModel& figures = model.units[unit];
            fixed_ms(node, unit) = figures.dispatch_ms + moving_ms(written, figures.output_gbps);
            if (!measured[unit]) continue;
            fixed_ms(node, unit) = std::min(fixed_ms(node, unit), *measured[unit]);
            arithmetic_ms(node, unit) = *measured[unit] - fixed_ms(node, unit);
            if (!macs && figures.tflops) macs = arithmetic_ms(node, unit) * macs_per_ms(figures);
        }
        for (std::size_t unit = 0; unit < measured.size(); ++unit) {
            if (measured[unit]) continue;
            const UnitModel& figures = model.units[unit];
            if (!macs || !figures.tflops) {
                throw InputError{"it has no latency_ms on '", figures.name, "', and an estimate needs ",
                                 macs ? "that unit's tflops" : "its macs"};
            }
            arithmetic_ms(node, unit) = *macs / macs_per_ms(figures);
            estimated[unit].latency.push_back(node);
        }
    }

    static double macs_per_ms(const UnitModel& unit) { return *unit.tflops * 1e9 / 2; }

    /// A measured energy includes the shared power, which therefore cannot exceed any measured power.
    void check_energies(const PlatformModel& model, std::size_t node, const Figures& measured) {
        for (std::size_t unit = 0; unit < measured.size(); ++unit) {
            const std::string& name = model.units[unit].name;
            if (!measured[unit] && !model.units[unit].power_w) {
                throw InputError{"it has no energy_j on '", name,
                                 "', and an estimate needs that unit's power_w"};
            }
            if (const double ms = latency_ms(node, unit); measured[unit] && ms > 0) {
                shared_power_w = std::min(shared_power_w, 1e3 * *measured[unit] / ms);
            } else if (measured[unit] > 0) {
                throw InputError{"it takes ", *measured[unit], " J on '", name, "', but no time"};
            }
        }
    }

    void set_powers(const PlatformModel& model, std::size_t node, const Figures& measured) {
        for (std::size_t unit = 0; unit < measured.size(); ++unit) {
            if (!measured[unit]) {
                power_w(node, unit) = *model.units[unit].power_w + model.shared_power_w - shared_power_w;
                estimated[unit].energy.push_back(node);
            } else if (const double ms = latency_ms(node, unit); ms > 0) {
                power_w(node, unit) = 1e3 * *measured[unit] / ms - shared_power_w;
            }
        }
    }
};

}  // namespace detail

}  // namespace dsekit::soc

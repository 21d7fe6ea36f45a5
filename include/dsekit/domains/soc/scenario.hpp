#pragma once

#include <dsekit/domains/soc/platform.hpp>
#include <dsekit/domains/soc/workload.hpp>

#include <cstddef>
#include <vector>

namespace dsekit::soc {

/// A figure for each node on each unit.
class CostTable {
public:
    CostTable() = default;
    CostTable(std::size_t nodes, std::size_t units) : units_{units}, figures_(nodes * units) {}

    bool empty() const { return figures_.empty(); }
    std::size_t units() const { return units_; }
    std::size_t nodes() const { return empty() ? 0 : figures_.size() / units_; }
    double& operator()(std::size_t node, std::size_t unit) { return figures_[node * units_ + unit]; }
    double operator()(std::size_t node, std::size_t unit) const { return figures_[node * units_ + unit]; }

private:
    std::size_t units_ = 0;
    std::vector<double> figures_;
};

/// What each node costs when it runs alone, on each unit at its first setting (TraceDSE, section 3.3).
struct Priors {
    CostTable latency_ms;
    CostTable energy_j{};  ///< Of the whole chip, above idle. Empty where energy cannot be measured.
};

/// All that a policy knows before its first trial, whether a simulator or a board evaluates the designs.
struct Scenario {
    Workload workload;
    Platform platform;
    Priors priors;

    /// Every node on one unit, and every unit at its maximum.
    Design all_on(std::size_t unit) const {
        return {.units = std::vector(workload.size(), unit),
                .settings = std::vector<std::size_t>(platform.units.size())};
    }

    /// Throws InputError unless the design has a valid unit for each node and a valid setting for each unit.
    void check(const Design& design) const {
        const auto& units = platform.units;
        if (design.units.size() != workload.size() || design.settings.size() != units.size()) {
            throw InputError{"the design has ",   design.units.size(), " nodes and ", design.settings.size(),
                             " units; expected ", workload.size(),     " and ",       units.size()};
        }
        if (const std::size_t last = std::ranges::max(design.units); last >= units.size()) {
            throw InputError{"the design uses unit ", last, ", but the last is ", units.size() - 1};
        }
        for (std::size_t unit = 0; unit < units.size(); ++unit) {
            if (design.settings[unit] < units[unit].settings.size()) continue;
            throw InputError{"the design gives '",  units[unit].name,     "' setting ",
                             design.settings[unit], ", but its last is ", units[unit].settings.size() - 1};
        }
    }
};

}  // namespace dsekit::soc

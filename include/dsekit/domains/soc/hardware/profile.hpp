#pragma once

#include <dsekit/domains/soc/hardware/units.hpp>
#include <dsekit/domains/soc/scenario.hpp>

#include <memory>

namespace dsekit::soc {

/// A model on a machine: all that is found out before the first trial.
struct Profile {
    std::string machine;  ///< Its devices, and the runtime's version.
    ModelSource model;
    Workload workload;
    std::vector<BoundUnit> units;
    std::string why_no_energy{};  ///< Empty if energy is measured.
    Priors priors{};              ///< Empty until they are measured.

    bool has_energy() const { return why_no_energy.empty(); }

    std::shared_ptr<const Scenario> scenario() const {
        Platform platform{machine, {}};
        for (const BoundUnit& bound : units) platform.units.push_back(bound.unit);
        return std::make_shared<const Scenario>(Scenario{workload, std::move(platform), priors});
    }

    /// For each unit.
    std::vector<Target> targets(const Design& design) const {
        std::vector<Target> chosen;
        for (const BoundUnit& bound : units) chosen.push_back(bound.targets[design.settings[chosen.size()]]);
        return chosen;
    }
};

}  // namespace dsekit::soc

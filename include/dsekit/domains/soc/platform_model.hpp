#pragma once

// A platform with the constants that the simulator needs. No policy includes this header.

#include <dsekit/domains/perturbation.hpp>
#include <dsekit/domains/soc/platform.hpp>
#include <dsekit/domains/soc/workload.hpp>

#include <algorithm>
#include <cmath>
#include <optional>
#include <vector>

namespace dsekit::soc {

struct SettingModel {
    Setting values{};
    double speed = 1;  ///< Multiplies the unit's arithmetic rate, and its pressure on the other units.
    double power = 1;  ///< Multiplies the unit's power.
};

/// The figures hold for a setting whose speed and power are 1.
struct UnitModel {
    std::string name;
    std::optional<double> tflops{};       ///< Sustained. Needed unless every latency on the unit is measured.
    std::optional<double> power_w{};      ///< Its own, when busy. Needed unless every energy is measured.
    double dispatch_ms = 0;               ///< Added to each node.
    std::optional<double> output_gbps{};  ///< How fast it writes the workload's outputs. Absent: at once.
    double contention = 0;                ///< The share by which each other busy unit lengthens its work.
    std::vector<std::string> knobs{};
    std::vector<SettingModel> settings{SettingModel{}};  ///< The valid combinations of the knobs.
};

struct PlatformModel {
    std::string name;
    std::vector<UnitModel> units;
    double shared_power_w = 0;              ///< Drawn from the first node's start to the last one's end.
    double transfer_ms = 0;                 ///< Added to each edge between two units.
    std::optional<double> transfer_gbps{};  ///< Absent: size does not matter.
};

namespace detail {

/// The time to move `bytes` at a rate in GB/s; none if there is no rate.
inline double moving_ms(double bytes, std::optional<double> gbps) { return gbps ? bytes / (*gbps * 1e6) : 0; }

inline void check(const UnitModel& unit) {
    if (unit.name.empty()) throw InputError{"the name is empty"};
    require_positive(unit.tflops.value_or(1), "tflops");
    require_positive(unit.output_gbps.value_or(1), "output_gbps");
    require_non_negative(unit.power_w.value_or(0), "power_w");
    require_non_negative(unit.dispatch_ms, "dispatch_ms");
    require_between("contention", unit.contention, 0, 100);
    if (unit.settings.empty()) throw InputError{"it has no settings"};
    const Unit described{.name = unit.name, .knobs = unit.knobs};
    std::vector<Setting> seen;
    for (const auto& [values, speed, power] : unit.settings) {
        if (values.size() != unit.knobs.size()) {
            throw InputError{"a setting has ", values.size(), " values for ", unit.knobs.size(), " knobs"};
        }
        const std::string setting = concat("the setting '", described.describe(values), '\'');
        if (std::ranges::find(seen, values) != seen.end()) throw InputError{setting, " is listed twice"};
        seen.push_back(values);
        require_between("the speed of " + setting, speed, 1e-6, 1000);
        require_between("the power of " + setting, power, 1e-6, 1000);
    }
}

}  // namespace detail

/// The platform as a policy sees it.
inline Platform declared(const PlatformModel& model) {
    Platform platform{.name = model.name, .units = {}};
    for (const UnitModel& unit : model.units) {
        std::vector<Setting> settings(unit.settings.size());
        std::ranges::transform(unit.settings, settings.begin(), &SettingModel::values);
        platform.units.push_back({unit.name, unit.knobs, std::move(settings)});
    }
    return platform;
}

/// The model with each unit's fastest setting first. Throws InputError if any figure is out of range.
inline PlatformModel checked(PlatformModel model) {
    if (model.units.empty() || model.units.size() > max_units) {
        throw InputError{"a platform has from 1 to ", max_units, " units, not ", model.units.size()};
    }
    detail::require_non_negative(model.shared_power_w, "shared_power_w");
    detail::require_non_negative(model.transfer_ms, "transfer_ms");
    detail::require_positive(model.transfer_gbps.value_or(1), "transfer_gbps");
    const Platform platform = declared(model);
    for (std::size_t position = 0; position < model.units.size(); ++position) {
        UnitModel& unit = model.units[position];
        within(concat("unit '", unit.name, '\''), [&] {
            detail::check(unit);
            if (platform.find(unit.name) != position) throw InputError{"the name is used twice"};
        });
        const auto fastest = std::ranges::max_element(unit.settings, {}, &SettingModel::speed);
        std::rotate(unit.settings.begin(), fastest, fastest + 1);
    }
    return model;
}

/// The model with each constant scaled by its own random factor between 0.5 and 2. What a unit's settings do
/// to its speed, and to its power, is raised to such a factor.
inline PlatformModel perturbed(PlatformModel model, std::uint64_t seed) {
    Rng rng{seed};
    const auto factor = [&] { return perturbation(rng); };
    const auto scale = [&](std::optional<double>& figure) {
        if (const double by = factor(); figure) *figure *= by;
    };
    model.shared_power_w *= factor();
    model.transfer_ms *= factor();
    scale(model.transfer_gbps);
    for (UnitModel& unit : model.units) {
        scale(unit.tflops);
        scale(unit.power_w);
        scale(unit.output_gbps);
        unit.dispatch_ms *= factor();
        unit.contention *= factor();
        const double speed_exponent = factor();
        const double power_exponent = factor();
        for (SettingModel& setting : unit.settings) {
            setting.speed = std::pow(setting.speed, speed_exponent);
            setting.power = std::pow(setting.power, power_exponent);
        }
    }
    return model;
}

}  // namespace dsekit::soc

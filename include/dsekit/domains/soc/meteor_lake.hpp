#pragma once

// Intel Meteor Lake, fitted to the figures of TraceDSE (arXiv 2610.07191). docs/soc.md says which constants
// follow from the paper and which are assumed.

#include <dsekit/domains/soc/platform_model.hpp>

#include <algorithm>
#include <string>
#include <vector>

namespace dsekit::soc {

namespace detail {

/// Speed in peak GFLOP/s and power in watts. `any` fills the 6 P-cores, the 8 E-cores, then the 2 low-power
/// ones.
inline SettingModel cpu_setting(int cores, const std::string& type, bool hyperthreading) {
    const int performance = type == "E" ? 0 : std::min(cores, 6);
    const int efficient = std::min(cores - performance, 8);
    const int low_power = cores - performance - efficient;
    const double peak =
        performance * 4.0 * 32 * (hyperthreading ? 1.05 : 1) + efficient * 3.3 * 16 + low_power * 2.1 * 16;
    return {.values = {cores, type, hyperthreading},
            .speed = peak / (1 + 0.03 * (cores - 1)),
            .power = performance * 7 * (hyperthreading ? 1.1 : 1) + efficient * 2.5 + low_power};
}

/// Each distinct set of cores once. E-cores have no hyper-threading.
inline std::vector<SettingModel> cpu_settings() {
    std::vector<SettingModel> settings;
    for (int cores = 16; cores >= 1; --cores) {
        for (const bool hyperthreading : {true, false}) {
            settings.push_back(cpu_setting(cores, cores > 6 ? "any" : "P", hyperthreading));
        }
        if (cores <= 8) settings.push_back(cpu_setting(cores, "E", false));
    }
    const SettingModel maximum = settings.front();
    for (SettingModel& setting : settings) {
        setting.speed /= maximum.speed;
        setting.power /= maximum.power;
    }
    return settings;
}

inline std::vector<SettingModel> npu_settings() {
    std::vector<SettingModel> settings;
    for (const int tiles : {2, 1}) {
        for (const bool turbo : {true, false}) {
            settings.push_back({.values = {turbo, tiles},
                                .speed = (turbo ? 1 : 1 / 1.2) * (tiles == 2 ? 1 : 1 / 1.7),
                                .power = (turbo ? 1 : 1 / 1.5) * tiles / 2});
        }
    }
    return settings;
}

}  // namespace detail

inline PlatformModel meteor_lake() {
    UnitModel cpu{.name = "cpu",
                  .tflops = 0.94,
                  .power_w = 64,
                  .dispatch_ms = 0.05,
                  .output_gbps = 4.05,
                  .contention = 0.285,
                  .knobs = {"cores", "core_type", "hyperthreading"},
                  .settings = detail::cpu_settings()};
    UnitModel gpu{.name = "gpu",
                  .tflops = 2.1,
                  .power_w = 20,
                  .dispatch_ms = 0.3,
                  .output_gbps = 3.72,
                  .contention = 0.15};
    UnitModel npu{.name = "npu",
                  .tflops = 1.9,
                  .power_w = 10.3,
                  .dispatch_ms = 0.3,
                  .output_gbps = 3.39,
                  .contention = 0.11,
                  .knobs = {"turbo", "tiles"},
                  .settings = detail::npu_settings()};
    return {.name = "meteor-lake",
            .units = {std::move(cpu), std::move(gpu), std::move(npu)},
            .shared_power_w = 10,
            .transfer_ms = 0.1,
            .transfer_gbps = 15};
}

}  // namespace dsekit::soc

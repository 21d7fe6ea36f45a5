#pragma once

// Learns how much energy one unit takes under each of its settings.

#include <dsekit/domains/soc/guided/pace.hpp>

#include <deque>
#include <map>

namespace dsekit::soc::detail {

/// What a unit drew in one trial, with the nodes that it ran.
struct MeteredWork {
    double energy_mj = 0;
    Work work{};
    Work weighted{};  ///< Each node's work times its prior power in watts, shared power included.
};

class Appetite {
public:
    explicit Appetite(const Pace& pace) { fit(pace, 0); }

    /// The logarithm of the energy for the same arithmetic at a setting, over what the priors give.
    const Belief& cost(std::size_t setting) const { return costs_[setting]; }

    void record(std::size_t setting, const MeteredWork& reading) {
        auto& readings = readings_[setting];
        if (readings.size() == most_readings) readings.pop_front();
        readings.push_back(reading);
    }

    void fit(const Pace& pace, double shared_w) {
        std::map<std::size_t, std::vector<double>> ratios{{0, {0.0}}};  // the priors are one reading
        for (const auto& [setting, readings] : readings_) {
            const double slowness = std::max(0.0, pace.slowness(setting).mean);
            const Stretch stretch = pace.stretch(slowness);
            for (const auto& [energy_mj, work, weighted] : readings) {
                const double expected = stretch.of(weighted) - shared_w * stretch.of(work);
                if (energy_mj > 0 && expected > 0)
                    ratios[setting].push_back(std::log(energy_mj / expected) + slowness);
            }
        }
        // The meter's noise is what readings at one setting disagree by, starting from a guess of 2%.
        double squares = 0.02 * 0.02;
        double freedom = 1;
        std::vector<SettingReading> means;
        for (const auto& [setting, values] : ratios) {
            const auto sample = Eigen::ArrayXd::Map(values.data(), std::ssize(values));
            means.push_back({setting, {sample.mean(), 1 / std::sqrt(static_cast<double>(values.size()))}});
            squares += (sample - sample.mean()).square().sum();
            freedom += static_cast<double>(values.size() - 1);
        }
        for (SettingReading& mean : means) mean.value.deviation *= std::sqrt(squares / freedom);
        costs_ = pace.geometry().infer(0, means);
    }

private:
    static constexpr std::size_t most_readings = 64;  ///< For each setting.

    std::vector<Belief> costs_;
    std::map<std::size_t, std::deque<MeteredWork>> readings_;  ///< By setting.
};

}  // namespace dsekit::soc::detail

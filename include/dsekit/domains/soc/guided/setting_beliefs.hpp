#pragma once

// Carries what was measured at some of a unit's settings over to the others, with a Gaussian process on its
// knobs.

#include <dsekit/domains/soc/platform.hpp>

#include <Eigen/Cholesky>
#include <Eigen/Core>

#include <cmath>
#include <span>
#include <vector>

namespace dsekit::soc::detail {

/// A normal belief about a logarithm.
struct Belief {
    double mean = 0;
    double deviation = 0;

    double at(double standard_deviations) const { return mean + standard_deviations * deviation; }
};

struct SettingReading {
    std::size_t setting;
    Belief value;
};

/// How far each setting is from the unit's maximum, knob by knob.
class SettingGeometry {
public:
    explicit SettingGeometry(const Unit& unit)
        : offsets_(unit.settings.size()), distances_(unit.settings.size()) {
        for (std::size_t knob = 0; knob < unit.knobs.size(); ++knob) {
            const auto is_amount = [&](const Setting& setting) {
                return !std::holds_alternative<bool>(setting[knob].variant()) && setting[knob].number() > 0;
            };
            if (std::ranges::all_of(unit.settings, is_amount)) {
                add_amount(unit, knob);
            } else {
                add_switches(unit, knob);
            }
        }
    }

    /// Roughly the logarithm of the factor by which a setting's resources fall short of the maximum.
    double distance(std::size_t setting) const { return distances_[setting]; }

    /// A belief for each setting about a quantity that is first thought to be `slope` times distance().
    std::vector<Belief> infer(double slope, std::span<const SettingReading> readings) const {
        const auto count = std::ssize(readings);
        Eigen::MatrixXd among(count, count);
        Eigen::VectorXd surprise(count);
        for (Eigen::Index i = 0; const auto& [setting, value] : readings) {
            among.col(i) = covariances(setting, readings);
            among(i, i) += value.deviation * value.deviation + 1e-9;
            surprise[i++] = value.mean - slope * distance(setting);
        }
        const auto factors = among.llt();
        std::vector<Belief> beliefs;
        for (std::size_t setting = 0; setting < offsets_.size(); ++setting) {
            const Eigen::VectorXd with = covariances(setting, readings);
            const Eigen::VectorXd weights = factors.solve(with);
            beliefs.push_back({slope * distance(setting) + weights.dot(surprise),
                               std::sqrt(std::max(0.0, covariance(setting, setting) - weights.dot(with)))});
        }
        return beliefs;
    }

private:
    void add(std::size_t setting, double offset, double distance) {
        offsets_[setting].push_back(offset);
        distances_[setting] += distance;
    }

    void add_amount(const Unit& unit, std::size_t knob) {
        for (std::size_t setting = 0; setting < offsets_.size(); ++setting) {
            const double offset =
                std::log(*unit.settings.front()[knob].number() / *unit.settings[setting][knob].number());
            add(setting, offset, std::abs(offset));
        }
    }

    /// One coordinate for each value but the maximum's.
    void add_switches(const Unit& unit, std::size_t knob) {
        std::vector<Value> seen{unit.settings.front()[knob]};
        for (const Setting& first : unit.settings) {
            if (std::ranges::find(seen, first[knob]) != seen.end()) continue;
            seen.push_back(first[knob]);
            for (std::size_t setting = 0; setting < offsets_.size(); ++setting) {
                const double differs = unit.settings[setting][knob] == first[knob] ? 1 : 0;
                add(setting, 0.7 * differs, 0.3 * differs);
            }
        }
    }

    /// Each knob has a factor of its own, and what that leaves unexplained varies smoothly.
    double covariance(std::size_t a, std::size_t b) const {
        const auto offsets = [&](std::size_t setting) {
            return Eigen::VectorXd::Map(offsets_[setting].data(), std::ssize(offsets_[setting]));
        };
        return 0.4 * 0.4 * offsets(a).dot(offsets(b)) +
               0.25 * 0.25 * std::exp(-(offsets(a) - offsets(b)).squaredNorm());
    }

    Eigen::VectorXd covariances(std::size_t setting, std::span<const SettingReading> readings) const {
        Eigen::VectorXd with(std::ssize(readings));
        std::ranges::transform(readings, with.begin(), [&](const SettingReading& reading) {
            return covariance(setting, reading.setting);
        });
        return with;
    }

    std::vector<std::vector<double>> offsets_;
    std::vector<double> distances_;
};

}  // namespace dsekit::soc::detail

#pragma once

// Learns how fast one unit works under each of its settings, and beside each other unit.

#include <dsekit/domains/soc/guided/setting_beliefs.hpp>

#include <algorithm>
#include <deque>
#include <map>
#include <vector>

namespace dsekit::soc::detail {

/// A node's prior latency, split into what its MACs explain and the rest, which settings change less.
struct Work {
    double arithmetic_ms = 0;
    double other_ms = 0;
};

/// What a setting multiplies each part of a node's work by.
struct Stretch {
    double arithmetic;
    double other;

    double of(const Work& work) const { return arithmetic * work.arithmetic_ms + other * work.other_ms; }
};

/// One run of a node, with the company that it had.
struct TimedRun {
    struct Neighbour {
        std::size_t unit;
        std::size_t setting;
        double overlap;  ///< The share of the run for which that unit was busy.
    };

    std::size_t node;
    Work work;
    double length_ms;
    double crowded;  ///< The share of the run for which any other unit was busy.
    std::vector<Neighbour> neighbours;
};

class Pace {
public:
    Pace(const Unit& unit, std::size_t units) : geometry_{unit}, contention_(units, first_contention.mean) {
        slowness_ = geometry_.infer(first_slope, std::array{SettingReading{0, {}}});
    }

    const SettingGeometry& geometry() const { return geometry_; }
    /// The logarithm of the arithmetic's time at a setting over that at the maximum.
    const Belief& slowness(std::size_t setting) const { return slowness_[setting]; }
    Stretch stretch(double slowness) const {
        return {std::exp(slowness), std::exp(other_exponent_ * slowness)};
    }
    /// The share by which another unit, busy at its maximum, lengthens this one's work.
    double contention(std::size_t other) const { return contention_[other]; }

    void record(std::size_t setting, TimedRun run) {
        auto& runs = runs_[setting];
        if (runs.size() == most_runs) runs.pop_front();
        runs.push_back(std::move(run));
    }

    /// How long a run would have taken with no company. `paces` has that of every unit.
    double alone_ms(const TimedRun& run, std::span<const Pace> paces) const {
        return run.length_ms * (1 - run.crowded + run.crowded / crowding(run, paces));
    }

    /// Moves to the most probable figures by Gauss-Newton steps on the logarithms of the runs' lengths.
    void fit(std::span<const Pace> paces) {
        std::vector<SettingReading> readings;
        for (int step = 0; step < 12; ++step) {
            if (improve(paces, readings) < 1e-3) break;
        }
        if (!runs_.contains(0)) readings.push_back({0, {}});
        slowness_ = geometry_.infer(first_slope, readings);
    }

private:
    // What is believed before any trace.
    static constexpr double first_slope = 0.7;
    static constexpr Belief first_contention{0.1, 0.3};
    static constexpr Belief first_exponent{0.3, 0.5};
    static constexpr double timing_deviation = 0.02;
    static constexpr std::size_t most_runs = 96;  ///< For each setting.

    /// The least-squares problem in each unit's contention, other_exponent_, then each tried setting's
    /// slowness.
    struct Normal {
        Eigen::MatrixXd precision;
        Eigen::VectorXd pull;

        void believe(Eigen::Index unknown, double value, Belief prior) {
            precision(unknown, unknown) += 1 / (prior.deviation * prior.deviation);
            pull[unknown] += (prior.mean - value) / (prior.deviation * prior.deviation);
        }
    };

    /// A slower neighbour is taken to press less.
    static double pressure(const TimedRun::Neighbour& neighbour, std::span<const Pace> paces) {
        return neighbour.overlap *
               std::exp(-std::max(0.0, paces[neighbour.unit].slowness(neighbour.setting).mean));
    }

    /// The factor by which a run was slowed while it had company.
    double crowding(const TimedRun& run, std::span<const Pace> paces) const {
        double factor = 1;
        for (const auto& neighbour : run.neighbours)
            factor += contention_[neighbour.unit] * pressure(neighbour, paces) / run.crowded;
        return factor;
    }

    void add_runs(Normal& normal, Eigen::Index unknown, std::size_t setting,
                  std::span<const Pace> paces) const {
        const double slowness = slowness_[setting].mean;
        const Stretch by = stretch(slowness);
        std::vector<std::pair<Eigen::Index, double>> slopes;
        for (const TimedRun& run : runs_.at(setting)) {
            const double expected = by.of(run.work);
            const double alone = alone_ms(run, paces);
            const double other_share = by.other * run.work.other_ms / expected;
            slopes = {{std::ssize(contention_), slowness * other_share},
                      {unknown, 1 - other_share * (1 - other_exponent_)}};
            const double per_pressure = run.length_ms / alone / std::pow(crowding(run, paces), 2);
            for (const auto& neighbour : run.neighbours)
                slopes.emplace_back(neighbour.unit, per_pressure * pressure(neighbour, paces));
            const double error = std::log(alone / expected);
            // A run far from the fit, such as one that was interrupted, counts for less.
            const double weight = 1 / (timing_deviation * std::max(timing_deviation, std::abs(error)));
            for (const auto& [row, slope] : slopes) {
                normal.pull[row] += weight * slope * error;
                for (const auto& [column, other_slope] : slopes)
                    normal.precision(row, column) += weight * slope * other_slope;
            }
        }
    }

    /// Takes one step, and returns its size.
    double improve(std::span<const Pace> paces, std::vector<SettingReading>& readings) {
        const Eigen::Index units = std::ssize(contention_);
        const Eigen::Index size = units + 1 + std::ssize(runs_);
        Normal normal{Eigen::MatrixXd::Zero(size, size), Eigen::VectorXd::Zero(size)};
        for (Eigen::Index unit = 0; const double contention : contention_)
            normal.believe(unit++, contention, first_contention);
        normal.believe(units, other_exponent_, first_exponent);
        for (Eigen::Index unknown = units + 1; const auto& [setting, runs] : runs_) {
            normal.believe(unknown, slowness_[setting].mean,
                           {first_slope * geometry_.distance(setting), setting == 0 ? 1e-3 : 1});
            add_runs(normal, unknown++, setting, paces);
        }
        const auto factors = normal.precision.llt();
        const Eigen::VectorXd step = factors.solve(normal.pull).cwiseMax(-1).cwiseMin(1);
        for (Eigen::Index unit = 0; double& contention : contention_)
            contention = std::max(0.0, contention + step[unit++]);
        other_exponent_ = std::clamp(other_exponent_ + step[units], 0.0, 1.0);
        readings.clear();
        for (Eigen::Index unknown = units + 1; const auto& [setting, runs] : runs_) {
            const Eigen::VectorXd axis = Eigen::VectorXd::Unit(size, unknown);
            slowness_[setting] = {slowness_[setting].mean + step[unknown++],
                                  std::sqrt(axis.dot(factors.solve(axis)))};
            readings.push_back({setting, slowness_[setting]});
        }
        return step.tail(size - units - 1).lpNorm<Eigen::Infinity>() + std::abs(step.head(units).sum());
    }

    SettingGeometry geometry_;
    std::vector<Belief> slowness_;
    std::vector<double> contention_;
    double other_exponent_ = first_exponent.mean;
    std::map<std::size_t, std::deque<TimedRun>> runs_;  ///< By setting.
};

}  // namespace dsekit::soc::detail

#pragma once

#include <dsekit/domains/soc/scenario.hpp>

#include <algorithm>
#include <vector>

namespace dsekit::soc::detail {

/// Learns which choices make evaluations fail. A choice is a node on a unit, or a unit at a setting. One that
/// was part of a success is cleared, and each failure is blamed on its other choices or on chance (a
/// noisy-or).
class Blame {
public:
    explicit Blame(const Scenario& scenario) {
        std::size_t choices = scenario.workload.size() * scenario.platform.units.size();
        for (const Unit& unit : scenario.platform.units)
            first_setting_.push_back(std::exchange(choices, choices + unit.settings.size()));
        cleared_.resize(choices);
    }

    void record(const Design& design, bool succeeded) {
        if (!succeeded) failures_.emplace_back();
        for_each_choice(design, [&](std::size_t choice) {
            if (succeeded) {
                cleared_[choice] = true;
            } else {
                failures_.back().push_back(choice);
            }
        });
        for (auto& suspects : failures_)
            std::erase_if(suspects, [&](std::size_t choice) { return cleared_[choice]; });
        std::erase_if(failures_, [](const auto& suspects) { return suspects.empty(); });
        if (!failures_.empty()) apportion();
    }

    double chance_of_success(const Design& design) const {
        double chance = 1;
        if (!failures_.empty())
            for_each_choice(design, [&](std::size_t choice) { chance *= 1 - risks_[choice]; });
        return chance;
    }

private:
    template <std::invocable<std::size_t> Visit>
    void for_each_choice(const Design& design, Visit visit) const {
        for (std::size_t node = 0; node < design.units.size(); ++node)
            visit(node * design.settings.size() + design.units[node]);
        for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
            if (design.uses(unit)) visit(first_setting_[unit] + design.settings[unit]);
        }
    }

    /// Expectation-maximisation. Settings start under more suspicion, since each touches a whole unit.
    void apportion() {
        risks_.assign(cleared_.size(), 1.0 / static_cast<double>(first_setting_.front()));
        std::fill(risks_.begin() + static_cast<std::ptrdiff_t>(first_setting_.front()), risks_.end(), 0.3);
        for (int round = 0; round < 4; ++round) {
            std::vector<double> blamed(risks_.size());
            std::vector<double> tried(risks_.size(), 0.25);
            for (const auto& suspects : failures_) {
                double survival = 0.95;  // that of chance
                for (const std::size_t choice : suspects) survival *= 1 - risks_[choice];
                for (const std::size_t choice : suspects) {
                    blamed[choice] += risks_[choice] / (1 - survival);
                    ++tried[choice];
                }
            }
            std::ranges::transform(blamed, tried, risks_.begin(), std::divides{});
        }
    }

    std::vector<std::size_t> first_setting_;
    std::vector<bool> cleared_;
    std::vector<std::vector<std::size_t>> failures_;  ///< The choices of each that are not cleared.
    std::vector<double> risks_;
};

}  // namespace dsekit::soc::detail

#pragma once

#include <dsekit/domains/soc/scenario.hpp>

#include <algorithm>
#include <cmath>
#include <map>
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
        risks_.resize(choices);
    }

    void record(const Design& design, bool succeeded) {
        if (!succeeded) failures_.emplace_back();
        for_each_choice(design, [&](std::size_t choice) {
            if (succeeded) {
                cleared_[choice] = true;
                risks_[choice] = 0;
            } else {
                failures_.back().push_back(choice);
            }
        });
        for (auto& suspects : failures_)
            std::erase_if(suspects, [&](std::size_t choice) { return cleared_[choice]; });
        unexplained_ += static_cast<double>(
            std::erase_if(failures_, [](const auto& suspects) { return suspects.empty(); }));
        successes_ += succeeded ? 1 : 0;
        if (failures_.size() > most_failures) failures_.erase(failures_.begin());
        apportion();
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

    /// The odds, before any trial, that a choice always fails. A setting touches a whole unit, so is more
    /// suspect.
    double first_odds(std::size_t choice) const {
        return choice < first_setting_.front() ? 0.1 / static_cast<double>(first_setting_.front()) : 0.02;
    }

    /// A choice grows suspect by each failure that neither chance nor the other choices are likely to explain
    /// (mean-field inference). One failure is never enough to rule a choice out.
    void apportion() {
        struct Evidence {
            double log_odds = 0;
            double failures = 0;
        };
        const double chance = (unexplained_ + 0.5) / (unexplained_ + successes_ + 5);
        std::map<std::size_t, Evidence> suspects;
        for (const auto& failure : failures_) {
            for (const std::size_t choice : failure) {
                ++suspects[choice].failures;
                risks_[choice] = first_odds(choice);
            }
        }
        for (int round = 0; round < 16; ++round) {
            for (auto& [choice, evidence] : suspects) evidence.log_odds = std::log(first_odds(choice));
            for (const auto& failure : failures_) {
                double survival = 1 - chance;
                for (const std::size_t choice : failure) survival *= 1 - risks_[choice];
                for (const std::size_t choice : failure)
                    suspects[choice].log_odds -= std::log1p(-survival / (1 - risks_[choice]));
            }
            for (const auto& [choice, evidence] : suspects) {
                // Shorter steps for more evidence keep choices that always failed together from oscillating.
                const double before = std::log(risks_[choice] / (1 - risks_[choice]));
                const double log_odds = std::lerp(before, evidence.log_odds, 1 / (1 + evidence.failures));
                risks_[choice] = std::min(0.99, 1 / (1 + std::exp(-log_odds)));
            }
        }
    }

    static constexpr std::size_t most_failures = 64;

    std::vector<std::size_t> first_setting_;
    std::vector<bool> cleared_;
    std::vector<std::vector<std::size_t>> failures_;  ///< The choices of each that are not cleared.
    std::vector<double> risks_;
    double successes_ = 0;
    double unexplained_ = 0;  ///< Failures whose every choice is cleared.
};

}  // namespace dsekit::soc::detail

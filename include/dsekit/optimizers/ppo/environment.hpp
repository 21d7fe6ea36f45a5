#pragma once

// A design space as a decision process: what an agent can do, what it sees, and its reward.

#include <dsekit/optimizers/local_search.hpp>
#include <dsekit/optimizers/tradeoff.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace dsekit::detail::ppo {

struct Action {
    std::function<void(Point&, Context&)> apply;
    PointPredicate allowed;
    double weight = 1;
    bool random = false;  ///< Whether another attempt may give another design.
};

/// One level up or down; on a range of many values, a step of random length.
inline Action step_action(const Slot& slot, double direction) {
    constexpr std::size_t most_adjacent = 32;
    const bool adjacent = slot.discrete() && slot.levels() <= most_adjacent;
    const auto apply = [&slot, direction, adjacent](Point& point, Context& context) {
        double& coordinate = point[slot.index];
        const double moved =
            adjacent ? coordinate : slot.from_unit(slot.to_unit(coordinate) + direction * draw_step(context));
        coordinate = moved == coordinate && slot.discrete() ? coordinate + direction : moved;
    };
    const auto allowed = [&slot, direction](const Point& point) {
        return direction > 0 ? point[slot.index] < slot.high() : point[slot.index] > slot.low();
    };
    return {apply, allowed, 1, !adjacent};
}

inline Action choice_action(std::size_t slot, double level) {
    return {[=](Point& point, Context&) { point[slot] = level; },
            [=](const Point& point) { return is_active(point[slot]) && point[slot] != level; }};
}

/// The space's moves if it has any. Otherwise a step each way for an ordered slot, and each value of any
/// other. The space must outlive them.
inline std::vector<Action> actions_of(const FlatSpace& space) {
    std::vector<Action> actions;
    for (const Move& move : space.moves()) {
        actions.push_back({[&move](Point& point, Context& context) { move.apply(point, context.rng()); },
                           [&move](const Point& point) { return move.applies(point); }, move.weight, true});
    }
    if (!actions.empty()) return actions;
    for (const Slot& slot : space.schema()) {
        if (slot.ordered()) {
            actions.push_back(step_action(slot, -1));
            actions.push_back(step_action(slot, 1));
        } else {
            for (std::size_t level = 0; level < slot.levels(); ++level)
                actions.push_back(choice_action(slot.index, static_cast<double>(level)));
        }
    }
    return actions;
}

/// Ordered slots by position and others one-hot, scaled so that a wide space does not saturate a network.
inline std::vector<double> design_features(const Schema& schema, const Point& point) {
    const double scale = std::min(1.0, 3 / std::sqrt(static_cast<double>(schema.size())));
    std::vector<double> features;
    for (const Slot& slot : schema) {
        const bool active = is_active(point[slot.index]);
        if (slot.ordered()) {
            features.push_back(active ? scale * (2 * slot.to_unit(point[slot.index]) - 1) : 0);
            if (!slot.conditions.empty()) features.push_back(active ? scale : 0);
        } else {
            const std::size_t first = features.size();
            features.resize(first + slot.levels());
            if (active) features[first + point.level(slot.index)] = scale;
        }
    }
    return features;
}

/// Beacon's reward, log(before / after), extended so that a fall in cost is a gain whatever the signs. Across
/// zero, where there is no ratio, it is 1 or -1.
inline double log_ratio(double before, double after) {
    if (before == after) return 0;
    if (before > 0 && after > 0) return std::log(before) - std::log(after);
    if (before < 0 && after < 0) return std::log(-after) - std::log(-before);
    return after < before ? 1 : -1;
}

/// Rewards moves with the log ratio of their costs, divided by its recent mean size so that it suits the
/// critic whatever the objective. Among infeasible designs the cost is the violation.
class Rewards {
public:
    /// Both must be comparable.
    double operator()(const Trial& before, const Trial& after, const Tradeoff& tradeoff) {
        if (!before.ok() || !after.ok()) return log_ratio(before.violation, after.violation);
        constexpr double largest = 5;
        const double gain = log_ratio(tradeoff.cost(before), tradeoff.cost(after));
        moves_ = std::min(moves_ + 1, 50.0);
        size_ += (std::abs(gain) - size_) / moves_;
        return gain == 0 ? 0 : std::clamp(gain / size_, -largest, largest);
    }

private:
    double size_ = 0;
    double moves_ = 0;  ///< How many the mean is over.
};

}  // namespace dsekit::detail::ppo

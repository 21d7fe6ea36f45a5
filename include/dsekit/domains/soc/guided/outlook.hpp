#pragma once

// Hypervolume arithmetic on two costs, for weighing designs that have not been evaluated.

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace dsekit::soc::detail {

/// With one objective, the second cost is 0.
using Costs = std::array<double, 2>;

/// A tenth beyond `costs`.
inline Costs beyond(Costs costs) {
    for (double& cost : costs) cost += cost == 0 ? 1 : 0.1 * std::abs(cost);
    return costs;
}

/// A set of points that can say what another would add to their hypervolume.
class Outlook {
public:
    void add(Costs point) { points_.insert(std::ranges::upper_bound(points_, point), point); }
    void remove(Costs point) { points_.erase(std::ranges::lower_bound(points_, point)); }
    bool empty() const { return points_.empty(); }

    /// Those that no other dominates, by rising first cost.
    std::vector<Costs> front() const {
        std::vector<Costs> front;
        for (const Costs& point : points_) {
            if (front.empty() || point[1] < front.back()[1]) front.push_back(point);
        }
        return front;
    }

    double gain(Costs point, Costs reference) const {
        double area = 0;
        double left = point[0];
        double ceiling = reference[1];
        for (const auto& [x, y] : points_) {
            if (x >= reference[0] || ceiling <= point[1]) break;
            area += std::max(0.0, x - left) * (ceiling - point[1]);
            left = std::max(left, x);
            ceiling = std::min(ceiling, y);
        }
        return area + std::max(0.0, reference[0] - left) * std::max(0.0, ceiling - point[1]);
    }

    /// Adds up to `count` of the candidates, chosen to gain most together, and returns their positions:
    /// greedily, then by putting each in turn where it gains most.
    std::vector<std::size_t> add_best(std::span<const Costs> candidates, std::size_t count, Costs reference,
                                      double least_gain) {
        const auto best = [&](double above) {
            std::optional<std::size_t> found;
            for (std::size_t i = 0; i < candidates.size(); ++i) {
                if (const double area = gain(candidates[i], reference); area > above) {
                    above = area;
                    found = i;
                }
            }
            return found;
        };
        std::vector<std::size_t> chosen;
        while (chosen.size() < count) {
            const auto next = best(least_gain);
            if (!next) break;
            add(candidates[chosen.emplace_back(*next)]);
        }
        for (int pass = 0; pass < 3; ++pass) {
            for (std::size_t& member : chosen) {
                remove(candidates[member]);
                member = best(gain(candidates[member], reference)).value_or(member);
                add(candidates[member]);
            }
        }
        return chosen;
    }

private:
    std::vector<Costs> points_;  ///< Sorted.
};

}  // namespace dsekit::soc::detail

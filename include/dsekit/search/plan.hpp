#pragma once

#include <dsekit/space/flat_space.hpp>

#include <optional>
#include <string>
#include <vector>

namespace dsekit {

/// Where one slot may lie, if it applies: at one of some levels, or for a real one between the least and the
/// greatest.
struct Restriction {
    std::size_t slot;
    std::vector<double> coordinates;

    /// The allowed coordinate nearest to `coordinate`.
    double nearest(const Schema& schema, double coordinate) const {
        const auto [least, greatest] = std::ranges::minmax(coordinates);
        if (!schema[slot].discrete()) return std::clamp(coordinate, least, greatest);
        return std::ranges::min(coordinates, {},
                                [&](double allowed) { return std::abs(allowed - coordinate); });
    }

    double sample(const Schema& schema, Rng& rng) const {
        const auto [least, greatest] = std::ranges::minmax(coordinates);
        return schema[slot].discrete() ? rng.pick(coordinates) : rng.uniform(least, greatest);
    }
};

/// A part of the space for one field agent to search.
struct Plan {
    std::string name{};
    std::string brief{};  ///< What to try, and why.
    std::vector<Restriction> restrictions{};
    std::vector<Rule> rules{};
    std::size_t evaluations = 8;

    /// Why a complete point is not in this part, if it is not.
    std::optional<std::string> objection(const Schema& schema, const Point& point) const {
        for (const Restriction& restriction : restrictions) {
            const double coordinate = point[restriction.slot];
            if (!is_active(coordinate) || restriction.nearest(schema, coordinate) == coordinate) continue;
            const Slot& slot = schema[restriction.slot];
            return concat(slot.path, " = ", slot.value(coordinate).quoted(), " is outside the plan");
        }
        for (const Rule& rule : rules) {
            if (!rule.holds(point)) return rule.description;
        }
        return std::nullopt;
    }
};

/// The designs of `space` that lie within `plan`.
inline FlatSpace subspace(const FlatSpace& space, const Plan& plan) {
    FlatSpace part = space;
    const Schema* schema = &space.schema();
    part.add_rule(
        {"lies within the plan", [=](const Point& point) { return !plan.objection(*schema, point); }});
    part.drop_illegal_starts();
    RuleSolver solver = space.solver();
    solver.near = [=, repair = solver.near](Point hint, Rng& rng) -> std::optional<Point> {
        for (const Restriction& restriction : plan.restrictions) {
            double& coordinate = hint[restriction.slot];
            coordinate = is_active(coordinate) ? restriction.nearest(*schema, coordinate)
                                               : restriction.sample(*schema, rng);
        }
        return repair ? repair(hint, rng) : hint;
    };
    part.set_solver(std::move(solver));
    return part;
}

}  // namespace dsekit

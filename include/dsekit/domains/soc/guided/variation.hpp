#pragma once

// Random changes to a design that respect the shape of the graph.

#include <dsekit/domains/soc/cost_model.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <cmath>
#include <span>

namespace dsekit::soc::detail {

class Variation {
public:
    Variation(const Scenario& scenario, Rng& rng) : scenario_{&scenario}, rng_{&rng} {}

    /// Makes one change, which may copy from `other`. The result is canonical, and may be as it was.
    void change(Design& design, const Design& other) {
        const double draw = rng_->uniform();
        if (draw < 0.22) {
            const std::size_t to = wake(design);
            design.units[node(design)] = to;
        } else if (draw < 0.44) {
            shift_boundary(design);
        } else if (draw < 0.58) {
            exchange_two(design);
        } else if (draw < 0.72) {
            for (const std::size_t to = wake(design); const std::size_t node : stretch())
                design.units[node] = to;
        } else if (draw < 0.82) {
            relabel(design);
        } else if (draw < 0.92) {
            for (const std::size_t node : stretch()) design.units[node] = other.units[node];
        } else {
            const std::size_t changed = design.units[node(design)];
            design.settings[changed] = rng_->chance(0.3) ? other.settings[changed] : setting(changed);
        }
        canonicalize(design);
    }

    /// A fresh design by HEFT, on some of the units, at settings near `like`'s and a random price on energy.
    Design schedule(const CostModel& model, const Design& like, Luck luck) {
        auto settings = like.settings;
        std::bitset<max_units> barred;
        for (std::size_t unit = 0; unit < settings.size(); ++unit) {
            if (rng_->chance(0.3)) settings[unit] = setting(unit);
            barred[unit] = rng_->chance(0.3);
        }
        barred.reset(rng_->below(settings.size()));
        const auto [latency_ms, energy_j] = model.predict(like);
        return model.schedule(std::move(settings),
                              share(latency_ms, energy_j) * std::exp(rng_->uniform(-3, 3)), barred, luck);
    }

private:
    std::size_t setting(std::size_t unit) {
        return rng_->below(scenario_->platform.units[unit].settings.size());
    }

    /// Favours long nodes.
    std::size_t node(const Design& design) {
        const auto prior = [&](std::size_t node) {
            return scenario_->priors.latency_ms(node, design.units[node]);
        };
        return std::ranges::max({rng_->below(design.units.size()), rng_->below(design.units.size())}, {},
                                prior);
    }

    /// Nodes that follow each other, as often few as many.
    std::span<const std::size_t> stretch() {
        const auto& order = scenario_->workload.order();
        const auto length =
            static_cast<std::ptrdiff_t>(std::pow(static_cast<double>(order.size() + 1), rng_->uniform()));
        const auto first = static_cast<std::ptrdiff_t>(rng_->below(order.size())) - length / 2;
        return {order.begin() + std::max<std::ptrdiff_t>(first, 0),
                order.begin() + std::min(first + length, std::ssize(order))};
    }

    /// Any unit. One that is not in use mostly gets a random setting.
    std::size_t wake(Design& design) {
        const std::size_t unit = rng_->below(design.settings.size());
        if (!design.uses(unit) && rng_->chance(0.7)) design.settings[unit] = setting(unit);
        return unit;
    }

    /// Gives one end of an edge between two units the unit of the other.
    void shift_boundary(Design& design) {
        const auto& edges = scenario_->workload.edges();
        for (int attempt = 0; attempt < 64 && !edges.empty(); ++attempt) {
            auto [from, to, bytes] = rng_->pick(edges);
            if (rng_->chance(0.5)) std::swap(from, to);
            if (std::exchange(design.units[to], design.units[from]) != design.units[from]) return;
        }
    }

    void exchange_two(Design& design) {
        const std::size_t first = node(design);
        const auto& order = scenario_->workload.order();
        const auto near = rng_->chance(0.5) ? std::span{order} : around(first, 6);
        for (int attempt = 0; attempt < 8; ++attempt) {
            const std::size_t second = rng_->pick(near);
            std::swap(design.units[first], design.units[second]);
            if (design.units[first] != design.units[second]) return;
        }
    }

    std::span<const std::size_t> around(std::size_t node, std::ptrdiff_t reach) const {
        const auto& order = scenario_->workload.order();
        const auto place = std::ranges::find(order, node);
        return {place - std::min(reach, place - order.begin()),
                place + std::min(reach + 1, order.end() - place)};
    }

    /// Within a stretch or everywhere, hands one unit's nodes to another, and perhaps takes that one's in
    /// return.
    void relabel(Design& design) {
        const std::size_t from = design.units[rng_->below(design.units.size())];
        const std::size_t to = wake(design);
        const bool in_return = rng_->chance(0.6);
        for (const std::size_t node :
             rng_->chance(0.2) ? std::span{scenario_->workload.order()} : stretch()) {
            if (design.units[node] == from) {
                design.units[node] = to;
            } else if (in_return && design.units[node] == to) {
                design.units[node] = from;
            }
        }
    }

    const Scenario* scenario_;
    Rng* rng_;
};

}  // namespace dsekit::soc::detail

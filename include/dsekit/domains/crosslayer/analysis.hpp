#pragma once

// What reports say, for the critic, the agents' tools and the user's own code.

#include <dsekit/domains/crosslayer/attributes.hpp>
#include <dsekit/domains/crosslayer/notation.hpp>
#include <dsekit/domains/crosslayer/report.hpp>

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <vector>

namespace dsekit::crosslayer {

struct Share {
    std::string_view name;
    double value = 0;
    double fraction = 0;  ///< Of the total.
};

/// The parts that are not zero, largest first.
using Breakdown = std::vector<Share>;

namespace detail {

inline Breakdown ranked(Breakdown parts) {
    double total = 0;
    for (const Share& part : parts) total += part.value;
    std::erase_if(parts, [&](const Share& part) { return std::abs(part.value) <= 1e-12 * std::abs(total); });
    for (Share& part : parts) part.fraction = part.value / total;
    std::ranges::sort(parts, {}, [](const Share& part) { return std::pair{-part.value, part.name}; });
    return parts;
}

}  // namespace detail

inline Breakdown breakdown(const LatencyParts& parts) {
    return detail::ranked({{"compute", parts.compute},
                           {"memory", parts.memory},
                           {"links", parts.links},
                           {"ramp", parts.ramp},
                           {"gather", parts.gather},
                           {"reduce", parts.reduce},
                           {"write_out", parts.write_out}});
}

inline Breakdown breakdown(const EnergyParts& parts) {
    return detail::ranked({{"compute", parts.compute},
                           {"idle", parts.idle},
                           {"sram", parts.sram},
                           {"dram", parts.dram},
                           {"links", parts.links}});
}

inline Breakdown breakdown(const CostParts& parts) {
    return detail::ranked({{"dies", parts.dies},
                           {"carrier", parts.carrier},
                           {"failed_bonds", parts.failed_bonds},
                           {"memory", parts.memory}});
}

inline Breakdown breakdown(const AreaParts& parts) {
    return detail::ranked({{"dies", parts.dies}, {"gaps", parts.gaps}});
}

inline Breakdown score_breakdown(const Report& report) {
    Breakdown parts;
    for (const Figures terms = report.scale.parts(report.totals); const Figure& figure : figures)
        parts.push_back({figure.quantity, terms.*figure.of});
    return detail::ranked(parts);
}

/// Such as "dram 61%, compute 30%, sram 9%".
inline std::string text_of(const Breakdown& parts) {
    return listed(parts, [](const Share& part) {
        return concat(part.name, ' ', rounded(100 * part.fraction, 3), '%');
    });
}

struct LatencyBound {
    std::string_view resource;  ///< "compute", "memory", "links" or "split-K".
    double busy_fraction = 0;   ///< Of the latency, for which it is needed.
    std::string place;          ///< The die or link concerned.
};

/// The resource that is needed longest. Where transfers overlap computation, only relieving this one helps.
inline LatencyBound latency_bound(const Report& report) {
    const auto die_with_most = [&](double DieReport::* time) {
        return concat("chiplet ", std::ranges::max_element(report.dies, {}, time) - report.dies.begin());
    };
    const LatencyParts& parts = report.latency;
    const double total = report.totals.latency_ns;
    const double transfer = std::ranges::max(report.dies, {}, &DieReport::transfer_ns).transfer_ns;
    const double afterwards = total - parts.work();
    if (parts.compute >= std::max(transfer, afterwards))
        return {"compute", parts.compute / total, die_with_most(&DieReport::compute_ns)};
    const bool on_link = afterwards > transfer ? parts.gather > afterwards / 2 : parts.links > parts.memory;
    std::string place = afterwards > transfer ? "the root" : die_with_most(&DieReport::transfer_ns);
    if (on_link) {
        const LinkReport link = std::ranges::max(
            report.links, {}, [](const LinkReport& each) { return each.bytes / each.bytes_per_ns; });
        place = concat("link ", link.from, '-', link.to);
    }
    if (afterwards > transfer) return {"split-K", afterwards / total, place};
    return {on_link ? "links" : "memory", transfer / total, place};
}

struct LoadBalance {
    double imbalance = 1;  ///< The longest computation over the mean.
    std::size_t unused_dies = 0;
    double refetch = 1;  ///< Operand bytes brought into the SRAMs, over the least that would do.
    PerChiplet<double> busy_fraction;
    PerChiplet<double> cell_utilisation;  ///< Of each array while it computes.
};

inline LoadBalance load_balance(const Report& report) {
    LoadBalance balance;
    double compute = 0;
    double brought = 0;
    double needed = 0;
    for (std::size_t i = 0; i < report.dies.size(); ++i) {
        const DieReport& die = report.dies[i];
        const double side = report.design.chiplets[i].array;
        compute += die.compute_ns;
        brought += die.operand_bytes;
        needed += die.needed_bytes;
        balance.unused_dies += die.tiles == 0 ? 1 : 0;
        balance.busy_fraction.push_back(die.compute_ns / report.totals.latency_ns);
        balance.cell_utilisation.push_back(
            die.tiles == 0 ? 0 : die.macs / (die.compute_ns * die.clock_ghz * side * side));
    }
    balance.imbalance = std::ranges::max(report.dies, {}, &DieReport::compute_ns).compute_ns *
                        static_cast<double>(report.dies.size()) / compute;
    balance.refetch = brought / needed;
    return balance;
}

/// Of the designs that have one value of one parameter, in at least one chiplet.
struct Effect {
    std::string_view parameter;
    Value value;
    std::size_t designs = 0;
    double best_score = HUGE_VAL;
    /// Each metric's geometric mean over these designs, divided by that over all.
    Figures relative{};
};

/// For each value that was tried. These are associations: other parameters vary as well.
inline std::vector<Effect> parameter_effects(std::span<const Report* const> reports) {
    Figures mean_log;
    for (const Report* report : reports) {
        for (const Figure& figure : figures)
            mean_log.*figure.of += std::log(report->totals.*figure.of) / static_cast<double>(reports.size());
    }
    std::vector<Effect> effects;
    for (const Attribute& attribute : attributes()) {
        for (std::size_t level = 0; level < attribute.values.size(); ++level) {
            Effect effect{attribute.name, attribute.values[level]};
            for (const Report* report : reports) {
                const auto has_value = [&](const Chiplet& chiplet) {
                    return attribute.level(report->design, chiplet) == level;
                };
                if (std::ranges::none_of(report->design.chiplets, has_value)) continue;
                ++effect.designs;
                effect.best_score = std::min(effect.best_score, report->score);
                for (const Figure& figure : figures)
                    effect.relative.*figure.of += std::log(report->totals.*figure.of) - mean_log.*figure.of;
            }
            if (effect.designs == 0) continue;
            for (const Figure& figure : figures)
                effect.relative.*figure.of =
                    std::exp(effect.relative.*figure.of / static_cast<double>(effect.designs));
            effects.push_back(std::move(effect));
        }
    }
    return effects;
}

/// A few sentences on what holds a design back.
inline std::vector<std::string> findings_of(const Report& report) {
    const LatencyBound bound = latency_bound(report);
    const LoadBalance balance = load_balance(report);
    std::vector<std::string> findings{
        concat(notation(report.design), " scores ", rounded(report.score), ": ",
               text_of(score_breakdown(report))),
        concat("latency is bound by ", bound.resource, " at ", bound.place, ", needed for ",
               rounded(100 * bound.busy_fraction, 3), "% of the run"),
        "energy: " + text_of(breakdown(report.energy)), "cost: " + text_of(breakdown(report.cost))};
    if (balance.unused_dies > 0)
        findings.push_back(concat(balance.unused_dies, " of the chiplets get no tile"));
    if (balance.imbalance > 1.05)
        findings.push_back(concat("the busiest chiplet computes ", rounded(balance.imbalance, 3),
                                  " times as long as the mean"));
    if (balance.refetch > 1.5)
        findings.push_back(concat("operands are fetched ", rounded(balance.refetch, 3), " times over"));
    return findings;
}

}  // namespace dsekit::crosslayer

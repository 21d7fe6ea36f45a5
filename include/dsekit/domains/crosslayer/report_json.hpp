#pragma once

#include <dsekit/domains/crosslayer/analysis.hpp>
#include <dsekit/io/design_json.hpp>

#include <span>

namespace dsekit::crosslayer {

inline json::object to_json(const Breakdown& parts) {
    json::object values;
    for (const Share& part : parts) values[part.name] = part.value;
    return values;
}

inline json::object to_json(const LatencyBound& bound) {
    return {{"resource", bound.resource}, {"place", bound.place}, {"busy_fraction", bound.busy_fraction}};
}

inline json::object to_json(const LoadBalance& balance) {
    return {
        {"imbalance", balance.imbalance},
        {"unused_dies", balance.unused_dies},
        {"refetch", balance.refetch},
        {"busy_fraction", json::array(balance.busy_fraction.begin(), balance.busy_fraction.end())},
        {"cell_utilisation", json::array(balance.cell_utilisation.begin(), balance.cell_utilisation.end())}};
}

inline json::array to_json(std::span<const Effect> effects) {
    json::array rows;
    for (const Effect& effect : effects) {
        json::object row{{"parameter", effect.parameter},
                         {"value", dsekit::to_json(effect.value)},
                         {"designs", effect.designs},
                         {"best_score", effect.best_score}};
        for (const Figure& figure : figures)
            row[concat("relative_", figure.quantity)] = effect.relative.*figure.of;
        rows.push_back(std::move(row));
    }
    return rows;
}

inline json::object to_json(const Rectangle& place) {
    return {{"x", place.x}, {"y", place.y}, {"width", place.width}, {"height", place.height}};
}

inline json::object to_json(const Chiplet& chiplet, const DieReport& die) {
    return {{"chiplet", notation(chiplet)},
            {"place_mm", to_json(die.place)},
            {"level", die.level},
            {"area_mm2", die.area_mm2},
            {"sram_mm2", die.sram_mm2},
            {"cost_usd", die.usd},
            {"power_w", die.power_w},
            {"clock_ghz", die.clock_ghz},
            {"dram_bytes_per_ns", die.dram_bytes_per_ns},
            {"tiles", die.tiles},
            {"macs", die.macs},
            {"compute_ns", die.compute_ns},
            {"transfer_ns", die.transfer_ns},
            {"operand_bytes", die.operand_bytes},
            {"needed_bytes", die.needed_bytes},
            {"output_bytes", die.output_bytes},
            {"sram_pj", die.sram_pj}};
}

inline json::object to_json(const LinkReport& link) {
    return {{"from", link.from},
            {"to", link.to},
            {"vertical", link.vertical},
            {"bytes_per_ns", link.bytes_per_ns},
            {"bytes", link.bytes}};
}

/// Each metric's name holds its parts, largest first; those that are zero are left out.
inline json::object to_json(const Report& report) {
    json::array dies;
    for (std::size_t die = 0; die < report.dies.size(); ++die)
        dies.push_back(to_json(report.design.chiplets[die], report.dies[die]));
    json::array links;
    for (const LinkReport& link : report.links) links.push_back(to_json(link));
    return {{"model", report.model},
            {"design", notation(report.design)},
            {"latency_ns", to_json(breakdown(report.latency))},
            {"energy_pj", to_json(breakdown(report.energy))},
            {"area_mm2", to_json(breakdown(report.area))},
            {"cost_usd", to_json(breakdown(report.cost))},
            {"score", to_json(score_breakdown(report))},
            {"latency_bound", to_json(latency_bound(report))},
            {"load_balance", to_json(load_balance(report))},
            {"outline_mm", to_json(report.outline)},
            {"bond_yield", report.bond_yield},
            {"dram_read_bytes", report.dram_read_bytes},
            {"dram_write_bytes", report.dram_write_bytes},
            {"dies", std::move(dies)},
            {"links", std::move(links)}};
}

}  // namespace dsekit::crosslayer

#pragma once

#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/io/json.hpp>
#include <dsekit/io/perfetto.hpp>

namespace dsekit::soc {

/// The trace with names for positions, and with each node's delays.
inline json::object to_json(const Scenario& scenario, const Trace& trace) {
    const auto& nodes = scenario.workload.nodes();
    const auto& units = scenario.platform.units;
    json::array runs;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const NodeDetail inspected = inspect_node(scenario, trace, node);
        runs.push_back(json::object{{"name", nodes[node].name},
                                    {"unit", units[inspected.unit].name},
                                    {"start_ms", inspected.run.start_ms},
                                    {"end_ms", inspected.run.end_ms},
                                    {"compute_ms", inspected.run.length_ms()},
                                    {"transfer_delay_ms", inspected.transfer_delay_ms},
                                    {"queue_delay_ms", inspected.queue_delay_ms}});
    }
    json::array path;
    for (const CriticalStep& step : critical_path(scenario, trace)) path.emplace_back(nodes[step.node].name);
    json::object report{{"nodes", std::move(runs)}, {"critical_path", std::move(path)}};

    const auto uses = utilization(scenario, trace);
    const auto energy = energy_breakdown(trace);
    json::object by_unit;
    for (std::size_t unit = 0; unit < units.size(); ++unit) {
        json::object use{{"nodes", uses[unit].nodes}, {"busy_ms", uses[unit].busy_ms}};
        if (energy) use["energy_j"] = energy->units[unit].energy_j;
        by_unit[units[unit].name] = std::move(use);
    }
    report["units"] = std::move(by_unit);
    if (energy) report["shared_energy_j"] = energy->shared.energy_j;
    return report;
}

/// A track for each unit, a slice for each node, and an arrow for each transfer.
inline json::array perfetto_events(const Scenario& scenario, const Trace& trace) {
    constexpr double ns_per_ms = 1e6;
    const Design& design = trace.design;
    PerfettoEvents events{scenario.platform.name};
    for (std::size_t unit = 0; unit < design.settings.size(); ++unit)
        events.name_track(unit, scenario.platform.units[unit].label(design.settings[unit]));
    for (std::size_t node = 0; node < trace.runs.size(); ++node) {
        const NodeDetail inspected = inspect_node(scenario, trace, node);
        json::object evidence;
        evidence["args"] = {{"prior_ms", inspected.prior_ms[inspected.unit]},
                            {"transfer_delay_ms", inspected.transfer_delay_ms},
                            {"queue_delay_ms", inspected.queue_delay_ms}};
        events.add_slice(scenario.workload.nodes()[node].name,
                         {inspected.unit, inspected.run.start_ms * ns_per_ms},
                         inspected.run.end_ms * ns_per_ms, std::move(evidence));
    }
    const auto middle_of = [&](std::size_t node) -> PerfettoEvents::Moment {
        return {design.units[node],
                std::midpoint(trace.runs[node].start_ms, trace.runs[node].end_ms) * ns_per_ms};
    };
    for (std::size_t id = 0; id < trace.transfer_ms.size(); ++id) {
        const Edge& edge = scenario.workload.edges()[id];
        if (design.units[edge.from] != design.units[edge.to])
            events.add_arrow("transfer", id, middle_of(edge.from), middle_of(edge.to));
    }
    return std::move(events).take();
}

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/io/json.hpp>

namespace dsekit::soc {

/// The schedule, as the HTML report draws it. A node is `[name, unit, start, end, transfer delay, queue
/// delay]`, and a transfer between units `[from, to, time]`, all in ms.
inline json::object picture_of(const Scenario& scenario, const Trace& trace) {
    const auto uses = utilization(scenario, trace);
    const auto energy = energy_breakdown(trace);
    json::array units;
    for (const Unit& unit : scenario.platform.units) {
        const std::size_t index = units.size();
        json::object use{{"name", unit.name},
                         {"label", unit.label(trace.design.settings[index])},
                         {"nodes", uses[index].nodes},
                         {"busy", uses[index].share}};
        if (energy) use["energy_j"] = energy->units[index].energy_j;
        units.push_back(std::move(use));
    }
    json::array nodes;
    for (const auto& node : scenario.workload.nodes()) {
        const NodeDetail seen = inspect_node(scenario, trace, nodes.size());
        nodes.push_back({node.name, seen.unit, seen.run.start_ms, seen.run.end_ms, seen.transfer_delay_ms,
                         seen.queue_delay_ms});
    }
    json::array transfers;
    for (std::size_t id = 0; id < trace.transfer_ms.size(); ++id) {
        const Edge& edge = scenario.workload.edges()[id];
        if (trace.design.units[edge.from] != trace.design.units[edge.to])
            transfers.push_back({edge.from, edge.to, trace.transfer_ms[id]});
    }
    json::array critical;
    for (const CriticalStep& step : critical_path(scenario, trace)) critical.emplace_back(step.node);

    json::object picture{{"kind", "schedule"}, {"latency_ms", trace.latency_ms}};
    picture["units"] = std::move(units);
    picture["nodes"] = std::move(nodes);
    picture["transfers"] = std::move(transfers);
    picture["critical"] = std::move(critical);
    if (energy) picture["shared_energy_j"] = energy->shared.energy_j;
    return picture;
}

}  // namespace dsekit::soc

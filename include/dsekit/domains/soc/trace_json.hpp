#pragma once

#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/io/json.hpp>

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

/// The trace as the `traceEvents` of Chrome's format, which ui.perfetto.dev opens: a track for each unit, and
/// an arrow for each transfer.
inline json::array perfetto_events(const Scenario& scenario, const Trace& trace) {
    json::array events;
    const auto add = [&](std::string_view phase, std::string_view name, std::size_t unit, double ms,
                         json::object more) {
        more.insert({{"ph", phase}, {"name", name}, {"pid", 1}, {"tid", unit + 1}, {"ts", ms * 1e3}});
        events.push_back(std::move(more));
    };
    const Design& design = trace.design;
    add("M", "process_name", 0, 0, {{"args", json::object{{"name", scenario.platform.name}}}});
    for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
        add("M", "thread_name", unit, 0,
            {{"args", json::object{{"name", scenario.platform.units[unit].label(design.settings[unit])}}}});
    }
    // Perfetto rounds starts and lengths to nanoseconds separately, and drops a slice that then overlaps.
    const auto whole_ns = [](double ms) { return std::round(ms * 1e6); };
    for (std::size_t node = 0; node < trace.runs.size(); ++node) {
        const NodeDetail inspected = inspect_node(scenario, trace, node);
        const auto [start_ms, end_ms] = inspected.run;
        add("X", scenario.workload.nodes()[node].name, inspected.unit, whole_ns(start_ms) / 1e6,
            {{"dur", std::max(0.0, whole_ns(end_ms) - whole_ns(start_ms) - 2) / 1e3},
             {"args", json::object{{"prior_ms", inspected.prior_ms[inspected.unit]},
                                   {"transfer_delay_ms", inspected.transfer_delay_ms},
                                   {"queue_delay_ms", inspected.queue_delay_ms}}}});
    }
    for (std::size_t id = 0; id < trace.transfer_ms.size(); ++id) {
        const Edge& edge = scenario.workload.edges()[id];
        if (design.units[edge.from] == design.units[edge.to]) continue;
        for (const auto& [phase, node] : {std::pair{"s", edge.from}, std::pair{"f", edge.to}}) {
            add(phase, "transfer", design.units[node],
                std::midpoint(trace.runs[node].start_ms, trace.runs[node].end_ms),
                {{"cat", "transfer"}, {"id", id + 1}, {"bp", "e"}});
        }
    }
    return events;
}

}  // namespace dsekit::soc

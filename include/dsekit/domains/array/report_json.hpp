#pragma once

#include <dsekit/domains/array/bottleneck.hpp>
#include <dsekit/io/json.hpp>
#include <dsekit/io/perfetto.hpp>

namespace dsekit::chiplet_array {

inline json::object to_json(const Energy& energy) {
    return {
        {"compute", energy.compute}, {"buffer", energy.buffer}, {"nop", energy.nop}, {"dram", energy.dram}};
}

inline json::object to_json(const Price& price) {
    return {{"chiplets", price.chiplets}, {"io", price.io}, {"package", price.package}};
}

inline json::object to_json(const Pressure& pressure) {
    return {{"compute", pressure.compute},
            {"memory", pressure.memory},
            {"communication", pressure.communication},
            {"buffer", pressure.buffer}};
}

inline json::object to_json(const LayerRun& run) {
    return {{"chiplet", run.chiplet},
            {"start", run.start},
            {"end", run.end},
            {"busy_cycles", run.busy_cycles},
            {"compute_cycles", run.compute_cycles},
            {"dram_cycles", run.dram_cycles},
            {"nop_cycles", run.nop_cycles},
            {"energy_pj", to_json(run.energy)},
            {"dram_bytes", run.dram_bytes},
            {"weight_bytes", run.weight_bytes},
            {"multiplications", run.multiplications},
            {"working_set_bytes", run.working_set_bytes},
            {"buffer_bytes", run.buffer_bytes},
            {"tiles", run.tiles}};
}

inline json::object to_json(const Load& load) {
    return {{"name", load.name},
            {"group", name_of(load.group)},
            {"runs", load.runs},
            {"busy_cycles", load.busy_cycles},
            {"critical_cycles", load.critical_cycles},
            {"end", load.end},
            {"compute_cycles", load.compute_cycles},
            {"dram_cycles", load.dram_cycles},
            {"nop_cycles", load.nop_cycles},
            {"energy_pj", to_json(load.energy)},
            {"working_set_over_buffer", load.overflow},
            {"pressure", to_json(load.pressure())}};
}

inline json::array to_json(std::span<const Load> loads) {
    json::array rows;
    for (const Load& load : loads) rows.push_back(to_json(load));
    return rows;
}

inline json::object to_json(const Step& step) {
    json::object object{{"parameter", name_of(step.knob)}, {"direction", step.up ? "up" : "down"}};
    if (step.chiplet) object["chiplet"] = *step.chiplet;
    return object;
}

inline json::object to_json(const BottleneckState& state) {
    json::array layers;
    for (const LayerDiagnosis& layer : state.layers) {
        layers.push_back(json::object{{"layer", layer.layer},
                                      {"impact", name_of(layer.impact)},
                                      {"root_cause", name_of(layer.cause)},
                                      {"pressure", to_json(layer.pressure)},
                                      {"explanation", layer.explanation}});
    }
    json::object causes;
    for (std::size_t i = 0; const double weight : state.cause_weights)
        causes[name_of(static_cast<Cause>(i++))] = weight;
    json::array focus;
    for (const Step& step : state.focus) focus.push_back(to_json(step));
    return {{"primary_impact", name_of(state.primary_impact)},
            {"dominant_root_cause", name_of(state.dominant_cause)},
            {"layer_diagnoses", std::move(layers)},
            {"retrieval_description", state.description},
            {"root_cause_summary", std::move(causes)},
            {"recommended_focus", std::move(focus)}};
}

/// A track for each chiplet, and a slice for each run with all that is known about it. A cycle is a
/// nanosecond.
inline json::array perfetto_events(const Report& report) {
    PerfettoEvents events{concat("array, ", report.model, " model")};
    for (std::size_t i = 0; const Chiplet& chiplet : report.design.chiplets) {
        events.name_track(i, concat("chiplet ", i, ": ", name_of(chiplet.dataflow), ", ", chiplet.macs_k,
                                    " K, ", chiplet.glb_mib, " MiB"));
        ++i;
    }
    for (std::size_t i = 0; i < report.runs.size(); ++i) {
        const LayerRun& run = report.runs[i];
        json::object evidence = to_json(run);
        evidence["micro_batch"] = i / report.layers.size();
        events.add_slice(report.layer_of(i).name, {run.chiplet, static_cast<double>(run.start)},
                         static_cast<double>(run.end),
                         {{"cat", name_of(report.layer_of(i).group)}, {"args", std::move(evidence)}});
    }
    return std::move(events).take();
}

/// The whole report, which is also a file that Perfetto opens.
inline json::object to_json(const Report& report) {
    const ExecutionTimeline timeline = build_execution_timeline(report);
    json::array path;
    for (const std::size_t run : timeline.critical_path)
        path.push_back(
            json::object{{"layer", report.layer_of(run).name}, {"micro_batch", run / report.layers.size()}});
    json::array utilization;
    for (const ChipletUse& use : timeline.chiplets) utilization.emplace_back(use.utilization);
    return {{"traceEvents", perfetto_events(report)},
            {"model", report.model},
            {"mapper", report.mapper},
            {"tops", report.design.tops()},
            {"target_tops", report.target_tops},
            {"latency_cycles", report.latency_cycles},
            {"energy_pj", to_json(report.energy)},
            {"cost_usd", to_json(report.price)},
            {"bottleneck", to_json(diagnose(report, survey(report)))},
            {"groups", to_json(summarize_operator_groups(report))},
            {"layers", to_json(aggregate_layer_loads(report))},
            {"critical_path", std::move(path)},
            {"utilization", std::move(utilization)}};
}

}  // namespace dsekit::chiplet_array

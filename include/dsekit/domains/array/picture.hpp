#pragma once

#include <dsekit/domains/array/model/mesh.hpp>
#include <dsekit/domains/array/report_json.hpp>

namespace dsekit::chiplet_array {

namespace detail {

/// Each `[chiplet, start, end, run, runs, critical]`. Where there are too many runs to see, short ones that
/// follow each other on a chiplet make one bar, and `run` is the longest of them.
inline json::array timeline_bars(const Report& report, std::span<const std::size_t> critical_path) {
    constexpr std::size_t most_bars = 4000;
    const auto& runs = report.runs;
    std::vector<bool> critical(runs.size());
    for (const std::size_t run : critical_path) critical[run] = true;
    std::vector<std::size_t> order(runs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return std::pair{runs[i].chiplet, runs[i].start}; });
    const auto bars_each = static_cast<std::int64_t>(most_bars / report.design.chiplets.size());
    const std::int64_t widest = runs.size() > most_bars ? report.latency_cycles / bars_each : 0;

    json::array bars;
    for (auto first = order.begin(); first != order.end();) {
        const LayerRun& opening = runs[*first];
        const auto end = std::find_if(first + 1, order.end(), [&](std::size_t i) {
            return runs[i].chiplet != opening.chiplet || runs[i].end - opening.start >= widest;
        });
        const std::span joined{first, end};
        const auto length = [&](std::size_t i) { return runs[i].end - runs[i].start; };
        const bool on_path = std::ranges::any_of(joined, [&](std::size_t i) { return critical[i]; });
        bars.push_back({opening.chiplet, opening.start, runs[joined.back()].end,
                        std::ranges::max(joined, {}, length), joined.size(), on_path ? 1 : 0});
        first = end;
    }
    return bars;
}

}  // namespace detail

/// The grid and its timeline, as the HTML report draws them. A chiplet is `[dataflow, K MACs, MiB,
/// utilization]`, and a layer `[name, group]`. `ports` has the chiplet of each DRAM port, those on the left
/// first.
inline json::object picture_of(const Report& report) {
    const Design& design = report.design;
    const ExecutionTimeline timeline = build_execution_timeline(report);
    const Mesh mesh{design.chiplets.size()};
    json::array chiplets;
    for (const auto& [dataflow, macs_k, glb_mib] : design.chiplets)
        chiplets.push_back(
            {name_of(dataflow), macs_k, glb_mib, timeline.chiplets[chiplets.size()].utilization});
    json::array layers;
    for (const Layer& layer : report.layers)
        layers.push_back(json::array{layer.name, static_cast<int>(layer.group)});

    json::object picture{{"kind", "array"},
                         {"columns", mesh.grid().columns},
                         {"ports_per_chip", mesh.ports_per_chip()},
                         {"dram_gbps", design.dram_gbps},
                         {"nop_gbps", design.nop_gbps},
                         {"latency_cycles", report.latency_cycles},
                         {"bottleneck", diagnose(report, survey(report)).description}};
    picture["ports"] = json::array(mesh.ports().begin(), mesh.ports().end());
    picture["chiplets"] = std::move(chiplets);
    picture["groups"] = json::array(group_names.begin(), group_names.end());
    picture["layers"] = std::move(layers);
    picture["bars"] = detail::timeline_bars(report, timeline.critical_path);
    picture["energy_pj"] = to_json(report.energy);
    picture["cost_usd"] = to_json(report.price);
    return picture;
}

}  // namespace dsekit::chiplet_array

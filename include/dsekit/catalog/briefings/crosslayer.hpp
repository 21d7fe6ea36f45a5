#pragma once

#include <dsekit/agents/briefing.hpp>
#include <dsekit/domains/crosslayer/figures.hpp>
#include <dsekit/domains/crosslayer/report_json.hpp>
#include <dsekit/domains/crosslayer/workload.hpp>

namespace dsekit::crosslayer {

/// How the metrics come about, in words only, and the tools over the report.
inline agents::Briefing<Report> briefing(const Workload& workload, const Figures& weights) {
    using agents::Purpose;
    using agents::ToolUse;
    agents::Briefing<Report> briefing;
    briefing.description = concat(
        "A package of systolic-array chiplets runs matrix products. Each chiplet has an array size, a "
        "process node in nm and an SRAM size. "
        "The work is cut into tiles and shared among the chiplets, in an `order`, with a `dataflow`, and "
        "perhaps split along K, which needs "
        "partial sums to be sent between chiplets. `style` places the chiplets side by side (2.5D), in a "
        "stack (3D), or both; `stack` lists the "
        "stacked ones; `vertical`, `lateral` and `protocol` choose the links. Latency comes from the slowest "
        "chiplet's compute and memory "
        "traffic, and from the links. Energy adds MACs, SRAM, DRAM and links. Area is the footprint, so "
        "stacking shrinks it. Cost covers dies, "
        "packaging and memory, with their yields. The score sums the four metrics, each normalised, with the "
        "weights ",
        listed(figures,
               [&](const Figure& figure) { return concat(figure.quantity, ' ', weights.*figure.of); }),
        '.');
    briefing.structure = listed(
        workload,
        [](const Layer& layer) {
            return concat(layer.repeats, " x (M ", layer.gemm.m, ", K ", layer.gemm.k, ", N ", layer.gemm.n,
                          ')');
        },
        64);
    briefing.raw_report = [](const StoredReport& report) { return to_json(*report.as<Report>()); };

    briefing.add_tool("latency_bound", Purpose::overview, "The resource that bounds latency.",
                      [](const Report& report) { return to_json(latency_bound(report)); });
    briefing.add_tool("breakdowns", Purpose::overview, "Where the score, latency, energy, area and cost go.",
                      [](const Report& report) {
                          json::object whole = to_json(report);
                          whole.erase("dies");
                          whole.erase("links");
                          return whole;
                      });
    briefing.add_tool("load_balance", Purpose::detail, "How evenly the chiplets share the work.",
                      [](const Report& report) { return to_json(load_balance(report)); });
    briefing.add_tool("inspect_parts", Purpose::detail, "Each die's, or each link's, work and time.",
                      {{"parts", agents::shape::one_of({"dies", "links"})}},
                      [](const Report& report, const ToolUse& use) {
                          return to_json(report).at(use.arguments["parts"].text());
                      });
    return briefing;
}

}  // namespace dsekit::crosslayer

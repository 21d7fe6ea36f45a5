#pragma once

#include <dsekit/agents/briefing.hpp>
#include <dsekit/domains/array/report_json.hpp>
#include <dsekit/domains/array/space.hpp>
#include <dsekit/domains/array/tools.hpp>
#include <dsekit/search/critic.hpp>

namespace dsekit::chiplet_array {

namespace detail {

inline json::object metrics_json(const Report& report) {
    const auto [latency_cycles, energy_pj, cost_usd, penalty, objective] = summarize_metrics(report);
    return {{"latency_cycles", latency_cycles},
            {"energy_pj", energy_pj},
            {"cost_usd", cost_usd},
            {"tops_penalty", penalty},
            {"objective", objective},
            {"energy_parts", to_json(report.energy)}};
}

inline json::object timeline_json(const Report& report) {
    const ExecutionTimeline timeline = build_execution_timeline(report);
    json::array path;
    for (const std::size_t run : timeline.critical_path)
        path.emplace_back(concat(report.layer_of(run).name, '@', report.runs[run].chiplet));
    json::array utilization;
    json::array gaps;
    for (const ChipletUse& use : timeline.chiplets) {
        utilization.emplace_back(use.utilization);
        gaps.emplace_back(use.idle.size());
    }
    return {{"critical_path_layer_at_chiplet", std::move(path)},
            {"utilization", std::move(utilization)},
            {"idle_intervals", std::move(gaps)}};
}

inline json::object rank_views_json(const Report& report) {
    json::object views;
    for (const RankView& view : summarize_layer_rank_views(report)) {
        json::object& layers = views[view.name].emplace_object();
        for (const auto& [layer, value] : view.layers) layers[report.layers[layer].name] = value;
    }
    return views;
}

inline json::array busiest_layers_json(const Report& report) {
    auto loads = aggregate_layer_loads(report);
    std::ranges::sort(loads, std::greater{},
                      [](const Load& load) { return std::tie(load.busy_cycles, load.name); });
    return to_json(std::span<const Load>{loads});
}

inline json::object layer_json(const Report& report, std::string_view name) {
    const LayerDetails details = inspect_layer_details(report, name);
    json::array placement;
    for (const auto& run : details.runs) placement.emplace_back(run.chiplet);
    return {{"load", to_json(details.load)},
            {"mac_utilization", details.mac_utilization},
            {"weight_bytes", details.weight_bytes},
            {"chiplet_of_each_micro_batch", std::move(placement)}};
}

inline json::object hardware_json(const Scenario& scenario, const Design& design) {
    const HardwareSummary summary = summarize_hardware_config(scenario, design);
    json::array steps;
    for (const Step& step : summary.steps)
        steps.emplace_back(concat(name_of(step.knob), step.up ? " up" : " down"));
    return {{"design", to_string(design)}, {"layout", summary.layout},
            {"tops", summary.tops},        {"target_tops", summary.target_tops},
            {"glb_mib", summary.glb_mib},  {"possible_steps", std::move(steps)}};
}

/// A changed design, with the edits that give it. An edit of every chiplet is written once.
inline json::object candidate_json(const ArraySpace& space, const Design& from, const Design& to) {
    const Point target = space.encode(to);
    json::array actions;
    for (const SlotGroup& group : outline(space.schema())) {
        const auto differs = [&, origin = space.encode(from)](std::size_t slot) {
            return is_active(target[slot]) && target[slot] != origin[slot];
        };
        const bool uniform = std::ranges::all_of(group.slots, [&](std::size_t slot) {
            return !is_active(target[slot]) || target[slot] == target[group.slots[0]];
        });
        for (const std::size_t slot : group.slots | std::views::filter(differs)) {
            actions.push_back(
                json::object{{"path", uniform ? group.label : space.schema()[slot].path},
                             {"value", dsekit::to_json(space.schema()[slot].value(target[slot]))}});
            if (uniform) break;
        }
    }
    return {{"design", to_string(to)}, {"tops", to.tops()}, {"actions", std::move(actions)}};
}

inline std::optional<std::size_t> chiplet_in(const JsonView& arguments) {
    const auto chiplet = arguments.find("chiplet");
    return chiplet ? std::optional{chiplet->integer<std::size_t>()} : std::nullopt;
}

inline void add_hardware_tools(agents::Briefing<Report>& briefing, const Scenario& scenario) {
    using agents::Purpose;
    using agents::ToolUse;
    namespace shape = agents::shape;
    const ArraySpace space{scenario};
    const shape::Member parameter{"parameter", shape::one_of({knob_names.begin(), knob_names.end()})};
    const shape::Member chiplet{"chiplet", shape::integer("default: all"), false};
    briefing.add_tool("summarize_hardware_config", Purpose::design,
                      "The layout, its TOPS, and the steps that are possible.",
                      [=](const Report& report) { return hardware_json(scenario, report.design); });
    briefing.add_tool(
        "modify_hardware_parameter", Purpose::design,
        "Sets parameters, and gives the candidate with its actions.",
        {{"changes",
          shape::list_of(shape::object(
              {parameter, {"value", shape::integer("for dataflow, 1 is WS and 2 is OS")}, chiplet}))}},
        [=](const Report& report, const ToolUse& use) {
            std::vector<Change> changes;
            for (const JsonView& change : use.arguments["changes"].items()) {
                changes.push_back({knob_named(change["parameter"].text()), change["value"].integer<int>(),
                                   chiplet_in(change)});
            }
            return candidate_json(space, report.design,
                                  modify_hardware_parameter(scenario, report.design, changes));
        });
    briefing.add_tool("step_hardware_parameter", Purpose::design,
                      "Moves a parameter one step, and gives the candidate with its actions.",
                      {parameter, {"direction", shape::one_of({"up", "down"})}, chiplet},
                      [=](const Report& report, const ToolUse& use) {
                          const Step step{knob_named(use.arguments["parameter"].text()),
                                          use.arguments["direction"].text() == "up",
                                          chiplet_in(use.arguments)};
                          const auto moved = step_hardware_parameter(scenario, report.design, step);
                          if (!moved) throw InputError{"it is already at that end of its range"};
                          return candidate_json(space, report.design, *moved);
                      });
}

}  // namespace detail

/// The task, and the tools of Beacon's Table IV. Its two tools of search context are the generic ones.
inline agents::Briefing<Report> briefing(const Scenario& scenario) {
    using agents::Purpose;
    using agents::ToolUse;
    agents::Briefing<Report> briefing;
    briefing.description = concat("A mesh of chiplets serves a batch of ", scenario.requests.size(),
                                  " requests to the language model ", scenario.model.name,
                                  ". Each chiplet has a dataflow (weight or output stationary), MACs in "
                                  "thousands, and a global buffer; their order is their place on the "
                                  "mesh. dram_gbps and nop_gbps are the bandwidths to memory and between "
                                  "chiplets, tp cuts each matrix into shards, and micro_batch is the "
                                  "number of requests that run together. The objective is latency x energy x "
                                  "cost x a penalty, which is the ratio by which the array "
                                  "misses ",
                                  scenario.target_tops, " TOPS, either way.");
    briefing.raw_report = [](const StoredReport& stored) {
        json::object report = to_json(*stored.as<Report>());
        report.erase("traceEvents");
        return report;
    };

    briefing.add_tool("summarize_metrics", Purpose::overview, "Latency, energy, cost and the objective.",
                      detail::metrics_json);
    briefing.add_tool("build_execution_timeline", Purpose::overview,
                      "The critical path, and how busy each chiplet is.", detail::timeline_json);
    briefing.add_tool("summarize_operator_groups", Purpose::overview, "Time and energy by kind of operator.",
                      [](const Report& report) {
                          return to_json(std::span<const Load>{summarize_operator_groups(report)});
                      });
    briefing.add_tool("summarize_monetary_cost", Purpose::overview, "The cost and its parts.",
                      [](const Report& report) {
                          const auto [usd, shares] = summarize_monetary_cost(report);
                          return json::object{{"usd", to_json(usd)}, {"shares", to_json(shares)}};
                      });
    briefing.add_tool("summarize_layer_rank_views", Purpose::overview,
                      "The top layers by time, energy and each kind of pressure.", detail::rank_views_json);
    briefing.add_tool("aggregate_layer_loads", Purpose::detail, "The load of each layer, the busiest first.",
                      detail::busiest_layers_json);
    briefing.add_tool("inspect_layer_details", Purpose::detail,
                      "One layer's timing, energy, placement and pressures.",
                      {{"layer", agents::shape::text()}}, [](const Report& report, const ToolUse& use) {
                          return detail::layer_json(report, use.arguments["layer"].text());
                      });
    detail::add_hardware_tools(briefing, scenario);
    return briefing;
}

}  // namespace dsekit::chiplet_array

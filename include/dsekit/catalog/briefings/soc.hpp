#pragma once

#include <dsekit/agents/briefing.hpp>
#include <dsekit/domains/soc/cost_model.hpp>
#include <dsekit/domains/soc/space.hpp>
#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/domains/soc/trace_json.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

namespace dsekit::soc {

namespace detail {

/// The six tools of TraceDSE's Table 1, answering by name.
class NamedTools {
public:
    explicit NamedTools(const std::shared_ptr<const Scenario>& scenario) : space_{scenario} {}

    json::array critical_path(const Trace& trace) const {
        auto steps = soc::critical_path(scenario(), trace);
        ranges::stable_sort(steps, std::greater{}, &CriticalStep::latency_ms);
        json::array rows;
        for (const CriticalStep& step : steps) {
            rows.push_back(json::object{{"node", node_name(step.node)},
                                        {"unit", unit_name(step.unit)},
                                        {"ms", step.latency_ms},
                                        {"share", step.share},
                                        {"queued", step.queued}});
        }
        return rows;
    }

    json::array bottlenecks(const Trace& trace, std::size_t count) const {
        json::array rows;
        for (const auto& [node, unit, latency_ms, speedups] : soc::bottlenecks(scenario(), trace, count)) {
            rows.push_back(json::object{{"node", node_name(node)},
                                        {"unit", unit_name(unit)},
                                        {"ms", latency_ms},
                                        {"speedup_on", by_unit(speedups)}});
        }
        return rows;
    }

    json::object utilization(const Trace& trace) const {
        json::object units;
        for (UnitUse& use : soc::utilization(scenario(), trace)) {
            ranges::stable_sort(use.idle, std::greater{}, &Interval::length_ms);
            json::array idle;
            for (const Interval& gap : use.idle | std::views::take(4))
                idle.push_back(json::array{gap.start_ms, gap.end_ms});
            const std::string& name = unit_name(units.size());
            units[name] = {
                {"nodes", use.nodes}, {"busy_share", use.share}, {"longest_idle_ms", std::move(idle)}};
        }
        return units;
    }

    json::object inspect_node(const Trace& trace, std::string_view name) const {
        const NodeDetail node = soc::inspect_node(scenario(), trace, scenario().workload.find(name));
        return {{"unit", unit_name(node.unit)},          {"start_ms", node.run.start_ms},
                {"compute_ms", node.run.length_ms()},    {"transfer_delay_ms", node.transfer_delay_ms},
                {"queue_delay_ms", node.queue_delay_ms}, {"prior_ms", by_unit(node.prior_ms)}};
    }

    json::object energy_breakdown(const Trace& trace) const {
        const auto energy = soc::energy_breakdown(trace);
        if (!energy) throw InputError{"energy was not measured for each unit"};
        std::vector<double> shares(energy->units.size());
        std::ranges::transform(energy->units, shares.begin(), &EnergyPart::share);
        return {{"share_of_units", by_unit(shares)}, {"shared", energy->shared.share}};
    }

    /// From the priors alone, as in the paper.
    json::object estimate_latency(const Trace& trace, const JsonView& edits) const {
        Point point = agents::with_edits(space_.schema(), space_.encode(trace.design), edits);
        space_.canonicalize(point);
        if (const Rule* rule = space_.broken_rule(point)) throw InputError{rule->refusal()};
        return {{"now_ms", trace.latency_ms},
                {"estimated_ms",
                 soc::estimate_latency(CostModel{space_.scenario()}, trace, space_.decode(point))}};
    }

private:
    const Scenario& scenario() const { return *space_.scenario(); }
    const std::string& node_name(std::size_t node) const { return scenario().workload.nodes()[node].name; }
    const std::string& unit_name(std::size_t unit) const { return scenario().platform.units[unit].name; }

    json::object by_unit(const std::vector<double>& figures) const {
        json::object named;
        for (std::size_t unit = 0; unit < figures.size(); ++unit) named[unit_name(unit)] = figures[unit];
        return named;
    }

    MappingSpace space_;
};

inline std::string graph_text(const Workload& workload) {
    std::string text = "Each node, with those whose outputs it needs:\n";
    for (std::size_t node = 0; node < workload.size(); ++node) {
        const auto producer = [&](const auto& edge) {
            return workload.nodes()[workload.edges()[edge.idx].from].name;
        };
        const auto inputs = workload.inputs(node);
        text += concat(workload.nodes()[node].name, ": ",
                       listed(std::vector(inputs.begin(), inputs.end()), producer, 32), '\n');
    }
    return text;
}

inline std::string priors_text(const Scenario& scenario) {
    const auto& [workload, platform, priors] = scenario;
    const bool has_energy = !priors.energy_j.empty();
    std::string text = concat("Each node alone on ", listed(platform.units, &Unit::name),
                              " at its maximum setting, in ms", has_energy ? "/J" : "", ":\n");
    for (std::size_t node = 0; node < workload.size(); ++node) {
        text += workload.nodes()[node].name;
        for (std::size_t unit = 0; unit < platform.units.size(); ++unit) {
            text += concat(' ', rounded(priors.latency_ms(node, unit), 3),
                           has_energy ? '/' + rounded(priors.energy_j(node, unit), 2) : "");
        }
        text += '\n';
    }
    return text;
}

}  // namespace detail

/// The workload's graph, the priors and the six trace tools.
inline agents::Briefing<Trace> briefing(const std::shared_ptr<const Scenario>& scenario) {
    using agents::Purpose;
    using agents::ToolUse;
    namespace shape = agents::shape;
    agents::Briefing<Trace> briefing;
    briefing.description =
        "A neural network runs on an edge SoC. mapping.NODE gives each node of its graph a processing unit, "
        "and settings.UNIT.KNOB sets "
        "the units. A unit runs one node at a time; nodes that do not depend on each other can run at once "
        "on different units. Passing a "
        "tensor between units takes time, and busy units slow each other, so the priors are optimistic.";
    briefing.structure = detail::graph_text(scenario->workload);
    briefing.priors = detail::priors_text(*scenario);
    briefing.raw_report = [scenario](const StoredReport& report) {
        return to_json(*scenario, *report.as<Trace>());
    };

    const auto tools = std::make_shared<const detail::NamedTools>(scenario);
    briefing.add_tool("critical_path", Purpose::overview,
                      "The nodes of the critical path, the longest first.",
                      [tools](const Trace& trace) { return tools->critical_path(trace); });
    briefing.add_tool("bottlenecks", Purpose::overview,
                      "The longest nodes, with their estimated speed-ups on each unit.",
                      {{"count", shape::integer(), false}}, [tools](const Trace& trace, const ToolUse& use) {
                          const auto count = use.arguments.find("count");
                          return tools->bottlenecks(trace, count ? count->integer<std::size_t>() : 5);
                      });
    briefing.add_tool("utilization", Purpose::overview, "How busy each unit is, and when it idles.",
                      [tools](const Trace& trace) { return tools->utilization(trace); });
    briefing.add_tool("energy_breakdown", Purpose::overview, "Each unit's share of the energy.",
                      [tools](const Trace& trace) { return tools->energy_breakdown(trace); });
    briefing.add_tool("inspect_node", Purpose::detail, "One node's compute time, delays and priors.",
                      {{"node", shape::text()}}, [tools](const Trace& trace, const ToolUse& use) {
                          return tools->inspect_node(trace, use.arguments["node"].text());
                      });
    briefing.add_tool("estimate_latency", Purpose::detail,
                      "The latency that the priors predict after edits to a trial.",
                      {{"edits", agents::edits_shape()}}, [tools](const Trace& trace, const ToolUse& use) {
                          return tools->estimate_latency(trace, use.arguments["edits"]);
                      });
    return briefing;
}

}  // namespace dsekit::soc

#pragma once

// The files in which users describe workloads and platforms. docs/soc.md gives their keys.

#include <dsekit/domains/soc/platform_model.hpp>
#include <dsekit/io/json_view.hpp>

#include <map>
#include <string>
#include <vector>

namespace dsekit::soc {

namespace detail {

inline std::optional<double> optional_figure(const JsonView& object, std::string_view key) {
    const auto member = object.find(key);
    return member && !member->value().is_null() ? std::optional{member->non_negative()} : std::nullopt;
}

inline std::map<std::string, double> figures_by_unit(const JsonView& node, std::string_view key) {
    std::map<std::string, double> figures;
    if (const auto table = node.find(key); table && !table->value().is_null()) {
        for (const auto& member : table->members()) {
            if (const auto figure = optional_figure(*table, member.first))
                figures.emplace(member.first, *figure);
        }
    }
    return figures;
}

/// Resolves the ends of an edge among nodes that have no edges yet.
inline Edge read_edge(const Workload& nodes, const JsonView& from, const JsonView& to,
                      std::optional<double> bytes) {
    const auto find = [&](const JsonView& end) {
        const std::string name = end.text();
        return within(end.path(), [&] { return nodes.find(name); });
    };
    const std::size_t source = find(from);
    return {source, find(to), bytes.value_or(nodes.nodes()[source].output_bytes)};
}

inline Value read_knob(const JsonView& knob) {
    if (knob.value().is_bool()) return knob.boolean();
    if (knob.value().is_int64()) return knob.integer();
    return knob.value().is_number() ? Value{knob.number()} : Value{knob.text()};
}

inline void read_settings(const JsonView& settings, UnitModel& unit) {
    unit.settings.clear();
    for (const JsonView& setting : settings.items()) {
        const JsonView knobs = setting.only({"knobs", "speed", "power"})["knobs"];
        if (unit.settings.empty()) {
            for (const auto& knob : knobs.members()) unit.knobs.push_back(knob.first);
        }
        knobs.only(std::vector<std::string_view>(unit.knobs.begin(), unit.knobs.end()));
        unit.settings.push_back({.speed = setting["speed"].positive(), .power = setting["power"].positive()});
        for (const std::string& knob : unit.knobs)
            unit.settings.back().values.push_back(read_knob(knobs[knob]));
    }
}

inline UnitModel read_unit(const JsonView& view) {
    view.only({"name", "tflops", "power_w", "dispatch_ms", "output_gbps", "contention", "settings"});
    UnitModel unit{.name = view["name"].text(),
                   .tflops = optional_figure(view, "tflops"),
                   .power_w = optional_figure(view, "power_w"),
                   .dispatch_ms = optional_figure(view, "dispatch_ms").value_or(0),
                   .output_gbps = optional_figure(view, "output_gbps"),
                   .contention = optional_figure(view, "contention").value_or(0)};
    if (const auto settings = view.find("settings")) read_settings(*settings, unit);
    return unit;
}

}  // namespace detail

/// Throws InputError that names the key at fault.
inline Workload read_workload(const JsonView& file) {
    file.only({"nodes", "edges", "unmatched_ms"});
    std::vector<Node> nodes;
    for (const JsonView& node : file["nodes"].items()) {
        node.only({"name", "macs", "output_bytes", "latency_ms", "energy_j", "operators"});
        nodes.push_back({.name = node["name"].text(),
                         .macs = detail::optional_figure(node, "macs"),
                         .output_bytes = detail::optional_figure(node, "output_bytes").value_or(0),
                         .latency_ms = detail::figures_by_unit(node, "latency_ms"),
                         .energy_j = detail::figures_by_unit(node, "energy_j")});
        if (const auto operators = node.find("operators")) {
            for (const JsonView& name : operators->items()) nodes.back().operators.push_back(name.text());
        }
    }
    const Workload unconnected{nodes, {}};
    std::vector<Edge> edges;
    for (const JsonView& edge : file["edges"].items()) {
        edge.only({"from", "to", "bytes"});
        edges.push_back(
            detail::read_edge(unconnected, edge["from"], edge["to"], detail::optional_figure(edge, "bytes")));
    }
    return {std::move(nodes), std::move(edges), detail::figures_by_unit(file, "unmatched_ms")};
}

/// Reads a task graph of DAGBench (github.com/ANRGUSC/dagbench), taking its costs as ms measured on `unit`.
inline Workload read_dagbench(const JsonView& file, const std::string& unit) {
    const JsonView graph = file["task_graph"];
    std::vector<Node> nodes;
    for (const JsonView& task : graph["tasks"].items()) {
        nodes.push_back({.name = task["name"].text(), .latency_ms = {{unit, task["cost"].non_negative()}}});
    }
    const Workload unconnected{nodes, {}};
    std::vector<Edge> edges;
    for (const JsonView& edge : graph["dependencies"].items()) {
        edges.push_back(
            detail::read_edge(unconnected, edge["source"], edge["target"], edge["size"].non_negative()));
    }
    return {std::move(nodes), std::move(edges)};
}

/// Reads a DAGBench task graph, or a workload file. Errors name the file.
inline Workload import_workload(const std::filesystem::path& path, const std::string& unit) {
    const std::string text = read_file(path);
    return within(path.string(), [&] {
        const json::value file =
            within("expected a .onnx file, or a task graph in JSON", [&] { return parse_json(text); });
        return JsonView{file}.find("nodes") ? read_workload(JsonView{file})
                                            : read_dagbench(JsonView{file}, unit);
    });
}

/// The text of a workload file, with a node or an edge to a line.
inline std::string workload_file(const Workload& workload) {
    std::string text = "{\"nodes\": [";
    const auto add_line = [&](const json::object& item) {
        text += concat(text.back() == '[' ? "\n  " : ",\n  ", to_text(item));
    };
    for (const Node& node : workload.nodes()) {
        json::object item{{"name", node.name}};
        if (node.macs) item["macs"] = *node.macs;
        if (node.output_bytes > 0) item["output_bytes"] = node.output_bytes;
        if (!node.latency_ms.empty())
            item["latency_ms"] = json::object(node.latency_ms.begin(), node.latency_ms.end());
        if (!node.energy_j.empty())
            item["energy_j"] = json::object(node.energy_j.begin(), node.energy_j.end());
        if (!node.operators.empty())
            item["operators"] = json::array(node.operators.begin(), node.operators.end());
        add_line(item);
    }
    text += "\n], \"edges\": [";
    for (const auto& [from, to, bytes] : workload.edges()) {
        add_line(
            {{"from", workload.nodes()[from].name}, {"to", workload.nodes()[to].name}, {"bytes", bytes}});
    }
    text += "\n]";
    if (const auto& unmatched = workload.unmatched_ms(); !unmatched.empty())
        text += concat(", \"unmatched_ms\": ", to_text(json::object(unmatched.begin(), unmatched.end())));
    return text + "}\n";
}

/// Throws InputError that names the key at fault.
inline PlatformModel read_platform(const JsonView& file) {
    file.only({"name", "units", "shared_power_w", "transfer_ms", "transfer_gbps"});
    PlatformModel platform{.name = file.find("name") ? file["name"].text() : "custom",
                           .units = {},
                           .shared_power_w = detail::optional_figure(file, "shared_power_w").value_or(0),
                           .transfer_ms = detail::optional_figure(file, "transfer_ms").value_or(0),
                           .transfer_gbps = detail::optional_figure(file, "transfer_gbps")};
    for (const JsonView& unit : file["units"].items()) platform.units.push_back(detail::read_unit(unit));
    return checked(std::move(platform));
}

}  // namespace dsekit::soc

#pragma once

// The profiles that ONNX Runtime and OpenVINO's benchmark_app write.

#include <dsekit/domains/soc/import/repeats.hpp>
#include <dsekit/io/json_view.hpp>
#include <dsekit/io/table.hpp>

namespace dsekit::soc {

namespace detail {

inline constexpr std::string_view summary_instead_of_counters =
    "this is benchmark_app's summary, with no layers; run it with -report_type average_counters, and give "
    "benchmark_average_counters_report.csv";

/// From ONNX Runtime's `"output_type_shape": [{"float": [1, 16]}, ...]`.
inline std::optional<double> first_output_elements(const JsonView& arguments) {
    const auto outputs = arguments.find("output_type_shape");
    if (!outputs || !outputs->value().is_array() || outputs->value().get_array().empty()) return std::nullopt;
    double elements = 1;
    for (const auto& [type, shape] : outputs->items().front().members()) {
        for (const JsonView& size : shape.items()) elements *= size.number();
    }
    return elements;
}

/// The layers of OpenVINO's counters, request by request.
class Counters {
public:
    void add(std::string name, std::string_view status, std::string type, double ms) {
        if (ms == 0 && !folded_name(status).ends_with("executed")) return;
        const std::size_t namesakes = in_request_[name]++;
        repeats_.add({.name = std::move(name), .ms = ms, .type = std::move(type)}, concat(namesakes));
    }
    void end_request() { in_request_.clear(); }

    KernelProfile profile(bool sorted) const {
        return {.unit = {}, .measurements = repeats_.medians(), .whole = true, .ordered = !sorted};
    }

private:
    Repeats repeats_;
    std::unordered_map<std::string, std::size_t> in_request_;
};

/// benchmark_app writes a number in C++, and text in Python.
inline double counter_ms(const JsonView& time) {
    if (!time.value().is_string()) return time.non_negative();
    const json::value number = within(time.path(), [&] { return parse_json(time.text()); });
    return JsonView{number, time.path()}.non_negative();
}

}  // namespace detail

/// The median of each kernel over the runs after the first.
inline KernelProfile read_onnx_runtime_profile(const JsonView& events) {
    constexpr std::string_view suffix = "_kernel_time";
    struct Call {
        KernelTime measurement;
        std::string index;
        double start_us;
    };
    std::vector<Call> calls;
    std::size_t runs = 0;
    for (const JsonView& event : events.items()) {
        std::string name = event["name"].text();
        if (name == "model_run") ++runs;
        if (!name.ends_with(suffix)) continue;
        name.resize(name.size() - suffix.size());
        const JsonView arguments = event["args"];
        const auto index = arguments.find("node_index");
        Call call{.measurement = {.name = std::move(name),
                                  .ms = event["dur"].non_negative() / 1e3,
                                  .type = arguments["op_name"].text(),
                                  .elements = detail::first_output_elements(arguments)},
                  .index = index ? to_text(index->value()) : "",
                  .start_us = event["ts"].number()};
        // Events are listed as they end, and these three include the time of their bodies.
        if (const auto& type = call.measurement.type; type == "If" || type == "Loop" || type == "Scan") {
            while (!calls.empty() && calls.back().start_us > call.start_us) calls.pop_back();
        }
        calls.push_back(std::move(call));
    }
    if (calls.empty())
        throw InputError{"there are no node events; run the model before ONNX Runtime's end_profiling()"};

    detail::Repeats repeats;
    for (Call& call : calls) repeats.add(std::move(call.measurement), std::move(call.index));
    repeats.drop_warm_up();
    KernelProfile profile{.unit = {}, .measurements = repeats.medians(), .whole = true, .ordered = true};
    if (runs == 1) profile.notes.emplace_back("it holds one run, whose times include warming up");
    return profile;
}

/// An average, detailed or sorted report in CSV: the median of each layer's real time over the requests.
inline KernelProfile read_openvino_counters(const Table& table) {
    const std::size_t name = table.column("layerName");
    const std::size_t status = table.column("execStatus");
    const std::size_t type = table.column("layerType");
    const std::size_t time = table.column("realTime (ms)");
    detail::Counters counters;
    bool ended = false;
    for (const Table::Row row : table.rows()) {
        ended = row.text(status).empty() && folded_name(row.text(name)).starts_with("total");
        if (ended) {
            counters.end_request();
        } else {
            if (row.number(time) < 0) throw row.mismatch(time, "a time, 0 or more");
            counters.add(std::string{row.text(name)}, row.text(status), std::string{row.text(type)},
                         row.number(time));
        }
    }
    if (!ended) throw table.error("the report does not end with its Total row, so it seems cut short");
    const auto is_share = [](const std::string& column) { return column.find('%') != std::string::npos; };
    return counters.profile(std::ranges::any_of(table.columns(), is_share));
}

/// The same in JSON.
inline KernelProfile read_openvino_counters(const JsonView& report) {
    if (report.find("execution_results")) throw InputError{detail::summary_instead_of_counters};
    auto body = report.find("avg_performance");
    if (!body) body = report.find("detailed_performance");
    if (!body) throw InputError{"expected ONNX Runtime's profile, OpenVINO's counters, or a table"};
    detail::Counters counters;
    bool sorted = false;
    for (const JsonView& request : body->value().is_array() ? body->items() : std::vector{*body}) {
        const auto layers = request["nodes"].items();
        if (layers.size() == 1) {
            throw InputError{
                "the report has one layer: the Python benchmark_app loses the rest when it writes "
                "average counters as JSON. Use CSV, or -report_type detailed_counters"};
        }
        for (const JsonView& layer : layers) {
            counters.add(layer["name"].text(), layer["status"].text(), layer["node_type"].text(),
                         detail::counter_ms(layer["real_time"]));
            sorted |= layer.find("%").has_value();
        }
        counters.end_request();
    }
    return counters.profile(sorted);
}

}  // namespace dsekit::soc

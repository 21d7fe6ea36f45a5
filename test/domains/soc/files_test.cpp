#include "helpers/files.hpp"

#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/domains/soc/trace_json.hpp>

#include "helpers/errors.hpp"

namespace soc_files_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;

Workload workload(std::string_view text) {
    const json::value file = parse_json(text);
    return read_workload(JsonView{file});
}

PlatformModel platform(std::string_view settings) {
    const json::value file = parse_json(
        concat(R"({"units": [{"name": "dsp", "tflops": 1, "power_w": 2, "settings": [)", settings, "]}]}"));
    return read_platform(JsonView{file});
}

TEST_CASE("soc: a workload file reads back as it was written") {
    const std::string text = workload_file(hrnet());
    CHECK(workload_file(workload(text)) == text);
    CHECK(workload(text).edges().size() == 162);
}

TEST_CASE("soc: an edge carries its source's output unless it says otherwise, and null is not measured") {
    const Workload read = workload(
        R"({"nodes": [{"name": "a", "macs": 5, "output_bytes": 64, "latency_ms": {"x": null, "y": 2}},
        {"name": "b", "macs": 1}], "edges": [{"from": "a", "to": "b"}, {"from": "a", "to": "b", "bytes": 8}]})");
    CHECK(listed(read.edges(), &Edge::bytes) == "64, 8");
    CHECK(read.nodes()[0].latency_ms == std::map<std::string, double>{{"y", 2}});
    CHECK_REFUSED(workload(R"({"nodes": [{"name": "a", "mac": 5}], "edges": []})"),
                  "nodes[0]: unknown key 'mac'; did you mean 'macs'?");
    CHECK_REFUSED(workload(R"({"nodes": [{"name": "a", "macs": 1e300}], "edges": []})"),
                  "macs must be at most 1e+20");
}

TEST_CASE("soc: a unit's fastest setting comes first, and scales its figures") {
    const auto model = platform(R"({"knobs": {"mhz": 400, "mode": "eco"}, "speed": 1, "power": 1},
                                   {"knobs": {"mode": "burst", "mhz": 800}, "speed": 2, "power": 3})");
    const Simulator simulator{{{{"a", 4e9}}, {}}, model};
    CHECK(simulator.scenario()->platform.units[0].label(0) == "dsp (mhz=800 mode=burst)");
    CHECK(simulator.run({{0}, {0}}).latency_ms == 4);
    CHECK(*simulator.run({{0}, {0}}).energy_j == doctest::Approx(0.024));
    CHECK(*simulator.run({{0}, {1}}).energy_j == doctest::Approx(0.016));

    const std::string one = R"({"knobs": {"mhz": 400}, "speed": 1, "power": 1},)";
    CHECK_REFUSED(platform(one + one), "unit 'dsp': the setting 'mhz=400' is listed twice");
    CHECK_REFUSED(platform(one + R"({"knobs": {}, "speed": 1, "power": 1})"),
                  "settings[1].knobs: 'mhz' is missing");
    CHECK_REFUSED(platform(""), "unit 'dsp': it has no settings");
}

TEST_CASE("soc: DAGBench's GPT-2 keeps its total and its longest path") {
    const auto path = helpers::shared_file("samples/soc/dagbench-gpt2-prefill.json");
    if (!path) return;
    const Simulator simulator{import_workload(*path, "core"), {"one", {{.name = "core", .power_w = 1}}}};
    const Scenario& scenario = *simulator.scenario();
    CHECK(simulator.run(scenario.all_on(0)).latency_ms == doctest::Approx(1423.717));
    CHECK(std::ranges::max(upward_ranks(scenario.workload, scenario.priors.latency_ms,
                                        std::vector<double>(614))) == doctest::Approx(983.720));
}

TEST_CASE(
    "soc: the Perfetto trace has a track for each unit, a slice for each node and an arrow for each "
    "transfer") {
    const Simulator simulator{{{{"a", 1e9}, {"b", 1e9}}, {{0, 1}}},
                              {.name = "pair", .units = {{"x", 1, 1}, {"y", 2, 1}}, .transfer_ms = 0.5}};
    const json::array events = perfetto_events(*simulator.scenario(), simulator.run({{0, 1}, {0, 0}}));
    CHECK(listed(events, [](const json::value& event) { return std::string{event.at("ph").as_string()}; }) ==
          "M, M, M, X, X, s, f");
    CHECK(events[2].at("args").at("name") == "y");
    CHECK(events[4].at("tid") == events[2].at("tid"));
    CHECK(events[4].at("ts").as_double() == 2500);
    CHECK(events[4].at("dur").as_double() == doctest::Approx(1000));
}

}  // namespace
}  // namespace soc_files_test

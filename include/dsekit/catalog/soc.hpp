#pragma once

#include <dsekit/catalog/briefings/soc.hpp>
#include <dsekit/catalog/catalog.hpp>
#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/networks.hpp>
#include <dsekit/domains/soc/picture.hpp>
#include <dsekit/domains/soc/simulator.hpp>
#include <dsekit/domains/soc/trace_json.hpp>
#include <dsekit/io/log_reader.hpp>
#include <dsekit/support/names.hpp>

namespace dsekit {

namespace soc::detail {

inline PolicyOffer<GuidedOptions> guided_offer() {
    return {"guided", "Learns costs from traces, and tries the designs with most expected gain",
            OptionTable<GuidedOptions>{}.add("effort", &GuidedOptions::effort,
                                             "scales how many candidates are scheduled for each evaluation")};
}

/// Reads a setting that is an object, or the path of a file that holds one. A file's checksum goes into
/// `identity`.
template <std::invocable<const JsonView&> Read>
auto read_part(const ProblemRequest& request, std::string_view key, json::object& identity, Read read) {
    const JsonView setting = request.settings[key];
    return request.inline_or_file(setting, [&](const JsonView& part) {
        if (setting.value().is_string()) identity[key] = checksum(to_text(part.value()));
        return read(part);
    });
}

/// The setting's text, unless it is an object or looks like a path.
inline std::optional<std::string> built_in_name(const ProblemRequest& request, std::string_view key) {
    const JsonView setting = request.settings[key];
    if (setting.value().is_object()) return std::nullopt;
    const std::string text = setting.text();
    const bool is_path =
        text.find_first_of("./") != std::string::npos || is_regular_file(request.base_folder / text);
    return is_path ? std::nullopt : std::optional{text};
}

inline Workload requested_workload(const ProblemRequest& request, json::object& identity) {
    if (!request.name.empty() && request.settings.find("workload")) {
        throw InputError{
            R"(this problem has its workload; give another in a study file with "domain": "soc")"};
    }
    const auto name = request.name.empty() ? built_in_name(request, "workload") : request.name;
    if (!name) {
        const JsonView given = request.settings["workload"];
        if (given.value().is_string() && given.text().ends_with(".onnx")) {
            throw given.error(
                "this is a model. `dsekit import` makes a workload of it, and the domain "
                "soc-hardware measures it");
        }
        return read_part(request, "workload", identity, read_workload);
    }
    return find_named("workload", *name, networks, &Network::name)->build();
}

inline PlatformModel requested_platform(const ProblemRequest& request, json::object& identity) {
    PlatformModel built_in = meteor_lake();
    const auto name = request.settings.find("platform") ? built_in_name(request, "platform") : built_in.name;
    if (!name) return read_part(request, "platform", identity, read_platform);
    if (name != built_in.name) throw unknown("platform", *name, std::array{built_in.name});
    return built_in;
}

/// Which of one kind of figure the platform's model supplied, such as "every node on gpu; a, b on npu".
inline std::string estimated_nodes(const Simulator& simulator, std::vector<std::size_t> Estimated::* figure) {
    const auto& [workload, platform, priors] = *simulator.scenario();
    std::vector<std::string> wholly;
    std::string partly;
    for (std::size_t unit = 0; unit < platform.units.size(); ++unit) {
        const auto& nodes = simulator.estimated()[unit].*figure;
        if (nodes.size() == workload.size()) {
            wholly.push_back(platform.units[unit].name);
        } else if (!nodes.empty()) {
            const auto name = [&](std::size_t node) {
                return simulator.scenario()->workload.nodes()[node].name;
            };
            partly += concat("; ", nodes.size(), " of ", workload.size(), " nodes on ",
                             platform.units[unit].name, " (", listed(nodes, name, 5), ')');
        }
    }
    if (!wholly.empty()) return concat("every node on ", listed(wholly, {}, max_units), partly);
    return partly.empty() ? partly : partly.substr(2);
}

inline std::vector<std::string> notes_on(const Simulator& simulator) {
    const std::string latency = estimated_nodes(simulator, &Estimated::latency);
    const std::string energy = estimated_nodes(simulator, &Estimated::energy);
    std::vector notes{concat("simulated on a model of ", simulator.scenario()->platform.name)};
    if (latency == energy) {
        notes[0] += latency.empty() ? ", from measured node figures"
                                    : "; latency and energy are estimated for " + latency;
        return notes;
    }
    if (!latency.empty()) notes.push_back("latency is estimated for " + latency);
    if (!energy.empty()) notes.push_back("energy is estimated for " + energy);
    return notes;
}

/// The trace, which is also a file that Perfetto opens.
inline json::object report_of(const Scenario& scenario, const Trace& trace) {
    json::object report{{"traceEvents", perfetto_events(scenario, trace)}};
    for (auto& member : to_json(scenario, trace)) report[member.key()] = std::move(member.value());
    return report;
}

/// With the figures of each node that were estimated.
inline json::object report_of(const Simulator& simulator, const Trace& trace) {
    json::object report = report_of(*simulator.scenario(), trace);
    for (std::size_t node = 0; json::value & run : report["nodes"].get_array()) {
        const auto& [latency, energy] = simulator.estimated()[trace.design.units[node]];
        json::array& estimated = run.get_object()["estimated"].emplace_array();
        if (std::ranges::binary_search(latency, node)) estimated.emplace_back(latency_metric);
        if (std::ranges::binary_search(energy, node++)) estimated.emplace_back(energy_metric);
    }
    return report;
}

/// Gives the scenario with its priors, which on hardware are measured when they are first needed.
using ScenarioSource = std::function<std::shared_ptr<const Scenario>()>;

/// What is the same whether designs are simulated or measured.
inline void add_mapping_parts(Problem& problem, const MappingSpace& space, const ScenarioSource& scenario,
                              bool has_energy) {
    problem.summary = concat(space.scenario()->workload.size(), " nodes on ",
                             listed(space.scenario()->platform.units, &Unit::name));
    problem.metrics = {std::string{latency_metric}};
    if (has_energy) problem.metrics.emplace_back(energy_metric);
    for (const std::string& metric : problem.metrics) problem.objectives.push_back(minimize(metric));
    problem.briefing = [scenario] { return std::make_shared<const agents::Knowledge>(briefing(scenario())); };
    problem.picture = [scenario](const StoredReport& report) {
        return picture_of(*scenario(), *report.as<Trace>());
    };
    problem.summarize = [space](const Point& point) {
        return space.scenario()->platform.summarize(space.decode(point));
    };

    problem.policies = {guided_offer().made_by([scenario](const GuidedOptions& chosen, const PolicyRequest&) {
        return guided(scenario(), chosen);
    })};
}

inline Problem problem_of(const std::shared_ptr<const Simulator>& simulator) {
    const MappingSpace space{simulator->scenario()};
    Problem problem = Problem::of(space, [simulator](const Design& design) { return (*simulator)(design); });
    add_mapping_parts(problem, space, [simulator] { return simulator->scenario(); }, true);
    problem.notes = notes_on(*simulator);
    problem.reports.write = [simulator](const StoredReport& report) {
        return report_of(*simulator, *report.as<Trace>());
    };
    return problem;
}

}  // namespace soc::detail

inline void add_soc(Catalog& catalog) {
    using Options = soc::SimulatorOptions;
    OptionTable<Options> options;
    options.add("energy_noise", &Options::energy_noise, "relative deviation of energy readings, such as 0.03")
        .add("latency_noise", &Options::latency_noise, "relative deviation of each node's time")
        .add("noise_seed", &Options::noise_seed, "seed of the noise")
        .add("perturb", &Options::perturb, perturb_help);
    auto keys = options.infos();
    keys.push_back({"platform", "a platform, or its file", "meteor-lake"});
    keys.push_back({"workload", "in a study file: a workload, its file, or a built-in name"});

    const auto make = [options](const ProblemRequest& request) {
        json::object identity;
        auto workload = soc::detail::requested_workload(request, identity);
        auto platform = soc::detail::requested_platform(request, identity);
        Problem problem = soc::detail::problem_of(std::make_shared<const soc::Simulator>(
            std::move(workload), std::move(platform), options.read(request.settings)));
        problem.identity = std::move(identity);
        return problem;
    };
    std::vector<std::string> names(soc::networks.size());
    std::ranges::transform(soc::networks, names.begin(), &soc::Network::name);
    catalog.add(DomainEntry{"soc",
                            "Mapping a neural network onto the units of an edge SoC",
                            names,
                            keys,
                            make,
                            {soc::detail::guided_offer().listing()}});
}

}  // namespace dsekit

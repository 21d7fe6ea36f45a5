#pragma once

#include <dsekit/catalog/briefings/crosslayer.hpp>
#include <dsekit/catalog/catalog.hpp>
#include <dsekit/domains/crosslayer/exact.hpp>
#include <dsekit/domains/crosslayer/guided.hpp>
#include <dsekit/domains/crosslayer/picture.hpp>
#include <dsekit/domains/crosslayer/problem_json.hpp>
#include <dsekit/domains/crosslayer/report_json.hpp>
#include <dsekit/domains/crosslayer/space.hpp>
#include <dsekit/domains/mends_json.hpp>
#include <dsekit/domains/systolic/topology.hpp>
#include <dsekit/io/log_reader.hpp>
#include <dsekit/optimizers/anneal.hpp>

#include <concepts>
#include <string>
#include <vector>

namespace dsekit {

namespace crosslayer {

/// The schedule that CarbonPATH documents: 75,650 steps.
inline constexpr Anneal::Schedule carbonpath_schedule{
    .start = 4000, .cooling = 0.99, .steps = 50, .end = 0.001};

namespace detail {

/// Reads a request's settings and the files that they name.
class ProblemReader {
public:
    explicit ProblemReader(const ProblemRequest& request) : request_{request} {
        const JsonView& settings = request.settings;
        const std::size_t dash = request.name.find('-');
        const json::value benchmark(request.name.substr(0, dash));
        const json::value profile(request.name.empty() ? "balance" : request.name.substr(dash + 1));
        read_workload(request.name.empty() ? settings["workload"]
                                           : settings.find("workload").value_or(JsonView{benchmark}));
        problem.weights = weights_from(settings.find("weights").value_or(JsonView{profile}));
        if (const auto model = settings.find("model")) problem.mends = mends_from(*model, all_mends);
        if (const auto offered = settings.find("interposers")) problem.interposers = offered->boolean();
        if (const auto given = settings.find("blacklist"))
            problem.blacklist = inline_or_file(*given, blacklist_from);
        if (const auto given = settings.find("technology"))
            problem.technology = inline_or_file(*given, technology_from);
        notes.insert(notes.begin(), concat("figures come from the ", model_name(problem.mends), " model"));
        if (const auto seed = settings.find("perturb")) {
            problem.technology = perturbed(problem.technology, seed->integer<std::uint64_t>());
            notes.front() +=
                concat(", with its constants perturbed by seed ", seed->integer<std::uint64_t>());
        }
    }

    crosslayer::Problem problem;
    std::string workload_text = "the given workload";
    std::vector<std::string> notes;
    json::object checksums;

private:
    /// Also keeps its checksum.
    std::filesystem::path file_at(const JsonView& setting) {
        const auto path = request_.base_folder / setting.text();
        checksums[setting.path()] = checksum(read_file(path));
        return path;
    }

    template <std::invocable<const JsonView&> Read>
    std::invoke_result_t<Read, const JsonView&> inline_or_file(const JsonView& setting, Read read) {
        if (setting.value().is_string()) file_at(setting);
        return request_.inline_or_file(setting, read);
    }

    void read_workload(const JsonView& setting) {
        if (!setting.value().is_string() || setting.text().ends_with(".json")) {
            problem.workload = inline_or_file(setting, workload_from);
            return;
        }
        if (const auto* known = std::ranges::find(benchmarks, setting.text(), &Benchmark::name);
            known != benchmarks.end()) {
            problem.workload = {{known->gemm}};
            workload_text = concat(known->source, " (M ", known->gemm.m, ", K ", known->gemm.k, ", N ",
                                   known->gemm.n, ')');
            return;
        }
        if (!exists(request_.base_folder / setting.text())) {
            throw setting.error(
                R"(expected wl1 to wl6, a topology file, or {"m": M, "k": K, "n": N}; there is no file ')",
                setting.text(), "'");
        }
        const systolic::Topology topology = systolic::read_topology(file_at(setting));
        for (const systolic::Layer& layer : topology.layers) add_layer(problem.workload, layer.gemm);
        workload_text = concat("the ", topology.layers.size(), " layers of ", setting.text());
        notes = topology.notes;
    }

    const ProblemRequest& request_;
};

struct OwnPolicies {
    struct NoOptions {};

    PolicyOffer<NoOptions> guided{
        "guided", "Learns the parts from reports, and tries the changes that it expects most of"};
    PolicyOffer<Exact::Options> exact{
        "exact", "A solver, not a policy: branch and bound that reads the model and proves the optimum",
        OptionTable<Exact::Options>{}.add("gap", &Exact::Options::gap,
                                          "stop once proved within this fraction of the optimum")};
    PolicyOffer<NoOptions> carbonpath{"carbonpath", "anneal with CarbonPATH's schedule of 75,650 steps"};

    std::vector<PolicyEntry> listing() const {
        return {guided.listing(), exact.listing(), carbonpath.listing()};
    }

    /// Only `exact` is given the model.
    std::vector<PolicyEntry> made_for(const Space<Design>& space, const Model& model) const {
        const auto make_guided = [space, workload = model.problem().workload](NoOptions,
                                                                              const PolicyRequest&) {
            return crosslayer::guided(space, workload);
        };
        const auto make_exact = [=](Exact::Options options, const PolicyRequest& request) {
            Exact::objective_of(request.problem.objectives, model.scale());
            return Exact{space, model, options};
        };
        const auto make_carbonpath = [](NoOptions, const PolicyRequest&) {
            return Anneal{{.schedule = carbonpath_schedule}};
        };
        return {guided.made_by(make_guided), exact.made_by(make_exact), carbonpath.made_by(make_carbonpath)};
    }
};

inline dsekit::Problem make_problem(const ProblemRequest& request) {
    const ProblemReader read{request};
    const Model model{read.problem};
    const Space<Design> space = space_of(read.problem);
    dsekit::Problem problem = dsekit::Problem::of(space, model);
    problem.summary = "A package of 1 to 6 systolic-array chiplets for " + read.workload_text;
    for (const auto& metric : metrics_of({}, 0)) problem.metrics.push_back(metric.first);
    if (const auto front = request.settings.find("front"); front && front->boolean()) {
        problem.objectives.clear();
        for (const Figure& figure : figures)
            problem.objectives.push_back(minimize(std::string{figure.metric}));
    }
    problem.reports.write = [](const StoredReport& report) { return to_json(*report.as<Report>()); };
    problem.picture = [](const StoredReport& report) { return picture_of(*report.as<Report>()); };
    problem.policies = OwnPolicies{}.made_for(space, model);
    problem.identity = read.checksums;
    problem.notes = read.notes;
    problem.briefing = [workload = read.problem.workload, weights = read.problem.weights] {
        return std::make_shared<const agents::Knowledge>(briefing(workload, weights));
    };
    problem.summarize = [space](const Point& point) { return notation(space.decode(point)); };
    return problem;
}

}  // namespace detail
}  // namespace crosslayer

inline void add_crosslayer(Catalog& catalog) {
    std::vector<std::string> problems;
    for (const auto& benchmark : crosslayer::benchmarks) {
        for (const auto& profile : crosslayer::profiles)
            problems.push_back(concat(benchmark.name, '-', profile.name));
    }
    catalog.add(
        DomainEntry{"crosslayer",
                    "2.5D and 3D packages of systolic-array chiplets, after CarbonPATH and CHICO-Agent",
                    problems,
                    {{"model", "physical, published, or a list of mends to the published model", "physical"},
                     {"workload", R"(wl1 to wl6, a SCALE-Sim topology file, or {"m": M, "k": K, "n": N})"},
                     {"weights", R"(a profile, or {"latency": 1, "energy": 1, "area": 1, "cost": 1})"},
                     {"front", "minimise the four metrics instead of their score", "false"},
                     {"interposers", "offer passive and active interposers too", "false"},
                     {"blacklist", "combinations to rule out, or a JSON file of them"},
                     {"technology", "constants to change, or a JSON file of them"},
                     {"perturb", perturb_help}},
                    crosslayer::detail::make_problem,
                    crosslayer::detail::OwnPolicies{}.listing()});
}

}  // namespace dsekit

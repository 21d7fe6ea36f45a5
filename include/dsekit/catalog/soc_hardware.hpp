#pragma once

// The soc domain, measured on this machine. docs/hardware.md has the study file's keys.

#include <dsekit/catalog/soc.hpp>
#include <dsekit/domains/soc/hardware.hpp>
#include <dsekit/domains/soc/hardware/deployment_plan.hpp>
#include <dsekit/io/stored_run.hpp>

namespace dsekit {

namespace soc {

/// Such as a function that makes an OpenVinoRuntime.
using OpenRuntime = std::function<std::shared_ptr<Runtime>(const ModelSource&)>;

/// The profile that a run was started with. Throws InputError if the run was not measured.
inline Profile profile_of_run(const std::filesystem::path& folder) {
    const JournalReader reader{folder};
    const auto settings = reader.header()["host"].find("settings");
    if (!settings || !settings->find("profile"))
        throw InputError{"the run in ", folder.string(),
                         R"( is not of a study with "domain": "soc-hardware")"};
    return read_profile((*settings)["profile"]);
}

namespace detail {

inline constexpr std::string_view stored_trace_key = "measured";

inline Trace stored_trace(const json::value& report) {
    return json::value_to<Trace>(JsonView{report}[stored_trace_key].value());
}

/// A study's hardware. With a kept profile, the runtime is not opened until something is to be measured, so
/// the run can be read on any machine.
class HardwareStudy {
public:
    HardwareStudy(const ProblemRequest& request, MeasuringOptions options, OpenRuntime open)
        : model_{request.base_folder / request.settings["model"].text(),
                 read_import_options(request.settings)},
          options_{std::move(options)},
          open_{std::move(open)} {
        for (std::string* path : {&options_.powercap, &options_.lock}) *path = request.base_folder / *path;
        if (const auto units = request.settings.find("units")) units_ = read_device_units(*units);
        if (const auto kept = request.settings.find("profile")) {
            kept_ = kept->value().is_object() ? read_profile(*kept)
                                              : profile_of_run(request.base_folder / kept->text());
            kept_scenario_ = kept_->scenario();
        }
    }

    /// It may lack priors.
    const Profile& setup() { return kept_ ? *kept_ : hardware().setup(); }
    const Profile& profile() { return kept_ ? *kept_ : hardware().profile(); }
    std::shared_ptr<const Scenario> scenario() { return kept_ ? kept_scenario_ : hardware().scenario(); }

    Hardware& hardware() {
        const std::lock_guard lock{mutex_};
        if (hardware_) return *hardware_;
        auto opened = std::make_unique<Hardware>(open_(model_), units_, options_);
        if (kept_) opened->adopt(*kept_);
        return *(hardware_ = std::move(opened));
    }

private:
    ModelSource model_;
    std::vector<DeviceUnit> units_;
    MeasuringOptions options_;
    OpenRuntime open_;
    std::optional<Profile> kept_;
    std::shared_ptr<const Scenario> kept_scenario_;
    std::mutex mutex_;
    std::unique_ptr<Hardware> hardware_;
};

inline Problem hardware_problem(const ProblemRequest& request, const MeasuringOptions& options,
                                OpenRuntime open) {
    const auto study = std::make_shared<HardwareStudy>(request, options, std::move(open));
    const Profile& setup = study->setup();
    const MappingSpace space{setup.scenario()};
    Problem problem = Problem::of(
        space, [study](const Design& design, const Job& job) { return study->hardware()(design, job); });
    add_mapping_parts(problem, space, [study] { return study->scenario(); }, setup.has_energy());
    problem.check_machine = [study] { study->hardware().check(); };
    problem.profile = [study] { return to_json(study->profile()); };
    problem.identity = {{"machine", setup.machine}, {"workload", checksum(workload_file(setup.workload))}};
    problem.notes = {concat("measured on ", setup.machine, "; latency is the median of ", options.runs,
                            " runs after ", options.warmups, " warm-ups")};
    if (!setup.has_energy()) {
        problem.notes.push_back(concat(energy_metric, " is unavailable, as ", setup.why_no_energy, "; ",
                                       latency_metric, " is the only objective that remains"));
    }
    problem.reports.write = [study](const StoredReport& stored) {
        json::object report = report_of(*study->scenario(), *stored.as<Trace>());
        report[stored_trace_key] = json::value_from(*stored.as<Trace>());
        return report;
    };
    problem.reports.read = [](const json::value& report) {
        return StoredReport{std::in_place, stored_trace(report)};
    };
    return problem;
}

}  // namespace detail

/// The report that a run's journal holds for a trial. Throws InputError if there is none.
inline json::value stored_report(const std::filesystem::path& folder, std::size_t trial) {
    json::value report;
    JournalReader{folder}.for_each_event([&](std::string_view name, const JsonView& event) {
        if (name == "result" && event["trial"].integer<std::size_t>() == trial && event.find("report"))
            report = event["report"].value();
    });
    if (report.is_null())
        throw InputError{"the run in ", folder.string(), " has no measurement of trial ", trial};
    return report;
}

/// The plan of a measured trial; by default, of the fastest on the front.
inline DeploymentPlan plan_of_run(const std::filesystem::path& folder,
                                  std::optional<std::size_t> trial = {}) {
    const Profile profile = profile_of_run(folder);
    if (!trial) {
        const StoredRun run{folder};
        const auto front = run.front().ids();
        if (front.empty()) throw InputError{"the run in ", folder.string(), " has no feasible design"};
        trial = std::ranges::min(front, {}, [&](std::size_t id) {
            return run.trials()[id].outcome.metrics.find(latency_metric).value_or(never);
        });
    }
    DeploymentPlan plan = plan_of(profile, detail::stored_trace(stored_report(folder, *trial)));
    plan.measured["trial"] = *trial;
    return plan;
}

}  // namespace soc

inline void add_soc_hardware(Catalog& catalog, soc::OpenRuntime open) {
    using Options = soc::MeasuringOptions;
    OptionTable<Options> options;
    options.add("runs", &Options::runs, "inferences of which the median is taken")
        .add("warmups", &Options::warmups, "inferences before those")
        .add("energy", &Options::energy, "whether to measure energy, where that can be done")
        .add("energy_window_s", &Options::energy_window_s, "the least time over which energy is read")
        .add("powercap", &Options::powercap, "the folder of the RAPL counters")
        .add("lock", &Options::lock, "the file that measurements take turns by");
    std::vector<OptionInfo> keys{{"model", "in a study file: an ONNX file"},
                                 {"blocks", "the most blocks to cut it into"},
                                 {"dimensions", "the size of each named dynamic dimension"},
                                 {"shapes", "the shape of each dynamic input"},
                                 {"units", "each unit's device, by name", "one for each device"},
                                 {"profile", "an earlier run, whose priors are used again"}};
    std::ranges::copy(options.infos(), std::back_inserter(keys));
    const auto make = [options, open = std::move(open)](const ProblemRequest& request) {
        return soc::detail::hardware_problem(request, options.read(request.settings), open);
    };
    catalog.add(DomainEntry{"soc-hardware",
                            "Mapping an ONNX model onto this machine's devices, by measuring",
                            {},
                            keys,
                            make,
                            {soc::detail::guided_offer().listing()}});
}

}  // namespace dsekit

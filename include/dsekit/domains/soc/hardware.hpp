#pragma once

#include <dsekit/domains/soc/evaluation.hpp>
#include <dsekit/domains/soc/executor.hpp>
#include <dsekit/domains/soc/hardware/machine_lock.hpp>
#include <dsekit/domains/soc/hardware/measured_trace.hpp>
#include <dsekit/domains/soc/hardware/profile_json.hpp>
#include <dsekit/domains/soc/tools.hpp>
#include <dsekit/io/json_changes.hpp>

#include <memory>
#include <mutex>

namespace dsekit::soc {

/// Evaluates designs by running them on this machine. It may be called from several threads, which take
/// turns.
class Hardware {
public:
    /// With no units, there is one for each device. Measures nothing yet. Throws InputError for a missing
    /// device or core, or a setting that the runtime changes.
    explicit Hardware(std::shared_ptr<Runtime> runtime, std::vector<DeviceUnit> units = {},
                      MeasuringOptions options = {})
        : runtime_{std::move(runtime)},
          stopwatch_{std::move(options)},
          lanes_{*runtime_},
          setup_{machine_name(), runtime_->source(), runtime_->workload(),
                 bind_units(*runtime_, std::move(units)), stopwatch_.why_no_energy()},
          profile_{setup_} {
        for (const auto& [unit, targets] : setup_.units)
            within(concat("unit '", unit.name, '\''), [&] { lanes_.add(targets.front().core); });
    }

    /// The profile without its priors, as it was on construction.
    const Profile& setup() const { return setup_; }

    /// The first call measures the priors, unless a profile was adopted.
    const Profile& profile(const std::stop_token& stop = {}) {
        const std::lock_guard lock{mutex_};
        if (!scenario_) {
            const MachineLock turn{stopwatch_.options().lock, stop};
            use(measure_priors(stop));
        }
        return profile_;
    }

    /// What a policy may be given; see profile().
    std::shared_ptr<const Scenario> scenario() {
        profile();
        return scenario_;
    }

    /// Takes the priors of an earlier profile, before any other use. If that had no energies, none is
    /// measured now. Throws InputError if it is of another machine, other units or other blocks.
    void adopt(const Profile& earlier) {
        const std::lock_guard lock{mutex_};
        if (earlier.has_energy() && !setup_.has_energy())
            throw InputError{"energy was measured before, but now ", setup_.why_no_energy};
        const auto conditions = [&](const Profile& profile) {
            return to_json(Profile{profile.machine, setup_.model, setup_.workload, profile.units});
        };
        if (const auto changes = changes_between(conditions(earlier), conditions(setup_)); !changes.empty())
            throw InputError{"the profile was measured under other conditions: ", listed(changes, {}, 3)};
        if (workload_file(earlier.workload) != workload_file(setup_.workload))
            throw InputError{"the profile was measured on another model, or with other blocks or shapes"};
        if (!earlier.has_energy()) stopwatch_.forgo_energy(earlier.why_no_energy);
        profile_.why_no_energy = earlier.why_no_energy;
        use(earlier.priors);
    }

    /// Adopts the profile in `file`, or else measures one and saves it there, so that a resumed search has
    /// the priors that it began with.
    void keep_profile(const std::filesystem::path& file) {
        if (!exists(file)) {
            create_directories(absolute(file).parent_path());
            write_file(file, to_text(to_json(profile())));
            return;
        }
        const json::value kept = read_json(file);
        within(file.string(), [&] { adopt(read_profile(JsonView{kept})); });
    }

    /// Throws InputError if the design does not fit the scenario or a setting is changed, Cancelled if `stop`
    /// is requested, and another exception if a device fails.
    Trace run(Design design, const std::stop_token& stop = {}) {
        profile(stop);
        scenario_->check(design);
        canonicalize(design);
        const Queues queues = schedule(design);
        const std::vector<Target> targets = profile_.targets(design);
        const std::lock_guard lock{mutex_};
        const MachineLock turn{stopwatch_.options().lock, stop};  // compiling would disturb others too
        lanes_.load(targets, queues);
        return detail::trace_of(profile_.workload, design, targets, queues, stopwatch_.measure(lanes_, stop));
    }

    Evaluation<Trace> operator()(const Design& design, const Job& job = {}) {
        return evaluation_of(run(design, job.stop));
    }

    /// Profiles before a search begins, so that a failure is not taken for that of a design.
    void check() { profile(); }

private:
    /// The prior of a block on a unit that cannot run it, over the whole model's time there.
    static constexpr double prohibitive = 100;

    std::string machine_name() const {
        return concat(listed(runtime_->devices(), &Device::product), " with ", runtime_->version());
    }

    void use(Priors priors) {
        profile_.priors = std::move(priors);
        scenario_ = profile_.scenario();
    }

    /// The simulator's order: HEFT on the priors.
    Queues schedule(const Design& design) const {
        const auto& [workload, platform, priors] = *scenario_;
        Timing timing{.node_ms = {},
                      .edge_ms = std::vector<double>(workload.edges().size()),
                      .slowdown = std::vector<double>(platform.units.size() * platform.units.size())};
        for (std::size_t block = 0; block < workload.size(); ++block)
            timing.node_ms.push_back(priors.latency_ms(block, design.units[block]));
        Executor executor;
        executor.run(workload, orders_to_try(workload, priors.latency_ms, timing.edge_ms), design, timing);
        return queues(*scenario_, {design, executor.runs()});
    }

    /// The unit itself if it can run the block, or else the first that can.
    std::size_t able_unit(std::size_t block, std::size_t unit) {
        std::string first_fault;
        for (std::size_t tried = 0; tried <= setup_.units.size(); ++tried) {
            const std::size_t candidate = tried == 0 ? unit : tried - 1;
            try {
                runtime_->compile(block, setup_.units[candidate].targets.front());
                return candidate;
            } catch (const std::runtime_error& fault) {
                if (first_fault.empty()) first_fault = fault.what();
            }
        }
        throw InputError{"no unit can run the whole model: ", first_fault};
    }

    /// TraceDSE, section 3.3: the whole model on each unit in turn, at its maximum. The counters are too slow
    /// to meter one block, so the energy is shared out by time.
    Priors measure_priors(const std::stop_token& stop) {
        const Workload& workload = setup_.workload;
        const std::size_t units = setup_.units.size();
        const CostTable zeros{workload.size(), units};
        Priors priors{zeros, setup_.has_energy() ? zeros : CostTable{}};
        for (std::size_t unit = 0; unit < units; ++unit) {
            Design design{std::vector<std::size_t>(workload.size()), std::vector<std::size_t>(units)};
            Queues queues(units);
            for (const std::size_t block : workload.order())
                queues[design.units[block] = able_unit(block, unit)].push_back(block);
            lanes_.load(setup_.targets(design), queues);
            Measurement measurement = stopwatch_.measure(lanes_, stop);
            const std::vector<double> times_ms = detail::block_times_ms(measurement);
            const double total_ms = std::accumulate(times_ms.begin(), times_ms.end(), 0.0);
            for (std::size_t block = 0; block < workload.size(); ++block) {
                const double ms = design.units[block] == unit ? times_ms[block] : prohibitive * total_ms;
                priors.latency_ms(block, unit) = ms;
                if (setup_.has_energy())
                    priors.energy_j(block, unit) = measurement.energy_j.at(Zone::package) * ms / total_ms;
            }
        }
        return priors;
    }

    std::shared_ptr<Runtime> runtime_;
    Stopwatch stopwatch_;
    Lanes lanes_;
    Profile setup_;
    std::mutex mutex_;
    Profile profile_;
    std::shared_ptr<const Scenario> scenario_;  ///< Null until there are priors.
};

}  // namespace dsekit::soc

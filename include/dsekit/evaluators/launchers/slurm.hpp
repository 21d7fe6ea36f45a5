#pragma once

#include <dsekit/evaluators/launchers/detail/slurm_queue.hpp>

#include <atomic>
#include <memory>

namespace dsekit {

/// What each job asks of Slurm. Empty text leaves the choice to the cluster. Memory is the command's
/// `memory_mib`.
struct SlurmOptions {
    std::string partition{};
    std::string account{};
    std::string qos{};
    std::size_t cpus = 1;
    std::string gres{};        ///< Such as "gpu:1".
    std::string constraint{};  ///< Features that the node must have.
    std::string time{};        ///< In sbatch's notation. By default, a little over the command's `timeout_s`.
    std::vector<std::string> options{};  ///< Further arguments for sbatch.
    double poll_s = 10;                  ///< Between calls of squeue. A job's own result is noticed sooner.
    double patience_s = 3600;  ///< How long a Slurm that has worked may be down, or refuse every job.
};

namespace detail {

class SlurmCluster {
public:
    explicit SlurmCluster(SlurmOptions options) : options_{std::move(options)} {
        require_between("cpus", static_cast<double>(options_.cpus), 1, HUGE_VAL);
        require_between("poll_s", options_.poll_s, 0.05, 3600);
        require_between("patience_s", options_.patience_s, 0, HUGE_VAL);
        for (const std::string& option : options_.options) {
            const auto given = [&](std::string_view start) { return option.starts_with(start); };
            if (std::ranges::any_of(std::array{"--array", "-a", "--clusters", "-M", "--wrap", "--test-only"},
                                    given))
                throw InputError{"the sbatch option ", option,
                                 " cannot be used: a trial is one job on one cluster"};
        }
    }

    /// See Launcher::run.
    Ending run(const Launch& launch, const std::stop_token& stop) {
        const JobScript script{launch, stop};
        try {
            if (!script.revoked()) submit(launch, script, stop);
            return judge(follow(script, stop), launch, script, stop);
        } catch (const Cancelled&) {
            cancel(script);
            throw;
        }
    }

private:
    using Clock = SlurmQueue::Clock;

    static void cancel(const JobScript& script) {
        script.revoke();
        ask_slurm({"scancel", "--name=" + script.name()}, {});
    }

    /// Whether a job waits because it asks for more than is ever granted. Slurm would keep it queued for
    /// good.
    static bool waits_in_vain(const std::string& reason) {
        return reason == "PartitionTimeLimit" || reason == "PartitionConfig" || reason == "BadConstraints" ||
               reason.ends_with("PerJobLimit");
    }

    /// A Slurm that has never taken a job is far more likely set up wrongly than busy.
    Seconds patience() const {
        return Seconds{has_taken_a_job_ ? options_.patience_s : std::min(options_.patience_s, 2.0)};
    }

    std::vector<std::string> sbatch_arguments(const Launch& launch, const JobScript& script) const {
        std::vector<std::string> arguments{"sbatch"};
        const auto add = [&](std::string_view option, const std::string& value) {
            if (!value.empty()) arguments.push_back(concat("--", option, '=', value));
        };
        const auto whole = [](double number) { return concat(std::llround(std::ceil(number))); };
        if (launch.timeout_s) add("time", whole(*launch.timeout_s / 60 + 1));
        if (launch.memory_mib) add("mem", whole(*launch.memory_mib) + 'M');
        add("partition", options_.partition);
        add("account", options_.account);
        add("qos", options_.qos);
        add("cpus-per-task", concat(options_.cpus));
        add("gres", options_.gres);
        add("constraint", options_.constraint);
        add("time", options_.time);
        arguments.insert(arguments.end(), options_.options.begin(), options_.options.end());
        add("job-name", script.name());
        add("output", "slurm.log");
        // A lost job is submitted again by the evaluator, in a clean folder.
        arguments.insert(arguments.end(), {"--no-requeue", script.path()});
        return arguments;
    }

    /// sbatch runs under a supervisor, so a submission is made once even if the search is killed during it.
    void submit(const Launch& launch, const JobScript& script, const std::stop_token& stop) {
        const Launch sbatch{
            .arguments = sbatch_arguments(launch, script), .folder = launch.folder, .label = "sbatch-"};
        auto refused_since = Clock::now();
        for (Seconds delay{1}; !run_here(sbatch, stop).succeeded();
             delay = std::min(2 * delay, Seconds{30})) {
            // An sbatch that timed out may have submitted its job all the same.
            if (!queue_.find(script.name(), {}, Seconds{0}, patience(), stop).state.empty() ||
                exists(launch.stdout_log()))
                break;
            remove(status_file(sbatch));
            if (last_seen_working_.load() > refused_since) {
                refused_since = Clock::now();  // probably a cap on queued jobs
            } else if (Clock::now() - refused_since >= patience()) {
                throw EvaluatorFault{"sbatch refuses the job" + how_log_ends(sbatch.stderr_log())};
            }
            pause_for(delay, stop);
        }
        has_taken_a_job_ = true;
    }

    /// The job's last state, or empty text if Slurm has forgotten it.
    std::string follow(const JobScript& script, const std::stop_token& stop) {
        constexpr std::array<std::string_view, 10> last_states{
            "",       "BOOT_FAIL", "CANCELLED",     "COMPLETED", "DEADLINE",
            "FAILED", "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"};
        const Seconds soon{std::min(options_.poll_s, 1.0)};
        const auto submitted = Clock::now();
        auto hopeful_at = submitted;
        for (;; pause_for(soon / 2, stop)) {
            const Seconds age = script.ending() ? soon : Seconds{options_.poll_s};
            const auto [state, reason] = queue_.find(script.name(), submitted, age, patience(), stop);
            if (state == "RUNNING" || state == "COMPLETED") has_run_a_job_ = true;
            if (std::ranges::count(last_states, state) > 0) return state;
            // Slurm also gives such reasons in passing, and all these jobs ask for the same.
            if (has_run_a_job_ || !waits_in_vain(reason)) hopeful_at = Clock::now();
            if (Clock::now() - hopeful_at > Seconds{6 * options_.poll_s}) {
                cancel(script);
                throw EvaluatorFault{"Slurm will never start the job, for the reason " + reason +
                                     "; ask for less, or for another partition"};
            }
            last_seen_working_ = Clock::now();
        }
    }

    /// Slurm's word comes before a failure that the script recorded, which Slurm's signals may have caused.
    static Ending judge(const std::string& state, const Launch& launch, const JobScript& script,
                        const std::stop_token& stop) {
        const auto recorded = state == "COMPLETED" ? script.await_ending(stop) : script.ending();
        if (recorded && (recorded->succeeded() || state == "COMPLETED" || state.empty())) return *recorded;
        if (state == "OUT_OF_MEMORY")
            return {Ending::Kind::out_of_memory, 0, "Slurm stopped it for lack of memory"};
        if (state == "TIMEOUT")
            return {Ending::Kind::timed_out, 0, "Slurm stopped it at the job's time limit"};
        script.revoke();
        return {Ending::Kind::lost, 0,
                concat(state.empty() ? "Slurm no longer knows the job" : "the Slurm job ended as " + state,
                       how_log_ends(launch.folder / "slurm.log"))};
    }

    SlurmOptions options_;
    SlurmQueue queue_;
    std::atomic<bool> has_taken_a_job_ = false;
    std::atomic<bool> has_run_a_job_ = false;
    std::atomic<Clock::time_point> last_seen_working_{};  ///< When one of these jobs was last in the queue.
};

}  // namespace detail

/// Submits each program as a Slurm job, so a search has at most `jobs` of them queued or running. The nodes
/// must see the trials' folders at the same path. Time in the queue does not count against the limit. It
/// needs no accounting database.
inline Launcher slurm_launcher(SlurmOptions options = {}) {
    return {.run = std::bind_front(&detail::SlurmCluster::run,
                                   std::make_shared<detail::SlurmCluster>(std::move(options))),
            .tools = {"sbatch", "squeue", "scancel"},
            .remote = true};
}

}  // namespace dsekit

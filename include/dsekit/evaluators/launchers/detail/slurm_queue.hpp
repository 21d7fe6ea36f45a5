#pragma once

#include <dsekit/evaluators/launchers/detail/job_script.hpp>
#include <dsekit/evaluators/launchers/local.hpp>

#include <map>
#include <sstream>

namespace dsekit::detail {

/// What one of Slurm's commands printed.
struct SlurmAnswer {
    bool succeeded;
    std::string output;
    std::string complaint;
};

/// Runs squeue or scancel on this user's jobs.
inline SlurmAnswer ask_slurm(std::vector<std::string> arguments, const std::stop_token& stop) {
    arguments.push_back(concat("--user=", ::getuid()));
    Launch launch{.arguments = std::move(arguments),
                  .folder = absolute(std::filesystem::temp_directory_path()) / ("dsekit-" + unique_digits()),
                  .timeout_s = 60};
    for (const std::string& variable : environment_of(launch)) {
        // These are filters, which could hide a running job.
        if (variable.starts_with("SQUEUE_") || variable.starts_with("SCANCEL_"))
            launch.environment.push_back(variable.substr(0, variable.find('=')));
    }
    create_directory(launch.folder);
    const auto discard = [](const std::filesystem::path* folder) {
        std::error_code ignored;
        remove_all(*folder, ignored);
    };
    const std::unique_ptr<const std::filesystem::path, decltype(discard)> cleanup{&launch.folder};
    return {run_here(launch, stop).succeeded(), contents_or_nothing(launch.stdout_log()),
            how_log_ends(launch.stderr_log())};
}

/// The states of this user's jobs, from one squeue call for all threads. Jobs go by name, which unlike an id
/// is known even if sbatch's answer is lost.
class SlurmQueue {
public:
    using Clock = std::chrono::steady_clock;

    struct Entry {
        std::string state{};   ///< Such as "RUNNING"; empty if Slurm knows no such job.
        std::string reason{};  ///< Why it waits, such as "Priority".
    };

    /// As of at most `age` ago. The job counts as pending until a call made after `submitted`. Throws
    /// EvaluatorFault once squeue has failed for `patience`.
    Entry find(const std::string& job, Clock::time_point submitted, Seconds age, Seconds patience,
               const std::stop_token& stop) {
        const auto asked = Clock::now();
        const std::scoped_lock lock{mutex_};
        if (read_at_ < asked - age) refresh(asked + patience, stop);
        if (read_at_ < submitted) return {"PENDING"};
        const auto found = entries_.find(job);
        return found == entries_.end() ? Entry{} : found->second;
    }

private:
    void refresh(std::chrono::time_point<Clock, Seconds> deadline, const std::stop_token& stop) {
        for (Seconds delay{1};; delay = std::min(2 * delay, Seconds{30})) {
            const auto began = Clock::now();
            const SlurmAnswer answer =
                ask_slurm({"squeue", "--all", "--states=all", "--noheader", "--format=%j %T %r"}, stop);
            if (answer.succeeded) {
                read(answer.output);
                read_at_ = began;
                return;
            }
            if (Clock::now() >= deadline) throw EvaluatorFault{"squeue keeps failing" + answer.complaint};
            pause_for(delay, stop);
        }
    }

    void read(const std::string& listing) {
        entries_.clear();
        std::istringstream lines{listing};
        for (std::string line; std::getline(lines, line);) {
            std::istringstream words{line};
            std::string job;
            words >> job;
            words >> entries_[job].state >> entries_[job].reason;
        }
    }

    std::mutex mutex_;
    std::map<std::string, Entry> entries_;
    Clock::time_point read_at_ = Clock::time_point::min();
};

}  // namespace dsekit::detail

#pragma once

#include <dsekit/search/evaluator.hpp>

#include <chrono>
#include <condition_variable>
#include <filesystem>
#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

namespace dsekit {

/// One run of a program.
struct Launch {
    std::vector<std::string> arguments;  ///< The program first.
    std::filesystem::path folder;        ///< Its working folder, which exists. Absolute.
    std::string input = "/dev/null";     ///< The file on its standard input.
    /// Changes to this process's environment: NAME=value sets a variable, and NAME alone removes it.
    std::vector<std::string> environment{};
    std::optional<double> timeout_s{};
    std::optional<double> memory_mib{};
    std::string label{};  ///< Starts the names of its files, where a folder has several launches.

    std::filesystem::path stdout_log() const { return folder / (label + "stdout.log"); }
    std::filesystem::path stderr_log() const { return folder / (label + "stderr.log"); }
};

/// How a launch ended.
struct Ending {
    enum class Kind {
        exited,     ///< `code` is the exit code.
        signalled,  ///< `code` is the signal.
        timed_out,
        out_of_memory,
        unstartable,  ///< `code` is the errno. A launcher throws EvaluatorFault for it.
        lost,         ///< It was cancelled, pre-empted or on a machine that went down, so it says nothing.
    };

    Kind kind;
    int code = 0;
    std::string cause{};  ///< What the launcher knows beyond that.

    bool succeeded() const { return kind == Kind::exited && code == 0; }
};

/// Where programs run: see local_launcher(), slurm_launcher() and prefix_launcher().
struct Launcher {
    /// Waits for a launch to end, with its output in its logs. It starts the program only if no call, from
    /// any process, has done so in that folder. Once `stop` is requested it starts nothing, stops what is
    /// running, and throws Cancelled. Called from several threads at once.
    std::function<Ending(const Launch&, const std::stop_token& stop)> run;
    std::vector<std::string> tools{};  ///< The programs that it needs on this machine.
    bool remote = false;               ///< Whether programs may run on other machines.
    bool limits_memory = true;
};

namespace detail {

using Seconds = std::chrono::duration<double>;

/// Between asking a program to stop and killing it.
inline constexpr Seconds grace_before_kill{1.5};

/// Sleeps, or throws Cancelled as soon as `stop` is requested.
inline void pause_for(Seconds time, const std::stop_token& stop) {
    std::mutex mutex;
    std::unique_lock lock{mutex};
    std::condition_variable_any{}.wait_for(lock, stop, time, [] { return false; });
    if (stop.stop_requested()) throw Cancelled{};
}

}  // namespace detail

}  // namespace dsekit

#pragma once

#include <dsekit/evaluators/launchers/detail/processes.hpp>
#include <dsekit/evaluators/launchers/launcher.hpp>
#include <dsekit/io/file.hpp>

#include <cmath>
#include <csignal>
#include <random>

namespace dsekit::detail {

/// `text` as one word of a shell script, in which nothing is expanded.
inline std::string shell_word(const std::string& text) {
    std::string word = "'";
    for (const char letter : text) word += letter == '\'' ? R"('\'')" : std::string{letter};
    return word + '\'';
}

/// For names that must differ among all runs and machines.
inline std::string unique_digits() {
    std::random_device entropy;
    return concat(entropy(), entropy());
}

/// The shell script that runs a launch on another machine, which sees the launch's folder at the same path.
/// It keeps the time limit, from when it starts, and records the ending. Its file is also its permission to
/// run: once that is revoked or its folder is moved, it stops within seconds, whatever became of the
/// scheduler.
class JobScript {
public:
    /// Between a running script's checks that it may go on.
    static constexpr Seconds check_interval{2};

    /// Writes the script, unless the folder has had one.
    JobScript(const Launch& launch, const std::stop_token& stop)
        : launch_{launch}, name_{contents_or_nothing(launch.folder / ".job")} {
        if (!name_.empty()) return;
        if (stop.stop_requested()) throw Cancelled{};
        name_ = "dsekit-" + unique_digits();
        write_file(path(), text());
        permissions(path(), std::filesystem::perms::owner_exec, std::filesystem::perm_options::add);
        write_file(launch.folder / ".job", name_);
    }

    const std::string& name() const { return name_; }
    std::filesystem::path path() const { return launch_.folder / (name_ + ".sh"); }
    void revoke() const { remove(path()); }
    bool revoked() const { return !exists(path()); }

    /// Nothing until the program has ended by itself or at its time limit.
    std::optional<Ending> ending() const {
        const std::string record = contents_or_nothing(launch_.folder / ".exit");
        const auto numbers = leading_integers(record);
        if (numbers.size() != 2 || !record.ends_with('\n')) return std::nullopt;
        constexpr int timeout_code = 124;
        constexpr int signal_base = 128;
        const int code = numbers[0];
        const bool late = launch_.timeout_s && numbers[1] >= std::floor(*launch_.timeout_s);
        if (late && (code == timeout_code || code == signal_base + SIGKILL))
            return Ending{Ending::Kind::timed_out};
        if (code > signal_base && code <= signal_base + SIGSYS)
            return Ending{Ending::Kind::signalled, code - signal_base};
        return Ending{Ending::Kind::exited, code};
    }

    /// The ending of a script that is said to be over. NFS may hide a new file for a minute.
    std::optional<Ending> await_ending(const std::stop_token& stop) const {
        for (int tenths = 0; tenths < 700 && !ending(); ++tenths) pause_for(Seconds{0.1}, stop);
        return ending();
    }

private:
    std::string text() const {
        std::string program;
        for (const std::string& change : launch_.environment) {
            program += concat(change.find('=') == std::string::npos ? "unset " : "export ",
                              shell_word(change), "; ");
        }
        program += concat("exec timeout -k ", grace_before_kill.count(), ' ', launch_.timeout_s.value_or(0));
        for (const std::string& argument : launch_.arguments) program += ' ' + shell_word(argument);
        return concat("#!/bin/sh\npause=", check_interval.count(), " script=", shell_word(path()), R"sh(
[ -e "$script" ] && cd "${script%/*}" || exit 1
began=$(date +%s)
()sh",
                      program, ") <", shell_word(launch_.input), " >",
                      shell_word(launch_.stdout_log().filename()), " 2>",
                      shell_word(launch_.stderr_log().filename()), R"sh( &
program=$!
trap 'stopped=1; kill $program; wait $program' HUP INT TERM
(
    trap 'kill $!; exit' TERM
    while [ -e "$script" ]; do sleep $pause & wait; done
    kill $program
) >/dev/null 2>&1 &
watcher=$! stopped=
wait $program
code=$?
kill -s KILL -- -$program 2>/dev/null
kill $watcher 2>/dev/null
[ -z "$stopped" ] && [ -e "$script" ] && echo $code $(($(date +%s) - began)) >.exit
)sh");
    }

    const Launch& launch_;
    std::string name_;
};

}  // namespace dsekit::detail

#pragma once

#include <dsekit/evaluators/launchers/detail/supervisor.hpp>

#include <system_error>
#include <thread>

namespace dsekit {

namespace detail {

inline EvaluatorFault launch_fault(const Launch& launch, int error) {
    return EvaluatorFault{concat("cannot run ", launch.arguments[0], " in ", launch.folder.string(), ": ",
                                 std::generic_category().message(error))};
}

inline void run_supervisor(const Launch& launch, const std::stop_token& stop) {
    if (stop.stop_requested()) throw Cancelled{};
    const pid_t supervisor = Supervisor{launch}.start();
    if (supervisor < 0) throw launch_fault(launch, errno);
    siginfo_t end{};
    {
        // It is not reaped yet, so its id cannot pass to another process while it may be signalled.
        const std::stop_callback forward{stop, [supervisor] { ::kill(supervisor, SIGTERM); }};
        while (::waitid(P_PID, static_cast<id_t>(supervisor), &end, WEXITED | WNOWAIT) < 0 && errno == EINTR)
            continue;
    }
    ::waitpid(supervisor, nullptr, 0);
    if (end.si_code != CLD_EXITED || end.si_status == 0) return;
    throw launch_fault(launch, end.si_status);
}

/// The live supervisor of a launch, if it has one. The id is 0 or less if it is on another machine.
inline std::optional<pid_t> supervisor_of(const Launch& launch) {
    const int status = ::open(status_file(launch).c_str(), O_RDONLY | O_CLOEXEC);
    if (status < 0) return std::nullopt;
    struct flock holder{};
    holder.l_type = F_RDLCK;
    const int error = ::fcntl(status, F_GETLK, &holder) < 0 ? errno : 0;
    ::close(status);
    if (error != 0) throw launch_fault(launch, error);
    return holder.l_type == F_UNLCK ? std::nullopt : std::optional{holder.l_pid};
}

/// Waits for a supervisor that an earlier process started.
inline void adopt_supervisor(const Launch& launch, const std::stop_token& stop) {
    while (const auto supervisor = supervisor_of(launch)) {
        if (stop.stop_requested()) {
            if (*supervisor <= 0) throw Cancelled{};
            ::kill(*supervisor, SIGTERM);
        }
        std::this_thread::sleep_for(std::chrono::milliseconds{50});
    }
}

/// Kills what is left of a launch whose supervisor was killed.
inline void kill_strays(const Launch& launch) {
    for (int round = 0; round < 100; ++round) {
        const auto strays = processes_with(launch_marker(launch));
        if (strays.empty()) return;
        for (const pid_t stray : strays) ::kill(stray, SIGKILL);
        std::this_thread::sleep_for(std::chrono::milliseconds{10});
    }
}

inline std::optional<Ending> recorded_ending(const Launch& launch) {
    const std::string record = contents_or_nothing(status_file(launch));
    const auto numbers = leading_integers(record);
    if (numbers.size() != 2 || !record.ends_with('\n')) return std::nullopt;
    return Ending{static_cast<Ending::Kind>(numbers[0]), numbers[1]};
}

/// See Launcher::run.
inline Ending run_here(const Launch& launch, const std::stop_token& stop) {
    if (!exists(status_file(launch))) run_supervisor(launch, stop);
    adopt_supervisor(launch, stop);
    if (const auto ending = recorded_ending(launch)) {
        if (ending->kind != Ending::Kind::unstartable) return *ending;
        remove(status_file(launch));  // so that a resumed run tries again
        throw launch_fault(launch, ending->code);
    }
    kill_strays(launch);
    if (stop.stop_requested()) throw Cancelled{};
    return {Ending::Kind::lost, 0, "its supervisor was stopped"};
}

}  // namespace detail

/// Runs programs on this machine, which must run Linux. A limit or an interrupt stops the program and all
/// that it started. If the search is killed they go on, still within their limits, for a resumed run to
/// collect.
inline Launcher local_launcher() { return {detail::run_here}; }

}  // namespace dsekit

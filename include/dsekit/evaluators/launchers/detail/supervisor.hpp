#pragma once

#include <dsekit/evaluators/launchers/detail/log.hpp>
#include <dsekit/evaluators/launchers/detail/processes.hpp>
#include <dsekit/evaluators/launchers/launcher.hpp>
#include <dsekit/support/secrets.hpp>

#include <poll.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/wait.h>

#include <cerrno>
#include <cmath>
#include <csignal>

namespace dsekit::detail {

/// The file that a supervisor locks while it lives, and in which it records the ending as "KIND CODE\n".
inline std::filesystem::path status_file(const Launch& launch) {
    return launch.folder / concat('.', launch.label, "status");
}

/// In the environment of all the processes of a launch, so that they can be found if the supervisor is
/// killed.
inline std::string launch_marker(const Launch& launch) {
    return "DSEKIT_LAUNCH=" + status_file(launch).string();
}

inline std::vector<std::string> environment_of(const Launch& launch) {
    std::vector<std::string> variables;
    for (char** next = environ; *next; ++next) {
        const std::string_view variable = *next;
        if (!is_secret(variable.substr(0, variable.find('=')))) variables.emplace_back(variable);
    }
    const auto apply = [&](const std::string& change) {
        const std::string start = change.substr(0, change.find('=')) + '=';
        std::erase_if(variables, [&](const std::string& variable) { return variable.starts_with(start); });
        if (change.starts_with(start)) variables.push_back(change);
    };
    apply("PWD=" + launch.folder.string());
    std::ranges::for_each(launch.environment, apply);
    apply(launch_marker(launch));
    return variables;
}

/// A process that runs one launch. It is the parent, or the adoptive parent, of all that the program starts,
/// so nothing escapes it; and it outlives the search, so limits hold and the ending is recorded after a
/// crash.
///
/// It is a fork of a threaded process with no exec, since a header-only library has no helper program. So it
/// keeps to system calls and malloc, which the C library makes safe there, and never throws.
class Supervisor {
public:
    explicit Supervisor(const Launch& launch)
        : launch_{launch}, arguments_{launch.arguments}, environment_{environment_of(launch)} {}

    /// Returns its id, or -1 with errno set. SIGTERM makes it stop the program and record nothing. Its exit
    /// code is 0, or the errno of a fault of its own.
    pid_t start() {
        sigset_t all;
        sigset_t before;
        ::sigfillset(&all);
        ::pthread_sigmask(SIG_SETMASK, &all, &before);  // so that no handler of the host's runs in the child
        const pid_t process = ::fork();
        if (process == 0) ::_exit(supervise());
        ::pthread_sigmask(SIG_SETMASK, &before, nullptr);
        return process;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr Seconds memory_interval{0.1};
    /// How long what a program leaves behind, such as a `tee`, may take to finish.
    static constexpr Seconds afterwards{0.5};

    int supervise() noexcept {
        if (!detach()) return errno;
        const int status = ::open(status_file(launch_).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
        if (status < 0) return errno;
        struct flock whole_file{};
        whole_file.l_type = F_WRLCK;
        if (::fcntl(status, F_SETLK, &whole_file) < 0) return errno == EAGAIN || errno == EACCES ? 0 : errno;
        if (::lseek(status, 0, SEEK_END) > 0) return 0;  // another supervisor came first
        if (!spawn()) return errno;
        watch();
        stop_descendants();
        if (fault_ != 0 || !ending_) return fault_;
        const std::string record = concat(static_cast<int>(ending_->kind), ' ', ending_->code, '\n');
        return ::write(status, record.data(), record.size()) < 0 || ::close(status) < 0 ? errno : 0;
    }

    /// Leaves the host's session and files, and takes the program's input as its own.
    bool detach() {
        ::setsid();
        ::prctl(PR_SET_NAME, "trial-keeper");
        ::signal(SIGCHLD, SIG_DFL);
        for (const int file : numbered_entries("/proc/self/fd")) ::close(file);
        return ::prctl(PR_SET_CHILD_SUBREAPER, 1) == 0 && ::chdir(launch_.folder.c_str()) == 0 &&
               ::open(launch_.input.c_str(), O_RDONLY) == STDIN_FILENO;
    }

    /// False for a fault of the supervisor's own.
    bool spawn() {
        sigset_t signals;
        ::sigemptyset(&signals);
        posix_spawnattr_t attributes;
        ::posix_spawnattr_init(&attributes);
        ::posix_spawnattr_setflags(&attributes,
                                   POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETPGROUP);
        ::posix_spawnattr_setsigmask(&attributes, &signals);
        ::sigaddset(&signals, SIGCHLD);
        ::sigaddset(&signals, SIGTERM);
        // The status file took descriptor 1 and this takes 2, so the pipes get none that the program needs.
        sources_[signal_source] = {::signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0};
        if (sources_[signal_source].fd < 0) return false;
        ::sigfillset(&signals);
        ::posix_spawnattr_setsigdefault(&attributes, &signals);

        posix_spawn_file_actions_t actions;
        ::posix_spawn_file_actions_init(&actions);
        const std::array paths{launch_.stdout_log(), launch_.stderr_log()};
        for (std::size_t i = 0; i < logs_.size(); ++i) {
            std::array<int, 2> ends{};
            if (!logs_[i].open(paths[i].c_str()) || ::pipe2(ends.data(), O_CLOEXEC) < 0) return false;
            sources_[i] = {ends[0], POLLIN, 0};
            ::posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO + static_cast<int>(i));
        }
        // A script just written is busy until the supervisors forked meanwhile have closed their copies of
        // it.
        int error = ETXTBSY;
        for (int tries = 0; error == ETXTBSY && tries < 200; ++tries) {
            if (tries > 0) ::poll(nullptr, 0, 10);
            error = ::posix_spawnp(&program_, arguments_[0].c_str(), &actions, &attributes,
                                   pointers_to(arguments_).data(), pointers_to(environment_).data());
        }
        if (error != 0) ending_ = {Ending::Kind::unstartable, error};
        has_children_ = error == 0;
        return true;
    }

    static std::vector<char*> pointers_to(std::vector<std::string>& texts) {
        std::vector<char*> pointers(texts.size() + 1);
        std::ranges::transform(texts, pointers.begin(), [](std::string& text) { return text.data(); });
        return pointers;
    }

    /// Returns when the program ends, breaks a limit or must be abandoned.
    void watch() {
        const auto deadline = Clock::now() + Seconds{launch_.timeout_s.value_or(HUGE_VAL)};
        const auto over = [&] { return ending_ || abandoned_ || fault_ != 0; };
        while (!serve(
            std::min<Seconds>(deadline - Clock::now(), launch_.memory_mib ? memory_interval : Seconds{60}),
            over)) {
            if (Clock::now() >= deadline) {
                ending_ = {Ending::Kind::timed_out};
            } else if (launch_.memory_mib &&
                       hold_more_than(descendants_of(::getpid()), *launch_.memory_mib)) {
                ending_ = {Ending::Kind::out_of_memory};
            }
        }
        abandoned_ = true;  // from here on, the program's exit is this process's doing
    }

    void stop_descendants() {
        const auto gone = [&] { return !has_children_; };
        const auto send = [](int signal) {
            for (const pid_t process : descendants_of(::getpid())) ::kill(process, signal);
        };
        const auto kind = ending_ ? ending_->kind : Ending::Kind::lost;
        if (kind == Ending::Kind::exited) serve(afterwards, gone);
        if (!gone() && kind != Ending::Kind::out_of_memory) {
            send(SIGTERM);
            serve(grace_before_kill, gone);
        }
        // Each round catches what was forked during the last. Another user's process cannot be killed at all.
        for (int round = 0; round < 500 && !gone(); ++round) {
            send(SIGKILL);
            serve(Seconds{0.02}, gone);
        }
        while (gone() && serve_once(Seconds{0})) continue;
    }

    /// Serves until `done()`, and says whether that came within the time.
    template <std::predicate Done>
    bool serve(Seconds time, Done done) {
        const auto end = Clock::now() + time;
        while (!done() && Clock::now() < end) serve_once(end - Clock::now());
        return done();
    }

    /// Copies output to the logs and takes signals. False if there were none.
    bool serve_once(Seconds patience) {
        const int milliseconds = std::max(0, static_cast<int>(std::ceil(patience.count() * 1000)));
        if (::poll(sources_.data(), sources_.size(), milliseconds) <= 0) return false;
        for (std::size_t i = 0; i < logs_.size(); ++i) {
            if (sources_[i].revents == 0) continue;
            const ssize_t size = ::read(sources_[i].fd, buffer_.data(), buffer_.size());
            if (size > 0 && !logs_[i].append({buffer_.data(), static_cast<std::size_t>(size)}))
                fault_ = errno;
        }
        if (sources_[signal_source].revents != 0) take_signal();
        return true;
    }

    void take_signal() {
        signalfd_siginfo signal{};
        const bool told_to_stop =
            ::read(sources_[signal_source].fd, &signal, sizeof signal) > 0 && signal.ssi_signo == SIGTERM;
        int status = 0;
        pid_t child = 0;
        while ((child = ::waitpid(-1, &status, WNOHANG)) > 0) {
            // A program that dies of the same SIGTERM as its supervisor, as at a shutdown, has not failed.
            if (child != program_ || abandoned_ || (told_to_stop && status != 0)) continue;
            ending_ = WIFEXITED(status) ? Ending{Ending::Kind::exited, WEXITSTATUS(status)}
                                        : Ending{Ending::Kind::signalled, WTERMSIG(status)};
        }
        has_children_ = child == 0;
        abandoned_ = abandoned_ || told_to_stop;
    }

    static constexpr std::size_t signal_source = 2;

    const Launch& launch_;
    std::vector<std::string> arguments_;
    std::vector<std::string> environment_;
    std::array<BoundedLog, 2> logs_;
    std::array<pollfd, 3> sources_{};  ///< The pipe of each log, then the signals.
    std::array<char, 65536> buffer_;
    pid_t program_ = 0;
    bool has_children_ = false;
    bool abandoned_ = false;
    std::optional<Ending> ending_;
    int fault_ = 0;
};

}  // namespace dsekit::detail

#pragma once

#include <dsekit/evaluators/launchers/detail/job_script.hpp>
#include <dsekit/evaluators/launchers/local.hpp>

#include <boost/asio/io_context.hpp>
#include <boost/asio/posix/stream_descriptor.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/write.hpp>
#include <sys/stat.h>

#include <cstring>
#include <future>

namespace dsekit {

/// A shell command that answers lines with lines. It runs in the current folder under a supervisor, as a
/// simulator does, so it inherits no key and nothing that it starts outlives it. Linux only.
class Dialogue {
public:
    /// The program ended or fell silent, or its user found its answer senseless.
    struct Broken : std::runtime_error {
        using std::runtime_error::runtime_error;
    };

    /// `patience` bounds the wait for each answer.
    Dialogue(const std::string& command, std::chrono::duration<double> patience)
        : patience_{std::chrono::duration_cast<std::chrono::steady_clock::duration>(patience)},
          launch_{.arguments = {"sh", "-c", R"(exec >output && cd "$0" && exec sh -c "$1")",
                                std::filesystem::current_path().string(), command},
                  .folder = scratch_.path,
                  .input = "input"} {
        // With both ends open here, writing to a dead program raises no SIGPIPE.
        input_.assign(open_pipe("input", O_RDWR));
        output_.assign(open_pipe("output", O_RDONLY));
        // The output ends when this does, which is when the program and all that it started are gone.
        Descriptor keeper{io_, open_pipe("output", O_WRONLY)};
        ending_ = std::async(std::launch::async, [this, keeper = std::move(keeper)]() mutable {
            const Descriptor closes_on_return = std::move(keeper);
            return detail::run_here(launch_, stop_.get_token());
        });
    }

    Dialogue(const Dialogue&) = delete;
    Dialogue& operator=(const Dialogue&) = delete;

    /// Sends what is left, ends the program's input, and gives it a moment to finish.
    ~Dialogue() {
        if (!stop_.stop_requested()) {
            boost::asio::async_write(input_, boost::asio::buffer(unsent_),
                                     [](const ErrorCode&, std::size_t) {});
            finish_within(farewell);
            ::close(input_.release());
            ending_.wait_for(farewell);
        }
        stop_.request_stop();
    }

    /// Queues a line, to be sent before the next answer is read.
    void say(std::string_view line) { unsent_.append(line).push_back('\n'); }

    /// The program's next line. Throws Broken.
    std::string listen() {
        namespace asio = boost::asio;
        if (stop_.stop_requested()) throw Broken{"it has been stopped"};
        ErrorCode fault;
        std::size_t length = 0;
        asio::async_write(input_, asio::buffer(unsent_), [](const ErrorCode&, std::size_t) {});
        asio::async_read_until(output_, asio::dynamic_buffer(received_, longest_line), '\n',
                               [&](const ErrorCode& error, std::size_t read) {
                                   fault = error;
                                   length = read;
                                   if (error) input_.cancel();
                               });
        if (!finish_within(patience_)) {
            throw give_up(concat("it gave no answer in ", std::chrono::duration<double>{patience_}.count(),
                                 " s; does it flush each line?"));
        }
        if (fault == asio::error::eof) throw give_up(how_it_ended());
        if (fault == asio::error::not_found) throw give_up("it wrote a line of more than 16 MiB");
        if (fault) throw give_up(fault.message());
        unsent_.clear();
        std::string line = received_.substr(0, length - 1);
        received_.erase(0, length);
        return line;
    }

    /// Stops the program, and returns the error for `cause` with the end of its standard error.
    Broken give_up(const std::string& cause) {
        stop_.request_stop();
        ending_.wait();
        const detail::MappedText log{launch_.stderr_log()};
        const std::string end = detail::printable_end(log.text());
        return Broken{end.empty() ? cause : concat(cause, "; its standard error ends: ", end)};
    }

private:
    using Descriptor = boost::asio::posix::stream_descriptor;
    using ErrorCode = boost::system::error_code;
    static constexpr std::size_t longest_line = 16U << 20;
    static constexpr std::chrono::seconds farewell{2};

    struct Scratch {
        Scratch() {
            create_directory(path);
            permissions(path, std::filesystem::perms::owner_all);
        }
        Scratch(const Scratch&) = delete;
        Scratch& operator=(const Scratch&) = delete;
        ~Scratch() {
            std::error_code ignored;
            remove_all(path, ignored);
        }

        std::filesystem::path path =
            absolute(std::filesystem::temp_directory_path()) / ("dsekit-" + detail::unique_digits());
    };

    int open_pipe(const char* name, int access) const {
        const std::filesystem::path path = scratch_.path / name;
        ::mkfifo(path.c_str(), 0600);
        const int pipe = ::open(path.c_str(), access | O_NONBLOCK | O_CLOEXEC);
        if (pipe < 0) throw std::system_error{errno, std::generic_category(), "cannot open " + path.string()};
        return pipe;
    }

    /// Whether the operations under way ended in time. If not they are cancelled.
    bool finish_within(std::chrono::steady_clock::duration time) {
        io_.restart();
        io_.run_for(time);
        if (io_.stopped()) return true;
        input_.cancel();
        output_.cancel();
        io_.run();
        return false;
    }

    std::string how_it_ended() const {
        const Ending& ending = ending_.get();
        if (ending.kind == Ending::Kind::exited) return concat("it exited with code ", ending.code);
        if (ending.kind != Ending::Kind::signalled) return ending.cause;
        const char* name = ::strsignal(ending.code);  // NOLINT(concurrency-mt-unsafe): safe in glibc
        return concat("it was ended by signal ", ending.code, " (", name, ')');
    }

    std::chrono::steady_clock::duration patience_;
    Scratch scratch_;
    Launch launch_;
    boost::asio::io_context io_;
    Descriptor input_{io_};
    Descriptor output_{io_};
    std::string unsent_;
    std::string received_;
    std::stop_source stop_;
    std::shared_future<Ending> ending_;  // last, as its destruction waits for the supervisor
};

}  // namespace dsekit

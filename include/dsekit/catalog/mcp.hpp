#pragma once

// A run as a Model Context Protocol server, so that a coding agent can drive the search.

#include <dsekit/catalog/mcp/study_tools.hpp>

#include <poll.h>
#include <unistd.h>

#include <ostream>

namespace dsekit::mcp {

namespace detail {

/// The lines of a file descriptor, without waiting long for one.
class LineReader {
public:
    explicit LineReader(int file) : file_{file} {}

    bool ended() const { return closed_ && unread_.empty(); }

    /// Nothing if no whole line is there yet.
    std::optional<std::string> next() {
        if (unread_.find('\n') == std::string::npos && !closed_) read_more();
        const std::size_t end = unread_.find('\n');
        if (end == std::string::npos && !closed_) return std::nullopt;
        std::string line = unread_.substr(0, end);
        unread_.erase(0, line.size() + 1);
        return line;
    }

private:
    void read_more() {
        constexpr int patience_ms = 20;
        if (pollfd ready{file_, POLLIN, 0}; ::poll(&ready, 1, patience_ms) <= 0) return;
        std::array<char, 16384> block{};
        const ssize_t count = ::read(file_, block.data(), block.size());
        if (count > 0) unread_.append(block.data(), static_cast<std::size_t>(count));
        closed_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    }

    int file_;
    std::string unread_;
    bool closed_ = false;
};

}  // namespace detail

struct ServeOptions {
    std::string version;  ///< Of the program, for the client.
    int input = STDIN_FILENO;
    std::stop_token stop{};
};

/// Answers requests until the input ends, the output fails or a stop is requested. Evaluations that are then
/// unfinished stay pending. The run should be made with Run::Use::host.
inline void serve(Run& run, std::ostream& output, const ServeOptions& options) {
    HostedRun hosted{run, options.stop};
    StudyTools study{hosted};
    const Server server{
        options.version,
        concat("Search the design space ", run.problem().name,
               " within a fixed budget of evaluations. Call `describe`, then `evaluate` designs; "
               "the other tools explain the results, and cost nothing, but for `search`."),
        study.tools()};
    try {
        for (detail::LineReader input{options.input}; !input.ended() && output && !hosted.stopping();) {
            hosted.work({});
            const auto line = input.next();
            if (!line || line->find_first_not_of(" \t\r") == std::string::npos) continue;
            if (const auto answer = server.answer(*line)) output << to_text(*answer) << '\n' << std::flush;
        }
    } catch (...) {
        hosted.close();
        throw;
    }
    hosted.close();
}

}  // namespace dsekit::mcp

#pragma once

// A run as a Model Context Protocol server, so that a coding agent can drive the search.

#include <dsekit/catalog/mcp/study_tools.hpp>
#include <dsekit/io/line_reader.hpp>

#include <unistd.h>

#include <ostream>

namespace dsekit::mcp {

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
        for (LineReader input{options.input}; !input.ended() && output && !hosted.stopping();) {
            hosted.work({});
            const auto line = input.next(std::chrono::milliseconds{20});
            if (!line || trimmed(*line).empty()) continue;
            if (const auto answer = server.answer(*line)) output << to_text(*answer) << '\n' << std::flush;
        }
    } catch (...) {
        hosted.close();
        throw;
    }
    hosted.close();
}

}  // namespace dsekit::mcp

#pragma once

#include <dsekit/evaluators/launchers/detail/job_script.hpp>
#include <dsekit/evaluators/launchers/local.hpp>

namespace dsekit {

namespace detail {

inline Ending run_with_prefix(std::vector<std::string> prefix, const Launch& launch,
                              const std::stop_token& stop) {
    const JobScript script{launch, stop};
    prefix.push_back(script.path());
    const Launch submission{.arguments = std::move(prefix), .folder = launch.folder, .label = "launcher-"};
    const std::string& tool = submission.arguments[0];
    try {
        const Ending submitted = run_here(submission, stop);
        if (const auto ending = submitted.succeeded() ? script.await_ending(stop) : script.ending())
            return *ending;
        script.revoke();
        if (submitted.succeeded()) {
            throw EvaluatorFault{concat(
                tool, " returned, but its job left no result in ", launch.folder.string(),
                "; the prefix must wait for the job, as `bsub -K` does, and the job must see that folder")};
        }
        return {Ending::Kind::lost, 0,
                concat(tool, " ended before its job", how_log_ends(submission.stderr_log()))};
    } catch (const Cancelled&) {
        script.revoke();
        throw;
    }
}

}  // namespace detail

/// Runs each program through a command such as {"bsub", "-K"} or {"ssh", "host"}, which is given the path of
/// a script and must wait for it to end. The script must see the trial's folder at the same path. Time in a
/// queue does not count against the limit.
inline Launcher prefix_launcher(const std::vector<std::string>& prefix) {
    if (prefix.empty()) throw InputError{"the launcher's prefix is empty"};
    return {.run = std::bind_front(detail::run_with_prefix, prefix),
            .tools = {prefix[0]},
            .remote = true,
            .limits_memory = false};
}

}  // namespace dsekit

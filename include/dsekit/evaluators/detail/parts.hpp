#pragma once

// For evaluators that make one evaluation out of several.

#include <dsekit/search/evaluator.hpp>

#include <span>
#include <string>
#include <vector>

namespace dsekit::detail {

/// The job of one part, with a folder of its own. Throws Cancelled if no more parts are wanted.
inline Job job_of_part(Job job, std::string_view folder, bool external) {
    // An external evaluator must be called even so, to stop what an earlier process left running.
    if (job.stop.stop_requested() && !external) throw Cancelled{};
    if (!job.folder.empty()) job.folder += concat('/', folder);
    return job;
}

/// One value from each part, or none unless every part has that metric.
inline std::vector<double> values_in_parts(std::span<const Outcome> parts, std::string_view metric) {
    std::vector<double> values;
    for (const Outcome& part : parts) {
        const auto value = part.metrics.find(metric);
        if (!value) return {};
        values.push_back(*value);
    }
    return values;
}

/// The type of the report in an evaluator's result.
template <EvaluatorResult Evaluated>
struct ReportIn {
    using type = NoReport;
};

template <std::copy_constructible Report>
struct ReportIn<Evaluation<Report>> {
    using type = Report;
};

}  // namespace dsekit::detail

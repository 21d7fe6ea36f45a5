#pragma once

#include <dsekit/agents/briefing.hpp>
#include <dsekit/catalog/problem.hpp>

namespace dsekit {

/// What agents are told about a problem: its own briefing, or else its summary and any report as JSON.
inline agents::Knowledge knowledge_of(const Problem& problem) {
    if (problem.briefing) return *problem.briefing();
    agents::Knowledge knowledge{.description = problem.summary, .raw_report = problem.reports.write};
    if (!problem.reports.write) return knowledge;
    knowledge.tools.add(
        "read_report", agents::Purpose::detail, "The simulator's report of a trial, or a part of it.",
        {agents::trial_argument(),
         {"pointer", agents::shape::text("a JSON pointer, such as /caches/0"), false}},
        [write = problem.reports.write](const agents::ToolUse& use) {
            if (!use.trial().report) throw InputError{"trial ", use.trial().id, " has no report"};
            const json::value report = write(use.trial().report);
            const auto pointer = use.arguments.find("pointer");
            boost::system::error_code absent;
            const json::value* part = report.find_pointer(pointer ? pointer->text() : "", absent);
            if (!part) throw InputError{"the report has no such part"};
            return *part;
        });
    return knowledge;
}

}  // namespace dsekit

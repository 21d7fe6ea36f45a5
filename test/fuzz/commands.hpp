#pragma once

#include <dsekit/evaluators/command/json_output.hpp>
#include <dsekit/io/outcome_json.hpp>

#include "fuzz/property.hpp"

namespace fuzz {

/// Takes what a simulator printed.
inline void command_output(std::string_view bytes) {
    using namespace dsekit;
    const auto said = detail::evaluation_printed(bytes, std::vector<std::string>{"time"});
    expect(said.status == Status::ok || !said.reason.empty(), "a design that is not ok has a reason");
    json::object event = outcome_to_json(said.status, said.metrics, said.reason);
    if (said.report) event["report"] = *said.report;
    const json::value stored = accepted([&] { return parse_json(to_text(event)); });
    const Outcome outcome = accepted([&] { return outcome_from_json(JsonView{stored}); });
    expect(outcome.metrics == said.metrics && outcome.reason == said.reason,
           "a journal keeps a result as it was");
}

}  // namespace fuzz

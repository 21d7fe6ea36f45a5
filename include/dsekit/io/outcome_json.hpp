#pragma once

#include <dsekit/io/json_view.hpp>
#include <dsekit/search/goal.hpp>

#include <boost/json/value_from.hpp>
#include <boost/json/value_to.hpp>

#include <cmath>
#include <functional>

namespace dsekit {

/// A value that is not finite becomes null.
inline json::object to_json(const Metrics& metrics) {
    json::object object(metrics.size());
    for (const auto& [name, value] : metrics) object[name] = value;
    return object;
}

/// `{"status", "metrics", "reason"}`.
inline json::object outcome_to_json(Status status, const Metrics& metrics, std::string_view reason) {
    json::object object(6);
    object["status"] = name_of(status);
    object["metrics"] = to_json(metrics);
    object["reason"] = reason;
    return object;
}

/// The inverse of outcome_to_json. A null metric becomes NaN.
inline Outcome outcome_from_json(const JsonView& object) {
    Outcome outcome{.status = status_named(object["status"].text()), .reason = object["reason"].text()};
    for (const auto& [name, value] : object["metrics"].object()) {
        outcome.metrics.set(name, value.is_null() ? NAN : JsonView{value}.number());
    }
    return outcome;
}

/// `{"ipc": "max", "energy": "min"}`.
inline json::object objectives_to_json(std::span<const Objective> objectives) {
    json::object object;
    for (const auto& [metric, sense] : objectives) object[metric] = sense == Sense::minimize ? "min" : "max";
    return object;
}

inline std::vector<Objective> objectives_from_json(const JsonView& object) {
    std::vector<Objective> objectives;
    for (const auto& [metric, sense] : object.members()) {
        const std::string word = sense.text();
        if (word != "min" && word != "max") throw sense.error("expected 'min' or 'max', found '", word, "'");
        objectives.push_back({metric, word == "min" ? Sense::minimize : Sense::maximize});
    }
    return objectives;
}

/// Converts an evaluator's reports to JSON and back. Either function may be missing.
struct ReportCodec {
    std::function<json::value(const StoredReport&)> write{};
    std::function<StoredReport(const json::value&)> read{};

    /// By Boost.JSON's value_from and value_to, where Report has them: through tag_invoke or Boost.Describe.
    template <std::copy_constructible Report>
    static ReportCodec of() {
        if constexpr (json::has_value_from<Report>::value && json::has_value_to<Report>::value) {
            return {[](const StoredReport& report) { return json::value_from(*report.as<Report>()); },
                    [](const json::value& stored) {
                        return StoredReport{std::in_place, json::value_to<Report>(stored)};
                    }};
        } else {
            return {};
        }
    }
};

}  // namespace dsekit

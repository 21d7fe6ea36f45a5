#pragma once

#include <dsekit/evaluators/launchers/detail/log.hpp>
#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/io/json_view.hpp>
#include <dsekit/search/evaluation.hpp>

namespace dsekit::detail {

/// The last line that starts with '{', or the last object printed with its outer braces at the margin, as
/// pretty-printers do. Empty if there is none.
inline std::string_view last_json_text(std::string_view output) {
    constexpr std::size_t longest = BoundedLog::most_bytes / 4;
    if (output.size() > longest) {
        output.remove_prefix(output.size() - longest);
        output.remove_prefix(std::min(output.find('\n'), output.size()));
    }
    std::optional<std::size_t> closed;
    for (std::size_t end = output.size(); end > 0;) {
        const std::size_t start = output.find_last_of("\r\n", end - 1) + 1;
        const std::string_view line = output.substr(start, end - start);
        if (closed && line.starts_with('{')) return output.substr(start, *closed - start);
        if (!closed && trimmed(line).starts_with('{')) return line;
        if (line.starts_with('}')) closed = start + 1;
        if (!line.empty() && std::string_view{"} \t"}.find(line[0]) == std::string_view::npos) closed.reset();
        end = start == 0 ? 0 : start - 1;
    }
    return {};
}

inline constexpr std::size_t max_printed_metrics = 10'000;

/// Calls `visit(name, value)` for each member of `object` that is no object. Nested names are joined by dots.
template <std::invocable<const std::string&, const json::value&> Visit>
void for_each_leaf(const json::object& object, const Visit& visit, const std::string& prefix = "") {
    for (const auto& [key, value] : object) {
        const std::string name = concat(prefix, std::string_view{key});
        value.is_object() ? for_each_leaf(value.get_object(), visit, name + '.') : visit(name, value);
    }
}

/// A number, also in quotes, or a truth value as 0 or 1.
inline std::optional<double> metric_in(const json::value& value) {
    if (value.is_number()) return value.to_number<double>();
    if (value.is_bool()) return value.get_bool() ? 1 : 0;
    const auto number = value.is_string() ? plain_number(trimmed(value.get_string())) : std::nullopt;
    return number && std::isfinite(*number) ? number : std::nullopt;
}

inline std::string no_number_for(std::string_view name, const json::value& value) {
    return concat("the program gave ", printable_end(to_text(value), 60), " for ", name, ", not a number");
}

/// What a program said in its last JSON line: metrics, alone or under "metrics", and optionally "status",
/// "reason" and "report". What is no number is passed over, or fails the trial if it is `needed`. Throws
/// InputError if there is no such line.
inline Evaluation<json::value> evaluation_printed(std::string_view output,
                                                  std::span<const std::string> needed) {
    const std::string_view text = last_json_text(output);
    if (text.empty()) {
        throw InputError{"it printed no JSON object with its metrics",
                         output.empty() ? "" : "; stdout.log ends: ", printable_end(output, 200)};
    }
    json::object printed = within("its last JSON line, " + printable_end(text, 200), [&] {
                               return parse_json(text, {}, max_reply_depth);
                           }).as_object();
    Evaluation<json::value> evaluation;
    const auto take = [&](std::string_view key) {
        std::optional<json::value> taken;
        if (auto* value = printed.if_contains(key)) taken.emplace(std::exchange(*value, json::object{}));
        return taken;
    };
    evaluation.report = take("report");
    if (const auto reason = take("reason"); reason && reason->is_string())
        evaluation.reason = printable_end(reason->get_string());
    if (const auto status = take("status")) {
        const std::string word = JsonView{*status, "status"}.text();
        constexpr std::array allowed{Status::ok, Status::infeasible, Status::failed, Status::timeout};
        const auto word_for = [](Status known) { return name_of(known); };
        const auto* const found = std::ranges::find(allowed, word, word_for);
        if (found == allowed.end())
            throw InputError{unknown("status", word, allowed, word_for).what(),
                             evaluation.reason.empty() ? "" : "; its reason: ", evaluation.reason};
        evaluation.status = *found;
        if (*found != Status::ok && evaluation.reason.empty())
            evaluation.reason = "the program gave the status " + word;
    }
    std::size_t count = 0;
    const auto add = [&](const std::string& name, const json::value& value) {
        if (const auto number = metric_in(value)) {
            if (++count > max_printed_metrics)
                throw InputError{"it printed more than ", max_printed_metrics,
                                 R"( metrics; put the rest under "report")"};
            evaluation.metrics.set(name, *number);
        } else if (evaluation.status == Status::ok && std::ranges::count(needed, name) > 0) {
            evaluation.status = Status::failed;
            evaluation.reason =
                concat(no_number_for(name, value), evaluation.reason.empty() ? "" : ": ", evaluation.reason);
        }
    };
    if (const auto nested = take("metrics")) for_each_leaf(JsonView{*nested, "metrics"}.object(), add);
    for_each_leaf(printed, add);
    return evaluation;
}

}  // namespace dsekit::detail

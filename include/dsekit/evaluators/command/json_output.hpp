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
        if (!closed && without_blanks_around(line).starts_with('{')) return line;
        if (line.starts_with('}')) closed = start + 1;
        if (!line.empty() && std::string_view{"} \t"}.find(line[0]) == std::string_view::npos) closed.reset();
        end = start == 0 ? 0 : start - 1;
    }
    return {};
}

/// Adds every number in `object`. Nested names are joined by dots, truth values are 0 and 1, and other text,
/// lists and nulls are passed over.
inline void add_json_metrics(const json::object& object, const std::string& prefix, Metrics& metrics) {
    for (const auto& [key, value] : object) {
        const std::string name = concat(prefix, std::string_view{key});
        if (const auto* inner = value.if_object()) {
            add_json_metrics(*inner, name + '.', metrics);
        } else if (value.is_number()) {
            metrics.set(name, value.to_number<double>());
        } else if (const auto* truth = value.if_bool()) {
            metrics.set(name, *truth ? 1 : 0);
        } else if (const auto* text = value.if_string()) {
            if (const auto number = plain_number(*text); number && std::isfinite(*number))
                metrics.set(name, *number);
        }
    }
}

/// What a program said in its last JSON line: metrics, alone or under "metrics", and optionally "status",
/// "reason" and "report". Throws InputError if there is no such line.
inline Evaluation<json::value> evaluation_printed(std::string_view output) {
    const std::string_view text = last_json_text(output);
    if (text.empty()) {
        throw InputError{"it printed no JSON object with its metrics",
                         output.empty() ? "" : "; stdout.log ends: ", printable_end(output, 200)};
    }
    json::object printed = within("its last JSON line, " + printable_end(text, 200), [&] {
                               return parse_json(text);
                           }).as_object();
    Evaluation<json::value> evaluation;
    const auto take = [&](std::string_view key) {
        std::optional<json::value> taken;
        if (auto* value = printed.if_contains(key)) taken.emplace(std::exchange(*value, nullptr));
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
    if (const auto nested = take("metrics"))
        add_json_metrics(JsonView{*nested, "metrics"}.object(), "", evaluation.metrics);
    add_json_metrics(printed, "", evaluation.metrics);
    return evaluation;
}

}  // namespace dsekit::detail

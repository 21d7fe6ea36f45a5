#pragma once

// The trials as the page gets them, each part within its room.

#include <dsekit/analysis/report/excerpt.hpp>

#include <chrono>

namespace dsekit::detail {

/// The bytes that are left for a part of the page.
class Allowance {
public:
    explicit Allowance(std::size_t bytes) : left_{bytes} {}

    /// Takes what `value` needs, or returns false if that is too much.
    bool admits(const json::value& value) {
        const std::size_t bytes = embeddable(value).size() + 1;
        const bool fits = bytes <= left_;
        left_ -= fits ? bytes : 0;
        return fits;
    }

private:
    std::size_t left_;
};

inline void shorten_numbers(json::value& value) {
    if (auto* number = value.if_double()) *number = shortened(*number);
    if (auto* items = value.if_array()) std::ranges::for_each(*items, shorten_numbers);
    if (auto* members = value.if_object()) {
        for (auto& member : *members) shorten_numbers(member.value());
    }
}

/// Each is `[id, status, on the front, metrics, cells, summary, origin, rationale, reason, calls before]`,
/// with the cells as text between commas. `names` gains the metrics, in the order that the rows have them.
inline json::array trial_rows(const RunExcerpt& excerpt, const std::unordered_set<std::size_t>& front,
                              std::vector<std::string>& names) {
    json::array rows;
    Allowance room{ReportRoom::trials};
    for (const ShownTrial& trial : excerpt.trials) {
        json::array metrics;
        for (const auto& [name, value] : trial.outcome.metrics) {
            const auto index = static_cast<std::size_t>(std::ranges::find(names, name) - names.begin());
            if (index == names.size()) names.push_back(name);
            if (index >= metrics.size()) metrics.resize(index + 1);
            metrics[index] = value;
        }
        std::string cells;
        for (const double& cell : trial.cells) {
            if (&cell != trial.cells.data()) cells += ',';
            if (is_active(cell)) append(cells, cell);
        }
        json::value row = json::array{trial.id,
                                      name_of(trial.outcome.status),
                                      front.contains(trial.id) ? 1 : 0,
                                      std::move(metrics),
                                      cells,
                                      trial.summary,
                                      trial.origin,
                                      trial.rationale,
                                      trial.outcome.reason,
                                      trial.calls_before};
        if (room.admits(row)) rows.push_back(std::move(row));
    }
    return rows;
}

/// `[id, objective...]` for the designs on the front that have no row; a uniform sample if they are too many.
inline json::array rest_of_front(const RunSurvey& run, const json::array& rows) {
    std::unordered_set<std::size_t> shown;
    for (const json::value& row : rows) shown.insert(row.at(0).to_number<std::size_t>());
    const std::vector<std::size_t> ids = run.front.ids();
    const CostMatrix costs = run.front.costs();
    std::vector<std::size_t> order(ids.size());
    std::iota(order.begin(), order.end(), 0);
    Rng{0}.shuffle(order);
    json::array points;
    Allowance room{ReportRoom::rest_of_front};
    for (const std::size_t row : order) {
        if (shown.contains(ids[row])) continue;
        json::array point;
        point.emplace_back(ids[row]);
        for (const Objective& objective : run.goal.objectives())
            point.emplace_back(shortened(value_of(objective, costs[row][point.size() - 1])));
        if (!room.admits(point)) break;
        points.push_back(std::move(point));
    }
    return points;
}

/// By id, `{"design", "picture"}` or `{"design", "report"}`, for as many trials as room and time allow.
inline json::object trial_details(const RunExcerpt& excerpt, const std::unordered_set<std::size_t>& front,
                                  const ReportOptions& options) {
    using namespace std::chrono_literals;
    const auto began = std::chrono::steady_clock::now();
    json::object details;
    Allowance room{ReportRoom::details};
    bool drawing = options.draw != nullptr;
    for (const ShownTrial& trial : excerpt.trials) {
        json::object detail;
        const json::value report = trial.report.empty() ? json::value{} : parse_json(trial.report);
        if (drawing && !trial.design.empty() && !trial.outcome.metrics.empty() &&
            std::chrono::steady_clock::now() - began < (front.contains(trial.id) ? 1000ms : 150ms)) {
            json::value picture = options.draw(parse_json(trial.design), trial.outcome.metrics, report);
            shorten_numbers(picture);
            drawing = room.admits(picture);
            if (drawing && !picture.as_object().empty()) detail["picture"] = std::move(picture);
        }
        if (detail.empty() && !report.is_null() && room.admits(report)) detail["report"] = report;
        const bool wanted = !detail.empty() || details.size() < 100;
        if (wanted && !trial.design.empty() && room.admits(json::value(trial.design)))
            detail["design"] = trial.design;
        if (!detail.empty()) details[concat(trial.id)] = std::move(detail);
    }
    return details;
}

}  // namespace dsekit::detail

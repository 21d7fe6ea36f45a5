#pragma once

#include <dsekit/io/csv_writer.hpp>
#include <dsekit/io/flat_design.hpp>
#include <dsekit/io/stored_run.hpp>

#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <ostream>
#include <span>

namespace dsekit {

/// The columns of a table of trials that are neither parameters nor metrics. A parameter with one of these
/// names is written "design.NAME", and a metric with a name that is already used "metrics.NAME".
inline constexpr std::array<std::string_view, 5> trial_columns{"trial", "status", "origin", "reason",
                                                               "rationale"};

inline bool is_trial_column(std::string_view name) {
    return std::ranges::find(trial_columns, name) != trial_columns.end();
}

inline void write_cell(CsvWriter& csv, const Value& value) {
    if (const auto* real = std::get_if<double>(&value.variant())) {
        csv.cell(*real);
    } else {
        csv.cell(value.text());
    }
}

/// One line for each of the trials: `{"trial", "design", "status", "metrics", "reason", "origin",
/// "rationale"}`.
inline void export_jsonl(const StoredRun& run, std::span<const std::size_t> ids, std::ostream& out) {
    run.for_each_design(ids, [&](const StoredTrial& trial, const json::value& design) {
        json::object rest =
            outcome_to_json(trial.outcome.status, trial.outcome.metrics, trial.outcome.reason);
        rest["origin"] = trial.origin;
        rest["rationale"] = trial.rationale;
        out << concat(R"({"trial":)", trial.id, R"(,"design":)", to_text(design), ',',
                      to_text(std::move(rest)).substr(1), '\n');
    });
}

/// One row for each of the trials, with a column for each slot and each metric. `metrics` adds columns for
/// those that no trial has yet.
inline void export_csv(const StoredRun& run, std::span<const std::size_t> ids, std::ostream& out,
                       std::vector<std::string> metrics = {}) {
    const auto add_metric = [&](const std::string& name) {
        if (std::ranges::find(metrics, name) == metrics.end()) metrics.push_back(name);
    };
    for (const StoredTrial& trial : run.trials()) {
        for (const auto& metric : trial.outcome.metrics) add_metric(metric.first);
    }
    for (const Objective& objective : run.objectives()) add_metric(objective.metric);
    const auto paths = run.parameters();

    CsvWriter csv;
    csv.cell("trial");
    for (const auto& path : paths) csv.cell(is_trial_column(path) ? "design." + path : path);
    for (const auto& name : metrics)
        csv.cell(is_trial_column(name) || std::ranges::count(paths, name) > 0 ? "metrics." + name : name);
    csv.cells(std::span{trial_columns}.subspan(1)).end_row();

    boost::unordered_flat_map<std::string, std::size_t> column_of;
    for (const auto& path : paths) column_of.emplace(path, column_of.size());
    std::vector<Value> cells;
    run.for_each_design(ids, [&](const StoredTrial& trial, const json::value& design) {
        cells.assign(paths.size(), "");
        std::string root;
        for_each_scalar(design, root, [&](const std::string& path, Value value) {
            if (const auto column = column_of.find(path); column != column_of.end())
                cells[column->second] = std::move(value);
        });
        csv.cell(trial.id);
        for (const Value& cell : cells) write_cell(csv, cell);
        for (const auto& name : metrics) csv.cell(trial.outcome.metrics.find(name).value_or(NAN));
        csv.row(name_of(trial.outcome.status), trial.origin, trial.outcome.reason, trial.rationale);
        out << csv.take();
    });
    out << csv.take();
}

}  // namespace dsekit

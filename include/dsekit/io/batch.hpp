#pragma once

// Batch mode, for flows that dsekit cannot launch: pending designs go out as a table, and come back filled
// in.

#include <dsekit/io/result_table.hpp>
#include <dsekit/search/study.hpp>

#include <filesystem>
#include <map>

namespace dsekit {

namespace detail {

/// Throws InputError if the row gives another design than its trial's, as it does after sorting only some
/// columns. Reals may have lost digits in a spreadsheet.
inline void require_same_design(const ResultTable& results, const Table::Row& row, const Schema& schema,
                                const Trial& trial) {
    for (const auto& [path, given] : results.design(row)) {
        const Slot& slot = schema.at(path);
        const double asked = trial.point[slot.index];
        if (!is_active(asked) || given == slot.value(asked)) continue;
        if (!slot.discrete() &&
            std::abs(given.number().value_or(NAN) - asked) <= 1e-3 * (slot.high() - slot.low()))
            continue;
        throw row.error("trial ", trial.id, " has ", path, " = ", slot.value(asked).quoted(), ", not ",
                        given.quoted());
    }
}

inline bool agrees(const Trial& trial, const Outcome& outcome) {
    return std::ranges::all_of(outcome.metrics, [&](const Metrics::Entry& metric) {
        const auto known = trial.metrics.find(metric.first);
        return known &&
               (*known == metric.second || std::abs(*known - metric.second) <= 1e-9 * std::abs(*known));
    });
}

}  // namespace detail

/// Tells `study` the results in a table that has a `trial` column and a column for each of the `required`
/// metrics, and returns how many were new. Rows left blank stay pending, and rows told before are passed
/// over. Throws InputError, having told nothing, for a row that is faulty or contradicts an earlier result.
template <DesignSpace Space, Optimizer Policy>
std::size_t tell_from_table(Study<Space, Policy>& study, const std::filesystem::path& path,
                            std::span<const std::string> required) {
    const Schema& schema = study.space().schema();
    const ResultTable results{read_table(path), schema, required};
    const std::size_t trial_column =
        results.trial_column() ? *results.trial_column() : results.table().column("trial");
    std::map<std::size_t, Outcome> outcomes;
    for (const Table::Row row : results.table().rows()) {
        const auto id = static_cast<std::size_t>(row.integer(trial_column));
        if (id >= study.trials().size())
            throw row.error("trial ", row.text(trial_column), " was never asked for");
        const Trial& trial = study.trials()[id];
        detail::require_same_design(results, row, schema, trial);
        Outcome outcome = results.outcome(row);
        if (outcome.status == Status::pending) continue;
        if (trial.status != Status::pending) {
            if (!detail::agrees(trial, outcome)) throw row.error("trial ", id, " already has another result");
        } else if (!outcomes.emplace(id, std::move(outcome)).second) {
            throw row.error("trial ", id, " has two rows");
        }
    }
    for (auto& [id, outcome] : outcomes) study.tell(id, std::move(outcome));
    return outcomes.size();
}

}  // namespace dsekit

#pragma once

#include <dsekit/io/export.hpp>
#include <dsekit/io/table.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <optional>
#include <vector>

namespace dsekit {

/// A table whose rows are designs of a schema with their results: an export, a filled-in batch, or a user's
/// own. Every named column that is not a parameter, and holds a number somewhere, is a metric.
class ResultTable {
public:
    /// `required` names the metrics that must have a column, whose cells must be numbers or empty.
    ResultTable(Table table, const Schema& schema, std::span<const std::string> required)
        : table_{std::move(table)}, schema_{&schema} {
        std::vector<bool> used(table_.columns().size());
        const auto take = [&](std::string_view name) {
            auto column = table_.find_column(name);
            if (!column || used[*column]) return std::optional<std::size_t>{};
            used[*column] = true;
            return column;
        };
        const auto take_either = [&](std::string_view prefix, std::string_view name) {
            const auto prefixed = take(concat(prefix, name));
            return prefixed ? prefixed : take(name);
        };
        for (const Slot& slot : schema) slot_columns_.push_back(take_either("design.", slot.path));
        for (const std::string& name : required) {
            const auto column = take_either("metrics.", name);
            metrics_.push_back({name, column ? *column : table_.column(name), true});
        }
        trial_ = take("trial");
        status_ = take("status");
        reason_ = take("reason");
        take("origin");
        take("rationale");
        for (std::size_t column = 0; column < used.size(); ++column) {
            const std::string& name = table_.columns()[column];
            if (!used[column] && !name.empty())
                metrics_.push_back({name.starts_with("metrics.") ? name.substr(8) : name, column, false});
        }
    }

    const Table& table() const { return table_; }
    std::optional<std::size_t> trial_column() const { return trial_; }

    /// The values that the row gives, by path.
    FlatDesign design(const Table::Row& row) const {
        FlatDesign design;
        for (const Slot& slot : *schema_) {
            const auto column = slot_columns_[slot.index];
            if (column && !row.text(*column).empty())
                design.emplace(slot.path, cell_value(slot, row, *column));
        }
        return design;
    }

    /// The status is the row's own, if it has one of dsekit's. Any other word, or a required metric that is
    /// missing, makes it failed. A row with no result is pending, unless its status says that it has ended.
    Outcome outcome(const Table::Row& row) const {
        Outcome outcome{.reason = std::string{reason_ ? row.text(*reason_) : ""}};
        std::string lacking;
        for (const auto& [name, column, required] : metrics_) {
            const auto number = required ? row.optional_number(column) : row.to_number(column);
            if (number) outcome.metrics.set(name, *number);
            if (!number && required) lacking = name;
        }
        const std::string word = status_ ? folded_name(row.text(*status_)) : "";
        const bool under_way = std::ranges::count(words_for_under_way, word) > 0;
        const bool stated = !word.empty() && word != "pending" && !under_way;
        if (!stated && !has_result(row)) return {.status = Status::pending};
        if (under_way) throw row.error("the row has results, but its status is '", row.text(*status_), "'");
        if (stated && word != "ok") {
            const bool known = std::ranges::count(status_names, word) > 0;
            if (!known && lacking.empty()) throw row.mismatch(*status_, "ok, infeasible, failed or timeout");
            outcome.status = known ? status_named(word) : Status::failed;
            if (!known && outcome.reason.empty()) outcome.reason = row.text(*status_);
        } else if (!lacking.empty()) {
            outcome.status = Status::failed;
            if (outcome.reason.empty()) outcome.reason = "no value for " + lacking;
        }
        return outcome;
    }

private:
    static constexpr std::array<std::string_view, 5> words_for_under_way{"queued", "submitted", "waiting",
                                                                         "running", "inprogress"};

    struct MetricColumn {
        std::string name;
        std::size_t column;
        bool required;
    };

    /// Other columns may hold remarks or job numbers, so the required metrics decide, if there are any.
    bool has_result(const Table::Row& row) const {
        return std::ranges::any_of(metrics_, [&](const MetricColumn& metric) {
            if (row.text(metric.column).empty()) return false;
            if (metrics_.front().required) return metric.required;
            return row.is_missing(metric.column) || row.to_number(metric.column).has_value();
        });
    }

    /// A cell is a name if the slot has that name, in any letter case, and otherwise a number if it is one.
    static Value cell_value(const Slot& slot, const Table::Row& row, std::size_t column) {
        const std::string_view text = row.text(column);
        if (slot.find(text)) return text;
        if (const auto number = row.to_number(column)) return *number;
        if (slot.kind() == Kind::integer || slot.kind() == Kind::real) throw row.mismatch(column, "a number");
        for (std::size_t level = 0; level < slot.levels(); ++level) {
            Value value = slot.value(static_cast<double>(level));
            if (boost::algorithm::iequals(value.text(), text)) return value;
        }
        return text;
    }

    Table table_;
    const Schema* schema_;
    std::vector<std::optional<std::size_t>> slot_columns_;
    std::vector<MetricColumn> metrics_;
    std::optional<std::size_t> trial_;
    std::optional<std::size_t> status_;
    std::optional<std::size_t> reason_;
};

/// The metrics of the objectives.
inline std::vector<std::string> metric_names(std::span<const Objective> objectives) {
    std::vector<std::string> names(objectives.size());
    std::ranges::transform(objectives, names.begin(), &Objective::metric);
    return names;
}

}  // namespace dsekit

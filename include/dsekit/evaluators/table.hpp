#pragma once

#include <dsekit/evaluators/detail/table_columns.hpp>
#include <dsekit/io/table.hpp>
#include <dsekit/search/evaluation.hpp>
#include <dsekit/space/flat_space.hpp>

#include <memory>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

namespace dsekit {

struct TableOptions {
    /// The columns that describe a design.
    std::vector<std::string> parameters{};
    /// The columns that objectives and limits need. A row with an empty cell in one is a failed design. If
    /// there are none, every other column of numbers is needed; otherwise those are reported where they are
    /// filled.
    std::vector<std::string> metrics{};
};

namespace detail {

/// The metrics of a table's rows.
class MeasuredRows {
public:
    MeasuredRows(std::span<const Table> tables, const TableOptions& options) {
        std::vector<TableColumn> taken;
        taken.reserve(tables[0].columns().size());
        for (const std::string& name : options.parameters) taken.push_back(find_table_column(tables, name));
        for (const std::string& name : options.metrics) {
            const TableColumn column = find_table_column(tables, name);
            if (std::ranges::find(names_, name) == names_.end()) add_metric(column);
            taken.push_back(column);
        }
        needed_ = names_.size();
        std::vector<TableColumn> remarks;
        for (const Table& table : tables) {
            for (std::size_t index = 0; index < table.columns().size(); ++index) {
                const TableColumn column{&table, index, table.columns()[index]};
                const auto clashes = [&](const TableColumn& other) {
                    return other.is(column) || other.name == column.name;
                };
                if (column.name.empty() || std::ranges::any_of(taken, clashes)) continue;
                holds_numbers(column) ? add_metric(column) : remarks.push_back(column);
                taken.push_back(column);
            }
        }
        if (names_.empty()) throw tables[0].error("no column besides the parameters holds numbers");
        if (needed_ == 0) needed_ = names_.size();
        explain_failures(tables[0], remarks);
    }

    const std::vector<std::string>& names() const { return names_; }

    bool agree(std::size_t row, std::size_t other) const {
        return std::ranges::all_of(std::span{values_}.first(needed_), [&](const auto& column) {
            return same_coordinate(column[row], column[other]);
        });
    }

    Evaluation<> operator[](std::size_t row) const {
        if (const auto failure = failures_.find(row); failure != failures_.end())
            return Evaluation<>::failed(failure->second);
        Evaluation<> evaluation;
        for (std::size_t metric = 0; metric < names_.size(); ++metric) {
            if (std::isfinite(values_[metric][row]))
                evaluation.metrics.set(names_[metric], values_[metric][row]);
        }
        return evaluation;
    }

private:
    static bool holds_numbers(const TableColumn& column) {
        const auto missing = [&](const Table::Row& row) { return row.is_missing(column.index); };
        const auto numeric = [&](const Table::Row& row) {
            return missing(row) || row.to_number(column.index);
        };
        return std::ranges::all_of(column.table->rows(), numeric) &&
               !std::ranges::all_of(column.table->rows(), missing);
    }

    void add_metric(const TableColumn& column) {
        names_.push_back(column.name);
        std::vector<double>& values = values_.emplace_back();
        for (const Table::Row row : column.table->rows())
            values.push_back(row.optional_number(column.index).value_or(NAN));
        if (std::ranges::none_of(values, is_active))
            throw column.table->error("the column '", column.name, "' has no values");
    }

    /// The columns of text, such as a status, often say why a row is empty.
    void explain_failures(const Table& table, const std::vector<TableColumn>& remarks) {
        for (std::size_t row = 0; row < table.size(); ++row) {
            std::size_t metric = 0;
            while (metric < needed_ && std::isfinite(values_[metric][row])) ++metric;
            if (metric == needed_) continue;
            std::string& reason = failures_[row] =
                concat("line ", table[row].line(), " of the table has no ",
                       std::isnan(values_[metric][row]) ? "" : "finite ", names_[metric]);
            for (const TableColumn& remark : remarks) {
                const std::string_view text = (*remark.table)[row].text(remark.index);
                if (!text.empty()) reason += concat("; ", remark.name, ": ", text);
            }
        }
    }

    std::vector<std::string> names_;
    std::vector<std::vector<double>> values_;  ///< By metric, then row; NaN where missing.
    std::size_t needed_ = 0;                   ///< How many of the first metrics a design must have.
    std::unordered_map<std::size_t, std::string> failures_;
};

}  // namespace detail

/// Evaluates a design by looking it up in a table of measured ones. Its space is exactly the table's rows.
/// Copies share the data.
class TableEvaluator {
public:
    /// Several tables stand side by side: row i of each belongs to the same design. Throws InputError for an
    /// unknown column, a cell that is not a number, or a design that is listed twice with different results.
    TableEvaluator(std::span<const Table> tables, const TableOptions& options)
        : data_{std::make_shared<const Data>(checked(tables), options)} {}

    TableEvaluator(const Table& table, const TableOptions& options) : TableEvaluator{{&table, 1}, options} {}

    const FlatSpace& space() const { return data_->space; }
    /// The needed metrics, then the other columns of numbers.
    const std::vector<std::string>& metrics() const { return data_->measured.names(); }

    Evaluation<> operator()(const Point& point) const {
        const auto position = data_->listing->position_of(point);
        return position ? data_->measured[data_->rows[*position]]
                        : Evaluation<>::failed("the design is not a row of the table");
    }

private:
    using Columns = std::vector<detail::ParameterColumn>;

    struct Data {
        detail::MeasuredRows measured;
        FlatSpace space;
        std::shared_ptr<Listing> listing = std::make_shared<Listing>();
        std::vector<std::size_t> rows;  ///< Of each listed design.

        Data(std::span<const Table> tables, const TableOptions& options)
            : Data{tables, options, parameter_columns(tables, options)} {}

        Data(std::span<const Table> tables, const TableOptions& options, const Columns& columns)
            : measured{tables, options}, space{schema_of(columns)} {
            const Table& table = tables[0];
            for (std::size_t row = 0; row < table.size(); ++row) {
                Point design(columns.size());
                for (std::size_t slot = 0; slot < columns.size(); ++slot)
                    design[slot] = columns[slot].coordinate(row);
                const std::size_t position = listing->add(std::move(design));
                if (position == rows.size()) {
                    rows.push_back(row);
                } else if (!measured.agree(rows[position], row)) {
                    throw table[row].error(
                        "the same design as on line ", table[rows[position]].line(),
                        ", with other results; keep one, or add the parameter that tells them apart");
                }
            }
            space.restrict_to_listing(listing, "the design is a row of the table");
        }
    };

    static std::span<const Table> checked(std::span<const Table> tables) {
        if (tables.empty()) throw InputError{"there must be at least one table"};
        for (const Table& table : tables) {
            if (table.empty()) throw table.error("there are no rows below the header");
            if (table.size() == tables[0].size()) continue;
            throw table.error(table.size(), " rows, but ", tables[0].source(), " has ", tables[0].size());
        }
        return tables;
    }

    static Columns parameter_columns(std::span<const Table> tables, const TableOptions& options) {
        Columns columns;
        columns.reserve(options.parameters.size());
        for (const std::string& name : options.parameters)
            columns.emplace_back(detail::find_table_column(tables, name));
        return columns;
    }

    static Schema schema_of(std::span<const detail::ParameterColumn> columns) {
        std::vector<Parameter> parameters;
        for (std::size_t i = 0; i < columns.size(); ++i)
            parameters.push_back(columns[i].parameter(columns.first(i)));
        return Schema{std::move(parameters)};
    }

    std::shared_ptr<const Data> data_;
};

}  // namespace dsekit

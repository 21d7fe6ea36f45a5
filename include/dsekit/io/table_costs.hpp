#pragma once

#include <dsekit/io/table.hpp>
#include <dsekit/pareto/cost_matrix.hpp>

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

namespace dsekit {

struct CostColumns {
    std::vector<std::string> objectives{};  ///< In order. If there are none, every named column of numbers.
    std::vector<std::string> maximized{};   ///< Those of them in which more is better.
};

/// Any table of results, as costs to minimise.
class TableCosts {
public:
    /// Throws InputError for an unknown column, or text among a column's numbers.
    TableCosts(const Table& table, const CostColumns& wanted)
        : columns_{chosen_columns(table, wanted)}, signs_(columns_.size(), 1), costs_{columns_.size()} {
        for (const std::string& name : wanted.maximized) {
            const auto found = std::ranges::find(columns_, table.column(name));
            if (found == columns_.end())
                throw table.error("the column '", name, "' is to be maximised, but is not an objective");
            signs_[static_cast<std::size_t>(found - columns_.begin())] = -1;
        }
        std::vector<double> point(columns_.size());
        for (std::size_t row = 0; row < table.size(); ++row) {
            for (std::size_t k = 0; k < point.size(); ++k)
                point[k] = signs_[k] * table[row].optional_number(columns_[k]).value_or(NAN);
            if (!std::ranges::all_of(point, [](double cost) { return std::isfinite(cost); })) continue;
            costs_.push_back(point);
            rows_.push_back(row);
        }
    }

    /// The table's column for each objective.
    const std::vector<std::size_t>& columns() const { return columns_; }
    bool maximizes(std::size_t objective) const { return signs_[objective] < 0; }
    /// Of the rows that have a finite number for every objective. Maximised ones are negated.
    const CostMatrix& costs() const { return costs_; }
    /// The table's row for each row of costs().
    const std::vector<std::size_t>& rows() const { return rows_; }

    /// Turns a point in the table's own terms into costs, or costs back.
    std::vector<double> converted(std::vector<double> point) const {
        for (std::size_t k = 0; k < std::min(point.size(), signs_.size()); ++k) point[k] *= signs_[k];
        return point;
    }

    /// A reference for hypervolume, as costs: beyond the worst of each objective by a tenth of its range, or
    /// by 1 if it has none.
    std::vector<double> default_reference() const {
        std::vector<double> reference(columns_.size(), 1);
        for (std::size_t k = 0; k < reference.size() && !costs_.empty(); ++k) {
            const auto cost_of = [&](std::size_t row) { return costs_[row][k]; };
            const auto [best, worst] = std::ranges::minmax(std::views::iota(std::size_t{0}, costs_.size()) |
                                                           std::views::transform(cost_of));
            reference[k] = worst + (worst > best ? (worst - best) / 10 : 1);
        }
        return reference;
    }

    /// The other columns whose first cell is a number with a unit, such as "5 ms", "50%" or "$5".
    std::vector<std::size_t> columns_with_units(const Table& table) const {
        std::vector<std::size_t> found;
        for (std::size_t column = 0; !table.empty() && column < table.columns().size(); ++column) {
            const std::string_view cell = trimmed(table[0].text(column), " $");
            const std::size_t unit = cell.find_first_not_of("0123456789.,- ");
            const bool has_unit = unit == std::string_view::npos
                                      ? table[0].text(column).find('$') != std::string_view::npos
                                      : detail::looks_numeric(cell.substr(0, unit));
            if (has_unit && std::ranges::count(columns_, column) == 0) found.push_back(column);
        }
        return found;
    }

private:
    /// Half is enough, so that a mistyped cell is reported instead of turning its column into labels.
    static bool holds_numbers(const Table& table, std::size_t column) {
        std::size_t numbers = 0;
        std::size_t others = 0;
        for (const Table::Row row : table.rows()) {
            if (!row.is_missing(column)) ++(row.to_number(column) ? numbers : others);
        }
        return table.empty() || (numbers > 0 && numbers >= others);
    }

    static std::vector<std::size_t> chosen_columns(const Table& table, const CostColumns& wanted) {
        std::vector<std::size_t> columns;
        for (const std::string& name : wanted.objectives) {
            if (std::ranges::count(columns, table.column(name)) > 0)
                throw InputError{"the objective '", name, "' is given twice"};
            columns.push_back(table.column(name));
        }
        for (std::size_t column = 0; wanted.objectives.empty() && column < table.columns().size(); ++column) {
            if (!table.columns()[column].empty() && holds_numbers(table, column)) columns.push_back(column);
        }
        if (columns.empty()) throw table.error("no column holds numbers");
        return columns;
    }

    std::vector<std::size_t> columns_;
    std::vector<double> signs_;
    CostMatrix costs_;
    std::vector<std::size_t> rows_;
};

}  // namespace dsekit

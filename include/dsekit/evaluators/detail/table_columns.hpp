#pragma once

#include <dsekit/io/table.hpp>
#include <dsekit/space/formula.hpp>
#include <dsekit/space/parameter.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace dsekit::detail {

/// A column of one of several tables that stand side by side.
struct TableColumn {
    const Table* table;
    std::size_t index;
    std::string name;

    bool is(const TableColumn& other) const { return table == other.table && index == other.index; }
};

/// The column keeps `name`, however the header spells it. Throws InputError unless exactly one table has it.
inline TableColumn find_table_column(std::span<const Table> tables, const std::string& name) {
    std::optional<TableColumn> found;
    std::vector<std::string> known;
    for (const Table& table : tables) {
        known.insert(known.end(), table.columns().begin(), table.columns().end());
        const auto index = table.find_column(name);
        if (index && found) throw table.error("the column '", name, "' is also in ", found->table->source());
        if (index) found = {&table, *index, name};
    }
    if (found) return *found;
    throw InputError{listed(tables, &Table::source), ": ", unknown("column", name, known).what()};
}

/// The parameter that a column holds: numbers are ordered, true and false are truth values, and other text is
/// a choice.
class ParameterColumn {
public:
    explicit ParameterColumn(TableColumn column) : column_{std::move(column)} {
        std::map<Cell, std::vector<std::size_t>> rows_with;
        for (std::size_t row = 0; row < column_.table->size(); ++row) rows_with[cell(row)].push_back(row);
        rows_with.erase(std::string_view{});
        if (rows_with.empty()) throw column_.table->error("the column '", column_.name, "' has no values");
        drop_missing_numbers(rows_with);
        coordinates_.assign(column_.table->size(), inactive);
        for (const auto& [content, rows] : rows_with) {
            for (const std::size_t row : rows) coordinates_[row] = static_cast<double>(values_.size());
            values_.push_back(std::visit([](const auto& held) { return value_of(held); }, content));
        }
        ordered_ = std::holds_alternative<double>(rows_with.rbegin()->first);
    }

    /// Inactive for an empty cell.
    double coordinate(std::size_t row) const { return coordinates_[row]; }

    /// With empty cells, it applies under those values of an `earlier` parameter that go with the filled
    /// ones.
    Parameter parameter(std::span<const ParameterColumn> earlier) const {
        Parameter declared =
            Parameter::scalar(column_.name, ordered_ ? Range::ordinal(values_) : Range::choice(values_));
        const auto gap = std::ranges::find_if_not(coordinates_, is_active);
        if (gap == coordinates_.end()) return declared;
        for (const ParameterColumn& parent : earlier) {
            if (auto values = parent.values_that_fill(*this))
                return std::move(declared).when(Condition::one_of(parent.column_.name, *values));
        }
        throw(*column_.table)[static_cast<std::size_t>(gap - coordinates_.begin())].mismatch(
            column_.index, "a parameter's value");
    }

private:
    using Cell = std::variant<double, bool, std::string_view>;

    static Value value_of(double number) {
        return std::abs(number) < 0x1p53 && is_whole(number) ? Value{static_cast<std::int64_t>(number)}
                                                             : Value{number};
    }
    static Value value_of(bool truth) { return truth; }
    static Value value_of(std::string_view text) { return text; }

    Cell cell(std::size_t row) const {
        const Table::Row cells = (*column_.table)[row];
        if (const auto number = cells.to_number(column_.index); number && std::isfinite(*number))
            return *number;
        const std::string_view text = cells.text(column_.index);
        if (text == "true" || text == "True" || text == "TRUE") return true;
        if (text == "false" || text == "False" || text == "FALSE") return false;
        return text;
    }

    /// Among numbers, a word such as "auto" is one more value, N/A is an empty cell, and "about 3" or #REF!
    /// is a slip.
    void drop_missing_numbers(std::map<Cell, std::vector<std::size_t>>& rows_with) const {
        std::size_t numbers = 0;
        for (const auto& [content, rows] : rows_with)
            numbers += std::holds_alternative<double>(content) ? rows.size() : 0;
        if (2 * numbers <= column_.table->size()) return;
        std::erase_if(rows_with, [&](const auto& entry) {
            const Table::Row row = (*column_.table)[entry.second.front()];
            if (row.is_missing(column_.index)) return true;
            const auto* text = std::get_if<std::string_view>(&entry.first);
            const auto is_letter = [](char c) {
                return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_' || c == ' ';
            };
            if (text && !std::ranges::all_of(*text, is_letter)) throw row.mismatch(column_.index, "a number");
            return false;
        });
    }

    /// The values of this column beside which `child` is filled, if they alone decide that.
    std::optional<std::vector<Value>> values_that_fill(const ParameterColumn& child) const {
        std::map<double, bool> fills{{-1, false}};
        for (std::size_t row = 0; row < coordinates_.size(); ++row) {
            const bool filled = is_active(child.coordinate(row));
            if (fills.try_emplace(is_active(coordinate(row)) ? coordinate(row) : -1, filled).first->second !=
                filled)
                return std::nullopt;
        }
        std::vector<Value> values;
        for (const auto& [level, filled] : fills) {
            if (filled) values.push_back(values_[static_cast<std::size_t>(level)]);
        }
        return values;
    }

    TableColumn column_;
    std::vector<Value> values_;
    std::vector<double> coordinates_;
    bool ordered_ = false;
};

}  // namespace dsekit::detail

#pragma once

#include <dsekit/io/detail/table_header.hpp>
#include <dsekit/io/records.hpp>

#include <boost/locale/utf.hpp>

#include <cmath>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <vector>

namespace dsekit {

/// `name` without what people vary when they type one: letter case, Western European accents, spaces, '_',
/// '-' and '#'. Two names that fold alike are the same name.
inline std::string folded_name(std::string_view name) {
    // The letters from U+00C0 to U+00FF, with '.' where there is no plain one.
    constexpr std::string_view plain = "aaaaaa.ceeeeiiii.nooooo.ouuuuy..aaaaaa.ceeeeiiii.nooooo.ouuuuy.y";
    std::string folded;
    for (const auto* next = name.begin(); next != name.end();) {
        const auto* const start = next;
        const auto letter = boost::locale::utf::utf_traits<char>::decode(next, name.end());
        const bool accent = letter >= 0x300 && letter < 0x370;
        if (accent || std::u32string_view{U" _-#\r\n\u00A0"}.find(letter) != std::u32string_view::npos)
            continue;
        if (letter >= 'A' && letter <= 'Z') {
            folded += static_cast<char>(letter - 'A' + 'a');
        } else if (letter >= 0xC0 && letter <= 0xFF && plain[letter - 0xC0] != '.') {
            folded += plain[letter - 0xC0];
        } else {
            folded.append(start, next);
        }
    }
    return folded;
}

/// As many as a spreadsheet has.
inline constexpr std::size_t max_table_columns = 16'384;
/// Rows times columns, filled or not.
inline constexpr std::size_t max_table_cells = 250'000'000;

/// A delimited text file with named columns, read as people and spreadsheets save it (see Records). Titles
/// above the header, repeats of it and comment lines are passed over. Every error names the file, and the
/// line if there is one.
class Table {
public:
    /// One row of data. It refers to its Table, which must stay where it is.
    class Row {
    public:
        Row(const Table& table, Records::Record record) : table_{&table}, record_{record} {}

        std::size_t line() const { return record_.line(); }
        std::string_view text(std::size_t column) const { return record_[column]; }

        /// Whether the cell is empty, or says NaN, NA, N/A, #N/A or null.
        bool is_missing(std::size_t column) const {
            const std::string_view cell = trimmed(text(column), " ");
            if (cell.empty()) return true;
            if (cell.size() > 4 || cell.find_first_of("nN") > 1) return false;
            const std::string word = folded_name(cell);
            return word == "nan" || word == "na" || word == "n/a" || word == "null";
        }

        /// The number in the cell, which may be infinite, or nothing if it is missing or holds other text.
        std::optional<double> to_number(std::size_t column) const {
            const auto number = record_.to_number(column);
            return number && !std::isnan(*number) ? number : std::nullopt;
        }

        /// As to_number(), but throws InputError for other text.
        std::optional<double> optional_number(std::size_t column) const {
            const auto number = to_number(column);
            if (!number && !is_missing(column)) throw mismatch(column, "a number");
            return number;
        }

        /// Throws InputError unless the cell holds a finite number.
        double number(std::size_t column) const {
            const auto number = to_number(column);
            if (!number || std::isinf(*number)) throw mismatch(column, "a number");
            return *number;
        }

        /// A whole number, also if written as 64.0 or 1e3.
        std::int64_t integer(std::size_t column) const {
            const double value = to_number(column).value_or(NAN);
            if (value != std::floor(value) || std::abs(value) > 0x1p53)
                throw mismatch(column, "a whole number");
            return static_cast<std::int64_t>(value);
        }

        /// An error whose message starts with the file and the line.
        template <Printable... Pieces>
        InputError error(const Pieces&... pieces) const {
            return record_.error(pieces...);
        }

        /// The error for a cell that does not hold what is `wanted`.
        InputError mismatch(std::size_t column, std::string_view wanted) const {
            const bool heading =
                line() == (*table_)[0].line() && detail::count_cells(record_, detail::looks_numeric) == 0;
            return error("expected ", wanted, " in column '", table_->columns()[column], "', found ",
                         text(column).empty() ? "an empty cell" : concat("'", text(column), "'"),
                         heading ? "; if this line holds units or more headings, delete it, and if it is the "
                                   "header, the title above it"
                                 : "");
        }

    private:
        const Table* table_;
        Records::Record record_;
    };

    /// Throws InputError if there is no header, a row has more cells than it, or the table is too large.
    explicit Table(Records records) : records_{std::move(records)} {
        const std::size_t header = detail::find_header(records_);
        const Records::Record names = records_[header];
        if (names.size() > max_table_columns)
            throw names.error(names.size(), " columns; a table has at most ", max_table_columns);
        for (std::size_t cell = 0; cell < names.size(); ++cell) {
            columns_.emplace_back(names[cell]);
            folded_columns_.push_back(folded_name(names[cell]));
        }
        for (std::size_t index = header + 1; index < records_.size(); ++index) {
            const Records::Record record = records_[index];
            if (record.is_comment() || detail::repeats_header(record, names)) continue;
            if (record.size() > names.size()) {
                throw record.error(
                    record.size(), " cells, but the header on line ", names.line(), " has ", names.size(),
                    "; name every column, and put quotes round a cell that holds the separator");
            }
            rows_.push_back(static_cast<std::uint32_t>(index));
        }
        if (!empty() && detail::has_other_separator(names, records_[rows_[0]]))
            throw names.error("the columns must be separated by commas, semicolons or tabs");
        if (size() * columns_.size() > max_table_cells) {
            throw error(size(), " rows of ", columns_.size(), " columns; a table has at most ",
                        max_table_cells, " cells");
        }
    }

    /// `source` names the text in errors.
    Table(std::string text, std::string source) : Table{Records{std::move(text), std::move(source)}} {}

    const std::string& source() const { return records_.source(); }
    /// As written. One may be empty, as above a data frame's index.
    const std::vector<std::string>& columns() const { return columns_; }
    std::size_t size() const { return rows_.size(); }
    bool empty() const { return rows_.empty(); }
    Row operator[](std::size_t row) const { return {*this, records_[rows_[row]]}; }

    auto rows() const& {
        return rows_ |
               std::views::transform([this](std::size_t index) { return Row{*this, records_[index]}; });
    }
    void rows() && = delete;

    /// The column with exactly this name, or else with the same folded_name. Throws InputError if two have.
    std::optional<std::size_t> find_column(std::string_view name) const {
        const bool exact = std::ranges::find(columns_, name) != columns_.end();
        const std::string folded = folded_name(name);
        std::optional<std::size_t> found;
        for (std::size_t index = 0; index < columns_.size(); ++index) {
            if (exact ? columns_[index] != name : folded_columns_[index] != folded) continue;
            if (found)
                throw error("columns ", *found + 1, " and ", index + 1, " are both named '", name, "'");
            found = index;
        }
        return found;
    }

    /// As find_column(), but throws InputError, with the nearest name, if there is none.
    std::size_t column(std::string_view name) const {
        if (const auto found = find_column(name)) return *found;
        throw error(unknown("column", name, columns_).what());
    }

    /// An error whose message starts with the file.
    template <Printable... Pieces>
    InputError error(const Pieces&... pieces) const {
        return records_.error(pieces...);
    }

private:
    Records records_;
    std::vector<std::string> columns_;
    std::vector<std::string> folded_columns_;
    std::vector<std::uint32_t> rows_;  ///< The record of each.
};

inline Table read_table(const std::filesystem::path& path) { return Table{read_records(path)}; }

}  // namespace dsekit

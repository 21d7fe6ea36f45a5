#pragma once

#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/io/detail/csv_scanner.hpp>
#include <dsekit/io/file.hpp>

#include <cstdint>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <vector>

namespace dsekit {

/// The lines of a delimited text file, cut into cells, with no header assumed: the level below Table, for
/// files whose rows differ in shape. It finds the separator (comma, semicolon or tab), and drops a byte-order
/// mark, padding, blank records, empty cells at the end of a record, and Markdown code fences.
class Records {
public:
    /// One record. It refers to its Records, which must stay where it is.
    class Record {
    public:
        Record(const Records& file, std::size_t index) : file_{&file}, index_{index} {}

        /// Where it starts, counting from 1.
        std::size_t line() const { return file_->starts_[index_].line; }
        /// At least 1.
        std::size_t size() const { return file_->starts_[index_ + 1].cell - file_->starts_[index_].cell; }
        /// Whether the line starts with "# ".
        bool is_comment() const { return file_->starts_[index_].is_comment; }

        /// Empty beyond the last cell.
        std::string_view operator[](std::size_t cell) const {
            return cell < size() ? file_->text_of(file_->cells_[file_->starts_[index_].cell + cell]) : "";
        }

        /// The number in a cell, which may be NaN or infinite, or nothing if it holds none. Throws InputError
        /// for one such as 1,234 if the rest of the file does not show what its mark means.
        std::optional<double> to_number(std::size_t cell) const {
            // Quotes keep a cell's padding, which is part of a text but not of a number.
            const std::string_view text = trimmed((*this)[cell], " ");
            if (file_->may_have_decimal_commas_ && detail::reads_two_ways(text)) return settle(text);
            if (const auto number = detail::plain_number(text)) return number;
            if (const auto number = detail::local_number(text, '.')) return number;
            return detail::local_number(text, ',');
        }

        /// An error whose message starts with the file and the line.
        template <Printable... Pieces>
        InputError error(const Pieces&... pieces) const {
            return file_->error("line ", line(), ": ", pieces...);
        }

    private:
        std::optional<double> settle(std::string_view text) const {
            const auto decimal_mark = file_->marks_.settle(text[text.size() - 4], file_->separator_);
            if (decimal_mark) return detail::local_number(text, *decimal_mark);
            throw error("'", text, "' may be ", *detail::local_number(text, '.'), " or ",
                        *detail::local_number(text, ','),
                        "; remove the thousands separator, or add a 0 after the decimals");
        }

        const Records* file_;
        std::size_t index_;
    };

    /// `source` names the text in errors. Throws InputError for broken quoting, or text that is not UTF-8.
    Records(std::string text, std::string source) : text_{std::move(text)}, source_{std::move(source)} {
        within(source_, [this] { scan(); });
    }

    const std::string& source() const { return source_; }
    std::size_t size() const { return starts_.size() - 1; }
    Record operator[](std::size_t index) const { return {*this, index}; }

    auto all() const& {
        return std::views::iota(std::size_t{0}, size()) |
               std::views::transform([this](std::size_t index) { return (*this)[index]; });
    }
    void all() && = delete;

    /// An error whose message starts with the file.
    template <Printable... Pieces>
    InputError error(const Pieces&... pieces) const {
        return InputError{source_, ": ", pieces...};
    }

private:
    struct Cell {
        std::uint32_t offset;
        std::uint32_t size;
    };

    struct Start {
        std::uint32_t cell;
        std::uint32_t line;
        bool is_comment;
    };

    std::string_view text_of(Cell cell) const { return {text_.data() + cell.offset, cell.size}; }
    std::uint32_t cell_count() const { return static_cast<std::uint32_t>(cells_.size()); }

    void scan() {
        if (text_.size() >= UINT32_MAX) throw InputError{"a table must be smaller than 4 GiB"};
        const std::string_view body = without_bom(text_);
        detail::check_is_text(body);
        detail::CsvScanner scanner{text_, text_.size() - body.size()};
        separator_ = scanner.separator();
        while (!scanner.rest().empty()) {
            if (scanner.rest().starts_with("```")) {
                scanner.skip_line();
            } else {
                scan_record(scanner);
            }
        }
        starts_.push_back({cell_count(), 0, false});

        may_have_decimal_commas_ = separator_ != ',' || scanner.saw_quotes();
        if (!may_have_decimal_commas_) return;
        for (const Cell cell : cells_) marks_.observe(text_of(cell));
    }

    void scan_record(detail::CsvScanner& scanner) {
        const Start start{cell_count(), static_cast<std::uint32_t>(scanner.line()),
                          scanner.rest().starts_with("# ")};
        do {
            const std::string_view text = scanner.cell();
            cells_.push_back({static_cast<std::uint32_t>(text.data() - text_.data()),
                              static_cast<std::uint32_t>(text.size())});
        } while (scanner.end_cell());
        while (cells_.size() > start.cell && cells_.back().size == 0) cells_.pop_back();
        if (cells_.size() > start.cell) starts_.push_back(start);
    }

    std::string text_;
    std::string source_;
    std::vector<Cell> cells_;
    std::vector<Start> starts_;  ///< One for each record, and one for the end.
    char separator_ = ',';
    bool may_have_decimal_commas_ = false;
    detail::DecimalMarks marks_;
};

inline Records read_records(const std::filesystem::path& path) { return {read_file(path), path.string()}; }

}  // namespace dsekit

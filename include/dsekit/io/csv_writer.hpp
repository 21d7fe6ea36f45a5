#pragma once

#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/io/detail/csv_scanner.hpp>
#include <dsekit/support/text.hpp>

#include <cmath>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>

namespace dsekit {

/// Builds comma-separated text that Table reads back unchanged. Numbers are exact. Text that a spreadsheet
/// would run as a formula gets a leading apostrophe, which Table removes. Null bytes are dropped.
class CsvWriter {
public:
    CsvWriter& cell(std::string_view text) {
        if (text.find('\0') != std::string_view::npos) {
            std::string readable{text};
            std::erase(readable, '\0');
            return cell(readable);
        }
        start_cell();
        const bool quoted = needs_quotes(text);
        if (quoted) text_ += '"';
        if (detail::starts_like_formula(text) && !std::isfinite(detail::plain_number(text).value_or(NAN)))
            text_ += '\'';
        for (const char letter : text) text_.append(letter == '"' ? 2 : 1, letter);
        if (quoted) text_ += '"';
        return *this;
    }

    /// NaN is an empty cell.
    template <Number T>
    CsvWriter& cell(T number) {
        if (std::isinf(number)) return cell(concat(number));
        start_cell();
        if (!std::isnan(number)) append(text_, number);
        return *this;
    }

    template <std::ranges::input_range Items>
    CsvWriter& cells(const Items& items) {
        for (const auto& item : items) cell(item);
        return *this;
    }

    void end_row() {
        text_ += '\n';
        in_row_ = false;
    }

    template <Printable... Cells>
    void row(const Cells&... values) {
        (cell(values), ...);
        end_row();
    }

    /// Hands over the text written since the last call.
    std::string take() { return std::exchange(text_, {}); }

private:
    static bool needs_quotes(std::string_view text) {
        const auto at_an_end = [&](std::string_view mark) {
            return text.starts_with(mark) || text.ends_with(mark);
        };
        return text.find_first_of(",;\t\"\r\n") != std::string_view::npos || at_an_end(" ") ||
               at_an_end("\u00A0") || text.starts_with("# ") || text.starts_with("```") ||
               text.starts_with("sep=") || text.starts_with("\uFEFF");
    }

    void start_cell() {
        if (std::exchange(in_row_, true)) text_ += ',';
    }

    std::string text_;
    bool in_row_ = false;
};

}  // namespace dsekit

#pragma once

#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/support/error.hpp>

#include <boost/locale/utf.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

namespace dsekit::detail {

/// Throws InputError, with the line, unless `text` is UTF-8 without nulls.
inline void check_is_text(std::string_view text) {
    namespace utf = boost::locale::utf;
    if (text.find('\0') != std::string_view::npos)
        throw InputError{"not a text file; save it as CSV (UTF-8)"};
    for (const auto* next = text.begin(); next != text.end();) {
        const auto* const start = next;
        const utf::code_point letter = utf::utf_traits<char>::decode(next, text.end());
        if (letter == utf::illegal || letter == utf::incomplete) {
            throw InputError{"line ", std::count(text.begin(), start, '\n') + 1,
                             ": the text is not UTF-8; save it as CSV (UTF-8)"};
        }
    }
}

/// Whether a spreadsheet would run `text`, less any leading apostrophes and spaces, as a formula.
inline bool starts_like_formula(std::string_view text) {
    const std::size_t first = text.find_first_not_of("' ");
    return first != std::string_view::npos &&
           std::string_view{"=+-@\t\r"}.find(text[first]) != std::string_view::npos;
}

/// The separator that is on most of the first lines, outside quotes. Commas lose ties, as they may be
/// decimal.
inline char likely_separator(std::string_view text) {
    constexpr std::string_view candidates = "\t;,";
    constexpr auto none = std::string_view::npos;
    std::array<int, candidates.size()> lines_with{};
    std::array<int, candidates.size()> last_line{};
    int line = 1;
    bool quoted = false;
    char previous = '\n';  // Passing over spaces.
    for (std::size_t i = 0; i < text.size() && line <= 200; ++i) {
        const char letter = text[i];
        const bool at_cell_start = std::string_view{"\t;,\r\n"}.find(previous) != none;
        if (letter == '"' && (quoted || at_cell_start || previous == '"')) quoted = !quoted;
        if (letter != ' ') previous = letter;
        if (quoted) continue;
        if (letter == '\n' || (letter == '\r' && !text.substr(i + 1).starts_with('\n'))) ++line;
        const std::size_t kind = candidates.find(letter);
        const bool padding = letter == '\t' && (at_cell_start || text.substr(i + 1).starts_with(','));
        if (kind != none && !padding && std::exchange(last_line[kind], line) != line) ++lines_with[kind];
    }
    const auto* const most = std::ranges::max_element(lines_with);
    return *most == 0 ? ',' : candidates[static_cast<std::size_t>(most - lines_with.begin())];
}

/// Cuts delimited text into cells. It rewrites quoted cells in place, so each cell is a view of the text.
class CsvScanner {
public:
    CsvScanner(std::string& text, std::size_t start) : text_{text}, next_{start} {
        const std::string_view declared = rest().substr(0, rest().find_first_of("\r\n"));
        if (declared.size() == 5 && declared.starts_with("sep=")) {
            separator_ = declared.back();
            skip_line();
        } else {
            separator_ = likely_separator(rest());
        }
    }

    char separator() const { return separator_; }
    std::size_t line() const { return line_; }
    bool saw_quotes() const { return saw_quotes_; }
    std::string_view rest() const { return std::string_view{text_}.substr(next_); }

    void skip_line() {
        while (!at_line_end()) ++next_;
        end_cell();
    }

    /// The next cell, without padding, quotes or the apostrophe that keeps a formula as text.
    std::string_view cell() {
        skip_padding();
        const std::string_view text = text_[next_] == '"' ? quoted_cell() : bare_cell();
        return text.starts_with('\'') && starts_like_formula(text) ? text.substr(1) : text;
    }

    /// Moves past what ends a cell, and says whether the record goes on.
    bool end_cell() {
        if (next_ == text_.size()) return false;
        const char end = text_[next_++];
        if (end == separator_) return true;
        if (end == '\r' && text_[next_] == '\n') ++next_;
        ++line_;
        return false;
    }

private:
    static constexpr std::string_view no_break_space = "\u00A0";

    bool at_line_end() const { return text_[next_] == '\n' || text_[next_] == '\r' || text_[next_] == '\0'; }
    bool at_cell_end() const { return text_[next_] == separator_ || at_line_end(); }
    bool is_blank(char letter) const { return (letter == ' ' || letter == '\t') && letter != separator_; }

    void skip_padding() {
        while (is_blank(text_[next_]) ||
               (text_[next_] == no_break_space[0] && rest().starts_with(no_break_space))) {
            next_ += is_blank(text_[next_]) ? 1 : no_break_space.size();
        }
    }

    std::string_view bare_cell() {
        const std::size_t start = next_;
        while (!at_cell_end()) ++next_;
        std::string_view text{text_.data() + start, next_ - start};
        while (!text.empty() && (is_blank(text.back()) || text.ends_with(no_break_space))) {
            text.remove_suffix(is_blank(text.back()) ? 1 : no_break_space.size());
        }
        return text;
    }

    std::string_view quoted_cell() {
        saw_quotes_ = true;
        const std::size_t opened_on = line_;
        const std::size_t start = ++next_;
        std::size_t end = start;
        for (;; ++next_) {
            if (next_ == text_.size()) throw InputError{"line ", opened_on, ": a quote is never closed"};
            if (text_[next_] == '"') {
                ++next_;
                if (text_[next_] != '"') break;
            }
            if (text_[next_] == '\n' || (text_[next_] == '\r' && text_[next_ + 1] != '\n')) ++line_;
            text_[end++] = text_[next_];
        }
        skip_padding();
        if (!at_cell_end()) {
            throw InputError{"line ", opened_on,
                             ": text follows a closing quote; write a quote inside a cell as \"\""};
        }
        return {text_.data() + start, end - start};
    }

    std::string& text_;  ///< Its only null is the one that ends it.
    std::size_t next_;
    std::size_t line_ = 1;
    char separator_ = ',';
    bool saw_quotes_ = false;
};

}  // namespace dsekit::detail

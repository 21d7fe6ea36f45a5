#pragma once

// Numbers as people and spreadsheets write them: 1234.5, 1,234.5, 1.234,5 or 1 234,5.

#include <dsekit/support/text.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <optional>
#include <string>
#include <string_view>

namespace dsekit::detail {

/// The number that all of `text` spells in C's notation, which includes inf and nan.
template <Number T = double>
std::optional<T> plain_number(std::string_view text) {
    T number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size() ? std::optional{number} : std::nullopt;
}

/// Moves the digits at the front of `text` to the end of `digits`, and counts them.
inline std::size_t take_digits(std::string_view& text, std::string& digits) {
    std::size_t count = 0;
    for (; count < text.size() && text[count] >= '0' && text[count] <= '9'; ++count) digits += text[count];
    text.remove_prefix(count);
    return count;
}

inline bool take_prefix(std::string_view& text, std::string_view prefix) {
    if (!text.starts_with(prefix)) return false;
    text.remove_prefix(prefix.size());
    return true;
}

/// The number that `text` spells if `decimal_mark` ('.' or ',') starts the fraction. The other mark, a space
/// or an apostrophe may separate thousands.
inline std::optional<double> local_number(std::string_view text, char decimal_mark) {
    const std::array<std::string_view, 5> group_marks{decimal_mark == '.' ? "," : ".", " ", "'", "\u00A0",
                                                      "\u202F"};
    text = trimmed(text, " ");
    std::string plain;
    if (take_prefix(text, "-") || take_prefix(text, "\u2212")) {
        plain = "-";
    } else {
        take_prefix(text, "+");
    }
    const bool leading_zero = text.starts_with('0');
    const std::size_t lead = take_digits(text, plain);
    if (lead == 0 && !text.starts_with(decimal_mark)) return std::nullopt;
    if (lead >= 1 && lead <= 3 && !leading_zero) {
        while (std::ranges::any_of(group_marks,
                                   [&](std::string_view mark) { return take_prefix(text, mark); })) {
            if (take_digits(text, plain) != 3) return std::nullopt;
        }
    }
    if (take_prefix(text, {&decimal_mark, 1})) {
        plain += '.';
        take_digits(text, plain);
    }
    if (!text.empty() && text[0] != 'e' && text[0] != 'E') return std::nullopt;
    return plain_number(plain += text);
}

/// Whether `text` has the shape of 1.234 or 1,234, whose one mark may be decimal or separate thousands.
inline bool reads_two_ways(std::string_view text) {
    if (text.size() < 5 || text.size() > 10) return false;
    const char mark = text[text.size() - 4];
    return (mark == '.' || mark == ',') && local_number(text, '.') && local_number(text, ',');
}

/// The decimal marks that a file's unambiguous numbers use, which settle how its other numbers are read.
class DecimalMarks {
public:
    void observe(std::string_view cell) {
        const auto proves = [&](char mark, char other) {
            return cell.find(mark) != std::string_view::npos && local_number(cell, mark) &&
                   !local_number(cell, other);
        };
        point_ = point_ || proves('.', ',');
        comma_ = comma_ || proves(',', '.');
    }

    /// The decimal mark for a number that reads two ways and holds `mark`, or nothing if the file leaves it
    /// open.
    std::optional<char> settle(char mark, char separator) const {
        if (point_ && !comma_) return '.';
        if (comma_ && !point_ && (separator != ',' || mark == ',')) return ',';
        // Files with decimal commas are separated by semicolons, as a rule.
        if (mark == '.' && separator != ';' && (point_ ? separator == ',' : !comma_)) return '.';
        return std::nullopt;
    }

private:
    bool point_ = false;
    bool comma_ = false;
};

}  // namespace dsekit::detail

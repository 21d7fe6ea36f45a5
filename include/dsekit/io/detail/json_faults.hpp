#pragma once

// Words for why a text is not JSON.

#include <dsekit/support/text.hpp>

#include <algorithm>
#include <initializer_list>
#include <string>
#include <string_view>

namespace dsekit::detail {

/// The usual slip that stops a parser between the text that it has `read` and the `rest`. Empty if none fits.
inline std::string_view json_slip(std::string_view read, std::string_view rest) {
    const auto at = [&](std::initializer_list<std::string_view> starts) {
        return std::ranges::any_of(starts, [&](std::string_view start) { return rest.starts_with(start); });
    };
    if (read.ends_with('\\') || at({"\\"})) return R"(write a backslash as \\)";
    if (at({"NaN", "nan", "Infinity", "inf"})) return "JSON has no NaN or infinity; write null";
    if (at({"True", "False", "None"})) return "write true, false and null in lower case";
    if (at({"'", "\u2018", "\u2019", "\u201C", "\u201D"})) return "text needs straight double quotes";
    if (at({"#"})) return "a comment starts with //";
    if (at({"```"})) return "remove the code fence";
    if (at({"\u00A0"})) return "this is a no-break space; type a plain one";
    if (at({"\n", "\r"})) return "a quote or a number is left unfinished at the end of the line";
    if (at({"\"", "{", "["})) return "a comma or a colon may be missing before this";
    if (!rest.empty() && static_cast<unsigned char>(rest[0]) >= 0x80) return "the text may not be UTF-8";
    return "";
}

/// "line 3, column 7" for the place `offset` bytes into `text`. A text of one line has only columns.
inline std::string place_in(std::string_view text, std::size_t offset) {
    const std::string_view read = text.substr(0, offset);
    std::string column = concat("column ", read.size() - (read.rfind('\n') + 1) + 1);
    if (text.find('\n') == std::string_view::npos) return column;
    return concat("line ", std::ranges::count(read, '\n') + 1, ", ", column);
}

}  // namespace dsekit::detail

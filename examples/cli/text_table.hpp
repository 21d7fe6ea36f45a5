#pragma once

#include <algorithm>
#include <iostream>
#include <string>
#include <vector>

namespace cli {

/// `text` with control characters replaced, so that a user's names cannot move the cursor or break a line.
inline std::string printable(std::string text) {
    std::ranges::replace_if(text, [](unsigned char c) { return c < 0x20 || c == 0x7F; }, ' ');
    return text;
}

/// Prints rows to standard output with their columns aligned.
inline void print_table(const std::vector<std::vector<std::string>>& rows, const std::string& indent = "") {
    const auto width_of = [](const std::string& cell) {
        return static_cast<std::size_t>(
            std::ranges::count_if(cell, [](char byte) { return (byte & 0xC0) != 0x80; }));
    };
    std::vector<std::size_t> widths;
    for (const auto& row : rows) {
        widths.resize(std::max(widths.size(), row.size()));
        for (std::size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], width_of(row[i]));
    }
    for (const auto& row : rows) {
        std::string line = indent;
        for (std::size_t i = 0; i < row.size(); ++i)
            line.append(printable(row[i])).append(widths[i] + 2 - width_of(row[i]), ' ');
        std::cout << line.substr(0, line.find_last_not_of(' ') + 1) << '\n';
    }
}

}  // namespace cli

#pragma once

#include <dsekit/io/records.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace dsekit::detail {

inline bool looks_numeric(std::string_view cell) {
    return local_number(cell, '.') || local_number(cell, ',');
}

template <std::predicate<std::string_view> Predicate>
std::size_t count_cells(const Records::Record& record, Predicate holds) {
    std::size_t count = 0;
    for (std::size_t cell = 0; cell < record.size(); ++cell) count += holds(record[cell]) ? 1 : 0;
    return count;
}

/// The first record after the very first that holds a number and is as wide as most, if one is near the top.
inline std::optional<std::size_t> first_data_record(const Records& records, std::size_t sample) {
    std::vector<std::size_t> widths;
    for (std::size_t index = 0; index < sample; ++index) {
        if (!records[index].is_comment()) widths.push_back(records[index].size());
    }
    std::ranges::sort(widths);
    for (std::size_t index = 1; index < sample; ++index) {
        const Records::Record record = records[index];
        if (record.is_comment() || record.size() < widths[widths.size() / 2]) continue;
        if (count_cells(record, looks_numeric) > 0) return index;
    }
    return std::nullopt;
}

/// Whether `header` has numbers wherever the `data` below it has.
inline bool looks_like_data(const Records::Record& header, const Records::Record& data) {
    for (std::size_t cell = 0; cell < data.size(); ++cell) {
        if (looks_numeric(data[cell]) && !looks_numeric(header[cell])) return false;
    }
    return true;
}

/// The record that names the columns: the fullest one above the data. Among equals it is the first that is
/// neither a comment nor set apart by a blank line, as titles are, and holds no number.
inline std::size_t find_header(const Records& records) {
    if (records.size() == 0) throw records.error("the file is empty");
    const std::size_t sample = std::min<std::size_t>(records.size(), 200);
    const auto data = first_data_record(records, sample);
    const auto merit = [&](std::size_t index) {
        const Records::Record record = records[index];
        const bool set_apart = data && index + 1 < *data && records[index + 1].line() > record.line() + 1;
        const std::size_t filled = count_cells(record, [](std::string_view cell) { return !cell.empty(); });
        const bool wordy = record.is_comment() && data && filled > records[*data].size();
        const bool only_words = count_cells(record, looks_numeric) == 0;
        return std::tuple{!wordy, filled, !record.is_comment(), !set_apart, only_words};
    };
    const std::size_t header =
        std::ranges::max(std::views::iota(std::size_t{0}, data.value_or(sample)), {}, merit);
    const auto numbers = count_cells(records[header], looks_numeric);
    if (numbers == records[header].size() || (data && looks_like_data(records[header], records[*data]))) {
        throw records[header].error("expected the names of the columns, found numbers; add a header line");
    }
    return header;
}

/// As in files that were joined end to end, each perhaps with its byte-order mark.
inline bool repeats_header(const Records::Record& record, const Records::Record& header) {
    if (record.size() != header.size() || without_bom(record[0]) != header[0]) return false;
    return std::ranges::all_of(std::views::iota(std::size_t{1}, header.size()),
                               [&](std::size_t cell) { return record[cell] == header[cell]; });
}

/// Whether what looks like one column is several, set apart by spaces or bars. "1 400" would read as 1400.
inline bool has_other_separator(const Records::Record& header, const Records::Record& row) {
    const auto is_divided = [](std::string_view cell) {
        return trimmed(cell).find_first_of(" |") != std::string_view::npos;
    };
    return header.size() == 1 && is_divided(header[0]) && is_divided(row[0]);
}

}  // namespace dsekit::detail

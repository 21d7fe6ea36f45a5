#pragma once

#include <dsekit/evaluators/table.hpp>
#include <dsekit/io/csv_writer.hpp>
#include <dsekit/io/table_costs.hpp>

#include "fuzz/property.hpp"

#include <vector>

namespace fuzz {

inline std::vector<std::vector<std::string>> cells_of(const std::string& text) {
    const dsekit::Records file{text, "table"};
    std::vector<std::vector<std::string>> rows(file.size());
    for (std::size_t row = 0; row < rows.size(); ++row) {
        for (std::size_t cell = 0; cell < file[row].size(); ++cell) rows[row].emplace_back(file[row][cell]);
    }
    return rows;
}

inline void table(std::string_view bytes) {
    const std::string text{bytes};
    const auto rows = cells_of(text);
    dsekit::CsvWriter csv;
    for (const auto& row : rows) csv.cells(row).end_row();
    expect(accepted([&] { return cells_of(csv.take()); }) == rows, "written cells read back");
    if (text.find('"') == std::string::npos) {  // in quotes, a line end is part of the cell
        expect(accepted([&] { return cells_of(saved_on_windows(text)); }) == rows, "Windows changes nothing");
    }

    const dsekit::Table read{text, "table"};
    const dsekit::TableCosts costs{read, {}};
    expect(costs.rows().size() == costs.costs().size() && costs.rows().size() <= read.size(),
           "each row of costs is a row of the table");
    const auto& columns = read.columns();
    const dsekit::TableEvaluator lookup{read, {{columns.begin(), columns.begin() + std::ssize(columns) / 2}}};
    for (const dsekit::Point& design : *lookup.space().listing()) {
        accepted([&] { lookup.space().schema().require_complete(lookup.space().encode(design)); });
        const auto result = lookup(design);
        expect(!result.metrics.empty() || result.reason.starts_with("line "),
               "a row has metrics or a reason");
    }
}

}  // namespace fuzz

// Reads a million rows of eight numbers, beside std::getline and std::stod, which handle only the plain form.
#include <dsekit/io/csv_writer.hpp>
#include <dsekit/io/table.hpp>
#include <dsekit/support/rng.hpp>

#include <benchmark/benchmark.h>

#include <sstream>

namespace {

std::string million_rows() {
    dsekit::Rng rng{1};
    dsekit::CsvWriter writer;
    writer.row("a", "b", "c", "d", "e", "time", "energy", "area");
    const auto measured = [&] { return static_cast<double>(rng.below(100'000'000)) / 1e6; };
    for (int row = 0; row < 1'000'000; ++row) {
        for (const std::size_t levels : {2, 8, 16, 100, 4096}) writer.cell(rng.below(levels));
        for (int metric = 0; metric < 3; ++metric) writer.cell(measured());
        writer.end_row();
    }
    return writer.take();
}

void read_all(benchmark::State& state, const std::string& text) {
    while (state.KeepRunning()) {
        const dsekit::Table table{text, "text"};
        for (const dsekit::Table::Row row : table.rows()) {
            for (std::size_t column = 0; column < table.columns().size(); ++column)
                benchmark::DoNotOptimize(row.number(column));
        }
    }
}

void plain(benchmark::State& state) { read_all(state, million_rows()); }

void semicolons_and_decimal_commas(benchmark::State& state) {
    std::string text = million_rows();
    std::ranges::replace(text, ',', ';');
    std::ranges::replace(text, '.', ',');
    read_all(state, text);
}

void getline_and_stod(benchmark::State& state) {
    const std::string text = million_rows();
    while (state.KeepRunning()) {
        std::istringstream lines{text};
        std::string cell;
        std::getline(lines, cell);
        for (int count = 1; std::getline(lines, cell, count % 8 == 0 ? '\n' : ','); ++count)
            benchmark::DoNotOptimize(std::stod(cell));
    }
}

BENCHMARK(plain)->Unit(benchmark::kMillisecond);
BENCHMARK(semicolons_and_decimal_commas)->Unit(benchmark::kMillisecond);
BENCHMARK(getline_and_stod)->Unit(benchmark::kMillisecond);

}  // namespace

// dsekit pareto.

#include <dsekit/io/json.hpp>
#include <dsekit/io/table_costs.hpp>
#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/pareto/ranks.hpp>

#include "commands.hpp"
#include "text_table.hpp"

namespace cli {
namespace {

using namespace dsekit;

/// One for each row of a table; nothing for a row without costs.
using RowRanks = std::vector<std::optional<std::size_t>>;

RowRanks rank_rows(const Table& table, const TableCosts& results) {
    const std::vector<std::size_t> ranks = pareto_ranks(results.costs());
    RowRanks by_row(table.size());
    for (std::size_t i = 0; i < ranks.size(); ++i) by_row[results.rows()[i]] = ranks[i];
    return by_row;
}

std::string objective_names(const Table& table, const TableCosts& results) {
    const auto name_of = [&](std::size_t column) { return table.columns()[column]; };
    return listed(results.columns(), name_of, SIZE_MAX);
}

void report_left_out(const Table& table, const TableCosts& results, const RowRanks& ranks) {
    const auto first = std::ranges::find_if_not(ranks, &std::optional<std::size_t>::has_value);
    if (first == ranks.end()) return;
    if (results.rows().empty())
        throw table.error("no row has a number for each of ", objective_names(table, results));
    std::cerr << concat(
        "dsekit: ", table.source(), ": ", table.size() - results.rows().size(), " of ", table.size(),
        " rows have no rank, as an objective is empty, NaN or infinite; the first is on line ",
        table[static_cast<std::size_t>(first - ranks.begin())].line(), '\n');
}

void report_units(const Table& table, const TableCosts& results) {
    for (const std::size_t column : results.columns_with_units(table)) {
        const auto note =
            table[0].error("the column '", table.columns()[column], "' is not an objective, as '",
                           table[0].text(column), "' is not a plain number");
        std::cerr << "dsekit: " << printable(note.what()) << '\n';
    }
}

void print_json(const Table& table, const TableCosts& results, const RowRanks& ranks,
                const std::vector<double>& reference, double volume) {
    json::array rank_list;
    for (const auto& rank : ranks) rank_list.push_back(rank ? json::value(*rank) : json::value());
    json::array objectives;
    for (std::size_t k = 0; k < reference.size(); ++k) {
        objectives.push_back(json::object{{"column", table.columns()[results.columns()[k]]},
                                          {"sense", results.maximizes(k) ? "max" : "min"},
                                          {"reference", reference[k]}});
    }
    std::cout << to_text(json::object{{"ranks", std::move(rank_list)},
                                      {"hypervolume", volume},
                                      {"objectives", std::move(objectives)}})
              << '\n';
}

void print_text(const Table& table, const TableCosts& results, const RowRanks& ranks,
                const std::vector<double>& reference, double volume) {
    std::vector<std::vector<std::string>> rows{{"line", "rank"}};
    rows[0].insert(rows[0].end(), table.columns().begin(), table.columns().end());
    for (std::size_t row = 0; row < table.size(); ++row) {
        auto& cells =
            rows.emplace_back(std::vector{concat(table[row].line()), ranks[row] ? concat(*ranks[row]) : "-"});
        for (std::size_t column = 0; column < table.columns().size(); ++column)
            cells.emplace_back(table[row].text(column));
    }
    print_table(rows);
    std::cout << '\n';
    rows = {{"objective", "sense", "reference"}};
    for (std::size_t k = 0; k < reference.size(); ++k) {
        rows.push_back({table.columns()[results.columns()[k]], results.maximizes(k) ? "max" : "min",
                        rounded(reference[k], 10)});
    }
    print_table(rows);
    std::cout << concat('\n', std::ranges::count(ranks, std::optional<std::size_t>{0}), " of ", table.size(),
                        " rows are on the front (rank 0). Hypervolume: ", rounded(volume, 10), '\n');
}

}  // namespace

void pareto(const ParetoArguments& arguments, bool as_json) {
    const Table table = read_table(arguments.table);
    const TableCosts results{table, {arguments.columns, arguments.maximized}};
    const std::size_t objectives = results.columns().size();
    const auto reference =
        arguments.reference.empty() ? results.converted(results.default_reference()) : arguments.reference;
    if (reference.size() != objectives) {
        throw InputError{"--reference has ",
                         reference.size(),
                         " values, but there are ",
                         objectives,
                         " objectives (",
                         objective_names(table, results),
                         "); --columns chooses them"};
    }
    // Exact hypervolume takes exponential time in the objectives, and so many are almost always parameters
    // too.
    if (objectives > 8 && arguments.columns.empty() && arguments.reference.empty()) {
        throw table.error(objectives, " columns hold numbers (", objective_names(table, results),
                          "); choose the objectives with --columns");
    }
    const RowRanks ranks = rank_rows(table, results);
    if (arguments.columns.empty()) report_units(table, results);
    report_left_out(table, results, ranks);
    const double volume = hypervolume(results.costs(), results.converted(reference));
    (as_json ? print_json : print_text)(table, results, ranks, reference, volume);
}

}  // namespace cli

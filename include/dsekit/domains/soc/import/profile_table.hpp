#pragma once

#include <dsekit/domains/soc/import/repeats.hpp>
#include <dsekit/io/table.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <array>
#include <span>

namespace dsekit::soc {

namespace detail {

/// A column of figures, such as "latency_us" or "Energy (mJ)".
struct FigureColumn {
    std::size_t index;
    double per_base;  ///< How many of its unit make 1 ms, or 1 J.
    bool states_unit;

    std::optional<double> in(const Table::Row& row) const {
        if (row.is_missing(index)) return std::nullopt;
        if (row.number(index) < 0) throw row.mismatch(index, "a number, 0 or more");
        return row.number(index) / per_base;
    }
};

using UnitOfMeasure = std::pair<std::string_view, double>;

// Both the micro sign and the Greek mu.
inline constexpr std::array<UnitOfMeasure, 7> time_units{
    {{"", 1}, {"ms", 1}, {"s", 1e-3}, {"us", 1e3}, {"\u00B5s", 1e3}, {"\u03BCs", 1e3}, {"ns", 1e6}}};
inline constexpr std::array<UnitOfMeasure, 7> energy_units{
    {{"", 1}, {"j", 1}, {"mj", 1e3}, {"uj", 1e6}, {"\u00B5j", 1e6}, {"\u03BCj", 1e6}, {"nj", 1e9}}};

/// The one column that is named by any of the `words` and then one of the `units`.
inline std::optional<FigureColumn> find_figures(const Table& table,
                                                std::initializer_list<std::string_view> words,
                                                std::span<const UnitOfMeasure> units) {
    std::optional<FigureColumn> found;
    for (std::size_t index = 0; index < table.columns().size(); ++index) {
        std::string heading = folded_name(table.columns()[index]);
        std::erase_if(heading, [](char letter) { return std::string_view{"()[]/"}.find(letter) < 5; });
        for (const std::string_view word : words) {
            for (const auto& [unit, per_base] : units) {
                if (heading != concat(word, unit)) continue;
                if (found) {
                    throw table.error("both '", table.columns()[found->index], "' and '",
                                      table.columns()[index], "' could be meant; rename one");
                }
                found = {.index = index, .per_base = per_base, .states_unit = !unit.empty()};
            }
        }
    }
    return found;
}

inline std::optional<std::size_t> first_column(const Table& table,
                                               std::initializer_list<std::string_view> names) {
    for (const std::string_view name : names) {
        if (const auto column = table.find_column(name)) return column;
    }
    return std::nullopt;
}

struct ProfileColumns {
    std::size_t node;
    std::optional<std::size_t> unit;
    FigureColumn time;
    std::optional<FigureColumn> energy;
    std::vector<std::string> notes{};
};

inline ProfileColumns profile_columns(const Table& table) {
    const auto node = first_column(table, {"node", "operator", "layer", "name"});
    const auto time = find_figures(table, {"latency", "time", "duration"}, time_units);
    if (!node || !time) {
        throw table.error("there is no column '", node ? "latency_ms" : "node", "' among ",
                          listed(table.columns()), "; expected node, unit, latency_ms and energy_j");
    }
    ProfileColumns columns{.node = *node,
                           .unit = first_column(table, {"unit", "device"}),
                           .time = *time,
                           .energy = find_figures(table, {"energy"}, energy_units)};
    for (std::size_t index = 0; index < table.columns().size(); ++index) {
        const std::string& heading = table.columns()[index];
        const bool is_energy = columns.energy && index == columns.energy->index;
        if (index == time->index || is_energy) {
            if ((is_energy ? *columns.energy : *time).states_unit) continue;
            columns.notes.push_back(concat("column '", heading, "' is taken to be in ",
                                           is_energy ? "J" : "ms", "; a heading such as ",
                                           is_energy ? "energy_mj" : "time_us", " says otherwise"));
        } else if (index != *node && index != columns.unit && !heading.empty()) {
            columns.notes.push_back(concat("column '", heading, "' is not used"));
        }
    }
    return columns;
}

struct UnitRows {
    std::string unit;
    Repeats repeats{};
};

/// The rows that have a time, by unit. They are all of `unit` if the table names none.
inline std::vector<UnitRows> rows_by_unit(const Table& table, const ProfileColumns& columns,
                                          const std::string& unit) {
    std::vector<UnitRows> units;
    for (const Table::Row row : table.rows()) {
        const std::string name{row.text(columns.node)};
        if (folded_name(name) == "total") continue;
        if (name.empty()) throw row.mismatch(columns.node, "a name");
        if (columns.unit && row.text(*columns.unit).empty()) throw row.mismatch(*columns.unit, "a name");
        const auto ms = columns.time.in(row);
        const auto energy_j = columns.energy ? columns.energy->in(row) : std::nullopt;
        if (energy_j > 0 && !(ms > 0)) throw row.mismatch(columns.time.index, "a time to go with the energy");
        if (!ms) continue;
        const std::string measured{columns.unit ? row.text(*columns.unit) : unit};
        auto rows = std::ranges::find_if(
            units, [&](const UnitRows& other) { return boost::iequals(other.unit, measured); });
        if (rows == units.end()) rows = units.insert(rows, {measured});
        rows->repeats.add({.name = name, .ms = *ms, .energy_j = energy_j});
    }
    if (units.empty()) throw table.error("no row has a time");
    return units;
}

}  // namespace detail

/// A profile for each unit in a table of node, unit, time and energy, or for `unit` alone if that is given.
/// Energy is optional, and so is the column of units if `unit` is given. Repeated rows give their median.
inline std::vector<KernelProfile> read_profile_table(const Table& table, const std::string& unit = {}) {
    detail::ProfileColumns columns = detail::profile_columns(table);
    if (!columns.unit && unit.empty())
        throw table.error("there is no column 'unit'; add one, or give UNIT=FILE");
    std::vector<KernelProfile> profiles;
    std::vector<std::string> passed_over;
    for (const auto& [measured, repeats] : detail::rows_by_unit(table, columns, unit)) {
        if (!unit.empty() && !boost::iequals(unit, measured)) {
            passed_over.push_back(measured);
            continue;
        }
        profiles.push_back({.unit = unit.empty() ? measured : unit,
                            .measurements = repeats.medians(),
                            .source = table.source(),
                            .notes = std::exchange(columns.notes, {})});
        if (repeats.has_repeats())
            profiles.back().notes.emplace_back("a node with several rows takes their median");
    }
    if (profiles.empty())
        throw table.error("there are rows for ", listed(passed_over), ", but none for '", unit, "'");
    if (!passed_over.empty()) {
        profiles[0].notes.push_back(concat("the rows for ", listed(passed_over),
                                           " are not used; give the file without UNIT= for all"));
    }
    return profiles;
}

}  // namespace dsekit::soc

#pragma once

// A search's result as a small plot in text, for a terminal.

#include <dsekit/search/result.hpp>

#include <algorithm>
#include <array>
#include <string>
#include <vector>

namespace dsekit {

namespace detail {

using PlotPoint = std::array<double, 2>;

/// The lines of a plot that spans the `main` points, with those of the `others` that fall inside it.
inline std::vector<std::string> text_plot(std::span<const PlotPoint> main, std::span<const PlotPoint> others,
                                          const std::array<std::string, 2>& names, std::size_t width) {
    constexpr std::size_t rows = 12;
    PlotPoint low = main[0];
    PlotPoint high = main[0];
    for (const PlotPoint& point : main) {
        low = {std::min(low[0], point[0]), std::min(low[1], point[1])};
        high = {std::max(high[0], point[0]), std::max(high[1], point[1])};
    }
    if (low[0] == high[0] || low[1] == high[1]) return {};
    const std::array<std::string, 2> ys{rounded(low[1]), rounded(high[1])};
    const std::size_t margin = std::max(ys[0].size(), ys[1].size());
    if (width < margin + 26) return {};
    const std::size_t columns = std::min<std::size_t>(width - margin - 3, 60);

    std::vector cells(rows, std::vector<std::string_view>(columns, " "));
    for (const auto& [points, mark] : {std::pair{others, "·"}, std::pair{main, "●"}}) {
        for (const auto& [x, y] : points) {
            if (x < low[0] || x > high[0] || y < low[1] || y > high[1]) continue;
            const auto cell = [](double share, std::size_t count) {
                return static_cast<std::size_t>(std::lround(share * static_cast<double>(count - 1)));
            };
            cells[cell((high[1] - y) / (high[1] - low[1]), rows)]
                 [cell((x - low[0]) / (high[0] - low[0]), columns)] = mark;
        }
    }

    std::vector lines{names[1]};
    for (std::size_t row = 0; row < rows; ++row) {
        const bool labelled = row == 0 || row == rows - 1;
        const std::string label = labelled ? ys[row == 0 ? 1 : 0] : "";
        std::string line = concat(std::string(margin - label.size(), ' '), label, labelled ? " ┤" : " │");
        for (const std::string_view cell : cells[row]) line += cell;
        lines.push_back(line.substr(0, line.find_last_not_of(' ') + 1));
    }
    std::string& axis = lines.emplace_back(std::string(margin + 1, ' ') + "└");
    for (std::size_t column = 0; column < columns; ++column) axis += "─";
    const std::string ends = rounded(low[0]) + rounded(high[0]);
    const std::string name = ends.size() + names[0].size() + 2 <= columns ? names[0] : "";
    const std::size_t gaps = columns - ends.size() - name.size();
    lines.push_back(concat(std::string(margin + 2, ' '), rounded(low[0]), std::string(gaps / 2, ' '), name,
                           std::string(gaps - gaps / 2, ' '), rounded(high[0])));
    return lines;
}

}  // namespace detail

/// The front in its first two objectives, among the other trials. With one objective, it is the best so far
/// against the trial's number. The lines are UTF-8, and there are none if the plot would be a point or not
/// fit in `width`.
template <std::move_constructible Design>
std::vector<std::string> plot_in_text(const Result<Design>& result, std::size_t width) {
    if (result.front.empty()) return {};
    const bool single = result.objectives.size() == 1;
    const std::array names{single ? "trial" : result.objectives[0].metric,
                           result.objectives[single ? 0 : 1].metric};
    const auto place = [&](const Trial& trial) -> detail::PlotPoint {
        return {single ? static_cast<double>(trial.id) : trial.metrics[names[0]], trial.metrics[names[1]]};
    };
    std::vector<detail::PlotPoint> main;
    std::vector<detail::PlotPoint> others;
    const Trial* best = nullptr;
    for (const Trial& trial : result.trials) {
        if (!trial.ok()) continue;
        others.push_back(place(trial));
        if (!best || trial.costs[0] < best->costs[0]) best = &trial;
        if (single) main.push_back({others.back()[0], place(*best)[1]});
    }
    for (const auto& solution : result.front) main.push_back(place(result.trials[solution.trial]));
    return detail::text_plot(
        main, others, {names[0], concat(names[1], single ? "   ● best so far" : "   ● front", "  · others")},
        width);
}

}  // namespace dsekit

#pragma once

#include <dsekit/pareto/cost_matrix.hpp>
#include <dsekit/pareto/detail/divided_ranking.hpp>
#include <dsekit/pareto/detail/staircase.hpp>

#include <algorithm>
#include <vector>

namespace dsekit {

namespace detail {

// Each of these takes distinct points in lexicographic order, so that a point can be dominated only by
// earlier ones, and joins the first front that does not cover it in the remaining objectives.

inline void rank_in_two(const CostMatrix& costs, std::span<const KeyedRow> rows,
                        std::span<std::size_t> ranks) {
    std::vector<double> least_of_front;
    for (const KeyedRow& item : rows) {
        const double cost = costs[item.row].back();
        const std::size_t rank =
            count_leading(least_of_front, [cost](double least) { return least <= cost; });
        if (rank == least_of_front.size()) least_of_front.emplace_back();
        least_of_front[rank] = cost;
        ranks[item.row] = rank;
    }
}

inline void rank_in_three(const CostMatrix& costs, std::span<const KeyedRow> rows,
                          std::span<std::size_t> ranks) {
    std::vector<Staircase> fronts;
    for (const KeyedRow& item : rows) {
        const Staircase::Step step{costs[item.row][1], costs[item.row][2]};
        const auto front = std::ranges::partition_point(
            fronts, [&](const Staircase& steps) { return steps.covers(step.x, step.y); });
        ranks[item.row] = static_cast<std::size_t>(front - fronts.begin());
        (front == fronts.end() ? fronts.emplace_back() : *front).insert(step);
    }
}

inline void rank_in_many(const CostMatrix& costs, std::span<const KeyedRow> rows,
                         std::span<std::size_t> ranks) {
    const DividedRanking ranking{costs, rows};
    for (std::size_t point = 0; point < rows.size(); ++point) ranks[rows[point].row] = ranking[point];
}

}  // namespace detail

/// The rank of each row: 0 if no other dominates it, and otherwise one more than the highest rank of those
/// that do. Equal points share a rank.
inline std::vector<std::size_t> pareto_ranks(const CostMatrix& costs) {
    std::vector<std::size_t> ranks(costs.size());
    if (costs.objectives() == 0) return ranks;
    auto rows = detail::keyed_rows(costs.size());
    detail::sort_lexicographically(rows, costs);

    std::vector<std::pair<std::size_t, std::size_t>> repeats;
    std::size_t distinct = 0;
    for (const detail::KeyedRow item : rows) {
        const detail::KeyedRow& previous = rows[distinct > 0 ? distinct - 1 : 0];
        if (distinct > 0 && previous.key == item.key &&
            std::ranges::equal(costs[previous.row], costs[item.row])) {
            repeats.emplace_back(item.row, previous.row);
        } else {
            rows[distinct++] = item;
        }
    }
    rows.resize(distinct);

    if (costs.objectives() <= 2) {
        detail::rank_in_two(costs, rows, ranks);
    } else if (costs.objectives() == 3) {
        detail::rank_in_three(costs, rows, ranks);
    } else {
        detail::rank_in_many(costs, rows, ranks);
    }
    for (const auto& [repeat, original] : repeats) ranks[repeat] = ranks[original];
    return ranks;
}

}  // namespace dsekit

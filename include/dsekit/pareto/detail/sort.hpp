#pragma once

// A radix sort of rows by their costs. Sorting is most of the work of ranks and hypervolume in two and three
// objectives, and this is several times as fast as std::sort.

#include <dsekit/pareto/cost_matrix.hpp>

#include <algorithm>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace dsekit::detail {

struct KeyedRow {
    std::uint64_t key;
    std::size_t row;
};

/// An integer that orders as `cost` does. Both zeros get the same one.
inline std::uint64_t sort_key(double cost) {
    const auto bits = std::bit_cast<std::uint64_t>(cost + 0.0);
    return (bits >> 63) != 0 ? ~bits : bits | (std::uint64_t{1} << 63);
}

/// Distributes the items into buckets, and those into smaller ones, until each item is near its place.
inline void distribute_by_key(std::span<KeyedRow> items, std::vector<KeyedRow>& spare) {
    constexpr std::size_t near = 24;
    if (items.size() <= near) return;
    std::uint64_t least = UINT64_MAX;
    std::uint64_t most = 0;
    for (const KeyedRow& item : items) {
        least = std::min(least, item.key);
        most = std::max(most, item.key);
    }
    if (least == most) return;

    const int bits = std::min(static_cast<int>(std::bit_width(items.size())) + 1, 13);
    const int shift = std::max(static_cast<int>(std::bit_width(most - least)) - bits, 0);
    std::vector<std::uint32_t> places(((most - least) >> shift) + 1);
    for (const KeyedRow& item : items) ++places[(item.key - least) >> shift];
    std::uint32_t start = 0;
    for (std::uint32_t& place : places) start += std::exchange(place, start);
    spare.assign(items.begin(), items.end());
    for (const KeyedRow& item : spare) items[places[(item.key - least) >> shift]++] = item;

    start = 0;
    for (const std::uint32_t end : places) {
        if (end - start > near) distribute_by_key(items.subspan(start, end - start), spare);
        start = end;
    }
}

/// Stable. Takes fewer than 2^32 items.
inline void sort_by_key(std::span<KeyedRow> items) {
    std::vector<KeyedRow> spare;
    distribute_by_key(items, spare);
    for (std::size_t next = 1; next < items.size(); ++next) {
        const KeyedRow item = items[next];
        std::size_t place = next;
        for (; place > 0 && items[place - 1].key > item.key; --place) items[place] = items[place - 1];
        items[place] = item;
    }
}

/// Sorts `rows` by one objective, and leaves its sort_key in each.
inline void sort_by_objective(std::span<KeyedRow> rows, const CostMatrix& costs, std::size_t objective) {
    for (KeyedRow& item : rows) item.key = sort_key(costs[item.row][objective]);
    sort_by_key(rows);
}

/// Sorts `rows` by objective `first`, and ties by those after it.
inline void sort_lexicographically(std::span<KeyedRow> rows, const CostMatrix& costs, std::size_t first = 0) {
    if (first == costs.objectives()) return;
    sort_by_objective(rows, costs, first);
    for (std::size_t start = 0, end = 0; start < rows.size(); start = end) {
        while (end < rows.size() && rows[end].key == rows[start].key) ++end;
        if (end - start > 1) sort_lexicographically(rows.subspan(start, end - start), costs, first + 1);
    }
}

/// Rows 0 to `count` - 1, ready to be sorted.
inline std::vector<KeyedRow> keyed_rows(std::size_t count) {
    std::vector<KeyedRow> rows(count);
    for (std::size_t row = 0; row < count; ++row) rows[row].row = row;
    return rows;
}

/// How many leading `items` satisfy `holds`, which is true and then false along them. It is
/// std::partition_point without the unpredictable branch.
template <std::movable Item, std::predicate<const Item&> Predicate>
std::size_t count_leading(const std::vector<Item>& items, Predicate holds) {
    if (items.empty()) return 0;
    std::size_t first = 0;
    for (std::size_t left = items.size(); left > 1; left -= left / 2) {
        first = holds(items[first + left / 2]) ? first + left / 2 : first;
    }
    return first + (holds(items[first]) ? 1 : 0);
}

}  // namespace dsekit::detail

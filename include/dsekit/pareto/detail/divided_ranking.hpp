#pragma once

#include <dsekit/pareto/detail/sort.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

namespace dsekit::detail {

/// Ranks in three or more objectives by divide and conquer (Jensen, 2003), in O(n log^(d-1) n) time.
///
/// A point is named by its place in lexicographic order, which stands for the first objective. Its other
/// costs are replaced by its places when sorted by each, with ties in lexicographic order. That keeps
/// dominance as it was and leaves no ties to handle.
class DividedRanking {
    using Index = std::uint32_t;
    using Points = std::span<const Index>;  ///< Always rising.

public:
    /// `rows` are distinct points in lexicographic order.
    DividedRanking(const CostMatrix& costs, std::span<const KeyedRow> rows)
        : objectives_{costs.objectives()}, places_(rows.size() * objectives_), ranks_(rows.size()) {
        std::vector<KeyedRow> order(rows.size());
        for (std::size_t k = 1; k < objectives_; ++k) {
            for (std::size_t i = 0; i < rows.size(); ++i) order[i] = {sort_key(costs[rows[i].row][k]), i};
            sort_by_key(order);
            for (Index i = 0; i < rows.size(); ++i) places_[order[i].row * objectives_ + k] = i;
        }
        std::vector<Index> all(rows.size());
        std::iota(all.begin(), all.end(), 0);
        settle(all, 0, static_cast<Index>(all.size()));
    }

    std::size_t operator[](std::size_t point) const { return ranks_[point]; }

private:
    /// Some points, divided at a place in one objective.
    struct Halves {
        std::vector<Index> storage;
        Points low;
        Points high;
    };

    struct Extent {
        Index least = UINT32_MAX;
        Index most = 0;
    };

    Index place(Index point, std::size_t objective) const { return places_[point * objectives_ + objective]; }

    Extent extent(Points points, std::size_t objective) const {
        Extent range;
        for (const Index point : points) {
            range.least = std::min(range.least, place(point, objective));
            range.most = std::max(range.most, place(point, objective));
        }
        return range;
    }

    Halves divide(Points points, std::size_t objective, Index border) const {
        Halves halves{std::vector<Index>(2 * points.size()), {}, {}};
        Index* const low = halves.storage.data();
        Index* const high = low + points.size();
        std::size_t lows = 0;
        for (std::size_t i = 0; i < points.size(); ++i) {
            low[lows] = high[i - lows] = points[i];
            lows += place(points[i], objective) < border ? 1 : 0;
        }
        halves.low = {low, lows};
        halves.high = {high, points.size() - lows};
        return halves;
    }

    /// Finishes the ranks of the points at places [first, last) of the last objective.
    void settle(Points points, Index first, Index last) {
        if (points.size() <= 24) {
            compare_pairs(points, points, objectives_ - 1);
            return;
        }
        const Index border = first + (last - first) / 2;
        const Halves halves = divide(points, objectives_ - 1, border);
        settle(halves.low, first, border);
        raise(halves.low, halves.high, objectives_ - 2);
        settle(halves.high, border, last);
    }

    /// Puts each of `open` behind those of `settled` that dominate it. Objectives after `objective` are known
    /// to favour `settled`.
    void raise(Points settled, Points open, std::size_t objective) {
        if (settled.empty() || open.empty()) return;
        if (objective == 1) {
            sweep(settled, open);
        } else if (settled.size() * open.size() <= 8 * (settled.size() + open.size())) {
            compare_pairs(settled, open, objective);
        } else {
            raise_by_halves(settled, open, objective);
        }
    }

    void raise_by_halves(Points settled, Points open, std::size_t objective) {
        const Extent ahead = extent(settled, objective);
        const Extent behind = extent(open, objective);
        if (ahead.least > behind.most) return;
        if (ahead.most < behind.least) {
            raise(settled, open, objective - 1);
            return;
        }
        const Index border =
            std::midpoint(std::max(ahead.least, behind.least), std::min(ahead.most, behind.most)) + 1;
        const Halves sources = divide(settled, objective, border);
        const Halves targets = divide(open, objective, border);
        raise(sources.high, targets.high, objective);
        raise(sources.low, targets.high, objective - 1);
        raise(sources.low, targets.low, objective);
    }

    void compare_pairs(Points settled, Points open, std::size_t objective) {
        for (const Index target : open) {
            Index rank = ranks_[target];
            for (const Index source : settled) {
                if (source >= target) break;
                Index signs = UINT32_MAX;
                for (std::size_t k = 1; k <= objective; ++k) signs &= place(source, k) - place(target, k);
                rank = std::max(rank, (ranks_[source] + 1) * (signs >> 31));
            }
            ranks_[target] = rank;
        }
    }

    /// raise() in the first two objectives. A Fenwick tree over ranks, from the highest down, holds the least
    /// second objective among the settled points passed so far.
    void sweep(Points settled, Points open) {
        Extent ranks;
        for (const Index point : settled) {
            ranks = {std::min(ranks.least, ranks_[point]), std::max(ranks.most, ranks_[point])};
        }
        const Index levels = ranks.most - ranks.least + 1;
        const Index slots = std::bit_ceil(levels + 1);
        tree_.assign(slots, UINT32_MAX);
        auto source = settled.begin();
        for (const Index target : open) {
            if (ranks_[target] > ranks.most) continue;
            for (; source != settled.end() && *source < target; ++source) {
                for (Index slot = ranks.most - ranks_[*source] + 1; slot < slots; slot += slot & -slot) {
                    tree_[slot] = std::min(tree_[slot], place(*source, 1));
                }
            }
            Index clear = 0;  // How many of the highest ranks have no point that dominates the target.
            for (Index step = slots / 2; step > 0; step /= 2) {
                clear += tree_[clear + step] > place(target, 1) ? step : 0;
            }
            ranks_[target] = std::max(ranks_[target], clear < levels ? ranks.most - clear + 1 : 0);
        }
    }

    std::size_t objectives_;
    std::vector<Index> places_;
    std::vector<Index> ranks_;
    std::vector<Index> tree_;
};

}  // namespace dsekit::detail

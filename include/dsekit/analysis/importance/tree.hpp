#pragma once

#include <dsekit/analysis/importance/bins.hpp>

#include <array>
#include <concepts>
#include <cstdint>

namespace dsekit::detail {

/// A shallow regression tree, as one step of gradient boosting (Friedman, 2001). Each split adds how far its
/// side lies from the mean of both sides, and a row that lacks the split's column goes no further. So a
/// conditional parameter is never credited with the effect of its condition.
class Tree {
public:
    /// Fits `residuals` at `rows`, which it reorders. A column that is not yet `known` must gain more than
    /// chance would, and becomes known once it is used.
    Tree(std::span<const BinnedColumn> columns, std::span<const double> residuals,
         std::span<std::size_t> rows, std::vector<bool>& known) {
        double squares = 0;
        for (const std::size_t row : rows) squares += residuals[row] * residuals[row];
        grow({columns, residuals, known, squares / static_cast<double>(rows.size())}, rows, max_depth);
    }

    bool reads(std::size_t column) const { return std::ranges::count(splits_, column, &Split::column) > 0; }

    /// `bin_of` gives a row's bin in a column.
    template <std::invocable<std::size_t> BinOf>
    double operator()(BinOf bin_of) const {
        double sum = 0;
        for (std::size_t at = 0; at < splits_.size();) {
            const Split& split = splits_[at];
            const Side* side = split.side_of(bin_of(split.column));
            if (!side) break;
            sum += side->step;
            at = side->next;
        }
        return sum;
    }

private:
    static constexpr int max_depth = 3;
    static constexpr double rate = 0.3;  ///< Shrinks every step.
    static constexpr std::size_t leaf = SIZE_MAX;

    struct Side {
        std::uint64_t bins = 0;
        double step = 0;
        std::size_t next = leaf;

        bool holds(std::uint8_t bin) const { return (bins >> bin & 1) != 0; }
    };

    struct Split {
        std::size_t column = 0;
        double gain = 0;  ///< The fall in the sum of squares.
        std::array<Side, 2> sides{};

        const Side* side_of(std::uint8_t bin) const {
            const Side& side = sides[sides[0].holds(bin) ? 0 : 1];
            return side.holds(bin) ? &side : nullptr;
        }
    };

    struct Lesson {
        std::span<const BinnedColumn> columns;
        std::span<const double> residuals;
        std::vector<bool>& known;
        double variance;
    };

    struct Total {
        double sum = 0;
        double rows = 0;

        double mean() const { return sum / rows; }
    };

    std::size_t grow(const Lesson& lesson, std::span<std::size_t> rows, int depth) {
        if (depth == 0 || rows.size() < 4) return leaf;
        Split best;
        for (std::size_t column = 0; column < lesson.columns.size(); ++column) {
            Split split = best_split(lesson, rows, column);
            if (!lesson.known[column]) split.gain -= 2 * lesson.variance;
            if (split.gain > best.gain) best = split;
        }
        if (best.gain <= 0) return leaf;
        lesson.known[best.column] = true;
        const std::size_t at = splits_.size();
        splits_.push_back(best);
        const auto& bins = lesson.columns[best.column].bins;
        for (std::size_t i = 0; i < 2; ++i) {
            const std::span others =
                std::ranges::partition(rows, [&](std::size_t row) { return best.sides[i].holds(bins[row]); });
            const std::size_t next = grow(lesson, rows.first(rows.size() - others.size()), depth - 1);
            splits_[at].sides[i].next = next;
            rows = others;
        }
        return at;
    }

    static Split best_split(const Lesson& lesson, std::span<const std::size_t> rows, std::size_t index) {
        const BinnedColumn& column = lesson.columns[index];
        if (column.count < 2) return {};
        std::array<Total, BinnedColumn::absent + 1> totals{};
        for (const std::size_t row : rows) {
            Total& total = totals[column.bins[row]];
            total.sum += lesson.residuals[row];
            ++total.rows;
        }
        std::array<std::uint8_t, BinnedColumn::absent> order;
        std::size_t filled = 0;
        Total all;
        for (std::size_t bin = 0; bin < column.count; ++bin) {
            if (!column.ordered && totals[bin].rows == 0) continue;
            order[filled++] = static_cast<std::uint8_t>(bin);
            all = {all.sum + totals[bin].sum, all.rows + totals[bin].rows};
        }
        const auto bins = std::span{order}.first(filled);
        if (!column.ordered)
            std::ranges::sort(bins, {}, [&](std::uint8_t bin) { return totals[bin].mean(); });

        Split best{index};
        Total left;
        std::uint64_t taken = 0;
        const double mean = all.mean();
        for (const std::uint8_t bin : bins) {
            left = {left.sum + totals[bin].sum, left.rows + totals[bin].rows};
            taken |= std::uint64_t{1} << bin;
            const double right_rows = all.rows - left.rows;
            if (left.rows < 2 || right_rows < 2) continue;
            const double excess = left.sum - left.rows * mean;
            if (const double gain = excess * excess * all.rows / (left.rows * right_rows); gain > best.gain)
                best = {
                    index, gain, {{{taken, rate * excess / left.rows}, {0, -rate * excess / right_rows}}}};
        }
        best.sides[1].bins = taken & ~best.sides[0].bins;
        return best;
    }

    std::vector<Split> splits_;  ///< The root first.
};

}  // namespace dsekit::detail

#pragma once

// Order statistics and rank tests. They assume no distribution, and take infinities but not NaN.

#include <boost/math/special_functions/gamma.hpp>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

namespace dsekit {

struct Quartiles {
    double lower;
    double median;
    double upper;
};

/// Interpolated between neighbours, as NumPy does. There must be a value.
inline Quartiles quartiles(std::vector<double> values) {
    std::ranges::sort(values);
    const auto at = [&](double share) {
        const double place = share * static_cast<double>(values.size() - 1);
        const double below = values[static_cast<std::size_t>(place)];
        const double above = values[static_cast<std::size_t>(std::ceil(place))];
        if (std::isinf(above)) return above;
        return std::isinf(below) ? below : std::lerp(below, above, place - std::floor(place));
    };
    return {at(0.25), at(0.5), at(0.75)};
}

/// The rank of each value, from 1 for the least. Equal values share the mean of their ranks.
inline std::vector<double> midranks(std::span<const double> values) {
    std::vector<double> sorted(values.begin(), values.end());
    std::ranges::sort(sorted);
    std::vector<double> ranks(values.size());
    std::ranges::transform(values, ranks.begin(), [&](double value) {
        const auto [first, last] = std::ranges::equal_range(sorted, value);
        return static_cast<double>((first - sorted.begin()) + (last - sorted.begin()) + 1) / 2;
    });
    return ranks;
}

namespace detail {

/// The sum of the squared distances of ranks from their mean, which ties make smaller.
inline double rank_spread(std::span<const double> ranks) {
    const double mean = static_cast<double>(ranks.size() + 1) / 2;
    double spread = 0;
    for (const double rank : ranks) spread += (rank - mean) * (rank - mean);
    return spread;
}

/// The chance that `count` of the ranks, drawn at random, sum to `sum` or beyond it, on its rarer side.
inline double exact_rank_tail(std::span<const double> ranks, std::size_t count, double sum) {
    // ways[k][s] counts the choices of k ranks whose doubled sum, a whole number, is s.
    const std::size_t most = 2 * count * ranks.size();
    std::vector ways(count + 1, std::vector<double>(most + 1));
    ways[0][0] = 1;
    for (const double rank : ranks) {
        const auto doubled = static_cast<std::size_t>(2 * rank);
        for (std::size_t k = count; k > 0; --k) {
            for (std::size_t s = doubled; s <= most; ++s) ways[k][s] += ways[k - 1][s - doubled];
        }
    }
    const std::vector<double>& sums = ways[count];
    const auto observed = sums.begin() + static_cast<std::ptrdiff_t>(2 * sum);
    const double below = std::accumulate(sums.begin(), observed, 0.0);
    const double above = std::accumulate(observed + 1, sums.end(), 0.0);
    return (std::min(below, above) + *observed) / (below + *observed + above);
}

}  // namespace detail

struct RankTest {
    double p;  ///< Two-sided.
    /// The share of pairs in which the first sample's value is the lower, with ties as half: the effect size
    /// A of Vargha and Delaney (2000).
    double first_lower;
};

/// The test of Mann and Whitney (1947) on two samples, neither empty. It is exact, ties included, for up to
/// 60 values in all. Beyond that it is the normal approximation, corrected for ties and continuity.
inline RankTest mann_whitney(std::span<const double> first, std::span<const double> second) {
    std::vector<double> all(first.begin(), first.end());
    all.insert(all.end(), second.begin(), second.end());
    const std::vector<double> ranks = midranks(all);
    const double sum = std::accumulate(ranks.begin(), ranks.begin() + std::ssize(first), 0.0);
    const auto m = static_cast<double>(first.size());
    const auto n = static_cast<double>(second.size());
    const double u = sum - m * (m + 1) / 2;

    double p = 1;
    if (all.size() <= 60) {
        p = 2 * detail::exact_rank_tail(ranks, first.size(), sum);
    } else if (const double spread = detail::rank_spread(ranks); spread > 0) {
        const double variance = m * n * spread / ((m + n) * (m + n - 1));
        p = std::erfc((std::abs(u - m * n / 2) - 0.5) / std::sqrt(2 * variance));
    }
    return {std::min(p, 1.0), 1 - u / (m * n)};
}

/// The p-values of several tests, raised by the method of Holm (1979) so that a level bounds the chance of
/// any false finding among them.
inline std::vector<double> holm(std::vector<double> p) {
    std::vector<std::size_t> order(p.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t test) { return p[test]; });
    double floor = 0;
    for (std::size_t left = p.size(); const std::size_t test : order)
        p[test] = floor = std::clamp(static_cast<double>(left--) * p[test], floor, 1.0);
    return p;
}

struct BlockRanks {
    std::vector<double> mean_ranks;  ///< Of each column.
    double p;                        ///< That no column tends to rank apart.
};

/// The test of Friedman (1937), by the chi-squared approximation with ties. Each row ranks the same columns,
/// the least first. There must be a row.
inline BlockRanks friedman(std::span<const std::vector<double>> rows) {
    const auto blocks = static_cast<double>(rows.size());
    std::vector<double> means(rows.front().size());
    double within_rows = 0;
    for (const std::vector<double>& row : rows) {
        const std::vector<double> ranks = midranks(row);
        std::ranges::transform(means, ranks, means.begin(), std::plus{});
        within_rows += detail::rank_spread(ranks);
    }
    for (double& mean : means) mean /= blocks;
    if (within_rows == 0) return {std::move(means), 1};
    const auto freedom = static_cast<double>(means.size() - 1);
    const double statistic = freedom * blocks * blocks * detail::rank_spread(means) / within_rows;
    return {std::move(means), boost::math::gamma_q(freedom / 2, statistic / 2)};
}

}  // namespace dsekit

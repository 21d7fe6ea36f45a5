#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <vector>

namespace dsekit::detail {

inline std::vector<double> sorted_without_nan(std::span<const double> values) {
    std::vector<double> present(values.begin(), values.end());
    std::erase_if(present, [](double value) { return std::isnan(value); });
    std::ranges::sort(present);
    return present;
}

inline std::vector<double> distinct(std::vector<double> sorted) {
    sorted.erase(std::ranges::unique(sorted).begin(), sorted.end());
    return sorted;
}

/// A column of values, each replaced by one of a few bins, so that a set of them is one machine word.
struct BinnedColumn {
    /// The bin of NaN. The others come before it.
    static constexpr std::uint8_t absent = 63;

    BinnedColumn(std::span<const double> values, bool in_order) : ordered{in_order} {
        const std::vector<double> tops = tops_of_bins(sorted_without_nan(values));
        count = tops.size();
        for (const double value : values) {
            const auto bin = static_cast<std::uint8_t>(std::ranges::lower_bound(tops, value) - tops.begin());
            bins.push_back(std::isnan(value) ? absent : bin);
        }
    }

    bool ordered;
    std::size_t count;
    std::vector<std::uint8_t> bins;

private:
    /// Half of the edges follow the values and half are evenly spaced, as a search crowds into one place.
    std::vector<double> tops_of_bins(const std::vector<double>& sorted) const {
        const std::size_t each = ordered ? 16 : absent / 2;
        std::vector<double> tops = distinct(sorted);
        if (tops.size() <= 2 * each) return tops;
        tops.clear();
        for (std::size_t i = 1; i <= each; ++i) {
            tops.push_back(sorted[i * (sorted.size() - 1) / each]);
            tops.push_back(
                std::lerp(sorted.front(), sorted.back(), static_cast<double>(i) / static_cast<double>(each)));
        }
        return distinct(sorted_without_nan(tops));
    }
};

}  // namespace dsekit::detail

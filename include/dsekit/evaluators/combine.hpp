#pragma once

#include <dsekit/support/error.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <span>

namespace dsekit {

/// How several values of one metric become one.
enum class Combine { geomean, mean, sum, min, max, first, last };

inline constexpr std::array<std::string_view, 7> combine_names{"geomean", "mean",  "sum", "min",
                                                               "max",     "first", "last"};

/// There must be some values. Throws InputError for the geometric mean of a negative one.
inline double combined(std::span<const double> values, Combine how) {
    const auto count = static_cast<double>(values.size());
    const double sum = std::accumulate(values.begin(), values.end(), 0.0);
    if (how == Combine::first) return values.front();
    if (how == Combine::last) return values.back();
    if (how == Combine::sum || std::isnan(sum)) return sum;
    const auto [least, most] = std::ranges::minmax(values);
    // Equal values average to exactly that, so that an area of 12 on every workload meets a limit of 12.
    if (how == Combine::min || least == most) return least;
    if (how == Combine::max) return most;
    if (how == Combine::mean) return sum / count;
    if (least < 0)
        throw InputError{"there is no geometric mean of the negative value ", least,
                         "; combine it another way"};
    const auto add_logarithm = [](double total, double value) { return total + std::log(value); };
    return std::exp(std::accumulate(values.begin(), values.end(), 0.0, add_logarithm) / count);
}

}  // namespace dsekit

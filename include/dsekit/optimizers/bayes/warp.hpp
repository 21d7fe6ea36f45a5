#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::detail::bayes {

/// An increasing map that makes a metric easier to model: the Box-Cox transform of 1 + (value - least) /
/// unit.
struct Warp {
    enum class Shape { linear, logarithmic, reciprocal };

    Shape shape;
    double least;
    double unit;     ///< Negative for the logarithm of a metric that is maximised.
    double ceiling;  ///< Greater values count as this one.
    double log_prior = 0;

    double operator()(double value) const {
        const double x = scaled(value);
        if (shape == Shape::linear) return x;
        return shape == Shape::logarithmic ? std::copysign(1.0, unit) * std::log1p(x) : x / (1 + x);
    }

    double log_slope(double value) const {
        return -static_cast<int>(shape) * std::log1p(scaled(value)) - std::log(std::abs(unit));
    }

private:
    double scaled(double value) const {
        return std::clamp((std::min(value, ceiling) - least) / unit, -1 + 1e-15, 1e100);
    }
};

/// Where sorted values jump a thousandfold above `landmark`, as they do when a simulator reports a huge
/// number for a bad design: a little above those below the jump. Otherwise the greatest.
inline double ceiling_of(const std::vector<double>& sorted, double landmark) {
    const std::size_t fewest_below = std::max<std::size_t>(3, sorted.size() / 4);
    for (std::size_t i = sorted.size() - 1; i >= fewest_below && sorted[i - 1] >= landmark; --i) {
        const double spread = sorted[i - 1] - sorted.front();
        if (spread > 0 && sorted[i] - sorted.front() > 1e3 * spread) return sorted[i - 1] + spread;
    }
    return sorted.back();
}

/// The warps worth trying on finite values. The first is linear. Each also holds for `landmark`.
inline std::vector<Warp> warps_for(std::vector<double> values, double landmark) {
    using enum Warp::Shape;
    values.push_back(landmark);
    std::ranges::sort(values);
    const double least = values.front();
    const double ceiling = ceiling_of(values, landmark);
    if (ceiling == least) return {{linear, least, 1, ceiling}};
    std::vector<Warp> warps{{linear, least, ceiling - least, ceiling}};
    // Hardware metrics tend to be products, so the logarithm is favoured, unless they all but reach zero.
    const double near_zero = 1e-4 * std::abs(values[values.size() / 2]);
    if (least > near_zero || ceiling < -near_zero) warps.push_back({logarithmic, least, least, ceiling, 2});
    if (least > near_zero) warps.push_back({reciprocal, least, least, ceiling});
    const double typical = std::min(values[values.size() * 3 / 4], ceiling) - least;
    for (const double share : {0.1, 0.3, 1.0, 3.0}) {
        if (share * typical > 0) warps.push_back({logarithmic, least, share * typical, ceiling});
    }
    return warps;
}

}  // namespace dsekit::detail::bayes

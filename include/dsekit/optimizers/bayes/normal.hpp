#pragma once

// The standard normal distribution, far into its lower tail.

#include <cmath>
#include <numbers>

namespace dsekit::detail::bayes {

/// Below this the direct formulas underflow or cancel, and asymptotic series are good to a part in 10^6.
inline constexpr double far_tail = -25;

inline double log_density(double z) { return -z * z / 2 - std::log(2 * std::numbers::pi) / 2; }
inline double chance_below(double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; }

inline double log_chance_below(double z) {
    if (z > far_tail) return std::log(chance_below(z));
    const double small = 1 / (z * z);
    return log_density(z) - std::log(-z) + std::log1p(small * (3 * small - 1));
}

/// The mean of max(z - Z, 0).
inline double improvement(double z) {
    if (z > 8) return z;
    return z > far_tail ? z * chance_below(z) + std::exp(log_density(z)) : 0;
}

/// It still ranks designs where the improvement itself rounds to 0 (Ament and others, 2023).
inline double log_improvement(double z) {
    if (z > far_tail) return std::log(improvement(z));
    const double small = 1 / (z * z);
    return log_density(z) + std::log(small) + std::log1p(small * (15 * small - 3));
}

}  // namespace dsekit::detail::bayes

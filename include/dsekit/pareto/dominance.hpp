#pragma once

#include <cstddef>
#include <span>

namespace dsekit {

/// Whether `a` is no worse than `b` in every objective. Both have the same length.
inline bool weakly_dominates(std::span<const double> a, std::span<const double> b) {
    unsigned no_worse = 1;  // Without an early exit, which the processor could not predict.
    for (std::size_t k = 0; k < a.size(); ++k) no_worse &= static_cast<unsigned>(a[k] <= b[k]);
    return no_worse != 0;
}

/// Whether `a` is no worse than `b` in every objective, and better in one.
inline bool dominates(std::span<const double> a, std::span<const double> b) {
    return weakly_dominates(a, b) && !weakly_dominates(b, a);
}

}  // namespace dsekit

#pragma once

#include <dsekit/domains/crosslayer/design.hpp>

#include <concepts>
#include <numeric>
#include <utility>

namespace dsekit::crosslayer {

/// Of chiplets.
using Indices = PerChiplet<std::size_t>;

inline Indices first_indices(std::size_t count) {
    Indices indices(count);
    std::iota(indices.begin(), indices.end(), 0);
    return indices;
}

/// By rising `rank`. It is stable and, unlike std::stable_sort, does not allocate.
template <std::invocable<std::size_t> Rank>
Indices sorted(Indices indices, const Rank& rank) {
    for (std::size_t done = 1; done < indices.size(); ++done) {
        for (std::size_t i = done; i > 0 && rank(indices[i]) < rank(indices[i - 1]); --i)
            std::swap(indices[i], indices[i - 1]);
    }
    return indices;
}

}  // namespace dsekit::crosslayer

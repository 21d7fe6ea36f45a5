#pragma once

#include <dsekit/domains/crosslayer/design.hpp>

#include <algorithm>
#include <functional>
#include <numeric>
#include <vector>

namespace dsekit::crosslayer {

struct Layer {
    Gemm gemm;
    Count repeats = 1;

    double macs() const { return static_cast<double>(repeats) * static_cast<double>(gemm.macs()); }
    bool operator==(const Layer&) const = default;
};

/// Products that run one after another, each from DRAM to DRAM. An element is one byte.
using Workload = std::vector<Layer>;

inline double macs_of(const Workload& workload) {
    return std::transform_reduce(workload.begin(), workload.end(), 0.0, std::plus{},
                                 std::mem_fn(&Layer::macs));
}

/// Adds a product, as one more repeat if its shape is already there.
inline void add_layer(Workload& workload, const Gemm& gemm) {
    if (const auto known = std::ranges::find(workload, gemm, &Layer::gemm); known != workload.end()) {
        ++known->repeats;
    } else {
        workload.push_back({gemm});
    }
}

}  // namespace dsekit::crosslayer

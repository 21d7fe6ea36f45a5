#pragma once

#include <dsekit/optimizers/tpe/parzen.hpp>

#include <algorithm>
#include <functional>
#include <span>
#include <vector>

namespace dsekit::detail::tpe {

/// One part of a mixture: a stored design and its weight.
struct Component {
    std::size_t row;
    float weight = 1;
};

/// The stored designs, by how they did.
struct Mixtures {
    std::vector<Component> good;
    std::vector<Component> rest;
    std::vector<Component> failed;
};

using Eligible = Eigen::Array<bool, candidate_count, 1>;

/// The logarithm of the uniform density plus these kernels, weighted. A `sharpness` below 1 widens them.
inline Lanes log_mixture(const LogKernels& kernels, std::span<const Component> components,
                         float sharpness = 1) {
    constexpr float negligible = -30;  // stops short of subnormal numbers, which are slow
    const auto kernel = [&](const Component& component) {
        return sharpness * kernels.col(static_cast<Eigen::Index>(component.row));
    };
    Lanes largest = Lanes::Zero();
    for (const Component& component : components) largest = largest.max(kernel(component));
    Lanes sum = (-largest).max(negligible).exp();
    for (const Component& component : components)
        sum += component.weight * (kernel(component) - largest).max(negligible).exp();
    return largest + sum.log();
}

/// The logarithm of each candidate's chance of giving a result: the share of those that did among the designs
/// around it. The kernels are wide, so that they show on which side the failures lie.
inline Lanes log_safety(const LogKernels& kernels, const Mixtures& mixtures) {
    constexpr float sharpness = 0.3F;
    const auto log_sum = [](const Lanes& a, const Lanes& b) -> Lanes {
        return a.max(b) + (-(a - b).abs()).exp().log1p();
    };
    const Lanes measured = log_sum(log_mixture(kernels, mixtures.good, sharpness),
                                   log_mixture(kernels, mixtures.rest, sharpness));
    return measured - log_sum(measured, log_mixture(kernels, mixtures.failed, sharpness));
}

/// Of the eligible candidates, of which there must be some, the one with the greatest ratio of good density
/// to the rest, times its chance of giving a result.
///
/// The best designs often border on those that fail, and the ratio alone would keep crossing over. So a
/// candidate must also be fairly sure of a result, or among the safest.
inline std::size_t best_candidate(const LogKernels& kernels, const Mixtures& mixtures, Eligible eligible) {
    constexpr float never = -HUGE_VALF;
    Lanes scores = log_mixture(kernels, mixtures.good) - log_mixture(kernels, mixtures.rest);
    if (!mixtures.failed.empty()) {
        constexpr float fairly_sure = 0.95F;
        const Lanes safety = log_safety(kernels, mixtures);
        Lanes ranked = eligible.select(safety, never);
        std::ranges::sort(std::span{ranked.data(), candidate_count}, std::greater{});
        eligible = eligible && safety >= std::min(ranked[(eligible.count() - 1) / 4], std::log(fairly_sure));
        scores += safety;
    }
    Eigen::Index best = 0;
    eligible.select(scores, never).maxCoeff(&best);
    return static_cast<std::size_t>(best);
}

}  // namespace dsekit::detail::tpe

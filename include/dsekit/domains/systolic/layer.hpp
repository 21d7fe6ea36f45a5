#pragma once

#include <dsekit/domains/systolic/simulate.hpp>

#include <algorithm>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace dsekit::systolic {

/// One axis of a convolution without padding.
struct Axis {
    Count input = 1;
    Count filter = 1;
    Count stride = 1;

    /// SCALE-Sim rounds up, so the last window may hang over the edge.
    constexpr Count outputs() const { return ceil_div(input - filter, stride) + 1; }

    /// How many inputs lie in some window.
    constexpr Count covered() const {
        const Count steps = outputs() - 1;
        return steps * std::min(stride, filter) + std::clamp<Count>(input - steps * stride, 0, filter);
    }
};

struct Layer {
    std::string name;
    Gemm gemm;
    /// The distinct words behind the m x k input: fewer where a convolution's windows overlap.
    Count input_words = gemm.m * gemm.k;
};

/// Lowered to a product with a row for each window and a column for each filter.
inline Layer convolution(std::string name, const Axis& height, const Axis& width, Count channels,
                         Count filters, Count batch = 1) {
    return {std::move(name),
            {.m = batch * height.outputs() * width.outputs(),
             .k = height.filter * width.filter * channels,
             .n = filters},
            batch * height.covered() * width.covered() * channels};
}

/// Whether simulate_layer() gives SCALE-Sim's own figures. It does not for a convolution whose input
/// overflows its SRAM: then the DRAM input reads, and the stalls, are those of the lowered product.
inline bool is_exact(const Layer& layer, const Config& config) {
    const Count lowered = layer.gemm.m * layer.gemm.k;
    if (layer.input_words == lowered) return true;
    if (config.bandwidth) return detail::Window{lowered, config.ifmap_words}.holds_all();
    return layer.input_words < detail::remembered_words(config.ifmap_words);
}

inline Counts simulate_layer(const Layer& layer, const Config& config) {
    Counts counts = simulate(layer.gemm, config);
    if (!config.bandwidth && layer.input_words < detail::remembered_words(config.ifmap_words))
        counts.dram_ifmap_reads = layer.input_words;
    return counts;
}

/// Layers of the same shape are simulated once. An InputError names the layer.
inline std::vector<Counts> simulate_layers(const std::vector<Layer>& layers, const Config& config) {
    std::map<std::pair<Gemm, Count>, Counts> known;
    std::vector<Counts> counts;
    for (const Layer& layer : layers) {
        const auto [entry, is_new] = known.try_emplace({layer.gemm, layer.input_words});
        if (is_new) entry->second = within(layer.name, [&] { return simulate_layer(layer, config); });
        counts.push_back(entry->second);
    }
    return counts;
}

}  // namespace dsekit::systolic

#pragma once

#include <dsekit/domains/crosslayer/design.hpp>

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <string_view>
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

/// A number for each metric: its value, its weight, or its part of a score.
struct Figures {
    double latency_ns = 0;
    double energy_pj = 0;
    double area_mm2 = 0;
    double cost_usd = 0;

    constexpr double sum() const { return latency_ns + energy_pj + area_mm2 + cost_usd; }
    bool operator==(const Figures&) const = default;
};

struct Figure {
    std::string_view metric;
    std::string_view quantity;
    double Figures::* of;
};

inline constexpr std::array<Figure, 4> figures{{{"latency_ns", "latency", &Figures::latency_ns},
                                                {"energy_pj", "energy", &Figures::energy_pj},
                                                {"area_mm2", "area", &Figures::area_mm2},
                                                {"cost_usd", "cost", &Figures::cost_usd}}};

struct Benchmark {
    std::string_view name;
    std::string_view source;
    Gemm gemm;
};

/// CHICO-Agent's Table I.
inline constexpr std::array<Benchmark, 6> benchmarks{{{"wl1", "GPT-2 MLP", {512, 768, 3072}},
                                                      {"wl2", "ViT MLP, batch 32", {6304, 768, 3072}},
                                                      {"wl3", "ViT MLP, batch 1", {197, 768, 3072}},
                                                      {"wl4", "ResNet-50 classifier", {128, 2048, 1000}},
                                                      {"wl5", "VGG-16 classifier", {64, 4096, 4096}},
                                                      {"wl6", "MobileNetV2 bottleneck", {1316, 24, 144}}}};

struct Profile {
    std::string_view name;
    Figures weights;
};

/// CHICO-Agent's Table II.
inline constexpr std::array<Profile, 4> profiles{
    {{"balance", {.latency_ns = 1, .energy_pj = 1, .area_mm2 = 1, .cost_usd = 1}},
     {"mobile", {.latency_ns = 0.1, .energy_pj = 0.8, .area_mm2 = 0.2, .cost_usd = 0.1}},
     {"automotive", {.latency_ns = 0.7, .energy_pj = 0.1, .area_mm2 = 0.1, .cost_usd = 0.7}},
     {"wearables", {.latency_ns = 0.1, .energy_pj = 0.6, .area_mm2 = 0.6, .cost_usd = 0.1}}}};

}  // namespace dsekit::crosslayer

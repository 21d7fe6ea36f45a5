#pragma once

#include <dsekit/domains/crosslayer/figures.hpp>
#include <dsekit/domains/crosslayer/workload.hpp>

#include <array>
#include <string_view>

namespace dsekit::crosslayer {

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

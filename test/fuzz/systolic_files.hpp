#pragma once

#include <dsekit/domains/systolic/config_file.hpp>
#include <dsekit/domains/systolic/topology.hpp>

#include "fuzz/property.hpp"

namespace fuzz {

inline void expect_countable(const dsekit::systolic::Layer& layer, const dsekit::systolic::Config& config) {
    const dsekit::systolic::Counts counts = simulate_layer(layer, config);
    expect(counts.total_cycles >= 0 && counts.mapping_efficiency_pct <= 100 && counts.sram_ifmap_reads > 0 &&
               counts.dram_ifmap_reads > 0 && counts.dram_filter_reads > 0 && counts.dram_ofmap_writes > 0,
           "a layer's counts are in range");
}

inline void topology(std::string_view bytes) {
    using namespace dsekit::systolic;
    const auto layers_of = [](const std::string& text) { return parse_topology({text, "topology"}).layers; };
    const std::vector<Layer> layers = layers_of(std::string{bytes});
    const std::vector<Layer> resaved = accepted([&] { return layers_of(saved_on_windows(bytes)); });
    expect(std::ranges::equal(layers, resaved, {}, &Layer::gemm, &Layer::gemm), "Windows changes nothing");
    for (const Layer& layer : layers | std::views::take(20)) {
        accepted([&] { dsekit::systolic::check(layer.gemm); });
        for (const Dataflow dataflow : {Dataflow::os, Dataflow::ws, Dataflow::is})
            expect_countable(layer, {.dataflow = dataflow});
    }
}

inline void config(std::string_view bytes) {
    using namespace dsekit::systolic;
    const Config read = parse_config(bytes);
    expect(accepted([&] { return parse_config(saved_on_windows(bytes)); }) == read,
           "Windows changes nothing");
    accepted([&] { expect_countable({"layer", {.m = 70, .k = 45, .n = 33}}, read); });
}

}  // namespace fuzz

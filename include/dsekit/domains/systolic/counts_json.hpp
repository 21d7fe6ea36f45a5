#pragma once

#include <dsekit/domains/systolic/config_file.hpp>
#include <dsekit/domains/systolic/layer.hpp>
#include <dsekit/io/json.hpp>

namespace dsekit::systolic {

/// A layer's shape, the array it ran on, and its counts.
inline json::object to_json(const Layer& layer, const Config& config, const Counts& counts) {
    return {{"name", layer.name},
            {"M", layer.gemm.m},
            {"N", layer.gemm.n},
            {"K", layer.gemm.k},
            {"array_rows", config.rows},
            {"array_cols", config.columns},
            {"ifmap_sram_kb", config.ifmap_words / 1024},
            {"filter_sram_kb", config.filter_words / 1024},
            {"ofmap_sram_kb", config.ofmap_words / 1024},
            {"dataflow", dataflow_names.at(static_cast<std::size_t>(config.dataflow))},
            {"bandwidth_mode", config.bandwidth ? "USER" : "CALC"},
            {"bandwidth", config.bandwidth ? json::value(*config.bandwidth) : nullptr},
            {"total_cycles", counts.total_cycles},
            {"stall_cycles", counts.stall_cycles},
            {"utilisation_pct", counts.utilisation_pct},
            {"mapping_efficiency_pct", counts.mapping_efficiency_pct},
            {"sram_ifmap_reads", counts.sram_ifmap_reads},
            {"sram_filter_reads", counts.sram_filter_reads},
            {"sram_ofmap_writes", counts.sram_ofmap_writes},
            {"dram_ifmap_reads", counts.dram_ifmap_reads},
            {"dram_filter_reads", counts.dram_filter_reads},
            {"dram_ofmap_writes", counts.dram_ofmap_writes},
            {"exact", is_exact(layer, config)}};
}

}  // namespace dsekit::systolic

#pragma once

// What an evaluation says about a design. The clock is 1 GHz and an element is one byte.

#include <dsekit/domains/array/design.hpp>
#include <dsekit/search/metrics.hpp>

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace dsekit::chiplet_array {

/// Beacon's operator groups.
enum class Group { qkv, scores, values, projection, ffn, other };

inline constexpr std::array<std::string_view, 6> group_names{"qkv",        "scores", "values",
                                                             "projection", "ffn",    "other"};

inline std::string_view name_of(Group group) { return group_names.at(static_cast<std::size_t>(group)); }

constexpr bool is_attention(Group group) { return group == Group::scores || group == Group::values; }
constexpr bool has_weights(Group group) { return !is_attention(group) && group != Group::other; }

/// A node of the block's graph, and the unit of placement.
struct Layer {
    std::string name;  ///< Such as "ffn1.3", the fourth shard of the first FFN matrix.
    Group group;
    std::size_t stage;                     ///< The shards of one matrix have the same.
    std::vector<std::size_t> producers{};  ///< Earlier layers.
    std::int64_t inputs = 0;  ///< The bytes that its first operation takes for each token. 0 for attention.
    std::int64_t outputs = 0;
};

/// A request as it was simulated.
struct Sequence {
    std::int64_t new_tokens;
    std::int64_t context;  ///< The tokens that they attend to, themselves included.
};

/// In pJ.
struct Energy {
    double compute = 0;
    double buffer = 0;
    double nop = 0;
    double dram = 0;

    double total() const { return compute + buffer + nop + dram; }

    Energy& operator+=(const Energy& more) {
        compute += more.compute;
        buffer += more.buffer;
        nop += more.nop;
        dram += more.dram;
        return *this;
    }
};

/// In dollars.
struct Price {
    double chiplets = 0;
    double io = 0;  ///< The IO dies and the DRAM.
    double package = 0;

    double total() const { return chiplets + io + package; }
};

/// One layer of one micro-batch on its chiplet.
struct LayerRun {
    std::size_t chiplet;
    std::int64_t start;
    std::int64_t end;             ///< The span includes waiting for operands and for shared bandwidth.
    std::int64_t busy_cycles;     ///< What it takes with the package to itself.
    std::int64_t compute_cycles;  ///< This and the next two are also for a run alone, and may overlap.
    std::int64_t dram_cycles;
    std::int64_t nop_cycles;
    Energy energy;
    std::int64_t dram_bytes;
    std::int64_t weight_bytes;  ///< Of the model's own weights, fetched from DRAM; 0 if they were resident.
    std::int64_t multiplications;    ///< In its matrix products.
    std::int64_t working_set_bytes;  ///< The operands and result of its largest operation.
    std::int64_t buffer_bytes;       ///< The most that it holds in the global buffer.
    std::int64_t tiles;              ///< Of its most finely tiled operation.
};

inline Metrics metrics_of(double latency_cycles, double energy_pj, double cost_usd, double penalty) {
    return {{"latency_cycles", latency_cycles},
            {"energy_pj", energy_pj},
            {"cost_usd", cost_usd},
            {"objective", latency_cycles * energy_pj * cost_usd * penalty}};
}

struct Report {
    Design design;
    std::string model;  ///< "physical", "published" or "partly mended".
    std::string mapper;
    double target_tops;
    std::int64_t latency_cycles;
    Energy energy;
    Price price;
    std::vector<Layer> layers;
    std::vector<Sequence> requests;
    std::vector<std::int64_t> tokens;  ///< The new tokens of each micro-batch.
    std::vector<LayerRun> runs;        ///< By micro-batch, then by layer.

    std::size_t micro_batches() const { return tokens.size(); }
    const LayerRun& run(std::size_t micro_batch, std::size_t layer) const {
        return runs[micro_batch * layers.size() + layer];
    }
    /// Of a position in `runs`.
    const Layer& layer_of(std::size_t run) const { return layers[run % layers.size()]; }

    Metrics metrics() const {
        return metrics_of(static_cast<double>(latency_cycles), energy.total(), price.total(),
                          tops_penalty(design.tops(), target_tops));
    }
    double objective() const { return metrics()["objective"]; }
};

}  // namespace dsekit::chiplet_array

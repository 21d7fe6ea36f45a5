#pragma once

// The bytes that a plan moves through DRAM and the links.

#include <dsekit/domains/crosslayer/package.hpp>
#include <dsekit/domains/crosslayer/plan.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace dsekit::crosslayer {

/// The size of each of a die's three buffers.
constexpr Count buffer_bytes(int sram_kib, const Mends& mends) {
    return Count{1024} * sram_kib / (mends.split_sram ? 3 : 1);
}

using LinkLoads = std::array<double, PerLink<Link>::static_capacity>;

/// One die's use of one operand, in bytes.
struct Fetch {
    double distinct = 0;
    double total = 0;
};

struct DieTraffic {
    Fetch inputs;
    Fetch weights;
    double outputs = 0;  ///< To DRAM, or to the root under split-K.
    double dram_reads = 0;
    double dram_writes = 0;  ///< While it computes.
};

struct Traffic {
    std::array<DieTraffic, max_chiplets> dies{};
    LinkLoads forwarded{};  ///< The shared operand.
    bool shares = false;
};

namespace detail {

/// The buffer holds as many strips of `kept` as fit, and `streamed` passes once for each such group. Where
/// not even one strip fits, the part that does is spared.
inline void keep_resident(Fetch& kept, Count strips, Fetch& streamed, Count buffer) {
    const double strips_held = static_cast<double>(buffer * strips) / kept.distinct;
    kept.total = kept.distinct + (kept.total - kept.distinct) * std::max(0.0, 1 - strips_held);
    const double passes = std::ceil(static_cast<double>(strips) / std::max(1.0, std::floor(strips_held)));
    streamed.total = std::min(streamed.total, passes * streamed.distinct);
}

inline DieTraffic traffic_of(const Work& work, int sram_kib, bool split_k, const Mends& mends) {
    const auto bytes = [](Count elements) { return static_cast<double>(elements); };
    DieTraffic traffic{
        .inputs = {bytes(work.footprint.inputs), bytes(work.inputs)},
        .weights = {bytes(work.footprint.weights), bytes(work.weights)},
        .outputs = bytes(split_k && mends.partial_sums ? 4 * work.footprint.outputs : work.outputs)};
    if (mends.reuse && work.tiles > 0) {
        const Count buffer = buffer_bytes(sram_kib, mends);
        if (work.footprint.inputs <= work.footprint.weights) {
            keep_resident(traffic.inputs, work.footprint.rows, traffic.weights, buffer);
        } else {
            keep_resident(traffic.weights, work.footprint.columns, traffic.inputs, buffer);
        }
    }
    traffic.dram_reads = traffic.inputs.total + traffic.weights.total;
    traffic.dram_writes = split_k ? 0 : traffic.outputs;
    return traffic;
}

/// What must be sent to serve several dies at once: the whole operand as often as the neediest of them passes
/// over it, or each one's own part if that is less.
struct Broadcast {
    double separately = 0;
    double passes = 0;

    void serve(const Fetch& fetch) {
        separately += fetch.total;
        passes = std::max(passes, fetch.total / fetch.distinct);
    }
    double bytes(double operand_bytes) const { return std::min(separately, passes * operand_bytes); }
};

/// The root reads the operand that the dies have most in common, and forwards it.
inline void share_operand(const Plan& plan, const Package& package, Traffic& traffic) {
    const Count inputs = plan.tiling.m.length * plan.tiling.k.length;
    const Count weights = plan.tiling.k.length * plan.tiling.n.length;
    Count common_inputs = -inputs;
    Count common_weights = -weights;
    for (const Work& work : plan.work) {
        common_inputs += work.footprint.inputs;
        common_weights += work.footprint.weights;
    }
    traffic.shares = common_inputs + common_weights > 0;
    if (!traffic.shares) return;
    const auto operand = common_inputs > common_weights ? &DieTraffic::inputs : &DieTraffic::weights;
    const auto size = static_cast<double>(common_inputs > common_weights ? inputs : weights);

    Broadcast from_dram;
    std::array<Broadcast, PerLink<Link>::static_capacity> over_links{};
    for (std::size_t die = 0; die < plan.work.size(); ++die) {
        if (plan.work[die].tiles == 0) continue;
        const Fetch& fetch = traffic.dies[die].*operand;
        traffic.dies[die].dram_reads -= fetch.total;
        from_dram.serve(fetch);
        for (const std::size_t link : package.to_root[die]) over_links[link].serve(fetch);
    }
    traffic.dies[package.root].dram_reads += from_dram.bytes(size);
    for (std::size_t link = 0; link < package.links.size(); ++link)
        traffic.forwarded[link] = over_links[link].bytes(size);
}

}  // namespace detail

/// No entry rises with the size of an SRAM.
inline Traffic traffic_of(const Plan& plan, const Design& design, const Package& package,
                          const Mends& mends) {
    Traffic traffic;
    for (std::size_t die = 0; die < plan.work.size(); ++die) {
        traffic.dies[die] =
            detail::traffic_of(plan.work[die], package.dies[die].chiplet.sram_kib, design.split_k, mends);
    }
    if (design.data_sharing && mends.data_sharing) detail::share_operand(plan, package, traffic);
    return traffic;
}

}  // namespace dsekit::crosslayer

#pragma once

// A technology's constants by name, to set, check and perturb them.

#include <dsekit/domains/crosslayer/technology.hpp>
#include <dsekit/domains/perturbation.hpp>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <string>

namespace dsekit::crosslayer {

/// The values that a constant can take, and how it is perturbed.
enum class Allowed {
    positive,
    non_negative,
    share,       ///< From 0 to 1.
    success,     ///< Above 0, up to 1. Its shortfall from 1 is perturbed.
    sram_table,  ///< Positive. Perturbed through the nodes' factors, so that a larger SRAM stays larger.
};

/// Calls `visit(name, constant, allowed)` for every constant, under the name that a user's file gives it.
template <std::invocable<const std::string&, double&, Allowed> Visit>
void for_each_constant(Technology& technology, const Visit& visit) {
    using enum Allowed;
    const auto visit_wafer = [&](const std::string& prefix, Wafer& wafer) {
        visit(prefix + ".wafer_usd", wafer.usd, positive);
        visit(prefix + ".defects_per_cm2", wafer.defects_per_cm2, non_negative);
    };
    const auto visit_bond = [&](std::string_view link, Technology::Bond& bond) {
        visit(concat("links.", link, ".pitch_mm"), bond.pitch_mm, positive);
        visit(concat("links.", link, ".yield"), bond.yield, success);
    };
    const auto visit_signalling = [&](std::string_view protocol, Technology::Signalling& signalling) {
        for (std::size_t i = 0; i < nodes_nm.size(); ++i) {
            visit(concat("protocols.", protocol, ".gbps.", nodes_nm[i]), signalling.gbps[i], positive);
        }
        visit(concat("protocols.", protocol, ".pj_per_bit"), signalling.pj_per_bit, non_negative);
    };
    for (std::size_t i = 0; i < array_sides.size(); ++i) {
        visit(concat("arrays.", array_sides[i], ".area_mm2"), technology.arrays[i].area_mm2, positive);
        visit(concat("arrays.", array_sides[i], ".power_w"), technology.arrays[i].power_w, positive);
    }
    for (std::size_t i = 0; i < sram_sizes_kib.size(); ++i) {
        visit(concat("srams.", sram_sizes_kib[i], ".area_mm2"), technology.srams[i].area_mm2, sram_table);
        visit(concat("srams.", sram_sizes_kib[i], ".pj_per_bit"), technology.srams[i].pj_per_bit, sram_table);
    }
    for (std::size_t i = 0; i < nodes_nm.size(); ++i) {
        const std::string prefix = concat("nodes.", nodes_nm[i]);
        Technology::Node& node = technology.nodes[i];
        visit(prefix + ".logic_area_factor", node.logic_area_factor, positive);
        visit(prefix + ".power_factor", node.power_factor, positive);
        visit(prefix + ".clock_ghz", node.clock_ghz, positive);
        visit(prefix + ".sram_area_factor", node.sram_area_factor, positive);
        visit(prefix + ".sram_energy_factor", node.sram_energy_factor, positive);
        visit_wafer(prefix, node.wafer);
    }
    for (const Memory memory : every<Memory>) {
        const std::string prefix = concat("memories.", name(memory));
        Technology::Dram& dram = technology.memories[index(memory)];
        visit(prefix + ".channel_bytes_per_ns", dram.channel_bytes_per_ns, positive);
        visit(prefix + ".pj_per_bit", dram.pj_per_bit, non_negative);
        visit(prefix + ".surcharge", dram.surcharge, non_negative);
        visit(prefix + ".channel_usd", dram.channel_usd, non_negative);
    }
    for (const Vertical link : every<Vertical>) visit_bond(name(link), technology.verticals[index(link)]);
    for (const Lateral link : every<Lateral>) {
        visit_bond(name(link), technology.laterals[index(link)]);
        visit(concat("links.", name(link), ".carrier_price_share"),
              technology.carrier_price_shares[index(link)], non_negative);
    }
    for (const Protocol protocol : every<Protocol>)
        visit_signalling(name(protocol), technology.protocols[index(protocol)]);
    visit_signalling("UC3", technology.ucie_3d);
    visit_wafer("carrier", technology.carrier);
    visit("protocol_efficiency", technology.protocol_efficiency, success);
    visit("link_area_share", technology.link_area_share, non_negative);
    visit("substrate_price_share", technology.substrate_price_share, non_negative);
    visit("leakage_share", technology.leakage_share, share);
    visit("wire_pj_per_bit_mm", technology.wire_pj_per_bit_mm, non_negative);
}

/// Throws InputError for a constant that is out of its range.
inline void check(Technology technology) {
    for_each_constant(technology, [](const std::string& key, double value, Allowed allowed) {
        const bool zero_allowed = allowed == Allowed::non_negative || allowed == Allowed::share;
        const bool fraction = allowed == Allowed::share || allowed == Allowed::success;
        if (std::isfinite(value) && (zero_allowed ? value >= 0 : value > 0) && (!fraction || value <= 1))
            return;
        throw InputError{
            key,        " must be ", zero_allowed ? "0 or more" : "above 0", fraction ? " and at most 1" : "",
            ", found ", value};
    });
}

/// Each constant scaled by its own factor, log-uniform between 0.5 and 2.
inline Technology perturbed(Technology technology, std::uint64_t seed) {
    Rng rng{seed};
    for_each_constant(technology, [&](const std::string&, double& value, Allowed allowed) {
        const double factor = perturbation(rng);
        if (allowed == Allowed::success) {
            value = std::max(value / 2, 1 - (1 - value) * factor);
        } else if (allowed == Allowed::share) {
            value = std::min(1.0, value * factor);
        } else if (allowed != Allowed::sram_table) {
            value *= factor;
        }
    });
    return technology;
}

}  // namespace dsekit::crosslayer

#pragma once

// The evaluator's constants. They are CarbonPATH's (arXiv:2603.03878), with wafer prices and defect densities
// from ECO-CHIP, unless marked as assumed. Only the physical model reads the assumed ones.

#include <dsekit/domains/crosslayer/design.hpp>
#include <dsekit/domains/perturbation.hpp>

#include <array>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <string>

namespace dsekit::crosslayer {

struct Wafer {
    double usd;
    double defects_per_cm2;

    /// Of one good die from 300 mm, with negative-binomial yield at a clustering of 10.
    double die_usd(double area_mm2) const {
        const double dies = std::numbers::pi * 300 * (300 / (4 * area_mm2) - 1 / std::sqrt(2 * area_mm2));
        return usd * std::pow(1 + defects_per_cm2 * area_mm2 / 1000, 10) / dies;
    }
    bool operator==(const Wafer&) const = default;
};

struct Technology {
    /// At 7 nm.
    struct Array {
        double area_mm2, power_w;
        bool operator==(const Array&) const = default;
    };
    /// At 7 nm.
    struct Sram {
        double area_mm2, pj_per_bit;
        bool operator==(const Sram&) const = default;
    };
    struct Node {
        double logic_area_factor, power_factor, clock_ghz, sram_area_factor, sram_energy_factor;
        Wafer wafer;
        bool operator==(const Node&) const = default;
    };
    /// An array has 1, 2, 3 or 4 channels, by its size.
    struct Dram {
        double channel_bytes_per_ns, pj_per_bit;
        double surcharge;    ///< On the rest of the cost, in the published model.
        double channel_usd;  ///< Assumed: of the order of that surcharge on a median design.
        bool operator==(const Dram&) const = default;
    };
    struct Bond {
        double pitch_mm, yield;
        bool operator==(const Bond&) const = default;
    };
    struct Signalling {
        std::array<double, 3> gbps;  ///< For each bump, by node.
        double pj_per_bit;
        bool operator==(const Signalling&) const = default;
    };

    std::array<Array, 4> arrays{
        {{0.270725, 1.11875}, {0.5662062, 2.51875}, {1.0829005, 4.475}, {2.5366944, 10.4826}}};
    std::array<Sram, 10> srams{{{0.086605, 0.03707998975},
                                {0.173210, 0.05243902439},
                                {0.259815, 0.06422442618},
                                {0.346420, 0.07415997949},
                                {0.519630, 0.09082705454},
                                {0.692840, 0.1048780488},  // NOLINT(modernize-use-std-numbers)
                                {1.039260, 0.1284488524},
                                {1.385681, 0.148319959},
                                {2.078521, 0.1816541091},
                                {2.771362, 0.2097560976}}};
    std::array<Node, 3> nodes{{{1, 1, 1, 1, 1, {9346, 0.20}},
                               {1.949555068, 1.237623762, 0.74, 1, 1, {5992, 0.11}},
                               {3.709574145, 1.524390244, 0.6, 1.90277, 1.26597, {3984, 0.08}}}};
    std::array<Dram, 4> memories{
        {{51.2, 30, 0.15, 0.03}, {102.4, 20, 0.15, 0.05}, {128, 5, 0.35, 0.08}, {204.8, 3, 0.35, 0.12}}};
    std::array<Bond, 3> verticals{{{0.1, 0.80}, {0.05, 0.75}, {0.002, 0.70}}};
    std::array<Bond, 4> laterals{{{0.1, 0.99}, {0.05, 0.95}, {0.025, 0.95}, {0.025, 0.90}}};
    std::array<Signalling, 4> protocols{
        {{{32, 16, 8}, 0.5}, {{64, 24, 12}, 0.25}, {{4, 4, 1.6}, 0.25}, {{32, 16, 8}, 0.75}}};
    Signalling ucie_3d{{4, 4, 4}, 0.005};
    double protocol_efficiency = 0.8;
    double link_area_share = 0.08;  ///< Of the logic, added for die-to-die circuits.
    Wafer carrier{1937, 0.05};      ///< 65 nm silicon.

    double substrate_price_share = 0.15;  ///< Assumed: an organic substrate against that silicon.
    std::array<double, 4> carrier_price_shares{0.35, 0.6, 1, 1.5};  ///< Assumed: each lateral link's carrier.
    double leakage_share = 0.1;                                     ///< Assumed: of a die's power.
    double wire_pj_per_bit_mm = 0.1;                                ///< Assumed.

    bool operator==(const Technology&) const = default;
};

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

/// A chiplet as manufactured.
struct Die {
    Chiplet chiplet;
    double logic_mm2 = 0;  ///< With its die-to-die circuits.
    double area_mm2 = 0;
    double power_w = 0;
    double clock_ghz = 0;
    double sram_pj_per_bit = 0;
    double usd = 0;
};

/// Every die that a technology can make.
class DieLibrary {
public:
    /// Throws InputError if a die is too small or too large for the floorplan and the wafer formula.
    explicit DieLibrary(const Technology& technology) {
        for (const int array : array_sides) {
            for (const int node : nodes_nm) {
                for (const int kib : sram_sizes_kib)
                    dies_[slot({array, node, kib})] = make({array, node, kib}, technology);
            }
        }
    }

    const Die& operator[](const Chiplet& chiplet) const { return dies_[slot(chiplet)]; }

private:
    static std::size_t slot(const Chiplet& chiplet) {
        const std::size_t core =
            place_in(array_sides, chiplet.array) * nodes_nm.size() + place_in(nodes_nm, chiplet.node);
        return core * sram_sizes_kib.size() + place_in(sram_sizes_kib, chiplet.sram_kib);
    }

    static Die make(const Chiplet& chiplet, const Technology& technology) {
        const auto& array = technology.arrays[place_in(array_sides, chiplet.array)];
        const auto& node = technology.nodes[place_in(nodes_nm, chiplet.node)];
        const auto& sram = technology.srams[place_in(sram_sizes_kib, chiplet.sram_kib)];
        const double logic = array.area_mm2 * node.logic_area_factor * (1 + technology.link_area_share);
        const double area = logic + sram.area_mm2 * node.sram_area_factor;
        if (area < 0.025 || area > 600) {
            throw InputError{"these constants give the die ", notation(chiplet), " an area of ",
                             rounded(area), " mm2; the model holds from 0.025 to 600"};
        }
        return {.chiplet = chiplet,
                .logic_mm2 = logic,
                .area_mm2 = area,
                .power_w = array.power_w * node.power_factor,
                .clock_ghz = node.clock_ghz,
                .sram_pj_per_bit = sram.pj_per_bit * node.sram_energy_factor,
                .usd = node.wafer.die_usd(area)};
    }

    std::array<Die, array_sides.size() * nodes_nm.size() * sram_sizes_kib.size()> dies_;
};

}  // namespace dsekit::crosslayer

#pragma once

// The evaluator's constants. They are CarbonPATH's (arXiv:2603.03878), with wafer prices and defect densities
// from ECO-CHIP, unless marked as assumed. Only the physical model reads the assumed ones.

#include <dsekit/domains/crosslayer/design.hpp>

#include <array>
#include <cmath>
#include <numbers>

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

}  // namespace dsekit::crosslayer

#pragma once

// What an evaluation says about one design. It is all that a policy learns.

#include <dsekit/domains/crosslayer/design.hpp>
#include <dsekit/domains/crosslayer/figures.hpp>
#include <dsekit/domains/crosslayer/workload.hpp>
#include <dsekit/search/metrics.hpp>

#include <string_view>

namespace dsekit::crosslayer {

/// In mm.
struct Rectangle {
    double x = 0;
    double y = 0;
    double width = 0;
    double height = 0;

    constexpr double area() const { return width * height; }
};

/// In ns.
struct LatencyParts {
    double compute = 0;    ///< Of the die that computes longest.
    double memory = 0;     ///< DRAM transfers that computation does not hide.
    double links = 0;      ///< Likewise, where a link is slower than DRAM.
    double ramp = 0;       ///< The first load and the last drain.
    double gather = 0;     ///< Under split-K: sending partial sums to the root,
    double reduce = 0;     ///< adding them,
    double write_out = 0;  ///< and writing the result.

    constexpr double work() const { return compute + memory + links + ramp; }
    constexpr double sum() const { return work() + gather + reduce + write_out; }
};

/// In pJ.
struct EnergyParts {
    double compute = 0;  ///< Logic while it computes.
    double idle = 0;     ///< Logic for the rest of the run.
    double sram = 0;
    double dram = 0;
    double links = 0;

    constexpr double sum() const { return compute + idle + sram + dram + links; }
};

/// In dollars for one system.
struct CostParts {
    double dies = 0;
    double carrier = 0;
    double failed_bonds = 0;  ///< The dies and carriers that are thrown away.
    double memory = 0;

    constexpr double sum() const { return dies + carrier + failed_bonds + memory; }
};

/// In mm2.
struct AreaParts {
    double dies = 0;  ///< Those on the carrier.
    double gaps = 0;

    constexpr double sum() const { return dies + gaps; }
};

/// What one chiplet is, and what it did.
struct DieReport {
    Rectangle place;        ///< An upper die of the stack has its base's.
    std::size_t level = 0;  ///< In the stack; 0 on the carrier.
    double area_mm2 = 0;
    double sram_mm2 = 0;
    double usd = 0;
    double power_w = 0;
    double clock_ghz = 0;
    double dram_bytes_per_ns = 0;  ///< The most it can get.

    double tiles = 0;
    double macs = 0;
    double compute_ns = 0;
    double transfer_ns = 0;    ///< What its traffic needs, whether hidden or not.
    double operand_bytes = 0;  ///< Brought into its SRAM, from DRAM or from another die.
    double needed_bytes = 0;   ///< The same if nothing were brought twice.
    double output_bytes = 0;   ///< Results, or partial sums under split-K.
    double sram_pj = 0;
};

struct LinkReport {
    std::size_t from = 0;
    std::size_t to = 0;
    bool vertical = false;
    double bytes_per_ns = 0;
    double bytes = 0;
};

template <std::destructible T>
using PerLink = boost::container::static_vector<T, max_chiplets*(max_chiplets - 1) / 2>;

/// What running a workload takes.
struct Activity {
    LatencyParts latency;
    EnergyParts energy;
    double dram_read_bytes = 0;
    double dram_write_bytes = 0;
    PerChiplet<DieReport> dies;
    PerLink<LinkReport> links;
};

/// The score is the sum over the metrics of slope x (value - origin).
struct ScoreScale {
    Figures slope;
    Figures origin;

    constexpr Figures parts(const Figures& values) const {
        Figures terms;
        for (const Figure& figure : figures)
            terms.*figure.of = slope.*figure.of * (values.*figure.of - origin.*figure.of);
        return terms;
    }
    constexpr double operator()(const Figures& values) const { return parts(values).sum(); }
};

struct Report : Activity {
    std::string_view model;
    Design design;
    Figures totals;
    double score = 0;
    ScoreScale scale;
    CostParts cost;
    AreaParts area;
    Rectangle outline;
    double bond_yield = 1;
};

inline Metrics metrics_of(const Figures& totals, double score) {
    return {{"latency_ns", totals.latency_ns},
            {"energy_pj", totals.energy_pj},
            {"area_mm2", totals.area_mm2},
            {"cost_usd", totals.cost_usd},
            {"score", score}};
}

}  // namespace dsekit::crosslayer

#pragma once

// What reports have shown about the parts: sizes, prices and rates. Nothing here is known beforehand.

#include <dsekit/domains/crosslayer/report.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace dsekit::crosslayer::detail {

/// A quantity that depends on a kind of part and, less so, on a variant of it. Recent observations count
/// most. What was never seen is taken to be like its kind, or else like everything seen.
class Learned {
public:
    explicit Learned(double unseen = 1) : unseen_{unseen} {}

    void observe(std::size_t kind, std::size_t variant, double value) {
        for (Estimate* estimate : {&overall_, &kinds_[kind], &variants_[kind][variant]}) {
            estimate->value = estimate->seen ? (estimate->value + value) / 2 : value;
            estimate->seen = true;
        }
    }

    double operator()(std::size_t kind = 0, std::size_t variant = 0) const {
        for (const Estimate* estimate : {&variants_[kind][variant], &kinds_[kind], &overall_}) {
            if (estimate->seen) return estimate->value;
        }
        return unseen_;
    }

    /// Only what was seen of this very variant.
    double exactly(std::size_t kind, std::size_t variant) const {
        return variants_[kind][variant].seen ? variants_[kind][variant].value : unseen_;
    }

private:
    struct Estimate {
        double value = 0;
        bool seen = false;
    };

    double unseen_;
    Estimate overall_;
    std::array<Estimate, 16> kinds_{};
    std::array<std::array<Estimate, 10>, 16> variants_{};
};

/// The keys under which a chiplet is remembered, and the sizes that its traits scale with.
struct ChipletKey {
    explicit ChipletKey(const Chiplet& chiplet)
        : array{place_in(array_sides, chiplet.array)},
          node{place_in(nodes_nm, chiplet.node)},
          sram{place_in(sram_sizes_kib, chiplet.sram_kib)},
          side{static_cast<double>(chiplet.array)},
          kib{static_cast<double>(chiplet.sram_kib)} {}

    std::size_t array;
    std::size_t node;
    std::size_t sram;
    double side;
    double kib;

    double cells() const { return side * side; }
    double channels() const { return static_cast<double>(array + 1); }
};

inline std::size_t wiring_key(const Design& design) {
    return 4 * index(design.lateral) + index(design.protocol);
}
inline std::size_t wiring_variant(const Design& design, std::size_t node) {
    return node + (design.topology == Topology::mesh ? 0 : nodes_nm.size() + 1);
}
inline std::size_t carrier_key(const Design& design) {
    return design.has_lateral() ? 1 + index(design.lateral) : 0;
}

/// Of the edge that a lateral link has, relative to a mesh.
inline double spoke_share(const Design& design) {
    return design.topology == Topology::star && design.ground_dies() > 2
               ? 2 / static_cast<double>(design.ground_dies() - 1)
               : 1;
}

/// 0 for dies of one size, up to 4 for very unlike ones.
inline std::size_t unevenness(double least_mm2, double most_mm2) {
    constexpr std::array steps{1.01, 1.4, 2.0, 4.0};
    return static_cast<std::size_t>(std::ranges::lower_bound(steps, most_mm2 / least_mm2) - steps.begin());
}

struct Experience {
    /// Whether the reports come from a model with overlap, reuse, a shared DRAM and a yield for each bond.
    bool mended = false;
    ScoreScale scale;

    Learned logic_mm2_per_cell;  ///< By node and array.
    Learned watts_per_cell;      ///< By node and array.
    Learned usd_per_mm2;         ///< By node and array.
    Learned clock_ghz;           ///< By node.
    Learned sram_mm2_per_kib;    ///< By node and size.
    Learned sram_pj_per_use;     ///< By node and size, over the root of the size.
    Learned idle_share;          ///< Of a die's power.
    Learned channel_rate;        ///< By memory: bytes a nanosecond if mended, else a cycle.
    Learned dram_pj_per_byte;    ///< By memory.
    Learned memory_price;        ///< By memory: for a channel if mended, else a share of the rest.
    Learned vertical_rate;       ///< By link and node, for a mm2 of logic.
    Learned lateral_rate;        ///< By link and protocol, and node, for the root of a die's area.
    Learned vertical_pj_per_byte{0};
    Learned lateral_pj_per_byte{0};  ///< By protocol.
    Learned vertical_yield;          ///< By link.
    Learned lateral_yield;           ///< By link.
    Learned carrier_usd_per_mm2;     ///< By link.
    Learned gap_share{0};            ///< By ground dies and unevenness: empty area over that of the dies.

    /// How often a die reads or writes its SRAM, up to a factor.
    double sram_uses(double macs, double bytes, double side) const {
        return mended ? 2 * macs / side + bytes : macs;
    }

    void learn(const Report& report) {
        mended = report.model != "published";
        scale = report.scale;
        for (std::size_t die = 0; die < report.dies.size(); ++die)
            learn_die(report.design, die, report.dies[die]);
        learn_energy(report);
        learn_cost(report);
        PerLink<LinkReport> links = report.links;  // the slowest last, since it matters most
        std::ranges::sort(links, {}, [](const LinkReport& link) {
            return std::tuple{-link.bytes_per_ns, link.from, link.to};
        });
        for (const LinkReport& link : links) learn_link(report, link);
        learn_floorplan(report);
    }

private:
    void learn_die(const Design& design, std::size_t die, const DieReport& seen) {
        const ChipletKey key{design.chiplets[die]};
        logic_mm2_per_cell.observe(key.node, key.array, (seen.area_mm2 - seen.sram_mm2) / key.cells());
        watts_per_cell.observe(key.node, key.array, seen.power_w / key.cells());
        usd_per_mm2.observe(key.node, key.array, seen.usd / seen.area_mm2);
        clock_ghz.observe(key.node, 0, seen.clock_ghz);
        sram_mm2_per_kib.observe(key.node, key.sram, seen.sram_mm2 / key.kib);
        if (seen.tiles > 0) {
            sram_pj_per_use.observe(
                key.node, key.sram,
                seen.sram_pj / sram_uses(seen.macs, seen.operand_bytes + seen.output_bytes, key.side) /
                    std::sqrt(key.kib));
        }
        if (seen.level > 0) return;
        const double per = mended ? ChipletKey{std::ranges::min(design.chiplets)}.channels()
                                  : key.channels() * seen.clock_ghz;
        channel_rate.observe(index(design.memory), 0, seen.dram_bytes_per_ns / per);
    }

    void learn_energy(const Report& report) {
        const Design& design = report.design;
        double full_power_pj = 0;
        for (const DieReport& die : report.dies)
            full_power_pj += 1000 * die.power_w * report.totals.latency_ns;
        if (full_power_pj > 1.01 * report.energy.compute)
            idle_share.observe(0, 0, report.energy.idle / (full_power_pj - report.energy.compute));
        const double written = mended || design.split_k ? report.dram_write_bytes : report.dram_read_bytes;
        dram_pj_per_byte.observe(index(design.memory), 0,
                                 report.energy.dram / (report.dram_read_bytes + written));

        double sideways = 0;
        double upwards = 0;
        for (const LinkReport& link : report.links) (link.vertical ? upwards : sideways) += link.bytes;
        if (sideways > 0) {
            lateral_pj_per_byte.observe(index(design.protocol), 0, report.energy.links / sideways);
        } else if (upwards > 0 && report.energy.links > 0) {
            vertical_pj_per_byte.observe(0, 0, report.energy.links / upwards);
        }
    }

    void learn_cost(const Report& report) {
        const Design& design = report.design;
        const double per = mended ? ChipletKey{std::ranges::min(design.chiplets)}.channels()
                                  : report.totals.cost_usd - report.cost.memory;
        memory_price.observe(index(design.memory), 0, report.cost.memory / per);
        carrier_usd_per_mm2.observe(carrier_key(design), 0, report.cost.carrier / report.totals.area_mm2);
        const auto each_of = [&](std::size_t bonds) {
            return std::pow(report.bond_yield, mended ? 1 / static_cast<double>(bonds) : 1);
        };
        if (design.style == Style::stacked)
            vertical_yield.observe(index(design.vertical), 0, each_of(design.stack.size() - 1));
        if (design.style == Style::side_by_side)
            lateral_yield.observe(index(design.lateral), 0, each_of(design.chiplets.size()));
    }

    /// Only a link between dies of one node says whose rate it is; any other is kept as a last resort.
    void learn_link(const Report& report, const LinkReport& link) {
        const Design& design = report.design;
        const DieReport& from = report.dies[link.from];
        const DieReport& to = report.dies[link.to];
        const std::size_t node = ChipletKey{design.chiplets[link.from]}.node;
        const std::size_t variant =
            node == ChipletKey{design.chiplets[link.to]}.node ? node : nodes_nm.size();
        if (link.vertical) {
            const double logic_mm2 = std::min(from.area_mm2 - from.sram_mm2, to.area_mm2 - to.sram_mm2);
            vertical_rate.observe(index(design.vertical), variant, link.bytes_per_ns / logic_mm2);
            return;
        }
        const double rate =
            link.bytes_per_ns / std::sqrt(std::min(from.area_mm2, to.area_mm2)) / spoke_share(design);
        lateral_rate.observe(wiring_key(design), wiring_variant(design, variant), rate);
    }

    void learn_floorplan(const Report& report) {
        double least = HUGE_VAL;
        double most = 0;
        for (const DieReport& die : report.dies) {
            least = std::min(least, die.place.area());
            most = std::max(most, die.place.area());
        }
        gap_share.observe(report.design.ground_dies(), unevenness(least, most),
                          report.area.gaps / report.area.dies);
    }
};

}  // namespace dsekit::crosslayer::detail

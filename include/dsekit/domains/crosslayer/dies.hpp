#pragma once

#include <dsekit/domains/crosslayer/notation.hpp>
#include <dsekit/domains/crosslayer/technology.hpp>

#include <array>

namespace dsekit::crosslayer {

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

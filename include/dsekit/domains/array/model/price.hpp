#pragma once

// GEMINI's monetary cost, in the revision that Compass uses. Areas are in mm².

#include <dsekit/domains/array/model/constants.hpp>
#include <dsekit/domains/array/report.hpp>

#include <cmath>
#include <utility>

namespace dsekit::chiplet_array {

namespace detail {

/// Control and test logic add 5% each.
inline constexpr double logic_overhead = 1.1025;
inline constexpr double gbps_per_channel = 44;

/// The share of a wafer that becomes working dies of this area.
inline double good_share(double area) {
    constexpr std::array<std::pair<double, double>, 9> wafer_use{{{25, 0.865},
                                                                  {50, 0.859},
                                                                  {100, 0.849},
                                                                  {200, 0.815},
                                                                  {300, 0.806},
                                                                  {400, 0.792},
                                                                  {500, 0.778},
                                                                  {600, 0.764},
                                                                  {HUGE_VAL, 0.743}}};
    const auto* step = std::ranges::lower_bound(wafer_use, area, {}, &std::pair<double, double>::first);
    return std::pow(0.9, area / 40) * step->second;
}

inline double chiplet_area(const Chiplet& chiplet, double nop_gbps, const Constants& constants) {
    constexpr double pe_buffer_bytes = 16 * 3 * 8192;
    constexpr double layout_overhead = 2.2;
    const double core =
        constants.sram_um2_per_byte * (static_cast<double>(chiplet.glb_bytes()) + pe_buffer_bytes) +
        constants.mac_um2 * static_cast<double>(chiplet.macs()) + constants.router_um2_per_gbps * nop_gbps;
    return logic_overhead * (layout_overhead * core + constants.lanes_um2_per_gbps * nop_gbps) / 1e6;
}

/// DRAM PHYs and controllers, PCIe, and a die-to-die lane at each end of each row.
inline double io_area(const Design& design, double total_dram_gbps, const Constants& constants) {
    const double lanes = constants.lanes_um2_per_gbps / 2e6 * design.nop_gbps * design.grid().rows;
    return logic_overhead * (6.5759 * total_dram_gbps / gbps_per_channel + 3 * total_dram_gbps / 128 + lanes);
}

inline double substrate_factor(double area) {
    if (area <= 900) return 1.5;
    return area <= 3025 ? 2 : 4;
}

}  // namespace detail

inline Price price_of(const Design& design, const Constants& constants = {}) {
    const double dram_chips = design.grid().dram_chips();
    const double total_dram_gbps = dram_chips * design.dram_gbps;
    const double io_area = detail::io_area(design, total_dram_gbps, constants);
    Price price{.io = constants.io_usd_per_mm2 * io_area / detail::good_share(io_area / dram_chips) +
                      constants.dram_usd_per_channel * total_dram_gbps / detail::gbps_per_channel};
    double silicon = io_area;
    for (const Chiplet& chiplet : design.chiplets) {
        const double area = detail::chiplet_area(chiplet, design.nop_gbps, constants);
        price.chiplets += constants.chiplet_usd_per_mm2 * area / detail::good_share(area);
        silicon += area;
    }
    const double substrate = 4 * silicon;
    price.package = constants.substrate_usd_per_mm2 * substrate * detail::substrate_factor(substrate);
    return price;
}

}  // namespace dsekit::chiplet_array

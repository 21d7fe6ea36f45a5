#pragma once

#include <dsekit/domains/crosslayer/package.hpp>

#include <cmath>

namespace dsekit::crosslayer {

/// The share of packages that survive bonding.
inline double bond_yield(const Design& design, const Technology& technology, const Mends& mends) {
    const double vertical = technology.verticals[index(design.vertical)].yield;
    const double lateral = technology.laterals[index(design.lateral)].yield;
    if (design.style == Style::single) return 1;
    if (!mends.bond_yield) {
        if (design.style == Style::hybrid) return (vertical + lateral) / 2;
        return design.has_vertical() ? vertical : lateral;
    }
    double yield = 1;
    for (std::size_t level = 1; level < design.stack.size(); ++level) yield *= vertical;
    for (std::size_t die = 0; design.has_lateral() && die < design.ground_dies(); ++die) yield *= lateral;
    return yield;
}

/// Of one system whose dies cost `dies_usd` and cover `area_mm2`. It rises with both.
inline CostParts cost_of(const Design& design, double dies_usd, double area_mm2, const Technology& technology,
                         const Mends& mends) {
    CostParts cost{.dies = dies_usd, .carrier = technology.carrier.die_usd(area_mm2)};
    if (mends.itemised_cost) {
        cost.carrier *= design.has_lateral() ? technology.carrier_price_shares[index(design.lateral)]
                                             : technology.substrate_price_share;
    }
    cost.failed_bonds = cost.sum() * (1 / bond_yield(design, technology, mends) - 1);
    const Technology::Dram& dram = technology.memories[index(design.memory)];
    if (mends.itemised_cost) {
        cost.memory = dram.channel_usd * dram_channels(design.largest_array());
    } else {
        // CarbonPATH prices a million systems, to the cent.
        cost.memory = std::round(cost.sum() * (1 + dram.surcharge) * 1e8) / 1e8 - cost.sum();
    }
    return cost;
}

}  // namespace dsekit::crosslayer

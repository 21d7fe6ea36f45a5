#pragma once

#include <dsekit/domains/perturbation.hpp>

#include <cstdint>

namespace dsekit::chiplet_array {

/// The technology: GEMINI's 12 nm figures (Cai et al., HPCA 2024), as Compass uses them.
struct Constants {
    double dram_pj_per_byte = 84;
    double link_pj_per_byte = 16;  ///< For each hop.
    double glb_read_pj = 1.0422;   ///< For each byte, and each MiB of capacity.
    double glb_write_pj = 1.12332;
    double vector_pj = 0.0873;  ///< For each element of each operand.

    // Factors on what the model otherwise gives.
    double ws_cycles = 1;
    double os_cycles = 1;
    double ws_energy = 1;
    double os_energy = 1;
    double dram_speed = 1;
    double link_speed = 1;

    double sram_um2_per_byte = 0.7712;
    double mac_um2 = 86.85;  ///< With its share of a vector lane.
    double router_um2_per_gbps = 16781.312;
    double lanes_um2_per_gbps = 266400;  ///< On all four sides of a chiplet.
    double chiplet_usd_per_mm2 = 0.084887;
    double io_usd_per_mm2 = 0.056383;
    double dram_usd_per_channel = 3.5;
    double substrate_usd_per_mm2 = 0.005;

    /// Each constant scaled by a factor of its own from 0.5 to 2, uniform in its logarithm.
    static Constants perturbed(std::uint64_t seed) {
        Constants c;
        Rng rng{seed};
        for (double* constant :
             {&c.dram_pj_per_byte, &c.link_pj_per_byte, &c.glb_read_pj, &c.glb_write_pj, &c.vector_pj,
              &c.ws_cycles, &c.os_cycles, &c.ws_energy, &c.os_energy, &c.dram_speed, &c.link_speed,
              &c.sram_um2_per_byte, &c.mac_um2, &c.router_um2_per_gbps, &c.lanes_um2_per_gbps,
              &c.chiplet_usd_per_mm2, &c.io_usd_per_mm2, &c.dram_usd_per_channel, &c.substrate_usd_per_mm2}) {
            *constant *= perturbation(rng);
        }
        return c;
    }
};

}  // namespace dsekit::chiplet_array

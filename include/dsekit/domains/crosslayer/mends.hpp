#pragma once

#include <dsekit/domains/mends.hpp>

#include <array>

namespace dsekit::crosslayer {

/// The parts in which the physical model departs from CarbonPATH's. Each can be swapped in alone.
struct Mends {
    bool link_bits = false;     ///< Link energy counts eight bits to the byte.
    bool write_energy = false;  ///< DRAM writes are charged on the bytes written, not on those read.
    bool stall_free = false;    ///< Array cycles leave out SCALE-Sim's buffer thrashing.
    bool overlap = false;       ///< Transfers run during computation, except the first load and last drain.
    /// One DRAM bandwidth for the package; dies share the vertical links below them.
    bool shared_dram = false;
    bool split_sram = false;     ///< The three buffers divide the SRAM, instead of each having all of it.
    bool sram_accesses = false;  ///< SRAM energy follows reads and writes, not multiplications.
    bool reuse = false;          ///< An operand that stays in SRAM is not fetched again for the next tile.
    bool balance = false;        ///< Tiles are shared out by the time they take, not by array area.
    bool idle_power = false;     ///< A die that is not computing only leaks.
    bool partial_sums = false;   ///< Added locally, sent as four bytes, and a load on every link they cross.
    bool link_geometry = false;  ///< A lateral link is as wide as the edge it has, and pays for its length.
    bool bond_yield = false;     ///< Every bond can fail.
    bool itemised_cost = false;  ///< Each kind of carrier and each memory channel has its own price.
    bool data_sharing = false;   ///< A design may read a common operand once and forward it.
    bool topologies = false;     ///< A design may link its dies as a ring or a star.
    bool true_calibration = false;  ///< The calibration sample uses the same energy as the score.
    bool median_score = false;      ///< The score is the weighted sum of value over median.

    static constexpr Mends published() { return {}; }
    static constexpr Mends physical();
    bool operator==(const Mends&) const = default;
};

using Mend = NamedMend<Mends>;

inline constexpr std::array<Mend, 18> all_mends{{{"link_bits", &Mends::link_bits},
                                                 {"write_energy", &Mends::write_energy},
                                                 {"stall_free", &Mends::stall_free},
                                                 {"overlap", &Mends::overlap},
                                                 {"shared_dram", &Mends::shared_dram},
                                                 {"split_sram", &Mends::split_sram},
                                                 {"sram_accesses", &Mends::sram_accesses},
                                                 {"reuse", &Mends::reuse},
                                                 {"balance", &Mends::balance},
                                                 {"idle_power", &Mends::idle_power},
                                                 {"partial_sums", &Mends::partial_sums},
                                                 {"link_geometry", &Mends::link_geometry},
                                                 {"bond_yield", &Mends::bond_yield},
                                                 {"itemised_cost", &Mends::itemised_cost},
                                                 {"data_sharing", &Mends::data_sharing},
                                                 {"topologies", &Mends::topologies},
                                                 {"true_calibration", &Mends::true_calibration},
                                                 {"median_score", &Mends::median_score}}};

constexpr Mends Mends::physical() { return with_each(all_mends); }

}  // namespace dsekit::crosslayer

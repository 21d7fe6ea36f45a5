#pragma once

#include <dsekit/domains/mends.hpp>

#include <array>

namespace dsekit::chiplet_array {

/// The parts in which the physical model departs from Beacon's evaluator. Each can be swapped in alone.
struct Mends {
    bool prompts = false;     ///< A decode attends to its prompt, not only to what it has generated.
    bool tiling = false;      ///< Tiles are blocks chosen for the least traffic, never slices one deep.
    bool residency = false;   ///< Weights are reused only if they fit the buffer.
    bool contention = false;  ///< Concurrent work shares the DRAM and the links.
    bool overlap = false;     ///< An operation's transfers run while it computes.
    bool full_work = false;   ///< Every tile is counted, each at its own size.
    bool gated_ffn = false;   ///< A gated model has its gate matrix.
    bool shared_kv = false;   ///< The heads that share a KV cache read it once.

    static constexpr Mends published() { return {}; }
    static constexpr Mends physical();
    bool operator==(const Mends&) const = default;
};

using Mend = NamedMend<Mends>;

inline constexpr std::array<Mend, 8> all_mends{{{"prompts", &Mends::prompts},
                                                {"tiling", &Mends::tiling},
                                                {"residency", &Mends::residency},
                                                {"contention", &Mends::contention},
                                                {"overlap", &Mends::overlap},
                                                {"full_work", &Mends::full_work},
                                                {"gated_ffn", &Mends::gated_ffn},
                                                {"shared_kv", &Mends::shared_kv}}};

constexpr Mends Mends::physical() { return with_each(all_mends); }

}  // namespace dsekit::chiplet_array

#pragma once

#include <dsekit/domains/crosslayer/design.hpp>
#include <dsekit/domains/systolic/simulate.hpp>

#include <boost/container_hash/hash.hpp>
#include <boost/unordered/unordered_flat_map.hpp>

#include <array>
#include <mutex>
#include <shared_mutex>

namespace dsekit::crosslayer {

/// SCALE-Sim's stall cycles for tiles, simulated once each. Safe to call from several threads.
class StallTable {
public:
    /// For a square array with three buffers of `buffer_words` each.
    Count operator()(const Gemm& tile, Dataflow dataflow, Count array, Count buffer_words, Count bandwidth) {
        const bool operands_fit = 2 * tile.k * std::max(tile.m, tile.n) <= buffer_words;
        if (operands_fit && systolic::Folding{tile, dataflow, array, array}.ofmap_writes() <= buffer_words)
            return 0;

        const Key key{tile.m, tile.k, tile.n, static_cast<Count>(dataflow), array, buffer_words, bandwidth};
        {
            const std::shared_lock reading{mutex_};
            if (const auto known = stalls_.find(key); known != stalls_.end()) return known->second;
        }
        const Count stalls = simulate(tile, systolic::Config{array, array, buffer_words, buffer_words,
                                                             buffer_words, dataflow, bandwidth})
                                 .stall_cycles;
        const std::scoped_lock writing{mutex_};
        stalls_.emplace(key, stalls);
        return stalls;
    }

    /// The share of its stall-free cycles that any tile takes at least. Stalls go below zero only by one
    /// cycle for each refill that came early, and refills are half a buffer apart.
    static double least_share(Count buffer_words, double bandwidth) {
        return std::max(0.0, 1 - 2 * bandwidth / static_cast<double>(buffer_words - 1));
    }

private:
    using Key = std::array<Count, 7>;

    std::shared_mutex mutex_;
    boost::unordered_flat_map<Key, Count, boost::hash<Key>> stalls_;
};

}  // namespace dsekit::crosslayer

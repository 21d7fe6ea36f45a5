#pragma once

// The counts that SCALE-Sim 2.0.2 reports for a dense matrix product, quirks included, without its traces.

#include <dsekit/domains/systolic/folding.hpp>
#include <dsekit/domains/systolic/read_buffer.hpp>
#include <dsekit/domains/systolic/write_buffer.hpp>
#include <dsekit/support/error.hpp>

#include <algorithm>
#include <optional>
#include <string_view>

namespace dsekit::systolic {

/// A word is one byte.
struct Config {
    Count rows = 32;
    Count columns = 32;
    Count ifmap_words = 65536;  ///< The size of each SRAM, both halves together.
    Count filter_words = 65536;
    Count ofmap_words = 65536;
    Dataflow dataflow = Dataflow::os;
    /// Words a cycle for each operand (SCALE-Sim's USER mode). Without it, DRAM keeps up (CALC mode).
    std::optional<Count> bandwidth{};

    auto operator<=>(const Config&) const = default;
};

struct Counts {
    Count total_cycles = 0;  ///< Stalls included, the first fill excluded.
    Count stall_cycles = 0;  ///< Can be slightly negative, as in SCALE-Sim 2.0.2.
    double utilisation_pct = 0;
    double mapping_efficiency_pct = 0;
    Count sram_ifmap_reads = 0;
    Count sram_filter_reads = 0;
    Count sram_ofmap_writes = 0;
    Count dram_ifmap_reads = 0;
    Count dram_filter_reads = 0;
    Count dram_ofmap_writes = 0;

    bool operator==(const Counts&) const = default;
};

inline constexpr double most_macs = 1e16;
/// Folds, refills and drains that are followed one by one for a layer. So many take some minutes.
inline constexpr double most_stall_events = 1e10;

/// Throws InputError unless every dimension is positive and the product is small enough to count exactly.
inline void check(const Gemm& gemm) {
    const auto real = [](Count count) { return static_cast<double>(count); };
    if (std::min({gemm.m, gemm.k, gemm.n}) < 1 || real(gemm.m) * real(gemm.k) * real(gemm.n) > most_macs) {
        throw InputError{"M, K and N must be 1 or more, with a product of at most 1e16; found ",
                         gemm.m,
                         ", ",
                         gemm.k,
                         " and ",
                         gemm.n};
    }
}

/// Throws InputError for a size that is out of range.
inline void check(const Config& config) {
    const auto require = [](std::string_view what, Count value, Count least, Count most) {
        if (value < least || value > most) {
            throw InputError{what, " must be from ", least, " to ", most, ", found ", value};
        }
    };
    require("the array's height", config.rows, 1, 65536);
    require("the array's width", config.columns, 1, 65536);
    for (const Count words : {config.ifmap_words, config.filter_words, config.ofmap_words}) {
        require("an SRAM's size in words", words, 1024, Count{1} << 50);
    }
    require("the bandwidth", config.bandwidth.value_or(1), 1, Count{1} << 30);
}

namespace detail {

/// In CALC mode a buffer forgets everything each time it has collected this many words.
constexpr Count remembered_words(Count buffer_words) { return 50 * (buffer_words / 100); }

constexpr Count estimated_stream_reads(const Folding& folding, Count words, Count buffer_words) {
    return words < remembered_words(buffer_words) ? words : words * folding.column_folds;
}

/// Each strip of an output-stationary filter is used by every row fold before the next strip starts.
constexpr Count estimated_os_filter_reads(const Folding& folding, Count buffer_words) {
    const auto [m, k, n] = folding.gemm;
    if (folding.row_folds == 1) return k * n;
    const Count memory = remembered_words(buffer_words);
    const Count strip = k * folding.columns;
    const Count strips = n / folding.columns;
    Count reads = 0;
    Count held = 0;
    if (strip >= memory) {
        reads = folding.row_folds * strips * strip;
        held = reads % memory;
    } else if (strips > 0) {
        const Count strips_held = ceil_div(memory, strip) - 1;
        const Count resets = (strips - 1) / strips_held;
        reads = strips * strip + resets * (memory - strips_held * strip);
        held = (strips - resets * strips_held) * strip;
    }
    const Count rest = k * (n % folding.columns);
    if (rest >= memory) return reads + folding.row_folds * rest;
    return reads + rest + (held + rest >= memory ? memory - held : 0);
}

/// Where no drain is ever late. The first one can leave a line of one word, which is billed in full.
constexpr Count unhurried_dram_writes(Count words, Count buffer_words, Count bandwidth) {
    const Count half = buffer_words / 2;
    return words + (half % bandwidth == 0 && bandwidth < half && words > half + 1 ? bandwidth - 1 : 0);
}

inline void estimate_dram(const Folding& folding, const Config& config, Counts& counts) {
    const auto [m, k, n] = folding.gemm;
    counts.dram_ifmap_reads =
        config.dataflow == Dataflow::is ? m * k : estimated_stream_reads(folding, m * k, config.ifmap_words);
    switch (config.dataflow) {
        case Dataflow::os:
            counts.dram_filter_reads = estimated_os_filter_reads(folding, config.filter_words);
            break;
        case Dataflow::ws: counts.dram_filter_reads = k * n; break;
        case Dataflow::is:
            counts.dram_filter_reads = estimated_stream_reads(folding, k * n, config.filter_words);
    }
    counts.dram_ofmap_writes =
        unhurried_dram_writes(folding.ofmap_writes(), config.ofmap_words, config.columns);
}

constexpr Feed ifmap_feed(Dataflow dataflow) {
    return dataflow == Dataflow::is ? Feed::stationary : Feed::through_rows;
}

constexpr Feed filter_feed(Dataflow dataflow) {
    if (dataflow == Dataflow::os) return Feed::through_columns;
    return dataflow == Dataflow::ws ? Feed::stationary : Feed::through_rows;
}

/// Visits only the steps at which a buffer refills, drains or is full.
inline Count count_stalls(const Folding& folding, ReadBuffer& ifmap, ReadBuffer& filter, WriteBuffer& ofmap) {
    Count stalls = 0;
    for (Count fold = 0; fold < folding.folds(); ++fold) {
        const Count row_fold = fold % folding.row_folds;
        const Count column_fold = fold / folding.row_folds;
        ifmap.begin_fold(row_fold, column_fold);
        filter.begin_fold(row_fold, column_fold);
        ofmap.begin_fold(row_fold, column_fold);
        while (true) {
            const Count origin = fold * folding.fold_cycles() + stalls;
            const Count step = std::min({ifmap.next_step(), filter.next_step(), ofmap.next_step(origin)});
            if (step == never) break;
            const Count now = origin + step;
            stalls += std::max({ifmap.serve(step, now), filter.serve(step, now), ofmap.serve(step, now) - 1});
        }
        ofmap.end_fold();
    }
    return stalls;
}

inline void simulate_dram(const Folding& folding, const Config& config, Counts& counts) {
    const Count bandwidth = *config.bandwidth;
    ReadBuffer ifmap{folding, ifmap_feed(config.dataflow), config.ifmap_words, bandwidth};
    ReadBuffer filter{folding, filter_feed(config.dataflow), config.filter_words, bandwidth};
    const Count outputs = folding.ofmap_writes();
    if (ifmap.fits() && filter.fits() && outputs <= config.ofmap_words) {
        counts.dram_ofmap_writes = unhurried_dram_writes(outputs, config.ofmap_words, bandwidth);
    } else {
        const auto halves = [](Count words, Count buffer_words) { return words / (buffer_words / 2); };
        const Count events = folding.folds() + halves(outputs, config.ofmap_words) +
                             (ifmap.fits() ? 0 : halves(folding.ifmap_reads(), config.ifmap_words)) +
                             (filter.fits() ? 0 : halves(folding.filter_reads(), config.filter_words));
        if (static_cast<double>(events) > most_stall_events) {
            throw InputError{"its stalls come from about ", rounded(static_cast<double>(events), 2),
                             " folds and refills, and at most ", most_stall_events,
                             " are followed; split the layer, or use InterfaceBandwidth = CALC"};
        }
        WriteBuffer ofmap{folding, config.ofmap_words, bandwidth};
        counts.stall_cycles = count_stalls(folding, ifmap, filter, ofmap);
        counts.dram_ofmap_writes = ofmap.flush();
    }
    counts.dram_ifmap_reads = ifmap.dram_reads();
    counts.dram_filter_reads = filter.dram_reads();
}

}  // namespace detail

/// Takes constant time unless a buffer overflows at a given bandwidth; then time follows folds plus refills.
/// Throws InputError for sizes that are out of range.
inline Counts simulate(const Gemm& gemm, const Config& config) {
    check(gemm);
    check(config);
    const Folding folding{gemm, config.dataflow, config.rows, config.columns};
    const auto real = [](Count count) { return static_cast<double>(count); };
    if (real(folding.folds()) * real(folding.fold_cycles()) > 1e18) {
        throw InputError{"the product takes over 1e18 cycles on this array, too many to count"};
    }
    Counts counts;
    (config.bandwidth ? detail::simulate_dram : detail::estimate_dram)(folding, config, counts);
    counts.total_cycles = folding.stall_free_cycles() + counts.stall_cycles;
    const double cells = real(config.rows * config.columns);
    counts.utilisation_pct =
        100 * real(gemm.macs()) / (real(std::max<Count>(1, counts.total_cycles)) * cells);
    counts.mapping_efficiency_pct =
        100 * real(folding.along_rows * folding.along_columns) / (real(folding.folds()) * cells);
    counts.sram_ifmap_reads = folding.ifmap_reads();
    counts.sram_filter_reads = folding.filter_reads();
    // SCALE-Sim counts a row and a column of writes that never happen in each output-stationary fold.
    const Count phantom =
        config.dataflow == Dataflow::os ? folding.folds() * (config.rows + config.columns) : 0;
    counts.sram_ofmap_writes = folding.ofmap_writes() + phantom;
    return counts;
}

}  // namespace dsekit::systolic

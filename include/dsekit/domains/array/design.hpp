#pragma once

// The design variables of Beacon's heterogeneous chiplet array (its Table V).

#include <dsekit/support/error.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <string>
#include <vector>

namespace dsekit::chiplet_array {

enum class Dataflow { weight_stationary, output_stationary };

constexpr std::string_view name_of(Dataflow dataflow) {
    return dataflow == Dataflow::weight_stationary ? "WS" : "OS";
}

/// The values of a variable: the powers of two from `least` to `most`.
struct Ladder {
    std::string_view name;
    int least;
    int most;

    constexpr bool has(int value) const {
        return value >= least && value <= most && std::has_single_bit(static_cast<unsigned>(value));
    }
    constexpr int level_of(int value) const { return std::countr_zero(static_cast<unsigned>(value / least)); }

    std::vector<int> values() const {
        std::vector<int> all;
        for (int value = least; value <= most; value *= 2) all.push_back(value);
        return all;
    }

    void require(int value) const {
        if (!has(value)) throw InputError{name, ": ", value, " is not one of ", listed(values())};
    }
};

namespace ladders {
inline constexpr Ladder chiplets{"chiplets", 1, 256};
inline constexpr Ladder macs_k{"macs_k", 4, 512};
inline constexpr Ladder glb_mib{"glb_mib", 2, 64};
inline constexpr Ladder dram_gbps{"dram_gbps", 16, 256};
inline constexpr Ladder nop_gbps{"nop_gbps", 32, 512};
inline constexpr Ladder tp{"tp", 1, 64};
/// A task's own ladder ends at its batch size.
inline constexpr Ladder micro_batch{"micro_batch", 1, 1024};
}  // namespace ladders

struct Chiplet {
    Dataflow dataflow = Dataflow::weight_stationary;
    int macs_k = 32;  ///< Multipliers, in units of 1024.
    int glb_mib = 8;  ///< The global buffer.

    std::int64_t macs() const { return std::int64_t{macs_k} << 10; }
    std::int64_t glb_bytes() const { return std::int64_t{glb_mib} << 20; }
    auto operator<=>(const Chiplet&) const = default;
};

/// The shape of an array, which is never wider than tall. Chiplets fill it row by row.
struct Lattice {
    explicit Lattice(std::size_t chiplets)
        : columns{1 << (std::countr_zero(chiplets) / 2)}, rows{static_cast<int>(chiplets) / columns} {}

    int column_of(std::size_t chiplet) const { return static_cast<int>(chiplet) & (columns - 1); }
    int row_of(std::size_t chiplet) const {
        return static_cast<int>(chiplet) >> std::countr_zero(static_cast<unsigned>(columns));
    }
    int hops(std::size_t from, std::size_t to) const {
        return std::abs(column_of(from) - column_of(to)) + std::abs(row_of(from) - row_of(to));
    }
    int dram_chips() const { return std::min(4, 2 * rows); }

    int columns;
    int rows;
};

struct Design {
    std::vector<Chiplet> chiplets;  ///< By position, so their order matters.
    int dram_gbps = 64;             ///< Of each DRAM chip.
    int nop_gbps = 128;             ///< Of each link of the package network, in each direction.
    int tp = 16;                    ///< Tensor parallelism: the shards of each weight matrix.
    int micro_batch = 1;            ///< Requests that pass through the block together.

    auto operator<=>(const Design&) const = default;

    Lattice grid() const { return Lattice{chiplets.size()}; }

    /// As Beacon counts them: 32 K multipliers are 64 TOPS.
    double tops() const {
        int macs_k = 0;
        for (const Chiplet& chiplet : chiplets) macs_k += chiplet.macs_k;
        return 2.0 * macs_k;
    }

    /// Chiplets keep their settings by index, and new ones take the most common value of each.
    void resize(std::size_t count) {
        chiplets.resize(count, {most_common(&Chiplet::dataflow), most_common(&Chiplet::macs_k),
                                most_common(&Chiplet::glb_mib)});
    }

    /// Of equally common values, the one that comes first.
    template <std::equality_comparable Field>
    Field most_common(Field Chiplet::* field) const {
        const auto uses = [&](const Chiplet& chiplet) {
            return std::ranges::count(chiplets, chiplet.*field, field);
        };
        return std::ranges::max(chiplets, {}, uses).*field;
    }

    /// Throws InputError for a value that is not on its ladder.
    void check() const {
        ladders::chiplets.require(static_cast<int>(chiplets.size()));
        for (const Chiplet& chiplet : chiplets) {
            ladders::macs_k.require(chiplet.macs_k);
            ladders::glb_mib.require(chiplet.glb_mib);
        }
        ladders::dram_gbps.require(dram_gbps);
        ladders::nop_gbps.require(nop_gbps);
        ladders::tp.require(tp);
        ladders::micro_batch.require(micro_batch);
    }
};

/// The factor by which the objective is raised for missing the target, from either side.
inline double tops_penalty(double tops, double target) { return std::max(tops / target, target / tops); }

/// Such as "w32/8x2 o32/8 w32/8x5": dataflow, MACs, buffer and repeats, in order of position.
inline std::string layout_text(const Design& design) {
    std::string text;
    for (auto first = design.chiplets.begin(); first != design.chiplets.end();) {
        const auto end =
            std::find_if(first, design.chiplets.end(), [&](const Chiplet& c) { return c != *first; });
        text += concat(text.empty() ? "" : " ", first->dataflow == Dataflow::weight_stationary ? 'w' : 'o',
                       first->macs_k, '/', first->glb_mib, end - first > 1 ? concat('x', end - first) : "");
        first = end;
    }
    return text;
}

inline std::string to_string(const Design& design) {
    return concat(layout_text(design), "; DRAM ", design.dram_gbps, ", NoP ", design.nop_gbps, ", TP ",
                  design.tp, ", micro-batch ", design.micro_batch);
}

}  // namespace dsekit::chiplet_array

#pragma once

// A package of systolic-array chiplets and the way a product is mapped onto it: the design space of
// CarbonPATH (Sudarshan et al., arXiv:2603.03878) and CHICO-Agent (Wu et al., arXiv:2604.18764).

#include <dsekit/domains/systolic/folding.hpp>
#include <dsekit/support/names.hpp>

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace dsekit::crosslayer {

using systolic::Count;
using systolic::Dataflow;
using systolic::Gemm;

inline constexpr std::size_t max_chiplets = 6;

template <std::destructible T>
using PerChiplet = boost::container::static_vector<T, max_chiplets>;

inline constexpr std::array array_sides{64, 96, 128, 192};
inline constexpr std::array nodes_nm{7, 10, 14};
inline constexpr std::array sram_sizes_kib{256, 512, 768, 1024, 1536, 2048, 3072, 4096, 6144, 8192};

/// The place of `value` in one of the lists above. Throws InputError if it is not there.
template <std::size_t Size>
constexpr std::size_t place_in(const std::array<int, Size>& values, int value) {
    const auto place = static_cast<std::size_t>(std::ranges::find(values, value) - values.begin());
    if (place == Size) throw InputError{"expected one of ", listed(values), ", found ", value};
    return place;
}

/// The SRAM sizes that are made for an array, in KiB.
constexpr std::array<int, 4> sram_choices(int array) {
    const int least = 256 << place_in(array_sides, array);
    return {least, 2 * least, 3 * least, 4 * least};
}

struct Chiplet {
    int array = 64;  ///< The side of the square array.
    int node = 7;    ///< nm
    int sram_kib = 256;

    bool operator==(const Chiplet&) const = default;
    /// Canonical order: largest array first, then newest node, then least SRAM.
    constexpr auto operator<=>(const Chiplet& other) const {
        return std::tie(other.array, node, sram_kib) <=> std::tie(array, other.node, other.sram_kib);
    }
};

/// 2D, 2.5D, 3D and 2.5D+3D.
enum class Style { single, side_by_side, stacked, hybrid };
enum class Vertical { tsv, microbump, hybrid_bond };
enum class Lateral { rdl, emib, passive_interposer, active_interposer };
/// Of the lateral links. Vertical links always speak UCIe 3D.
enum class Protocol { ucie_standard, ucie_advanced, aib, bow };
enum class Memory { ddr4, ddr5, hbm2, hbm3 };
/// Of the lateral links. A mesh joins the dies that face each other.
enum class Topology { mesh, ring, star };

/// The names of an enumeration's values, in order.
constexpr std::array<std::string_view, 3> names(Dataflow) { return {"OS", "WS", "IS"}; }
constexpr std::array<std::string_view, 4> names(Style) { return {"2D", "2.5D", "3D", "2.5D+3D"}; }
constexpr std::array<std::string_view, 3> names(Vertical) { return {"TSV", "UBUMP", "HB"}; }
constexpr std::array<std::string_view, 4> names(Lateral) { return {"RDL", "EMIB", "PASSIVE", "ACTIVE"}; }
constexpr std::array<std::string_view, 4> names(Protocol) { return {"UCS", "UCA", "AIB", "BOW"}; }
constexpr std::array<std::string_view, 4> names(Memory) { return {"DDR4", "DDR5", "HBM2", "HBM3"}; }
constexpr std::array<std::string_view, 3> names(Topology) { return {"mesh", "ring", "star"}; }

template <class T>
concept NamedEnum = std::is_enum_v<T> && requires(T value) { names(value); };

template <NamedEnum Enum>
constexpr std::size_t index(Enum value) {
    return static_cast<std::size_t>(value);
}

template <NamedEnum Enum>
constexpr std::string_view name(Enum value) {
    return names(value)[index(value)];
}

template <NamedEnum Enum>
inline constexpr auto every = [] {
    std::array<Enum, names(Enum{}).size()> values{};
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<Enum>(i);
    return values;
}();

/// Throws InputError if no value has this name.
template <NamedEnum Enum>
Enum named(std::string_view what, std::string_view text) {
    return enumerator<Enum>(what, text, names(Enum{}));
}

/// A choice that the style has no use for is ignored.
struct Design {
    PerChiplet<Chiplet> chiplets{};
    PerChiplet<std::size_t> stack{};  ///< Indices of chiplets, base first.
    int order = 0;                    ///< Tiles go to the smallest arrays first (0) or the largest (1).
    Dataflow dataflow = Dataflow::os;
    bool split_k = false;
    Style style = Style::single;
    Vertical vertical = Vertical::tsv;
    Lateral lateral = Lateral::rdl;
    Protocol protocol = Protocol::ucie_standard;
    Memory memory = Memory::ddr4;
    bool data_sharing = false;
    Topology topology = Topology::mesh;

    bool has_vertical() const { return style == Style::stacked || style == Style::hybrid; }
    bool has_lateral() const { return style == Style::side_by_side || style == Style::hybrid; }
    bool in_stack(std::size_t chiplet) const { return std::ranges::find(stack, chiplet) != stack.end(); }
    /// Those that lie on the carrier: all but the upper dies of the stack.
    std::size_t ground_dies() const { return chiplets.size() - (stack.empty() ? 0 : stack.size() - 1); }
    int largest_array() const { return std::ranges::min(chiplets).array; }

    bool operator==(const Design&) const = default;
};

/// The only style that suits so many chiplets, with so many of them in a stack (0, or 2 and more).
constexpr Style style_for(std::size_t chiplets, std::size_t stacked) {
    if (chiplets == 1) return Style::single;
    if (stacked == 0) return Style::side_by_side;
    return stacked == chiplets ? Style::stacked : Style::hybrid;
}

/// Which of the optional choices a problem offers.
struct Scope {
    bool interposers = false;
    bool data_sharing = false;
    bool topologies = false;
};

constexpr bool offers(const Scope& scope, Lateral link) { return scope.interposers || link <= Lateral::emib; }
constexpr bool speaks(Lateral link, Protocol protocol) {
    return (link == Lateral::rdl) == (protocol == Protocol::ucie_standard);
}
constexpr bool suits(Style style, Memory memory) { return style != Style::single || memory <= Memory::ddr5; }

}  // namespace dsekit::crosslayer

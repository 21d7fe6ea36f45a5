#pragma once

// The package network: a mesh with XY routing, and DRAM chips along its left and right edges.
//
// Under XY routing the transfers into one chiplet form a tree, and so do those out of it, and the two share
// no link. An operation's busiest link is therefore one of its chiplet's own, and needs no route to be
// walked.

#include <dsekit/domains/array/design.hpp>

#include <array>
#include <bit>
#include <concepts>
#include <cstdint>
#include <vector>

namespace dsekit::chiplet_array {

/// Where something enters or leaves a chiplet. `local` is for what is there already.
enum class Side : std::uint8_t { north, south, west, east, local };

/// Bytes through each side of one chiplet, and their sum over all the links that they cross.
struct Spread {
    std::array<std::int64_t, 5> through{};
    std::int64_t hop_bytes = 0;

    std::int64_t& operator[](Side side) { return through[static_cast<std::size_t>(side)]; }
    std::int64_t busiest() const { return std::max({through[0], through[1], through[2], through[3]}); }

    void add(const Spread& more, std::int64_t times) {
        for (std::size_t side = 0; side < 4; ++side) through[side] += times * more.through[side];
        hop_bytes += times * more.hop_bytes;
    }
};

/// How DRAM transfers are striped over the ports, for one chiplet and one direction.
struct Striping {
    /// Indexed by the bytes that each chip moves, up to one for each of its ports. Larger amounts repeat
    /// these.
    std::array<Spread, 9> small{};
    int port_bits = 0;  ///< log2 of the ports of a chip.

    /// Adds `times` transfers in which each chip moves `chip_bytes`.
    void add_to(Spread& spread, std::int64_t chip_bytes, std::int64_t times) const {
        const std::size_t ports = std::size_t{1} << port_bits;
        spread.add(small[ports], times * (chip_bytes >> port_bits));
        if (const std::size_t rest = static_cast<std::size_t>(chip_bytes) & (ports - 1); rest > 0)
            spread.add(small[rest], times);
    }
};

class Mesh {
public:
    explicit Mesh(std::size_t chiplets)
        : grid_{chiplets},
          ports_per_chip_{2 * grid_.rows / grid_.dram_chips()},
          reads_(chiplets),
          writes_(chiplets) {
        for (const int column : {0, grid_.columns - 1}) {
            for (int row = 0; row < grid_.rows; ++row) ports_.push_back(at(column, row));
        }
        for (std::size_t chiplet = 0; chiplet < chiplets; ++chiplet) stripe(chiplet);
    }

    const Lattice& grid() const { return grid_; }
    /// The chiplet of each port, chip by chip. In a single column every chiplet has two.
    const std::vector<std::size_t>& ports() const { return ports_; }
    int ports_per_chip() const { return ports_per_chip_; }
    const Striping& reads(std::size_t chiplet) const { return reads_[chiplet]; }
    const Striping& writes(std::size_t chiplet) const { return writes_[chiplet]; }

    Side arrival(std::size_t from, std::size_t to) const {
        if (from == to) return Side::local;
        if (grid_.row_of(from) == grid_.row_of(to)) return from < to ? Side::west : Side::east;
        return from < to ? Side::north : Side::south;
    }

    Side departure(std::size_t from, std::size_t to) const {
        const int rightward = grid_.column_of(to) - grid_.column_of(from);
        if (rightward != 0) return rightward < 0 ? Side::west : Side::east;
        return arrival(to, from);
    }

    /// Visits the links of a route. A link is numbered 4 * the chiplet that it leaves + the side.
    template <std::invocable<std::size_t> Visit>
    void walk(std::size_t from, std::size_t to, Visit visit) const {
        const auto link = [&](Side side) { return 4 * from + static_cast<std::size_t>(side); };
        const auto columns = static_cast<std::size_t>(grid_.columns);
        const std::size_t corner = at(grid_.column_of(to), grid_.row_of(from));
        for (; from < corner; ++from) visit(link(Side::east));
        for (; from > corner; --from) visit(link(Side::west));
        for (; from < to; from += columns) visit(link(Side::south));
        for (; from > to; from -= columns) visit(link(Side::north));
    }

private:
    std::size_t at(int column, int row) const {
        const int index = row * grid_.columns + column;
        return static_cast<std::size_t>(index);
    }

    void stripe(std::size_t chiplet) {
        const int port_bits = std::countr_zero(static_cast<unsigned>(ports_per_chip_));
        reads_[chiplet].port_bits = writes_[chiplet].port_bits = port_bits;
        for (std::size_t port = 0; port < ports_.size(); ++port) {
            const auto rank = static_cast<std::int64_t>(port) % ports_per_chip_;
            const int hops = grid_.hops(ports_[port], chiplet);
            for (std::int64_t bytes = 1; bytes <= ports_per_chip_; ++bytes) {
                const std::int64_t carried = (bytes * (rank + 1) >> port_bits) - (bytes * rank >> port_bits);
                Spread& in = reads_[chiplet].small[static_cast<std::size_t>(bytes)];
                Spread& out = writes_[chiplet].small[static_cast<std::size_t>(bytes)];
                in[arrival(ports_[port], chiplet)] += carried;
                out[departure(chiplet, ports_[port])] += carried;
                out.hop_bytes = in.hop_bytes += carried * hops;
            }
        }
    }

    Lattice grid_;
    int ports_per_chip_;
    std::vector<std::size_t> ports_;
    std::vector<Striping> reads_;
    std::vector<Striping> writes_;
};

}  // namespace dsekit::chiplet_array

#pragma once

// The hardware of a design: dies, floorplan, links, and the way to DRAM.

#include <dsekit/domains/crosslayer/dies.hpp>
#include <dsekit/domains/crosslayer/floorplan.hpp>
#include <dsekit/domains/crosslayer/mends.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <ranges>

namespace dsekit::crosslayer {

struct Link {
    std::size_t from = 0;
    std::size_t to = 0;
    bool vertical = false;
    double bytes_per_ns = 0;
    double pj_per_bit = 0;
    double detour = 0;  ///< Routes make the sum of this least.
};

/// Indices of links.
using Path = boost::container::static_vector<std::size_t, max_chiplets - 1>;

/// How a die reaches DRAM.
struct Port {
    double bytes_per_cycle = 0;  ///< A whole number: what the array simulator is given.
    double bytes_per_ns = 0;
    double pj_per_bit = 0;
    Path below{};  ///< The vertical links on the way.
};

struct Package {
    PerChiplet<Die> dies;
    Floorplan floorplan;
    PerLink<Link> links;
    PerChiplet<Port> ports;
    double dram_bytes_per_ns = 0;  ///< For all dies together, where they share it.
    std::size_t root = 0;  ///< The first of the largest arrays. It gathers sums and forwards operands.
    std::array<Path, max_chiplets> to_root{};  ///< Only traced if the mapping sends anything.
};

constexpr double dram_channels(int array) { return static_cast<double>(place_in(array_sides, array) + 1); }

namespace detail {

/// Builds a Package, one part after another.
class Assembly {
public:
    Assembly(const Design& design, const Technology& technology, const Mends& mends, Package& package)
        : design_{design}, technology_{technology}, mends_{mends}, package_{package} {}

    void place_dies() {
        Indices ground;
        std::array<double, max_chiplets> areas{};
        for (std::size_t die = 0; die < package_.dies.size(); ++die) {
            if (base_under(die) == die) ground.push_back(die);
            areas[die] = package_.dies[die].area_mm2;
        }
        package_.floorplan = {ground, areas};
    }

    void choose_root() {
        const auto& chiplets = design_.chiplets;
        package_.root = static_cast<std::size_t>(std::ranges::max_element(chiplets, {}, &Chiplet::array) -
                                                 chiplets.begin());
    }

    /// Gives every die the port that it has on the carrier.
    void open_ports() {
        const Technology::Dram& dram = technology_.memories[index(design_.memory)];
        package_.dram_bytes_per_ns =
            dram.channel_bytes_per_ns * dram_channels(design_.chiplets[package_.root].array);
        package_.ports.clear();
        for (const Die& die : package_.dies) {
            const double per_cycle =
                std::max(1.0, std::floor(dram.channel_bytes_per_ns * dram_channels(die.chiplet.array)));
            package_.ports.push_back(
                {per_cycle, mends_.shared_dram ? package_.dram_bytes_per_ns : per_cycle * die.clock_ghz,
                 dram.pj_per_bit});
        }
    }

    void bond_stack() {
        for (std::size_t level = 1; level < design_.stack.size(); ++level) {
            const std::size_t lower = design_.stack[level - 1];
            const std::size_t upper = design_.stack[level];
            const double bandwidth = std::min(vertical_bandwidth(lower), vertical_bandwidth(upper));
            raise(upper, lower, add_vertical_link(lower, upper, bandwidth), bandwidth);
        }
    }

    /// No worse than bond_stack in any order of the upper dies: they all sit on one link of the base.
    void bond_stack_ideally() {
        const std::size_t base = design_.stack.front();
        const std::size_t link = add_vertical_link(base, design_.stack.back(), vertical_bandwidth(base));
        const bool root_above = base_under(package_.root) != package_.root;
        for (const std::size_t upper : design_.stack | std::views::drop(1)) {
            raise(upper, base, link, std::min(vertical_bandwidth(base), vertical_bandwidth(upper)));
            if (!root_above) package_.to_root[upper] = {link};
        }
    }

    void wire_carrier() {
        const std::size_t dies = package_.floorplan.ground().size();
        if (dies < 2) return;
        switch (mends_.topologies && dies > 2 ? design_.topology : Topology::mesh) {
            case Topology::mesh: wire_mesh(); break;
            case Topology::ring: wire_ring(); break;
            case Topology::star: wire_star(); break;
        }
    }

    void trace_routes() {
        for (std::size_t die = 0; die < package_.dies.size(); ++die) {
            if (die != package_.root) package_.to_root[die] = route_from(die);
        }
    }

private:
    std::size_t base_under(std::size_t die) const {
        return design_.in_stack(die) ? design_.stack.front() : die;
    }

    double bandwidth_of(double bumps, const Technology::Signalling& signalling, std::size_t die) const {
        return bumps * signalling.gbps[place_in(nodes_nm, design_.chiplets[die].node)] *
               technology_.protocol_efficiency / 8;
    }

    double vertical_bandwidth(std::size_t die) const {
        const double pitch = technology_.verticals[index(design_.vertical)].pitch_mm;
        return bandwidth_of(package_.dies[die].logic_mm2 / (pitch * pitch), technology_.ucie_3d, die);
    }

    double lateral_bandwidth(std::size_t die, double edge_mm) const {
        const double pitch = technology_.laterals[index(design_.lateral)].pitch_mm;
        const double bumps = mends_.link_geometry ? std::max(1.0, edge_mm / pitch)
                                                  : std::sqrt(package_.dies[die].logic_mm2) / pitch;
        return bandwidth_of(bumps, technology_.protocols[index(design_.protocol)], die);
    }

    std::size_t add_vertical_link(std::size_t lower, std::size_t upper, double bandwidth) {
        package_.links.push_back(
            {lower, upper, true, bandwidth, technology_.ucie_3d.pj_per_bit, detour(1, bandwidth)});
        return package_.links.size() - 1;
    }

    /// Makes `upper` reach DRAM through `link` and the port of `lower`.
    void raise(std::size_t upper, std::size_t lower, std::size_t link, double bytes_per_ns) {
        Port& port = package_.ports[upper] = package_.ports[lower];
        port.bytes_per_cycle = std::clamp(std::floor(bytes_per_ns), 1.0, port.bytes_per_cycle);
        port.bytes_per_ns = mends_.shared_dram ? std::min(port.bytes_per_ns, bytes_per_ns)
                                               : port.bytes_per_cycle * package_.dies[upper].clock_ghz;
        port.pj_per_bit += technology_.ucie_3d.pj_per_bit;
        port.below.push_back(link);
    }

    /// Routing by geometry keeps a faster link from drawing so much traffic that the whole gets slower.
    double detour(double edge_mm, double bandwidth) const {
        return 1 / (mends_.link_geometry ? edge_mm : bandwidth);
    }

    /// Half of a die's perimeter is taken to be free for links that are routed over the carrier.
    double free_edge_mm(std::size_t die) const {
        return package_.floorplan[die].width + package_.floorplan[die].height;
    }

    void wire(std::size_t a, std::size_t b, double edge_mm) {
        const double bandwidth = std::min(lateral_bandwidth(a, edge_mm), lateral_bandwidth(b, edge_mm));
        const double length = mends_.link_geometry ? package_.floorplan.distance_mm(a, b) : 0;
        const double energy = technology_.protocols[index(design_.protocol)].pj_per_bit +
                              length * technology_.wire_pj_per_bit_mm;
        package_.links.push_back({a, b, false, bandwidth, energy, detour(edge_mm, bandwidth)});
    }

    void wire_mesh() {
        const Floorplan& floorplan = package_.floorplan;
        std::array<unsigned, max_chiplets> chosen{};
        for (const std::size_t die : floorplan.ground()) {
            chosen[die] = floorplan.neighbours(die);
            for (const std::size_t earlier : floorplan.ground()) {
                if (earlier == die) break;
                if (((chosen[die] >> earlier | chosen[earlier] >> die) & 1U) != 0)
                    wire(earlier, die, floorplan.facing_mm(earlier, die));
            }
        }
    }

    void wire_ring() {
        const Indices trip = package_.floorplan.round_trip();
        for (std::size_t previous = trip.back(); const std::size_t die : trip) {
            wire(previous, die, std::min(free_edge_mm(previous), free_edge_mm(die)) / 2);
            previous = die;
        }
    }

    void wire_star() {
        const Indices& ground = package_.floorplan.ground();
        const std::size_t hub = base_under(package_.root);
        const double spoke_mm = free_edge_mm(hub) / static_cast<double>(ground.size() - 1);
        for (const std::size_t die : ground) {
            if (die != hub) wire(hub, die, std::min(spoke_mm, free_edge_mm(die)));
        }
    }

    /// Dijkstra's search, with CarbonPATH's ties: the lowest index is settled first, and keeps what it
    /// reaches. The path starts with the link at the root.
    Path route_from(std::size_t sender) const {
        constexpr double unreached = std::numeric_limits<double>::infinity();
        std::array<double, max_chiplets> distance{};
        distance.fill(unreached);
        std::array<std::size_t, max_chiplets> arrival{};
        distance[sender] = 0;
        unsigned settled = 0;
        const auto far_end = [](const Link& link, std::size_t die) { return link.from + link.to - die; };
        for (std::size_t die = sender; die != package_.root;) {
            settled |= 1U << die;
            for (std::size_t i = 0; i < package_.links.size(); ++i) {
                const Link& link = package_.links[i];
                if (link.from != die && link.to != die) continue;
                if (const std::size_t next = far_end(link, die);
                    distance[die] + link.detour < distance[next]) {
                    distance[next] = distance[die] + link.detour;
                    arrival[next] = i;
                }
            }
            die = package_.root;
            for (std::size_t other = package_.dies.size(); other-- > 0;) {
                if ((settled >> other & 1U) == 0 && distance[other] <= distance[die]) die = other;
            }
        }
        Path path;
        for (std::size_t die = package_.root; die != sender;
             die = far_end(package_.links[path.back()], die)) {
            path.push_back(arrival[die]);
        }
        return path;
    }

    const Design& design_;
    const Technology& technology_;
    const Mends& mends_;
    Package& package_;
};

}  // namespace detail

/// For a design that obeys the rules.
inline Package assemble(const Design& design, const DieLibrary& library, const Technology& technology,
                        const Mends& mends) {
    Package package;
    for (const Chiplet& chiplet : design.chiplets) package.dies.push_back(library[chiplet]);
    detail::Assembly assembly{design, technology, mends, package};
    assembly.place_dies();
    assembly.choose_root();
    assembly.open_ports();
    assembly.bond_stack();
    assembly.wire_carrier();
    if (design.split_k || design.data_sharing) assembly.trace_routes();
    return package;
}

}  // namespace dsekit::crosslayer

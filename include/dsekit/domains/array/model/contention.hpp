#pragma once

// Sharing the DRAM and the links. Each cell moves its bytes evenly over its span. Wherever the cells that run
// together ask for more than the DRAM or any link carries, time is stretched until they fit. All of them slow
// down alike, since striping takes every chiplet's traffic to every DRAM chip and along every row.

#include <dsekit/domains/array/model/timeline.hpp>

#include <algorithm>
#include <array>
#include <bit>
#include <vector>

namespace dsekit::chiplet_array {

class Contention {
public:
    explicit Contention(const Machine& machine)
        : machine_{&machine},
          lanes_(machine.chiplets()),
          soonest_(2 * machine.chiplets()),
          links_(machine.chiplets()) {
        for (std::size_t chiplet = 0; chiplet < machine.chiplets(); ++chiplet) {
            read_paths_.push_back(shares(chiplet, true));
            write_paths_.push_back(shares(chiplet, false));
        }
    }

    /// Moves the starts and ends of a timeline that was made without contention. Their order is kept.
    void stretch(Timeline& timeline) {
        reset(timeline);
        double delay = 0;
        for (std::int64_t now = 0; soonest_[1].time != never;) {
            const auto [time, chiplet] = soonest_[1];
            if (time > now) delay += static_cast<double>(time - now) * (overload(timeline) - 1);
            now = time;
            advance(timeline, chiplet, now, static_cast<std::int64_t>(delay));
        }
    }

private:
    static constexpr std::int64_t never = INT64_MAX;

    struct Share {
        std::size_t link;
        double cycles_per_byte;  ///< For each byte that a DRAM chip moves.
    };

    /// A cell's demand, in bytes and busy cycles for each cycle of its span.
    struct Demand {
        const Cell* cell = nullptr;
        double per_cycle = 0;
        double read = 0;
        double written = 0;
        double busiest_link = 0;
    };

    /// One chiplet in the sweep.
    struct Lane {
        std::uint32_t cell = Cell::none;  ///< Running, or next to run.
        Demand running{};
        Demand
            on_links{};  ///< What `links_` includes, which is brought up to date only when it could matter.
        bool stale = false;
    };

    struct Event {
        std::int64_t time;
        std::size_t chiplet;
    };

    std::vector<Share> shares(std::size_t chiplet, bool reading) const {
        const Mesh& mesh = machine_->mesh;
        std::vector<int> ports(4 * machine_->chiplets());
        for (const std::size_t port : mesh.ports())
            mesh.walk(reading ? port : chiplet, reading ? chiplet : port,
                      [&](std::size_t link) { ++ports[link]; });
        std::vector<Share> used;
        for (std::size_t link = 0; link < ports.size(); ++link) {
            if (ports[link] > 0)
                used.push_back({link, machine_->link_cycles_per_byte * ports[link] / mesh.ports_per_chip()});
        }
        return used;
    }

    void reset(const Timeline& timeline) {
        std::ranges::fill(links_, std::array<double, 4>{});
        std::ranges::fill(soonest_, Event{never, 0});
        stale_.clear();
        dram_bytes_ = link_bound_ = 0;
        for (std::size_t chiplet = 0; chiplet < lanes_.size(); ++chiplet) {
            const std::uint32_t cell = timeline.first[chiplet];
            lanes_[chiplet] = {.cell = cell};
            if (cell != Cell::none) schedule({timeline.cells[cell].start, chiplet});
        }
    }

    /// `soonest_` is a tournament over the chiplets' next events.
    void schedule(Event event) {
        for (std::size_t node = lanes_.size() + event.chiplet; node > 0; node /= 2) {
            soonest_[node] = event;
            if (node > 1 && soonest_[node ^ 1].time < event.time) event = soonest_[node ^ 1];
        }
    }

    /// Ends a chiplet's cell, starts its next one, or both.
    void advance(Timeline& timeline, std::size_t chiplet, std::int64_t now, std::int64_t delay) {
        Lane& lane = lanes_[chiplet];
        if (lane.running.cell) {
            timeline.cells[lane.cell].end += delay;
            lane.cell = lane.running.cell->next;
        }
        Demand demand;
        std::int64_t next = lane.cell == Cell::none ? never : timeline.cells[lane.cell].start;
        if (next == now) {
            Cell& cell = timeline.cells[lane.cell];
            const double per_cycle = 1 / static_cast<double>(cell.end - cell.start);
            const auto rate = [&](std::int64_t amount) { return static_cast<double>(amount) * per_cycle; };
            demand = {&cell, per_cycle, rate(cell.work.read), rate(cell.work.written),
                      rate(cell.work.nop_cycles)};
            cell.start += delay;
            next = cell.end;
        }
        dram_bytes_ += demand.read + demand.written - lane.running.read - lane.running.written;
        link_bound_ += demand.busiest_link - lane.running.busiest_link;
        lane.running = demand;
        if (!std::exchange(lane.stale, true)) stale_.push_back(chiplet);
        schedule({next, chiplet});
    }

    /// The demand on the most wanted resource over its capacity, and at least 1.
    double overload(const Timeline& timeline) {
        const double dram = std::max(1.0, dram_bytes_ * machine_->dram_cycles_per_byte);
        if (link_bound_ <= dram + 1e-9) return dram;
        for (const std::size_t chiplet : stale_) update_links(timeline, chiplet);
        stale_.clear();
        std::array<double, 4> most{};
        for (const auto& sides : links_) {
            for (std::size_t side = 0; side < 4; ++side) most[side] = std::max(most[side], sides[side]);
        }
        return std::max({dram, most[0], most[1], most[2], most[3]});
    }

    void update_links(const Timeline& timeline, std::size_t chiplet) {
        Lane& lane = lanes_[chiplet];
        add_striped(read_paths_[chiplet], lane.running.read - lane.on_links.read);
        add_striped(write_paths_[chiplet], lane.running.written - lane.on_links.written);
        add_handovers(timeline, lane.on_links, -1);
        add_handovers(timeline, lane.running, 1);
        lane.on_links = lane.running;
        lane.stale = false;
    }

    void add_striped(const std::vector<Share>& paths, double bytes_per_cycle) {
        if (bytes_per_cycle == 0) return;
        for (const auto& [link, cycles_per_byte] : paths) load(link) += bytes_per_cycle * cycles_per_byte;
    }

    void add_handovers(const Timeline& timeline, const Demand& demand, double sign) {
        if (!demand.cell) return;
        for (std::size_t i = demand.cell->first_handover; i < demand.cell->end_handover; ++i) {
            const auto [from, bytes] = timeline.handovers[i];
            const double added =
                sign * static_cast<double>(bytes) * demand.per_cycle * machine_->link_cycles_per_byte;
            machine_->mesh.walk(from, demand.cell->chiplet, [&](std::size_t link) { load(link) += added; });
        }
    }

    double& load(std::size_t link) { return links_[link / 4][link % 4]; }

    const Machine* machine_;
    std::vector<std::vector<Share>> read_paths_;
    std::vector<std::vector<Share>> write_paths_;
    std::vector<Lane> lanes_;
    std::vector<Event> soonest_;
    std::vector<std::size_t> stale_;
    std::vector<std::array<double, 4>> links_;  ///< Demand over capacity.
    double dram_bytes_ = 0;                     ///< Asked of each chip in each cycle.
    double link_bound_ = 0;                     ///< No link is asked for more.
};

}  // namespace dsekit::chiplet_array

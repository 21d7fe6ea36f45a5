#pragma once

#include <dsekit/domains/soc/heft.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dsekit::soc {

/// What the parts of one mapped workload cost, as known or as estimated.
struct Timing {
    std::vector<double> node_ms;  ///< For each node, alone on its unit.
    std::vector<double> edge_ms;  ///< For each edge; 0 within a unit.
    /// At [busy * units + slowed], the share by which a busy unit lengthens the work of another.
    std::vector<double> slowdown;

    /// Charges `between_units_ms` to the edges that the mapping cuts.
    void cut(const Workload& workload, std::span<const std::size_t> units,
             std::span<const double> between_units_ms) {
        edge_ms.resize(between_units_ms.size());
        for (std::size_t i = 0; i < edge_ms.size(); ++i) {
            const Edge& edge = workload.edges()[i];
            edge_ms[i] = static_cast<double>(units[edge.from] != units[edge.to]) * between_units_ms[i];
        }
    }
};

/// Lists of all the nodes, each with every node after those that it depends on.
using Orders = std::vector<std::vector<std::size_t>>;

/// HEFT's order and, if it differs, the same taken one depth of the graph at a time. With the units fixed,
/// rank alone can put a long node ahead of a short one that another unit is waiting for, which TraceDSE's
/// measured schedules of HRNet do not show.
inline Orders orders_to_try(const Workload& workload, const CostTable& latency_ms,
                            std::span<const double> edge_ms) {
    Orders orders(2, priority_order(workload, latency_ms, edge_ms));
    std::vector<std::size_t> depths(workload.size());
    for (const std::size_t node : workload.order()) {
        for (const auto edge : workload.inputs(node)) {
            depths[node] = std::max(depths[node], depths[workload.edges()[edge.idx].from] + 1);
        }
    }
    ranges::stable_sort(orders.back(), {}, [&](std::size_t node) { return depths[node]; });
    if (orders.back() == orders.front()) orders.pop_back();
    return orders;
}

/// Plays out a mapped workload. HEFT's insertion queues each unit's nodes by their stand-alone times; the
/// units then follow their queues, each slowed for as long as others are busy. Reuse one executor to reuse
/// its memory.
class Executor {
public:
    /// Returns the makespan in ms, under the first of the orders whose plan is shortest.
    double run(const Workload& workload, const Orders& orders, const Design& design, const Timing& timing) {
        double shortest = never;
        for (const auto& order : orders) {
            const double planned = draft(workload, order, design, timing);
            // Sums taken in another order differ by rounding, which must not choose the plan.
            if (&order != &orders.front() && planned >= shortest * (1 - 1e-9)) continue;
            shortest = planned;
            std::swap(plan_, draft_);
        }
        return play(workload, timing, design.settings.size());
    }

    /// When each node ran in the last run().
    const std::vector<Interval>& runs() const { return runs_; }

private:
    struct Lane {
        std::size_t node = no_node;  ///< Running, or next to run.
        bool busy = false;
        double stretch = 1;     ///< Time taken for each ms of stand-alone work, at present.
        double due_ms = never;  ///< When the node will end, or start.
    };
    struct Inputs {
        double ready_ms = 0;
        std::size_t missing = 0;
    };

    double draft(const Workload& workload, std::span<const std::size_t> order, const Design& design,
                 const Timing& timing) {
        draft_.reset(workload.size(), design.settings.size());
        inputs_.assign(workload.size(), {});
        double makespan = 0;
        for (const std::size_t node : order) {
            const double length = timing.node_ms[node];
            const auto slot =
                draft_.earliest(design.units[node], std::exchange(inputs_[node].ready_ms, 0), length);
            draft_.place(node, design.units[node], slot, length);
            for (const auto edge : workload.outputs(node))
                ++deliver(workload, timing, edge.idx, slot.start_ms + length).missing;
            makespan = std::max(makespan, slot.start_ms + length);
        }
        return makespan;
    }

    Inputs& deliver(const Workload& workload, const Timing& timing, std::size_t edge, double sent_ms) {
        Inputs& inputs = inputs_[workload.edges()[edge].to];
        inputs.ready_ms = std::max(inputs.ready_ms, sent_ms + timing.edge_ms[edge]);
        return inputs;
    }

    double play(const Workload& workload, const Timing& timing, std::size_t units) {
        runs_.resize(workload.size());
        lanes_.resize(units);
        for (std::size_t unit = 0; unit < units; ++unit) lanes_[unit] = {.node = plan_.first(unit)};
        double now = 0;
        for (std::size_t left = workload.size(); left > 0;) {
            const std::size_t unit = soonest();
            Lane& lane = lanes_[unit];
            now = std::max(now, lane.due_ms);
            if (lane.busy) {
                --left;
                runs_[lane.node].end_ms = now;
                for (const auto edge : workload.outputs(lane.node))
                    --deliver(workload, timing, edge.idx, now).missing;
                lane.node = plan_.next(lane.node);
            }
            const bool starts = !lane.busy || ready_ms(lane.node) <= now;
            if (starts != lane.busy) set_busy(unit, starts, timing, now);
            if (starts) {
                runs_[lane.node].start_ms = now;
                lane.due_ms = now + timing.node_ms[lane.node] * lane.stretch;
            }
        }
        return now;
    }

    double ready_ms(std::size_t node) const {
        return node != no_node && inputs_[node].missing == 0 ? inputs_[node].ready_ms : never;
    }

    /// The unit whose node ends or starts next.
    std::size_t soonest() {
        std::size_t first = 0;
        double least = never;
        for (std::size_t unit = 0; unit < lanes_.size(); ++unit) {
            Lane& lane = lanes_[unit];
            if (!lane.busy) lane.due_ms = ready_ms(lane.node);
            first = lane.due_ms < least ? unit : first;
            least = std::min(least, lane.due_ms);
        }
        return first;
    }

    /// Starts or idles a unit, which changes the pace of what the others have left to do.
    void set_busy(std::size_t unit, bool busy, const Timing& timing, double now) {
        lanes_[unit].busy = busy;
        for (std::size_t other = 0; other < lanes_.size(); ++other) {
            if (other == unit) continue;
            Lane& lane = lanes_[other];
            const double change = (busy ? 1 : -1) * timing.slowdown[unit * lanes_.size() + other];
            if (lane.busy) lane.due_ms += (lane.due_ms - now) * (change / lane.stretch);
            lane.stretch += change;
        }
    }

    Plan plan_;
    Plan draft_;
    std::vector<Inputs> inputs_;
    std::vector<Lane> lanes_;
    std::vector<Interval> runs_;
};

}  // namespace dsekit::soc

#pragma once

// Heterogeneous Earliest Finish Time: Topcuoglu, Hariri and Wu, IEEE TPDS 13(3), 2002.

#include <dsekit/domains/soc/scenario.hpp>
#include <dsekit/domains/soc/trace.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace dsekit::soc {

inline constexpr std::size_t no_node = std::numeric_limits<std::size_t>::max();
inline constexpr double never = std::numeric_limits<double>::infinity();

/// For each node, its mean latency plus the longest way from it to the end. `edge_ms` is what each edge
/// costs between two units.
inline std::vector<double> upward_ranks(const Workload& workload, const CostTable& latency_ms,
                                        std::span<const double> edge_ms) {
    std::vector<double> ranks(workload.size());
    for (std::size_t left = workload.size(); left-- > 0;) {
        const std::size_t node = workload.order()[left];
        for (const auto edge : workload.outputs(node)) {
            ranks[node] = std::max(ranks[node], edge_ms[edge.idx] + ranks[workload.edges()[edge.idx].to]);
        }
        double sum = 0;
        for (std::size_t unit = 0; unit < latency_ms.units(); ++unit) sum += latency_ms(node, unit);
        ranks[node] += sum / static_cast<double>(latency_ms.units());
    }
    return ranks;
}

/// The nodes by falling upward rank, which puts each after those that it depends on.
inline std::vector<std::size_t> priority_order(const Workload& workload, const CostTable& latency_ms,
                                               std::span<const double> edge_ms) {
    const auto ranks = upward_ranks(workload, latency_ms, edge_ms);
    auto order = workload.order();
    ranges::stable_sort(order, std::greater{}, [&](std::size_t node) { return ranks[node]; });
    return order;
}

/// The order in which each unit runs its nodes, built by putting each node in the first idle time that holds
/// it.
class Plan {
public:
    /// A place for a node on a unit.
    struct Slot {
        double start_ms;
        std::size_t gap;  ///< Its position among the unit's gaps; one past them for the end of the queue.
    };

    /// Empties the plan, keeping its memory.
    void reset(std::size_t nodes, std::size_t units) {
        nodes_ = nodes;
        next_.assign(nodes + units, no_node);
        lanes_.resize(units);
        for (std::size_t unit = 0; unit < units; ++unit) {
            lanes_[unit].gaps.clear();
            lanes_[unit].misses.clear();
            lanes_[unit].end = {.start_ms = 0, .end_ms = never, .after = nodes + unit};
        }
    }

    Slot earliest(std::size_t unit, double ready_ms, double length_ms) {
        Lane& lane = lanes_[unit];
        const auto& gaps = lane.gaps;
        if (!gaps.empty() && ready_ms + length_ms <= gaps.back().end_ms) {
            const double from_ms =
                gaps.size() > few_gaps ? std::max(ready_ms, lane.first_hope_ms(length_ms)) : ready_ms;
            auto gap = std::ranges::lower_bound(gaps, from_ms + length_ms, {}, &Gap::end_ms);
            for (; gap != gaps.end(); ++gap) {
                // The second test keeps a node of no length behind one that it may depend on.
                const double start = std::max(ready_ms, gap->start_ms);
                if (start + length_ms <= gap->end_ms && start < gap->end_ms) {
                    return {start, static_cast<std::size_t>(gap - gaps.begin())};
                }
            }
        }
        return {std::max(ready_ms, lane.end.start_ms), gaps.size()};
    }

    /// `slot` is what earliest() last gave for this unit and length.
    void place(std::size_t node, std::size_t unit, Slot slot, double length_ms) {
        auto& [gaps, end, misses] = lanes_[unit];
        Gap& gap = slot.gap < gaps.size() ? gaps[slot.gap] : end;
        const Gap before{gap.start_ms, slot.start_ms, gap.after};
        next_[node] = std::exchange(next_[gap.after], node);
        gap.start_ms = slot.start_ms + length_ms;
        gap.after = node;
        if (before.start_ms < before.end_ms)
            gaps.insert(gaps.begin() + static_cast<std::ptrdiff_t>(slot.gap), before);
    }

    /// A unit's first node, and the one that follows a node on its unit; no_node if there is none.
    std::size_t first(std::size_t unit) const { return next_[nodes_ + unit]; }
    std::size_t next(std::size_t node) const { return next_[node]; }

private:
    static constexpr std::size_t few_gaps = 256;  ///< So few are quicker to pass than to skip.

    struct Gap {
        double start_ms;
        double end_ms;
        std::size_t after;  ///< The entry of next_ that leads to the node at its end.
    };
    struct Lane {
        std::vector<Gap> gaps;
        Gap end{};
        /// By class of length, a time before which no gap is that long. It stays true, since gaps only
        /// shrink.
        std::vector<double> misses{};

        /// A time before which nothing of this length can start. It spares nodes that are ready early from
        /// passing the same short gaps again and again.
        double first_hope_ms(double length_ms) {
            // Eight classes to each doubling, from a microsecond up.
            const double size_class = std::floor(8 * std::log2(length_ms * 1e3)) - 1;
            if (size_class < 0) return 0;
            const auto index = static_cast<std::size_t>(size_class);
            if (misses.size() <= index) misses.resize(index + 1);
            const double least_ms = std::exp2(size_class / 8) / 1e3;
            const auto found =
                std::find_if(std::ranges::upper_bound(gaps, misses[index], {}, &Gap::end_ms), gaps.end(),
                             [&](const Gap& gap) { return gap.end_ms - gap.start_ms >= least_ms; });
            return misses[index] = found == gaps.end() ? end.start_ms : found->start_ms;
        }
    };

    std::size_t nodes_ = 0;
    std::vector<std::size_t> next_;  ///< For each node, then for the head of each unit's queue.
    std::vector<Lane> lanes_;
};

struct Schedule {
    std::vector<std::size_t> units;  ///< For each node.
    std::vector<Interval> runs;      ///< For each node.
    double makespan_ms = 0;
};

/// Gives each node the unit where it ends soonest. A `surcharge_ms`, if given, is added to each end when
/// units are compared, which lets energy count or bars a unit.
inline Schedule heft(const Workload& workload, const CostTable& latency_ms, std::span<const double> edge_ms,
                     const CostTable& surcharge_ms = {}) {
    Schedule schedule{std::vector<std::size_t>(workload.size()), std::vector<Interval>(workload.size())};
    const auto ready_ms = [&](std::size_t node, std::size_t unit) {
        double ready = 0;
        for (const auto edge : workload.inputs(node)) {
            const std::size_t from = workload.edges()[edge.idx].from;
            ready = std::max(
                ready, schedule.runs[from].end_ms + (schedule.units[from] == unit ? 0 : edge_ms[edge.idx]));
        }
        return ready;
    };
    Plan plan;
    plan.reset(workload.size(), latency_ms.units());
    for (const std::size_t node : priority_order(workload, latency_ms, edge_ms)) {
        Plan::Slot best{};
        double least = never;
        for (std::size_t unit = 0; unit < latency_ms.units(); ++unit) {
            const auto slot = plan.earliest(unit, ready_ms(node, unit), latency_ms(node, unit));
            const double price = slot.start_ms + latency_ms(node, unit) +
                                 (surcharge_ms.empty() ? 0 : surcharge_ms(node, unit));
            if (unit > 0 && price >= least) continue;
            least = price;
            best = slot;
            schedule.units[node] = unit;
        }
        const double length = latency_ms(node, schedule.units[node]);
        plan.place(node, schedule.units[node], best, length);
        schedule.runs[node] = {best.start_ms, best.start_ms + length};
        schedule.makespan_ms = std::max(schedule.makespan_ms, best.start_ms + length);
    }
    return schedule;
}

}  // namespace dsekit::soc

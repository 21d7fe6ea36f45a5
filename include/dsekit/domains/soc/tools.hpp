#pragma once

// The trace tools of TraceDSE's Table 1. The sixth, estimate_latency, is in cost_model.hpp.

#include <dsekit/domains/soc/scenario.hpp>
#include <dsekit/domains/soc/trace.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <numeric>
#include <optional>
#include <vector>

namespace dsekit::soc {

/// For each unit, its nodes in the order they ran.
inline std::vector<std::vector<std::size_t>> queues(const Scenario& scenario, const Trace& trace) {
    std::vector<std::vector<std::size_t>> queues(scenario.platform.units.size());
    for (const std::size_t node : scenario.workload.order()) queues[trace.design.units[node]].push_back(node);
    for (auto& queue : queues) {
        ranges::stable_sort(queue, {}, [&](std::size_t node) {
            return std::pair{trace.runs[node].start_ms, trace.runs[node].end_ms};
        });
    }
    return queues;
}

namespace detail {

inline double share(double part, double whole) { return whole > 0 ? part / whole : 0; }

/// When a node's inputs were all computed, when they had all arrived, and which node sent the last.
struct Arrival {
    double computed_ms = 0;
    double arrived_ms = 0;
    std::optional<std::size_t> sender{};
};

inline Arrival arrival(const Workload& workload, const Trace& trace, std::size_t node) {
    Arrival last;
    for (const auto edge : workload.inputs(node)) {
        const std::size_t from = workload.edges()[edge.idx].from;
        const double arrived = trace.runs[from].end_ms + trace.transfer_ms[edge.idx];
        last.computed_ms = std::max(last.computed_ms, trace.runs[from].end_ms);
        if (!last.sender || arrived > last.arrived_ms) last = {last.computed_ms, arrived, from};
    }
    return last;
}

}  // namespace detail

struct CriticalStep {
    std::size_t node;
    std::size_t unit;
    double latency_ms;
    double share;    ///< Of the whole latency.
    double wait_ms;  ///< Since the step before it ended.
    bool queued;     ///< It waited for its unit, not for an input.
};

/// The chain of nodes, each held up by the one before, that ends when the inference does.
inline std::vector<CriticalStep> critical_path(const Scenario& scenario, const Trace& trace) {
    std::vector<std::optional<std::size_t>> ahead(trace.runs.size());
    for (const auto& queue : queues(scenario, trace)) {
        for (std::size_t i = 1; i < queue.size(); ++i) ahead[queue[i]] = queue[i - 1];
    }
    std::vector<CriticalStep> path;
    const auto last = std::ranges::max_element(trace.runs, {}, &Interval::end_ms);
    std::optional node{static_cast<std::size_t>(last - trace.runs.begin())};
    while (node && path.size() < trace.runs.size()) {
        const Interval run = trace.runs[*node];
        const auto input = detail::arrival(scenario.workload, trace, *node);
        const bool queued = ahead[*node] && trace.runs[*ahead[*node]].end_ms > input.arrived_ms;
        const auto cause = queued ? ahead[*node] : input.sender;
        path.push_back({*node, trace.design.units[*node], run.length_ms(),
                        detail::share(run.length_ms(), trace.latency_ms),
                        run.start_ms - (cause ? trace.runs[*cause].end_ms : 0), queued});
        node = cause;
    }
    std::ranges::reverse(path);
    return path;
}

struct Bottleneck {
    std::size_t node;
    std::size_t unit;
    double latency_ms;
    std::vector<double> speedups;  ///< For each unit, latency_ms over the node's prior there.
};

/// The `count` longest nodes, longest first.
inline std::vector<Bottleneck> bottlenecks(const Scenario& scenario, const Trace& trace,
                                           std::size_t count = 5) {
    auto nodes = scenario.workload.order();
    ranges::stable_sort(nodes, std::greater{},
                        [&](std::size_t node) { return trace.runs[node].length_ms(); });
    nodes.resize(std::min(count, nodes.size()));
    std::vector<Bottleneck> ranking;
    for (const std::size_t node : nodes) {
        Bottleneck entry{node, trace.design.units[node], trace.runs[node].length_ms(), {}};
        for (std::size_t unit = 0; unit < scenario.platform.units.size(); ++unit) {
            entry.speedups.push_back(detail::share(entry.latency_ms, scenario.priors.latency_ms(node, unit)));
        }
        ranking.push_back(std::move(entry));
    }
    return ranking;
}

struct UnitUse {
    std::size_t nodes = 0;
    double busy_ms = 0;
    double share = 0;              ///< Of the whole latency.
    std::vector<Interval> idle{};  ///< In order of time.
};

/// For each unit, how much it worked and when it did not.
inline std::vector<UnitUse> utilization(const Scenario& scenario, const Trace& trace) {
    std::vector<UnitUse> uses;
    for (const auto& queue : queues(scenario, trace)) {
        UnitUse use{.nodes = queue.size()};
        double free_ms = 0;
        for (const std::size_t node : queue) {
            const Interval run = trace.runs[node];
            if (run.start_ms > free_ms) use.idle.push_back({free_ms, run.start_ms});
            use.busy_ms += run.length_ms();
            free_ms = run.end_ms;
        }
        if (trace.latency_ms > free_ms) use.idle.push_back({free_ms, trace.latency_ms});
        use.share = detail::share(use.busy_ms, trace.latency_ms);
        uses.push_back(std::move(use));
    }
    return uses;
}

struct NodeDetail {
    std::size_t unit;
    Interval run;
    double transfer_delay_ms;      ///< From when its inputs were computed until they had arrived.
    double queue_delay_ms;         ///< From then until it started.
    std::vector<double> prior_ms;  ///< For each unit, alone at its maximum.
};

/// Throws InputError if there is no such node.
inline NodeDetail inspect_node(const Scenario& scenario, const Trace& trace, std::size_t node) {
    if (node >= trace.runs.size())
        throw InputError{"there is no node ", node, "; the last is ", trace.runs.size() - 1};
    const auto input = detail::arrival(scenario.workload, trace, node);
    NodeDetail inspected{trace.design.units[node],
                         trace.runs[node],
                         input.arrived_ms - input.computed_ms,
                         trace.runs[node].start_ms - input.arrived_ms,
                         {}};
    for (std::size_t unit = 0; unit < scenario.platform.units.size(); ++unit) {
        inspected.prior_ms.push_back(scenario.priors.latency_ms(node, unit));
    }
    return inspected;
}

struct EnergyPart {
    double energy_j;
    double share;  ///< Of the whole energy.
};

struct EnergyBreakdown {
    std::vector<EnergyPart> units;
    EnergyPart shared;
};

/// Nothing if the trace does not say what each unit drew.
inline std::optional<EnergyBreakdown> energy_breakdown(const Trace& trace) {
    if (!trace.energy_j || trace.unit_energy_j.empty()) return std::nullopt;
    const auto part = [&](double energy_j) {
        return EnergyPart{energy_j, detail::share(energy_j, *trace.energy_j)};
    };
    const double in_units = std::accumulate(trace.unit_energy_j.begin(), trace.unit_energy_j.end(), 0.0);
    EnergyBreakdown breakdown{{}, part(std::max(0.0, *trace.energy_j - in_units))};
    for (const double energy_j : trace.unit_energy_j) breakdown.units.push_back(part(energy_j));
    return breakdown;
}

}  // namespace dsekit::soc

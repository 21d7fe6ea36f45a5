#pragma once

// The ten tools of Beacon's Table IV that read reports and designs. The other two are in edits.hpp.

#include <dsekit/domains/array/edits.hpp>
#include <dsekit/domains/array/report.hpp>
#include <dsekit/support/names.hpp>

#include <algorithm>
#include <map>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace dsekit::chiplet_array {

struct MetricSummary {
    double latency_cycles;
    double energy_pj;
    double cost_usd;
    double tops_penalty;
    double objective;  ///< The product of the four.
};

inline MetricSummary summarize_metrics(const Report& report) {
    return {static_cast<double>(report.latency_cycles), report.energy.total(), report.price.total(),
            tops_penalty(report.design.tops(), report.target_tops), report.objective()};
}

/// The reports of a search so far, oldest first.
using SearchStates = std::span<const Report* const>;

enum class Base { current, previous, best };

/// A position in `states`. With only one, it is all three. Throws InputError if there is none.
inline std::size_t select_analysis_base(SearchStates states, Base base) {
    if (states.empty()) throw InputError{"no design has been evaluated yet"};
    if (base == Base::best)
        return static_cast<std::size_t>(std::ranges::min_element(states, {}, &Report::objective) -
                                        states.begin());
    return states.size() - (base == Base::previous && states.size() > 1 ? 2 : 1);
}

/// How the current design differs from another.
struct Difference {
    std::size_t other;            ///< Its position among the states.
    MetricSummary ratios;         ///< The current design's over the other's.
    std::vector<Change> changes;  ///< They turn the other into the current one.
};

struct StateComparison {
    MetricSummary current;
    Difference from_previous;
    Difference from_best;
    std::size_t evaluations_since_best;
};

inline std::vector<Change> changes_between(Design from, const Design& to) {
    std::vector<Change> changes;
    for (std::size_t index = 0; index < knob_names.size(); ++index) {
        const auto knob = static_cast<Knob>(index);
        for (std::size_t i = 0; i < (is_per_chiplet(knob) ? to.chiplets.size() : 1); ++i) {
            if (const int value = value_of(to, knob, i); value != value_of(from, knob, i))
                changes.push_back({knob, value, is_per_chiplet(knob) ? std::optional{i} : std::nullopt});
        }
        if (knob == Knob::chiplets) from.resize(to.chiplets.size());
    }
    return changes;
}

inline StateComparison compare_search_states(SearchStates states) {
    const Report& current = *states[select_analysis_base(states, Base::current)];
    const MetricSummary now = summarize_metrics(current);
    const auto from = [&](Base base) {
        const std::size_t other = select_analysis_base(states, base);
        const MetricSummary then = summarize_metrics(*states[other]);
        return Difference{other,
                          {now.latency_cycles / then.latency_cycles, now.energy_pj / then.energy_pj,
                           now.cost_usd / then.cost_usd, now.tops_penalty / then.tops_penalty,
                           now.objective / then.objective},
                          changes_between(states[other]->design, current.design)};
    };
    return {now, from(Base::previous), from(Base::best),
            states.size() - 1 - select_analysis_base(states, Base::best)};
}

struct CostSummary {
    Price usd;
    Price shares;
};

inline CostSummary summarize_monetary_cost(const Report& report) {
    const auto [chiplets, io, package] = report.price;
    const double total = report.price.total();
    return {report.price, {chiplets / total, io / total, package / total}};
}

struct ChipletUse {
    std::size_t runs = 0;
    double utilization = 0;  ///< The share of the latency for which it is busy.
    std::vector<std::pair<std::int64_t, std::int64_t>> idle{};  ///< When no run is on it: starts and ends.
};

struct ExecutionTimeline {
    /// Positions in Report::runs, first to last. Each is what the next waited for longest: a producer, or the
    /// run before it on its chiplet.
    std::vector<std::size_t> critical_path;
    std::vector<ChipletUse> chiplets;
};

inline ExecutionTimeline build_execution_timeline(const Report& report) {
    const auto& runs = report.runs;
    std::vector<std::size_t> order(runs.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t i) { return runs[i].start; });
    ExecutionTimeline timeline{{}, std::vector<ChipletUse>(report.design.chiplets.size())};
    std::vector<std::optional<std::size_t>> latest(timeline.chiplets.size());
    std::vector<std::optional<std::size_t>> before(runs.size());
    const auto idle_until = [&](std::size_t chiplet, std::int64_t time) {
        const std::int64_t free = latest[chiplet] ? runs[*latest[chiplet]].end : 0;
        if (time > free) timeline.chiplets[chiplet].idle.emplace_back(free, time);
    };
    for (const std::size_t i : order) {
        ChipletUse& use = timeline.chiplets[runs[i].chiplet];
        ++use.runs;
        use.utilization +=
            static_cast<double>(runs[i].busy_cycles) / static_cast<double>(report.latency_cycles);
        idle_until(runs[i].chiplet, runs[i].start);
        before[i] = std::exchange(latest[runs[i].chiplet], i);
    }
    for (std::size_t chiplet = 0; chiplet < latest.size(); ++chiplet)
        idle_until(chiplet, report.latency_cycles);

    std::optional step{std::ranges::max(order, {}, [&](std::size_t i) { return runs[i].end; })};
    while (step) {
        timeline.critical_path.push_back(*step);
        const std::size_t row = *step - *step % report.layers.size();
        const auto& producers = report.layer_of(*step).producers;
        step = before[*step];
        for (const std::size_t producer : producers) {
            if (!step || runs[row + producer].end > runs[*step].end) step = row + producer;
        }
    }
    std::ranges::reverse(timeline.critical_path);
    return timeline;
}

/// What weighs on some runs, each from 0 to 1. The first three are the mean of a share of time and a share of
/// energy, and the last is the buffer's share of energy, as in Beacon.
struct Pressure {
    double compute;
    double memory;
    double communication;
    double buffer;
};

/// Sums over a layer's micro-batches, or over a group of layers.
struct Load {
    std::string name;
    Group group;
    std::size_t runs = 0;
    std::int64_t busy_cycles = 0;
    std::int64_t critical_cycles = 0;  ///< Its part of the latency, along the critical path.
    std::int64_t end = 0;
    std::int64_t compute_cycles = 0;
    std::int64_t dram_cycles = 0;
    std::int64_t nop_cycles = 0;
    Energy energy{};
    double overflow = 0;  ///< The greatest working set over its buffer. Above 1 it is tiled.

    void add(const Load& more) {
        runs += more.runs;
        busy_cycles += more.busy_cycles;
        critical_cycles += more.critical_cycles;
        end = std::max(end, more.end);
        compute_cycles += more.compute_cycles;
        dram_cycles += more.dram_cycles;
        nop_cycles += more.nop_cycles;
        energy += more.energy;
        overflow = std::max(overflow, more.overflow);
    }

    Pressure pressure() const {
        if (runs == 0) return {};
        const auto score = [&](std::int64_t cycles, double pj) {
            return (static_cast<double>(cycles) /
                        static_cast<double>(compute_cycles + dram_cycles + nop_cycles) +
                    pj / energy.total()) /
                   2;
        };
        return {score(compute_cycles, energy.compute), score(dram_cycles, energy.dram),
                score(nop_cycles, energy.nop), energy.buffer / energy.total()};
    }
};

/// One for each layer, in order.
inline std::vector<Load> aggregate_layer_loads(const Report& report) {
    std::vector<Load> loads;
    loads.reserve(report.layers.size());
    for (const Layer& layer : report.layers) loads.push_back({layer.name, layer.group});
    for (std::size_t i = 0; const LayerRun& run : report.runs) {
        const auto room = static_cast<double>(report.design.chiplets[run.chiplet].glb_bytes());
        loads[i++ % loads.size()].add({{},
                                       {},
                                       1,
                                       run.busy_cycles,
                                       0,
                                       run.end,
                                       run.compute_cycles,
                                       run.dram_cycles,
                                       run.nop_cycles,
                                       run.energy,
                                       static_cast<double>(run.working_set_bytes) / room});
    }
    std::int64_t reached = 0;
    for (const std::size_t i : build_execution_timeline(report).critical_path) {
        loads[i % loads.size()].critical_cycles += report.runs[i].end - reached;
        reached = report.runs[i].end;
    }
    return loads;
}

/// One for each Group, in order.
inline std::vector<Load> summarize_operator_groups(const Report& report) {
    std::vector<Load> groups;
    groups.reserve(group_names.size());
    for (const std::string_view name : group_names)
        groups.push_back({std::string{name}, static_cast<Group>(groups.size())});
    for (const Load& load : aggregate_layer_loads(report))
        groups[static_cast<std::size_t>(load.group)].add(load);
    return groups;
}

struct RankView {
    std::string_view name;
    std::vector<std::pair<std::size_t, double>> layers;  ///< With their values, the greatest first.
};

/// The `top` layers by each of: critical_path, latency, energy, end, compute, memory, communication and
/// buffer.
inline std::vector<RankView> summarize_layer_rank_views(const Report& report, std::size_t top = 5) {
    const std::vector<Load> loads = aggregate_layer_loads(report);
    const auto view = [&](std::string_view name, const auto& measure) {
        RankView ranked{name, {}};
        for (const Load& load : loads)
            ranked.layers.emplace_back(ranked.layers.size(), static_cast<double>(std::invoke(measure, load)));
        std::ranges::sort(ranked.layers, {},
                          [](const auto& entry) { return std::pair{-entry.second, entry.first}; });
        ranked.layers.resize(std::min(top, loads.size()));
        return ranked;
    };
    return {view("critical_path", &Load::critical_cycles),
            view("latency", &Load::busy_cycles),
            view("energy", [](const Load& load) { return load.energy.total(); }),
            view("end", &Load::end),
            view("compute", &Load::compute_cycles),
            view("memory", &Load::dram_cycles),
            view("communication", &Load::nop_cycles),
            view("buffer", &Load::overflow)};
}

struct LayerDetails {
    Load load;
    std::vector<LayerRun> runs;     ///< By micro-batch.
    double mac_utilization = 0;     ///< While computing. 0 for a layer with no matrix product.
    std::int64_t weight_bytes = 0;  ///< Fetched from DRAM, over all micro-batches.
};

/// Throws InputError that suggests the nearest name.
inline LayerDetails inspect_layer_details(const Report& report, std::string_view name) {
    const auto found = find_named("layer", name, report.layers, &Layer::name);
    const auto layer = static_cast<std::size_t>(found - report.layers.begin());
    LayerDetails details{aggregate_layer_loads(report)[layer], {}};
    double capacity = 0;
    for (std::size_t micro_batch = 0; micro_batch < report.micro_batches(); ++micro_batch) {
        const LayerRun& run = details.runs.emplace_back(report.run(micro_batch, layer));
        capacity += static_cast<double>(run.compute_cycles) *
                    static_cast<double>(report.design.chiplets[run.chiplet].macs());
        details.mac_utilization += static_cast<double>(run.multiplications);
        details.weight_bytes += run.weight_bytes;
    }
    details.mac_utilization /= capacity;
    return details;
}

struct HardwareSummary {
    Lattice grid;
    std::string layout;
    std::map<Chiplet, std::size_t> kinds;  ///< With their numbers.
    double tops;
    double target_tops;
    int glb_mib;              ///< In all.
    std::vector<Step> steps;  ///< Those of the whole array that stay in the space.
};

inline HardwareSummary summarize_hardware_config(const Scenario& task, const Design& design) {
    HardwareSummary summary{design.grid(), layout_text(design), {}, design.tops(), task.target_tops, 0, {}};
    for (const Chiplet& chiplet : design.chiplets) {
        ++summary.kinds[chiplet];
        summary.glb_mib += chiplet.glb_mib;
    }
    for (std::size_t knob = 0; knob < knob_names.size(); ++knob) {
        for (const bool up : {false, true}) {
            if (const Step step{static_cast<Knob>(knob), up}; step_hardware_parameter(task, design, step))
                summary.steps.push_back(step);
        }
    }
    return summary;
}

}  // namespace dsekit::chiplet_array

#pragma once

// From a measurement to what the simulator also gives: a trace, and priors.

#include <dsekit/domains/soc/hardware/stopwatch.hpp>

#include <algorithm>
#include <numeric>

namespace dsekit::soc::detail {

/// Of an even number, the later of the middle two.
template <std::regular_invocable<const std::vector<Interval>&> Figure>
const std::vector<Interval>& median_by(std::vector<std::vector<Interval>>& inferences, Figure figure) {
    const auto middle = inferences.begin() + std::ssize(inferences) / 2;
    std::ranges::nth_element(inferences, middle, {}, figure);
    return *middle;
}

/// Units share their tensors, so a transfer takes the time from when a block could have started until it did.
inline std::vector<double> handovers_ms(const Workload& workload, const Queues& queues, const Trace& trace) {
    std::vector<double> transfer_ms(workload.edges().size());
    for (const auto& queue : queues) {
        for (double free_ms = 0; const std::size_t block : queue) {
            for (const auto edge : workload.inputs(block))
                free_ms = std::max(free_ms, trace.runs[workload.edges()[edge.idx].from].end_ms);
            for (const auto edge : workload.inputs(block)) {
                if (trace.design.units[workload.edges()[edge.idx].from] != trace.design.units[block])
                    transfer_ms[edge.idx] = trace.runs[block].start_ms - free_ms;
            }
            free_ms = trace.runs[block].end_ms;
        }
    }
    return transfer_ms;
}

/// Empty unless each unit in use has a zone to itself. An NPU has none.
inline std::vector<double> unit_energies_j(std::span<const Target> targets, const Design& design,
                                           std::map<Zone, double> unclaimed) {
    std::vector<double> energies(targets.size());
    for (std::size_t unit = 0; unit < targets.size(); ++unit) {
        if (!design.uses(unit)) continue;
        const std::string& device = targets[unit].device;
        if (device != "CPU" && device != "GPU" && device != "GPU.0") return {};
        const auto zone = unclaimed.extract(device == "CPU" ? Zone::core : Zone::uncore);
        if (!zone) return {};
        energies[unit] = std::max(0.0, zone.mapped());
    }
    return energies;
}

/// The timeline is that of the median inference, so that it is one that happened.
inline Trace trace_of(const Workload& workload, const Design& design, std::span<const Target> targets,
                      const Queues& queues, Measurement measurement) {
    Trace trace{.design = design, .runs = median_by(measurement.inferences, latency_of)};
    trace.latency_ms = latency_of(trace.runs);
    trace.transfer_ms = handovers_ms(workload, queues, trace);
    if (measurement.energy_j.empty()) return trace;
    trace.energy_j = measurement.energy_j.at(Zone::package);
    trace.unit_energy_j = unit_energies_j(targets, design, std::move(measurement.energy_j));
    return trace;
}

/// Each block's own median.
inline std::vector<double> block_times_ms(Measurement& measurement) {
    std::vector<double> times(measurement.inferences.front().size());
    for (std::size_t block = 0; block < times.size(); ++block) {
        const auto length = [block](const std::vector<Interval>& runs) { return runs[block].length_ms(); };
        times[block] = length(median_by(measurement.inferences, length));
    }
    return times;
}

}  // namespace dsekit::soc::detail

#pragma once

// Turns priors and traces into the observations that a CostModel fits.

#include <dsekit/domains/soc/guided/pace.hpp>
#include <dsekit/domains/soc/tools.hpp>

#include <algorithm>
#include <vector>

namespace dsekit::soc::detail {

/// Splits a unit's priors. The nodes that do most MACs per ms are taken to be all arithmetic, as is a node
/// whose MACs are unknown.
inline std::vector<Work> split_priors(const Scenario& scenario, std::size_t unit) {
    const auto& nodes = scenario.workload.nodes();
    std::vector<double> ms_per_mac;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        if (nodes[node].macs > 0)
            ms_per_mac.push_back(scenario.priors.latency_ms(node, unit) / *nodes[node].macs);
    }
    std::ranges::sort(ms_per_mac);
    const double fastest = ms_per_mac.empty() ? 0 : ms_per_mac[ms_per_mac.size() / 10];
    std::vector<Work> works;
    for (std::size_t node = 0; node < nodes.size(); ++node) {
        const double prior = scenario.priors.latency_ms(node, unit);
        const double arithmetic = nodes[node].macs ? std::min(prior, *nodes[node].macs * fastest) : prior;
        works.push_back({arithmetic, prior - arithmetic});
    }
    return works;
}

/// For each node, who else was busy while it ran. The work is left for the caller to fill in.
inline std::vector<TimedRun> timed_runs(const Scenario& scenario, const Trace& trace) {
    const auto lanes = queues(scenario, trace);
    std::vector<TimedRun> runs;
    std::vector<Interval> company;
    for (std::size_t node = 0; node < trace.runs.size(); ++node) {
        const Interval own = trace.runs[node];
        TimedRun run{node, {}, own.length_ms(), 0, {}};
        company.clear();
        for (std::size_t unit = 0; unit < lanes.size(); ++unit) {
            if (unit == trace.design.units[node]) continue;
            double overlap_ms = 0;
            auto other = std::ranges::upper_bound(lanes[unit], own.start_ms, {},
                                                  [&](std::size_t n) { return trace.runs[n].end_ms; });
            for (; other != lanes[unit].end() && trace.runs[*other].start_ms < own.end_ms; ++other) {
                company.push_back({std::max(own.start_ms, trace.runs[*other].start_ms),
                                   std::min(own.end_ms, trace.runs[*other].end_ms)});
                overlap_ms += company.back().length_ms();
            }
            if (overlap_ms > 0)
                run.neighbours.push_back({unit, trace.design.settings[unit], overlap_ms / run.length_ms});
        }
        std::ranges::sort(company, {}, &Interval::start_ms);
        for (double counted_ms = own.start_ms; const auto& [start_ms, end_ms] : company) {
            run.crowded += share(std::max(0.0, end_ms - std::max(start_ms, counted_ms)), run.length_ms);
            counted_ms = std::max(counted_ms, end_ms);
        }
        runs.push_back(std::move(run));
    }
    return runs;
}

/// The least-squares line through the delays of transfers, against their sizes.
class TransferFit {
public:
    void record(double bytes, double delay_ms) {
        const double offset = bytes - mean_bytes_;
        mean_bytes_ += offset / ++count_;
        mean_ms_ += (delay_ms - mean_ms_) / count_;
        variation_ += offset * (bytes - mean_bytes_);
        covariation_ += offset * (delay_ms - mean_ms_);
    }

    /// Until two sizes have been seen, assumes 10 GB/s.
    double delay_ms(double bytes) const {
        const double slope = variation_ > 0 ? std::max(0.0, covariation_ / variation_) : 1e-7;
        return std::max(0.0, mean_ms_ + slope * (bytes - mean_bytes_));
    }

private:
    double count_ = 0;
    double mean_bytes_ = 0;
    double mean_ms_ = 0;
    double variation_ = 0;
    double covariation_ = 0;
};

}  // namespace dsekit::soc::detail

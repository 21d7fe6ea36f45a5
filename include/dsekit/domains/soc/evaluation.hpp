#pragma once

#include <dsekit/domains/soc/trace.hpp>
#include <dsekit/search/evaluation.hpp>

namespace dsekit::soc {

inline constexpr std::string_view latency_metric = "latency_ms";
inline constexpr std::string_view energy_metric = "energy_j";

/// What an evaluator returns for a trace, whether it was simulated or measured.
inline Evaluation<Trace> evaluation_of(Trace trace) {
    Metrics metrics{{std::string{latency_metric}, trace.latency_ms}};
    if (trace.energy_j) metrics.set(energy_metric, *trace.energy_j);
    return {.metrics = std::move(metrics), .report = std::move(trace)};
}

}  // namespace dsekit::soc

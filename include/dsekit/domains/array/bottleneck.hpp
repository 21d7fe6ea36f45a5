#pragma once

// Beacon's two diagnoses without a language model: where a design loses (its Table I), and why (Table II).

#include <dsekit/domains/array/tools.hpp>

#include <array>
#include <string>
#include <vector>

namespace dsekit::chiplet_array {

enum class Impact { latency, energy, cost, mixed };
enum class Cause { compute, memory, communication, buffer, scheduling, imbalance };

inline std::string_view name_of(Impact impact) {
    constexpr std::array<std::string_view, 4> names{"latency", "energy", "cost", "mixed"};
    return names.at(static_cast<std::size_t>(impact));
}

inline std::string_view name_of(Cause cause) {
    constexpr std::array<std::string_view, 6> names{"compute", "memory",     "communication",
                                                    "buffer",  "scheduling", "imbalance"};
    return names.at(static_cast<std::size_t>(cause));
}

/// A layer that deserves a closer look. It stands for all the shards of its stage.
struct Suspect {
    std::size_t layer;
    double latency_share;  ///< Of the whole stage, along the critical path.
    double energy_share;

    double weight() const { return (latency_share + energy_share) / 2; }
    Impact impact() const {
        if (latency_share > 1.5 * energy_share) return Impact::latency;
        return energy_share > 1.5 * latency_share ? Impact::energy : Impact::mixed;
    }
};

/// The model-level view.
struct Survey {
    std::vector<Suspect> suspects;  ///< The weightiest first.
    double utilization;             ///< The mean over the chiplets.
    double peak_utilization;
    double
        dram_share;  ///< Of the busy time, at most. Bandwidth with a small share is paid for and not needed.
    double nop_share;

    static constexpr double slack = 0.25;
};

inline Survey survey(const Report& report) {
    const std::vector<Load> loads = aggregate_layer_loads(report);
    std::vector<Suspect> stages;
    Load all{};
    for (std::size_t layer = 0; layer < loads.size(); ++layer) {
        if (report.layers[layer].stage == stages.size()) stages.push_back({layer, 0, 0});
        Suspect& stage = stages.back();
        stage.latency_share +=
            static_cast<double>(loads[layer].critical_cycles) / static_cast<double>(report.latency_cycles);
        stage.energy_share += loads[layer].energy.total() / report.energy.total();
        if (loads[layer].critical_cycles > loads[stage.layer].critical_cycles) stage.layer = layer;
        all.add(loads[layer]);
    }
    std::ranges::sort(stages, {}, [](const Suspect& s) { return std::pair{-s.weight(), s.layer}; });
    stages.resize(std::min<std::size_t>(stages.size(), 4));
    const auto uses = build_execution_timeline(report).chiplets;
    const auto busy = static_cast<double>(all.busy_cycles);
    return {std::move(stages),
            busy / static_cast<double>(report.latency_cycles) / static_cast<double>(uses.size()),
            std::ranges::max_element(uses, {}, &ChipletUse::utilization)->utilization,
            static_cast<double>(all.dram_cycles) / busy, static_cast<double>(all.nop_cycles) / busy};
}

struct LayerDiagnosis {
    std::string layer;
    Impact impact;
    Cause cause;
    Pressure pressure;
    double mac_utilization;
    std::size_t chiplet;  ///< Of its longest run.
    std::string explanation;
};

/// The Bottleneck State Description.
struct BottleneckState {
    Impact primary_impact;
    Cause dominant_cause;
    std::vector<LayerDiagnosis> layers{};
    std::array<double, 6> cause_weights{};  ///< By Cause. They sum to 1.
    std::vector<Step> focus{};              ///< What to try, the most promising first.
    std::string description{};              ///< One line, by which similar cases can be retrieved.
};

namespace detail {

inline LayerDiagnosis diagnose_layer(const Report& report, const Suspect& suspect) {
    const LayerDetails details = inspect_layer_details(report, report.layers[suspect.layer].name);
    const Pressure pressure = details.load.pressure();
    const std::array scores{pressure.compute, pressure.memory, pressure.communication, pressure.buffer};
    auto cause = static_cast<Cause>(std::ranges::max_element(scores) - scores.begin());
    const LayerRun longest = std::ranges::max(details.runs, {}, &LayerRun::busy_cycles);
    std::string more;
    if (longest.tiles > 8 * (1 + longest.working_set_bytes / longest.buffer_bytes)) {
        cause = Cause::buffer;
        more = concat("; it is cut into ", longest.tiles, " tiles");
    } else if (cause == Cause::compute && has_weights(details.load.group) &&
               details.load.busy_cycles > 2 * longest.busy_cycles) {
        cause = Cause::scheduling;
        more = "; small micro-batches take most of its time";
    }
    return {
        details.load.name,
        suspect.impact(),
        cause,
        pressure,
        details.mac_utilization,
        longest.chiplet,
        concat(details.load.name, " and its stage take ", percent(suspect.latency_share),
               " of the latency and ", percent(suspect.energy_share), " of the energy, with ",
               percent(details.mac_utilization), " of the MACs in use; the cause is ", name_of(cause), more)};
}

inline std::vector<Step> remedies(const Design& design, const LayerDiagnosis& diagnosis) {
    const std::size_t at = diagnosis.chiplet;
    const Step flip{Knob::dataflow, design.chiplets[at].dataflow == Dataflow::weight_stationary, at};
    switch (diagnosis.cause) {
        case Cause::compute: return {flip, {Knob::macs_k, true, at}, {Knob::tp, true}};
        case Cause::memory: return {{Knob::tp, false}, {Knob::dram_gbps, true}, {Knob::glb_mib, true, at}};
        case Cause::communication: return {{Knob::nop_gbps, true}, {Knob::tp, false}};
        case Cause::buffer: return {{Knob::glb_mib, diagnosis.pressure.buffer < 0.25}, {Knob::tp, true}};
        default: return {{Knob::micro_batch, true}, {Knob::dataflow, false}};
    }
}

}  // namespace detail

/// The layer-level view.
inline BottleneckState diagnose(const Report& report, const Survey& overview) {
    const bool overpaid = std::min(overview.dram_share, overview.nop_share) < Survey::slack &&
                          summarize_monetary_cost(report).shares.io > Survey::slack;
    BottleneckState state{overpaid ? Impact::cost : overview.suspects.front().impact(), Cause::compute};
    auto& weights = state.cause_weights;
    for (const Suspect& suspect : overview.suspects) {
        const LayerDiagnosis& diagnosis = state.layers.emplace_back(detail::diagnose_layer(report, suspect));
        weights.at(static_cast<std::size_t>(diagnosis.cause)) += suspect.weight();
        for (const Step& step : detail::remedies(report.design, diagnosis)) {
            if (std::ranges::find(state.focus, step) == state.focus.end()) state.focus.push_back(step);
        }
    }
    weights.at(static_cast<std::size_t>(Cause::imbalance)) =
        std::max(0.0, overview.peak_utilization - overview.utilization) / 2;
    const double sum = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (double& weight : weights) weight /= sum;
    state.dominant_cause = static_cast<Cause>(std::ranges::max_element(weights) - weights.begin());
    if (state.dominant_cause == Cause::imbalance)
        state.focus.insert(state.focus.begin(), {Knob::chiplets, false});
    state.description =
        concat(name_of(state.primary_impact), " impact, mainly from ", name_of(state.dominant_cause), ": ",
               listed(state.layers,
                      [](const LayerDiagnosis& d) { return concat(d.layer, " (", name_of(d.cause), ')'); }));
    return state;
}

}  // namespace dsekit::chiplet_array

#pragma once

// The two tools of Beacon's Table IV that change a design.

#include <dsekit/domains/array/scenario.hpp>
#include <dsekit/support/names.hpp>

#include <array>
#include <optional>
#include <span>

namespace dsekit::chiplet_array {

enum class Knob { chiplets, dataflow, macs_k, glb_mib, dram_gbps, nop_gbps, tp, micro_batch };

inline constexpr std::array<std::string_view, 8> knob_names{"chiplets",  "dataflow", "macs_k", "glb_mib",
                                                            "dram_gbps", "nop_gbps", "tp",     "micro_batch"};

inline std::string_view name_of(Knob knob) { return knob_names.at(static_cast<std::size_t>(knob)); }

/// Throws InputError that suggests the nearest name.
inline Knob knob_named(std::string_view name) { return enumerator<Knob>("parameter", name, knob_names); }

constexpr bool is_per_chiplet(Knob knob) { return knob >= Knob::dataflow && knob <= Knob::glb_mib; }

/// As a number, a dataflow is 1 for WS and 2 for OS, so that it steps like the other knobs.
constexpr int number_of(Dataflow dataflow) { return dataflow == Dataflow::weight_stationary ? 1 : 2; }

inline Ladder ladder_of(Knob knob, const Scenario& task) {
    const std::array all{ladders::chiplets,  Ladder{"dataflow", 1, 2}, ladders::macs_k, ladders::glb_mib,
                         ladders::dram_gbps, ladders::nop_gbps,        ladders::tp,     task.micro_batches()};
    return all.at(static_cast<std::size_t>(knob));
}

inline int value_of(const Design& design, Knob knob, std::size_t chiplet = 0) {
    const Chiplet& one = design.chiplets[chiplet];
    const std::array all{static_cast<int>(design.chiplets.size()),
                         number_of(one.dataflow),
                         one.macs_k,
                         one.glb_mib,
                         design.dram_gbps,
                         design.nop_gbps,
                         design.tp,
                         design.micro_batch};
    return all.at(static_cast<std::size_t>(knob));
}

struct Change {
    Knob knob;
    int value;
    std::optional<std::size_t> chiplet{};  ///< For a knob of a chiplet; all of them if empty.
};

/// One action of the paper's unified action space. Up turns WS into OS.
struct Step {
    Knob knob;
    bool up;
    std::optional<std::size_t> chiplet{};  ///< For a knob of a chiplet; all of them if empty.

    bool operator==(const Step&) const = default;
};

namespace detail {

inline void set_knob(Design& design, Knob knob, std::size_t chiplet, int value) {
    switch (knob) {
        case Knob::chiplets: design.resize(static_cast<std::size_t>(value)); break;
        case Knob::dataflow: design.chiplets[chiplet].dataflow = static_cast<Dataflow>(value - 1); break;
        case Knob::macs_k: design.chiplets[chiplet].macs_k = value; break;
        case Knob::glb_mib: design.chiplets[chiplet].glb_mib = value; break;
        case Knob::dram_gbps: design.dram_gbps = value; break;
        case Knob::nop_gbps: design.nop_gbps = value; break;
        case Knob::tp: design.tp = value; break;
        case Knob::micro_batch: design.micro_batch = value; break;
    }
}

/// The first and the end of the chiplets that an edit names. A knob of the system counts as the first one's.
inline std::pair<std::size_t, std::size_t> targets(const Design& design, Knob knob,
                                                   std::optional<std::size_t> chiplet) {
    if (!chiplet) return {0, is_per_chiplet(knob) ? design.chiplets.size() : 1};
    if (!is_per_chiplet(knob))
        throw InputError{name_of(knob), " belongs to the whole array, not to a chiplet"};
    if (*chiplet >= design.chiplets.size())
        throw InputError{"there is no chiplet ", *chiplet, " among ", design.chiplets.size(),
                         ", which count from 0"};
    return {*chiplet, *chiplet + 1};
}

}  // namespace detail

/// Makes the changes in order. Throws InputError for a value off its ladder, or a chiplet that is not there.
inline Design modify_hardware_parameter(const Scenario& task, Design design,
                                        std::span<const Change> changes) {
    for (const auto& [knob, value, chiplet] : changes) {
        ladder_of(knob, task).require(value);
        for (auto [i, end] = detail::targets(design, knob, chiplet); i < end; ++i)
            detail::set_knob(design, knob, i, value);
    }
    return design;
}

/// Moves each target that is not yet at the end of its ladder. Nothing if all are.
/// Throws InputError for a chiplet that is not there.
inline std::optional<Design> step_hardware_parameter(const Scenario& task, Design design, const Step& step) {
    const Ladder ladder = ladder_of(step.knob, task);
    bool moved = false;
    for (auto [i, end] = detail::targets(design, step.knob, step.chiplet); i < end; ++i) {
        const int value = value_of(design, step.knob, i);
        if (value == (step.up ? ladder.most : ladder.least)) continue;
        detail::set_knob(design, step.knob, i, step.up ? value * 2 : value / 2);
        moved = true;
    }
    return moved ? std::optional{std::move(design)} : std::nullopt;
}

/// Half as many chiplets with twice the MACs each, or the reverse, so that the TOPS stay about the same.
inline std::optional<Design> regrained(const Scenario& task, const Design& design, bool coarser) {
    const auto resized = step_hardware_parameter(task, design, {Knob::chiplets, !coarser});
    return resized ? step_hardware_parameter(task, *resized, {Knob::macs_k, coarser}) : std::nullopt;
}

}  // namespace dsekit::chiplet_array

#pragma once

// Lower bounds on the metrics of every design that completes a partial one. Most are the model itself, run on
// a package in which each open choice is at its best.

#include <dsekit/domains/crosslayer/model.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::crosslayer {

inline void accumulate(const Execution& run, const Layer& layer, Figures& totals) {
    totals.latency_ns += static_cast<double>(layer.repeats) * run.latency().sum();
    totals.energy_pj += static_cast<double>(layer.repeats) * run.energy().sum();
}

class Bounds {
public:
    /// `model` must outlive it.
    explicit Bounds(const Model& model)
        : hardware_{&model.hardware()}, workload_{&model.problem().workload} {}

    /// With the best that any SRAM size gives in each respect: the largest buffer, and the least of all else.
    Die ideal_die(Chiplet core) const {
        core.sram_kib = sram_choices(core.array).back();
        Die ideal = hardware_->library()[core];
        for (const int kib : sram_choices(core.array)) {
            const Die& die = hardware_->library()[{core.array, core.node, kib}];
            for (const auto trait : {&Die::area_mm2, &Die::sram_pj_per_bit, &Die::usd})
                ideal.*trait = std::min(ideal.*trait, die.*trait);
        }
        return ideal;
    }

    /// For any mapping, memory and packaging: every cell is busy, and nothing else costs anything.
    Figures roofline(const PerChiplet<Die>& dies) const {
        Figures bound;
        double macs_per_ns = 0;
        double pj_per_mac = HUGE_VAL;
        for (const Die& die : dies) {
            const double rate = die.chiplet.array * die.chiplet.array * die.clock_ghz;
            macs_per_ns += rate / std::max(1e-9, least_share(die, widest_port()));
            pj_per_mac = std::min(pj_per_mac, 1000 * die.power_w / rate * least_share(die, widest_port()));
            bound.area_mm2 = std::max(bound.area_mm2, die.area_mm2);
            bound.cost_usd += die.usd;
        }
        const double macs = macs_of(*workload_);
        bound.latency_ns = macs / macs_per_ns;
        bound.energy_pj = macs * pj_per_mac;
        return bound;
    }

    /// One for each layer. They hold for every design with these arrays and nodes, and this mapping.
    std::vector<Plan> plans(const Design& design, const PerChiplet<Die>& dies) const {
        std::vector<Plan> all;
        all.reserve(workload_->size());
        for (const Layer& layer : *workload_)
            all.push_back(plan_of(layer.gemm, design, dies, hardware_->mends()));
        return all;
    }

    /// For any packaging: links are free, and each die may sit on the one with the widest port.
    Package unpackaged(const Design& design, const PerChiplet<Die>& dies) const {
        Package package = with_ports(design, dies);
        const double widest = package.ports[package.root].bytes_per_cycle;
        for (std::size_t die = 0; die < dies.size(); ++die) {
            package.ports[die].bytes_per_cycle = widest;
            if (!hardware_->mends().shared_dram)
                package.ports[die].bytes_per_ns = widest * dies[die].clock_ghz;
        }
        return package;
    }

    /// For the design's stack members and base in any order above it, and any floorplan and protocol.
    Package packaged(const Design& design, const PerChiplet<Die>& dies) const {
        Package package = with_ports(design, dies);
        if (design.has_vertical())
            detail::Assembly{design, hardware_->technology(), hardware_->mends(), package}
                .bond_stack_ideally();
        return package;
    }

    /// Sets the latency and energy in `bound` from one of the packages above.
    void bound_execution(const std::vector<Plan>& plans, const Design& design, const Package& package,
                         Figures& bound) const {
        bound.latency_ns = bound.energy_pj = 0;
        for (std::size_t layer = 0; layer < plans.size(); ++layer) {
            Cycles cycles{};
            for (std::size_t die = 0; die < package.dies.size(); ++die) {
                cycles[die] = static_cast<double>(plans[layer].work[die].cycles) *
                              least_share(package.dies[die], package.ports[die].bytes_per_cycle);
            }
            accumulate({plans[layer], cycles, design, package, hardware_->technology(), hardware_->mends()},
                       (*workload_)[layer], bound);
        }
    }

    /// Sets the area and cost in `bound`, for the design's stack members and links.
    void bound_manufacture(const Design& design, const PerChiplet<Die>& dies, Figures& bound) const {
        double base = 0;
        double beside = 0;
        double largest = 0;
        for (std::size_t die = 0; die < dies.size(); ++die) {
            largest = std::max(largest, dies[die].area_mm2);
            if (design.in_stack(die)) {
                base = std::max(base, dies[die].area_mm2);
            } else {
                beside += dies[die].area_mm2;
            }
        }
        // The first cut of the floorplan leaves a gap that is at least as long as any die is wide.
        bound.area_mm2 = base + beside + (design.has_lateral() ? die_gap_mm * std::sqrt(largest / 2) : 0);
        bound.cost_usd = hardware_->cost(design, dies, bound.area_mm2).sum();
    }

private:
    Package with_ports(const Design& design, const PerChiplet<Die>& dies) const {
        Package package;
        package.dies = dies;
        detail::Assembly assembly{design, hardware_->technology(), hardware_->mends(), package};
        assembly.choose_root();
        assembly.open_ports();
        return package;
    }

    double widest_port() const {
        const auto& memories = hardware_->technology().memories;
        return dram_channels(array_sides.back()) *
               std::ranges::max(memories, {}, &Technology::Dram::channel_bytes_per_ns).channel_bytes_per_ns;
    }

    /// Of its stall-free cycles, that a die takes at least.
    double least_share(const Die& die, double bytes_per_cycle) const {
        if (hardware_->mends().stall_free) return 1;
        return StallTable::least_share(
            buffer_bytes(sram_choices(die.chiplet.array).front(), hardware_->mends()), bytes_per_cycle);
    }

    const Hardware* hardware_;
    const Workload* workload_;
};

}  // namespace dsekit::crosslayer

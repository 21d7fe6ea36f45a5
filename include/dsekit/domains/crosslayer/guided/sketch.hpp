#pragma once

// An architect's rough estimate of a design: rooflines over the parts as reports have shown them.

#include <dsekit/domains/crosslayer/guided/experience.hpp>
#include <dsekit/domains/crosslayer/guided/loads.hpp>

#include <algorithm>
#include <array>
#include <cmath>

namespace dsekit::crosslayer::detail {

class Sketch {
public:
    /// The chiplets must be in canonical order. The stack's order does not matter.
    Sketch(const Design& design, const Experience& known) : design_{design}, known_{known} {
        for (std::size_t die = 0; die < design.chiplets.size(); ++die) {
            const ChipletKey key{design.chiplets[die]};
            const double logic = key.cells() * known.logic_mm2_per_cell(key.node, key.array);
            parts_.push_back({key, logic, logic + key.kib * known.sram_mm2_per_kib(key.node, key.sram),
                              known.clock_ghz(key.node), design.in_stack(die)});
        }
        if (!design.stack.empty())
            base_ = std::ranges::max(design.stack, {}, [&](std::size_t die) { return parts_[die].area_mm2; });
    }

    Figures estimate(const Workload& workload) const {
        Figures totals{.area_mm2 = area_mm2()};
        totals.cost_usd = cost_usd(totals.area_mm2);
        for (const Layer& layer : workload) add_layer(layer, totals);
        return totals;
    }

private:
    static double real(Count count) { return static_cast<double>(count); }
    bool is_upper(std::size_t die) const { return parts_[die].stacked && die != base_; }

    double area_mm2() const {
        double covered = 0;
        double least = HUGE_VAL;
        double most = 0;
        for (std::size_t die = 0; die < parts_.size(); ++die) {
            if (is_upper(die)) continue;
            covered += parts_[die].area_mm2;
            least = std::min(least, parts_[die].area_mm2);
            most = std::max(most, parts_[die].area_mm2);
        }
        return covered * (1 + known_.gap_share.exactly(design_.ground_dies(), unevenness(least, most)));
    }

    double bond_yield() const {
        const double vertical = known_.vertical_yield(index(design_.vertical));
        const double lateral = known_.lateral_yield(index(design_.lateral));
        if (design_.style == Style::single) return 1;
        if (!known_.mended)
            return ((design_.has_vertical() ? vertical : lateral) +
                    (design_.has_lateral() ? lateral : vertical)) /
                   2;
        double yield = 1;
        for (std::size_t die = 0; die < parts_.size(); ++die) {
            if (is_upper(die) || design_.has_lateral()) yield *= is_upper(die) ? vertical : lateral;
        }
        return yield;
    }

    double cost_usd(double area) const {
        double silicon = area * known_.carrier_usd_per_mm2(carrier_key(design_));
        for (const Part& part : parts_)
            silicon += part.area_mm2 * known_.usd_per_mm2(part.key.node, part.key.array);
        silicon /= bond_yield();
        return silicon + known_.memory_price(index(design_.memory)) *
                             (known_.mended ? parts_[0].key.channels() : silicon);
    }

    double vertical_rate(std::size_t die) const {
        return parts_[die].logic_mm2 * known_.vertical_rate(index(design_.vertical), parts_[die].key.node);
    }

    double lateral_rate(std::size_t die) const {
        return std::sqrt(parts_[die].area_mm2) * spoke_share(design_) *
               known_.lateral_rate(wiring_key(design_), wiring_variant(design_, parts_[die].key.node));
    }

    double port_rate(std::size_t die) const {
        const double channel = known_.channel_rate(index(design_.memory));
        const std::size_t below = is_upper(die) ? base_ : die;
        const double ground = channel * parts_[known_.mended ? 0 : below].key.channels();
        return (is_upper(die) ? std::min(ground, vertical_rate(die)) : ground) *
               (known_.mended ? 1 : parts_[die].clock_ghz);
    }

    struct Moved {
        double ns = 0;
        double pj = 0;
    };

    /// Between the first chiplet and each of the others. A broadcast crosses each link once; sums queue up.
    Moved exchange(const Loads& loads, double Load::* part, bool broadcast) const {
        Moved moved;
        for (std::size_t die = 1; die < parts_.size(); ++die) {
            const double bytes = loads[die].*part;
            const bool upwards = is_upper(die) || (parts_[die].stacked && parts_[0].stacked);
            const double ns = bytes / (upwards ? vertical_rate(die) : lateral_rate(die));
            moved.ns = broadcast ? std::max(moved.ns, ns)
                                 : moved.ns + ns * (upwards || design_.ground_dies() < 3 ? 1 : 0.6);
            moved.pj += bytes * (upwards ? known_.vertical_pj_per_byte()
                                         : known_.lateral_pj_per_byte(index(design_.protocol)));
        }
        return moved;
    }

    /// What a die moves to and from DRAM while it computes, apart from a shared operand.
    double own_dram_bytes(const Load& load) const {
        return load.own_bytes + (design_.data_sharing ? 0 : load.common_bytes) +
               (design_.split_k ? 0 : load.output_bytes);
    }

    /// Each die waits for its own transfers.
    double serial_ns(const Loads& loads) const {
        double slowest = 0;
        for (std::size_t die = 0; die < parts_.size(); ++die) {
            slowest = std::max(slowest, loads[die].compute_ns + own_dram_bytes(loads[die]) / port_rate(die));
        }
        return slowest;
    }

    /// The slowest of the dies, the link of the base and `transfers_ns`, plus the filling of an array.
    double overlapped_ns(const Gemm& gemm, const Loads& loads, double transfers_ns) const {
        double slowest = transfers_ns;
        double own_ns = 0;
        double shared_ns = 0;
        double ramp = 0;
        for (std::size_t die = 0; die < parts_.size(); ++die) {
            const Load& load = loads[die];
            if (load.macs == 0) continue;
            slowest = std::max(slowest, load.compute_ns);
            const auto fitted = [&](Count length) { return std::min(parts_[die].key.side, real(length)); };
            ramp = std::max(
                ramp, (fitted(gemm.k) * (fitted(gemm.m) + fitted(gemm.n)) + fitted(gemm.m) * fitted(gemm.n)) /
                          port_rate(die));
            if (!is_upper(die)) continue;
            own_ns += own_dram_bytes(load) / vertical_rate(die);
            if (design_.data_sharing) shared_ns = std::max(shared_ns, load.common_bytes / vertical_rate(die));
        }
        return std::max(slowest, own_ns + shared_ns) + ramp;
    }

    double dram_read_bytes(const Loads& loads, double common_operand_bytes) const {
        double own = 0;
        double common = 0;
        for (const Load& load : loads) {
            own += load.own_bytes;
            common += load.common_bytes;
        }
        const double passes = std::ranges::max(loads, {}, &Load::common_passes).common_passes;
        return own + (design_.data_sharing ? std::min(common, passes * common_operand_bytes) : common);
    }

    void add_layer(const Layer& layer, Figures& totals) const {
        const LoadSketch shares{layer.gemm, design_, parts_, known_.mended};
        const Loads loads = shares.loads();
        const double reads = dram_read_bytes(loads, shares.common_operand_bytes());
        const double outputs = real(layer.gemm.m * layer.gemm.n);
        const Moved forwarded = design_.data_sharing ? exchange(loads, &Load::common_bytes, true) : Moved{};
        const Moved gathered = design_.split_k ? exchange(loads, &Load::output_bytes, false) : Moved{};

        const double dram_ns = (reads + (design_.split_k ? 0 : outputs)) /
                               (known_.channel_rate(index(design_.memory)) * parts_[0].key.channels());
        double latency = known_.mended ? overlapped_ns(layer.gemm, loads, std::max(dram_ns, forwarded.ns))
                                       : serial_ns(loads);
        if (design_.split_k) latency += gathered.ns + outputs / port_rate(0);
        const double written = known_.mended || design_.split_k ? outputs : reads;
        const double dram_pj = (reads + written) * known_.dram_pj_per_byte(index(design_.memory));
        totals.latency_ns += real(layer.repeats) * latency;
        totals.energy_pj +=
            real(layer.repeats) * (dram_pj + forwarded.pj + gathered.pj + die_energy_pj(loads, latency));
    }

    double die_energy_pj(const Loads& loads, double latency_ns) const {
        double energy = 0;
        for (std::size_t die = 0; die < parts_.size(); ++die) {
            const Load& load = loads[die];
            const ChipletKey& key = parts_[die].key;
            const double powered_ns = load.compute_ns + known_.idle_share() * (latency_ns - load.compute_ns);
            const double uses =
                known_.sram_uses(load.macs, load.own_bytes + load.common_bytes + load.output_bytes, key.side);
            energy += 1000 * key.cells() * known_.watts_per_cell(key.node, key.array) * powered_ns +
                      uses * std::sqrt(key.kib) * known_.sram_pj_per_use(key.node, key.sram);
        }
        return energy;
    }

    const Design& design_;
    const Experience& known_;
    PerChiplet<Part> parts_;
    std::size_t base_ = 0;
};

}  // namespace dsekit::crosslayer::detail

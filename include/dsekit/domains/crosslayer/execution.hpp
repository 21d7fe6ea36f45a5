#pragma once

// The time and energy that a plan takes on a package.

#include <dsekit/domains/crosslayer/traffic.hpp>

#include <algorithm>
#include <array>

namespace dsekit::crosslayer {

/// Of each die's tiles together, with whatever stalls the model counts.
using Cycles = std::array<double, max_chiplets>;

/// An Activity that describes `package` and has done nothing yet.
inline Activity at_rest(const Package& package) {
    Activity activity;
    for (std::size_t i = 0; i < package.dies.size(); ++i) {
        const Die& die = package.dies[i];
        const Path& below = package.ports[i].below;
        activity.dies.push_back(
            {.place = package.floorplan[below.empty() ? i : package.links[below.front()].from],
             .level = below.size(),
             .area_mm2 = die.area_mm2,
             .sram_mm2 = die.area_mm2 - die.logic_mm2,
             .usd = die.usd,
             .power_w = die.power_w,
             .clock_ghz = die.clock_ghz,
             .dram_bytes_per_ns = package.ports[i].bytes_per_ns});
    }
    for (const Link& link : package.links)
        activity.links.push_back({link.from, link.to, link.vertical, link.bytes_per_ns});
    return activity;
}

/// One run of one product. Its latency and energy never rise with a bandwidth or a buffer's size, and never
/// fall with an energy per bit or a cycle count; the bounds of the exact solver rest on that.
class Execution {
public:
    Execution(const Plan& plan, const Cycles& cycles, const Design& design, const Package& package,
              const Technology& technology, const Mends& mends)
        : plan_{plan}, package_{package}, mends_{mends}, traffic_{traffic_of(plan, design, package, mends)} {
        for (std::size_t die = 0; die < dies(); ++die)
            compute_ns_[die] = cycles[die] / package.dies[die].clock_ghz;
        load_links();
        time_work();
        if (design.split_k) gather_sums();
        charge_dies(design.split_k, technology.leakage_share);
    }

    const LatencyParts& latency() const { return latency_; }
    const EnergyParts& energy() const { return energy_; }

    /// Adds so many runs to `total`, which began as at_rest(package).
    void add_to(Activity& total, double runs) const {
        for (const auto part :
             {&LatencyParts::compute, &LatencyParts::memory, &LatencyParts::links, &LatencyParts::ramp,
              &LatencyParts::gather, &LatencyParts::reduce, &LatencyParts::write_out}) {
            total.latency.*part += runs * latency_.*part;
        }
        for (const auto part : {&EnergyParts::compute, &EnergyParts::idle, &EnergyParts::sram,
                                &EnergyParts::dram, &EnergyParts::links}) {
            total.energy.*part += runs * energy_.*part;
        }
        total.dram_write_bytes += runs * result_bytes();
        for (std::size_t die = 0; die < dies(); ++die) {
            const DieTraffic& traffic = traffic_.dies[die];
            DieReport& report = total.dies[die];
            total.dram_read_bytes += runs * traffic.dram_reads;
            report.tiles += runs * static_cast<double>(plan_.work[die].tiles);
            report.macs += runs * static_cast<double>(plan_.work[die].macs);
            report.compute_ns += runs * compute_ns_[die];
            report.transfer_ns += runs * transfer_ns_[die];
            report.operand_bytes += runs * (traffic.inputs.total + traffic.weights.total);
            report.needed_bytes += runs * (traffic.inputs.distinct + traffic.weights.distinct);
            report.output_bytes += runs * traffic.outputs;
            report.sram_pj += runs * sram_pj(die);
        }
        for (std::size_t link = 0; link < package_.links.size(); ++link)
            total.links[link].bytes += runs * loads_[link];
    }

private:
    std::size_t dies() const { return plan_.work.size(); }
    double result_bytes() const { return static_cast<double>(plan_.tiling.m.length * plan_.tiling.n.length); }
    double dram_bytes(std::size_t die) const {
        return traffic_.dies[die].dram_reads + traffic_.dies[die].dram_writes;
    }

    double slowest_ns(const Path& path, const LinkLoads& loads) const {
        double slowest = 0;
        for (const std::size_t link : path)
            slowest = std::max(slowest, loads[link] / package_.links[link].bytes_per_ns);
        return slowest;
    }

    void load_links() {
        loads_ = traffic_.forwarded;
        for (std::size_t link = 0; link < package_.links.size(); ++link) {
            energy_.links += 8 * loads_[link] * package_.links[link].pj_per_bit;
        }
        for (std::size_t die = 0; mends_.shared_dram && die < dies(); ++die) {
            for (const std::size_t link : package_.ports[die].below) loads_[link] += dram_bytes(die);
        }
    }

    /// The phase in which the dies read and compute. It ends with the last of them.
    void time_work() {
        double all_dram_bytes = 0;
        for (std::size_t die = 0; die < dies(); ++die) all_dram_bytes += dram_bytes(die);
        double finish = 0;
        bool link_bound = false;
        for (std::size_t die = 0; die < dies(); ++die) {
            const bool computes = plan_.work[die].tiles > 0;
            if (!computes && dram_bytes(die) == 0) continue;
            const Port& port = package_.ports[die];
            const double memory_ns = mends_.shared_dram ? all_dram_bytes / package_.dram_bytes_per_ns
                                                        : dram_bytes(die) / port.bytes_per_ns;
            const double link_ns = std::max(mends_.shared_dram ? slowest_ns(port.below, loads_) : 0,
                                            traffic_.shares ? slowest_ns(package_.to_root[die], loads_) : 0);
            transfer_ns_[die] = std::max(memory_ns, link_ns);
            const double busy_ns = mends_.overlap ? std::max(compute_ns_[die], transfer_ns_[die])
                                                  : compute_ns_[die] + transfer_ns_[die];
            if (busy_ns > finish) {
                finish = busy_ns;
                link_bound = link_ns > memory_ns;
            }
            latency_.compute = std::max(latency_.compute, compute_ns_[die]);
            if (mends_.overlap)
                latency_.ramp = std::max(latency_.ramp,
                                         static_cast<double>(plan_.work[die].ramp_bytes) / port.bytes_per_ns);
        }
        (link_bound ? latency_.links : latency_.memory) = finish - latency_.compute;
    }

    /// The phases that follow under split-K.
    void gather_sums() {
        LinkLoads sums{};
        LinkLoads queue_ns{};  // CarbonPATH: whole transfers wait for each other at the root's links.
        Count additions = -plan_.tiling.m.length * plan_.tiling.n.length;
        for (std::size_t die = 0; die < dies(); ++die) {
            additions += mends_.partial_sums ? plan_.work[die].footprint.outputs : plan_.work[die].outputs;
            const double bytes = traffic_.dies[die].outputs;
            for (const std::size_t link : package_.to_root[die]) {
                sums[link] += bytes;
                queue_ns[package_.to_root[die].front()] += bytes / package_.links[link].bytes_per_ns;
            }
        }
        for (std::size_t link = 0; link < package_.links.size(); ++link) {
            const double busy_ns =
                mends_.partial_sums ? sums[link] / package_.links[link].bytes_per_ns : queue_ns[link];
            latency_.gather = std::max(latency_.gather, busy_ns);
            energy_.links += (mends_.link_bits ? 8 : 1) * sums[link] * package_.links[link].pj_per_bit;
            loads_[link] += sums[link];
        }
        const Die& root = package_.dies[package_.root];
        const Port& port = package_.ports[package_.root];
        const Count reduce_cycles = additions / (Count{root.chiplet.array} * root.chiplet.array) + 1;
        latency_.reduce = static_cast<double>(reduce_cycles) / root.clock_ghz;
        latency_.write_out = result_bytes() / port.bytes_per_ns;
        energy_.dram += 8 * result_bytes() * port.pj_per_bit;
        if (!mends_.shared_dram) return;
        for (const std::size_t link : port.below) loads_[link] += result_bytes();
    }

    double sram_pj(std::size_t die) const {
        const DieTraffic& traffic = traffic_.dies[die];
        const Work& work = plan_.work[die];
        const double accesses = static_cast<double>(work.sram_accesses) + traffic.inputs.total +
                                traffic.weights.total + traffic.outputs;
        return 8 * package_.dies[die].sram_pj_per_bit *
               (mends_.sram_accesses ? accesses : static_cast<double>(work.macs));
    }

    void charge_dies(bool split_k, double leakage_share) {
        for (std::size_t die = 0; die < dies(); ++die) {
            const DieTraffic& traffic = traffic_.dies[die];
            const double pj_per_ns = 1000 * package_.dies[die].power_w;
            const double active_ns = compute_ns_[die] + (die == package_.root ? latency_.reduce : 0);
            energy_.compute += pj_per_ns * active_ns;
            energy_.idle +=
                pj_per_ns * (latency_.sum() - active_ns) * (mends_.idle_power ? leakage_share : 1);
            energy_.sram += sram_pj(die);
            const double written = mends_.write_energy || split_k ? traffic.dram_writes : traffic.dram_reads;
            energy_.dram += 8 * (traffic.dram_reads + written) * package_.ports[die].pj_per_bit;
        }
    }

    const Plan& plan_;
    const Package& package_;
    const Mends& mends_;
    Traffic traffic_;
    LinkLoads loads_{};
    std::array<double, max_chiplets> compute_ns_{};
    std::array<double, max_chiplets> transfer_ns_{};
    LatencyParts latency_;
    EnergyParts energy_;
};

}  // namespace dsekit::crosslayer

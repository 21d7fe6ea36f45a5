#pragma once

// A design with all that does not depend on the mapping, and the cost of one operation's transfers.

#include <dsekit/domains/array/model/graph.hpp>
#include <dsekit/domains/array/model/mesh.hpp>

#include <vector>

namespace dsekit::chiplet_array {

/// Sums over operations, each as if it had the package to itself.
struct Work {
    std::int64_t cycles = 0;
    std::int64_t compute_cycles = 0;
    std::int64_t dram_cycles = 0;
    std::int64_t nop_cycles = 0;
    std::int64_t read = 0;  ///< Bytes from each DRAM chip.
    std::int64_t written = 0;
    std::int64_t hop_bytes = 0;
    double compute_pj = 0;
    double buffer_pj = 0;

    void add(const Work& more, std::int64_t times = 1) {
        cycles += times * more.cycles;
        compute_cycles += times * more.compute_cycles;
        dram_cycles += times * more.dram_cycles;
        nop_cycles += times * more.nop_cycles;
        read += times * more.read;
        written += times * more.written;
        hop_bytes += times * more.hop_bytes;
        compute_pj += static_cast<double>(times) * more.compute_pj;
        buffer_pj += static_cast<double>(times) * more.buffer_pj;
    }
};

class Machine {
public:
    /// The task and the design must have been checked.
    Machine(const Scenario& task, const Design& hardware, const Mends& model,
            const Constants& technology = {})
        : design{hardware},
          mends{model},
          constants{technology},
          graph{task, design.tp, design.micro_batch, mends},
          mesh{design.chiplets.size()},
          dram_chip_bits{std::countr_zero(static_cast<unsigned>(mesh.grid().dram_chips()))},
          dram_cycles_per_byte{1 / (design.dram_gbps * constants.dram_speed)},
          link_cycles_per_byte{1 / (design.nop_gbps * constants.link_speed)} {
        std::map<Chiplet, std::size_t> known;
        for (const Chiplet& chiplet : design.chiplets) {
            const auto [entry, is_new] = known.try_emplace(chiplet, costs_.size());
            first_cost_.push_back(entry->second);
            if (!is_new) continue;
            for (const Shape& shape : graph.shapes)
                costs_.push_back(operation_cost(shape, chiplet, mends, constants));
        }
    }

    Design design;
    Mends mends;
    Constants constants;
    Graph graph;
    Mesh mesh;
    int dram_chip_bits;  ///< log2 of the DRAM chips.
    double dram_cycles_per_byte;
    double link_cycles_per_byte;

    std::size_t chiplets() const { return first_cost_.size(); }

    /// Equal chiplets share their costs.
    const OperationCost& cost(std::size_t chiplet, std::size_t shape) const {
        return costs_[first_cost_[chiplet] + shape];
    }

    Energy energy_of(const Work& work) const {
        return {
            work.compute_pj, work.buffer_pj, constants.link_pj_per_byte * static_cast<double>(work.hop_bytes),
            constants.dram_pj_per_byte * static_cast<double>((work.read + work.written) << dram_chip_bits)};
    }

private:
    std::vector<OperationCost> costs_;
    std::vector<std::size_t> first_cost_;
};

/// Collects the transfers of one operation. Each DRAM transfer is striped on its own.
class Transfers {
public:
    Transfers(const Machine& machine, std::size_t chiplet) : machine_{&machine}, chiplet_{chiplet} {}

    void read(std::int64_t bytes, std::int64_t times = 1) {
        const std::int64_t chip_bytes = bytes >> machine_->dram_chip_bits;
        read_ += times * chip_bytes;
        machine_->mesh.reads(chiplet_).add_to(in_, chip_bytes, times);
    }

    /// Takes up to `wanted` bytes of a result, `fetches` times: through `side` as far as its producer has
    /// `kept` them, and otherwise from DRAM. Returns the bytes of the first kind, whose hops are not counted.
    std::int64_t fetch(std::int64_t wanted, std::int64_t fetches, std::int64_t output, std::int64_t kept,
                       Side side) {
        const std::int64_t direct = fetches * std::min(wanted, kept);
        in_[side] += direct;
        if (const std::int64_t rest = fetches * std::min(wanted, output) - direct; rest > 0) read(rest);
        return direct;
    }

    /// Adds the operation to `work`. If its result `stays`, only what the buffer cannot keep is written.
    void finish(const OperationCost& cost, bool stays, bool resident, Work& work) const {
        const std::int64_t written =
            (cost.shape.output() - (stays ? cost.kept() : 0)) >> machine_->dram_chip_bits;
        Spread out;
        machine_->mesh.writes(chiplet_).add_to(out, written, 1);
        const std::int64_t dram = cycles(read_ + written, machine_->dram_cycles_per_byte);
        const std::int64_t nop =
            cycles(std::max(in_.busiest(), out.busiest()), machine_->link_cycles_per_byte);
        const std::int64_t moving = std::max(dram, nop);
        work.add({machine_->mends.overlap ? std::max(cost.cycles, moving) : cost.cycles + moving, cost.cycles,
                  dram, nop, read_, written, in_.hop_bytes + out.hop_bytes, cost.compute_pj,
                  cost.buffer_pj + (resident ? 0 : cost.weight_fill_pj)});
    }

private:
    /// Rounds up. It is exact for bandwidths that are powers of two.
    static std::int64_t cycles(std::int64_t bytes, double cycles_per_byte) {
        const double exact = static_cast<double>(bytes) * cycles_per_byte;
        const auto whole = static_cast<std::int64_t>(exact);
        return whole + (static_cast<double>(whole) < exact ? 1 : 0);
    }

    const Machine* machine_;
    std::size_t chiplet_;
    Spread in_;
    std::int64_t read_ = 0;
};

}  // namespace dsekit::chiplet_array

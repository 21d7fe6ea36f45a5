#pragma once

// Runs a mapping. A chiplet remembers only the last operation issued to it: a result is handed over directly
// while its producer is still that operation, and otherwise goes through DRAM.

#include <dsekit/domains/array/model/contention.hpp>
#include <dsekit/domains/array/model/heads.hpp>
#include <dsekit/domains/array/model/mapping.hpp>

#include <optional>
#include <span>
#include <vector>

namespace dsekit::chiplet_array {

struct Totals {
    std::int64_t latency_cycles;
    Energy energy;

    /// What a mapper minimises.
    double product() const { return static_cast<double>(latency_cycles) * energy.total(); }
};

/// For one thread, and for many mappings of one machine, which must outlive it.
class Simulator {
public:
    explicit Simulator(const Machine& machine)
        : machine_{&machine},
          graph_{&machine.graph},
          heads_{machine},
          ends_(graph_->micro_batches.size() * graph_->operations.size()),
          scored_(graph_->micro_batches.size() * graph_->head_runs.size()) {
        timeline_.cells.resize(graph_->cells());
        order_.reserve(graph_->cells());
        if (machine.mends.contention) contention_.emplace(machine);
    }

    const Machine& machine() const { return *machine_; }
    /// Of the last mapping.
    const Timeline& timeline() const { return timeline_; }

    /// The mapping must have been made for this machine.
    Totals run(const Mapping& mapping) {
        heads_.trim();
        issue(mapping);
        timeline_.handovers.clear();
        free_at_.assign(machine_->chiplets(), 0);
        Work total;
        for (const auto [micro_batch, layer] : order_) total.add(run_cell(row_of(micro_batch), layer));
        if (contention_) contention_->stretch(timeline_);
        std::int64_t latency = 0;
        for (const std::uint32_t cell : last_) {
            if (cell != Cell::none) latency = std::max(latency, timeline_.cells[cell].end);
        }
        return {latency, machine_->energy_of(total)};
    }

private:
    struct Place {
        std::uint16_t micro_batch;
        std::uint16_t layer;
    };

    /// How a run of heads went through the scores layer.
    struct Scored {
        std::int64_t start;
        std::int64_t head_cycles;
        std::size_t first_end;
    };

    /// One micro-batch's part of the state.
    struct Row {
        std::uint16_t index;
        const MicroBatch* batch;
        Cell* cells;
        std::int64_t* ends;
    };

    Row row_of(std::uint16_t micro_batch) {
        return {micro_batch, &graph_->micro_batches[micro_batch],
                &timeline_.cells[micro_batch * graph_->layers.size()],
                &ends_[micro_batch * graph_->operations.size()]};
    }

    void issue(const Mapping& mapping) {
        order_.clear();
        last_.assign(machine_->chiplets(), Cell::none);
        timeline_.first = last_;
        mapping.each_segment([&](std::size_t first, std::size_t end) {
            for (std::size_t micro_batch = 0; micro_batch < graph_->micro_batches.size(); ++micro_batch) {
                for (std::size_t layer = first; layer < end; ++layer)
                    issue_cell({static_cast<std::uint16_t>(micro_batch), static_cast<std::uint16_t>(layer)},
                               mapping.at(micro_batch, layer));
            }
        });
    }

    void issue_cell(Place place, std::uint8_t chiplet) {
        const auto index =
            static_cast<std::uint32_t>(place.micro_batch * graph_->layers.size() + place.layer);
        Cell& cell = timeline_.cells[index];
        cell.issued = static_cast<std::uint32_t>(order_.size());
        cell.evicted = cell.next = Cell::none;
        cell.chiplet = chiplet;
        cell.resident = false;
        order_.push_back(place);
        const std::uint32_t previous = std::exchange(last_[chiplet], index);
        if (previous == Cell::none) {
            timeline_.first[chiplet] = index;
            return;
        }
        Cell& before = timeline_.cells[previous];
        before.evicted = cell.issued;
        before.next = index;
        const Place other = order_[before.issued];
        cell.resident = other.layer == place.layer && reuses_weights(place, other.micro_batch, chiplet);
    }

    bool reuses_weights(Place place, std::size_t other_micro_batch, std::size_t chiplet) const {
        const std::size_t operation = graph_->first_operation[place.layer];
        if (!has_weights(graph_->layers[place.layer].group) || !graph_->operations[operation].ends_layer)
            return false;
        const auto holds = [&](std::size_t micro_batch) {
            return machine_->cost(chiplet, graph_->micro_batches[micro_batch].shapes[operation])
                .holds_weights();
        };
        return !machine_->mends.residency || (holds(place.micro_batch) && holds(other_micro_batch));
    }

    /// Whether the producer is still its chiplet's last operation when the consumer is issued.
    static bool is_direct(const Row& row, const Operation& producer, const Operation& consumer) {
        if (!producer.ends_layer) return &consumer == &producer + 1;
        return row.cells[consumer.layer].issued + (consumer.position > 0 ? 1U : 0U) <=
               row.cells[producer.layer].evicted;
    }

    /// If the last consumer gets it directly, so do the others.
    bool stays(const Row& row, const Operation& operation) const {
        return operation.last_consumer != Operation::none &&
               is_direct(row, operation, graph_->operations[operation.last_consumer]);
    }

    const Work& run_cell(const Row& row, std::size_t layer) {
        Cell& cell = row.cells[layer];
        cell.work = {};
        cell.end = free_at_[cell.chiplet];
        cell.first_handover = static_cast<std::uint32_t>(timeline_.handovers.size());
        for (std::size_t i = graph_->first_operation[layer]; i < graph_->first_operation[layer + 1]; ++i) {
            if (i == graph_->scores) {
                run_scores(row, cell);
            } else if (i == graph_->values()) {
                run_values(row, cell);
            } else {
                run_operation(row, i, cell);
            }
            row.ends[i] = cell.end;
        }
        cell.end_handover = static_cast<std::uint32_t>(timeline_.handovers.size());
        free_at_[cell.chiplet] = cell.end;
        return cell.work;
    }

    void run_operation(const Row& row, std::size_t index, Cell& cell) {
        const Operation& operation = graph_->operations[index];
        const OperationCost& cost = machine_->cost(cell.chiplet, row.batch->shapes[index]);
        const std::int64_t fetches = cost.tiling.input_fetches;
        Transfers transfers{*machine_, cell.chiplet};
        if (cost.shape.is_gemm && !cell.resident)
            transfers.read(cost.tiling.weight_fetches * cost.shape.weights());
        if (operation.producers.empty()) transfers.read(cost.shape.output(), 2);
        std::int64_t start = cell.end;
        for (const std::size_t producer : operation.producers) {
            start = std::max(start, row.ends[producer]);
            std::size_t shape = row.batch->shapes[producer];
            if (producer == graph_->values()) {
                for (const auto& [bytes, count] : row.batch->gathered) transfers.read(fetches * bytes, count);
                shape = row.batch->requests.back().values;
            }
            const Operation& source = graph_->operations[producer];
            const std::size_t from = row.cells[source.layer].chiplet;
            const OperationCost& made = machine_->cost(from, shape);
            if (is_direct(row, source, operation)) {
                hand_over(from,
                          transfers.fetch(cost.shape.input(), fetches, made.shape.output(), made.kept(),
                                          machine_->mesh.arrival(from, cell.chiplet)),
                          cell);
            } else {
                transfers.read(fetches * made.shape.output());
            }
        }
        const std::int64_t cycles_before = cell.work.cycles;
        transfers.finish(cost, stays(row, operation), cell.resident, cell.work);
        if (operation.position == 0) cell.start = start;
        cell.end = start + cell.work.cycles - cycles_before;
    }

    void hand_over(std::size_t from, std::int64_t bytes, Cell& cell) {
        if (bytes == 0 || from == cell.chiplet) return;
        cell.work.hop_bytes += bytes * machine_->mesh.grid().hops(from, cell.chiplet);
        if (contention_) timeline_.handovers.push_back({from, bytes});
    }

    std::size_t chiplet_of(const Row& row, std::size_t operation) const {
        return row.cells[graph_->operations[operation].layer].chiplet;
    }

    Feed feed_from_shard(const Row& row, std::size_t shard, const Cell& cell, bool first_head) const {
        const Cell& source = row.cells[graph_->operations[shard].layer];
        const std::size_t shape = row.batch->shapes[shard];
        if (cell.issued < source.evicted)
            return {&machine_->cost(source.chiplet, shape),
                    machine_->mesh.arrival(source.chiplet, cell.chiplet), Feed::Reach::all};
        // From DRAM only its size matters, so all such shards are made to look alike.
        return {&machine_->cost(cell.chiplet, shape), Side::local,
                first_head && cell.issued == source.evicted ? Feed::Reach::first : Feed::Reach::none};
    }

    /// The last softmax is the only one that the values layer can get directly.
    bool last_softmax_stays(const Row& row) const {
        const Cell* scores = &row.cells[graph_->operations[graph_->scores].layer];
        const bool lone = graph_->heads == 1 && row.batch->requests.size() == 1;
        return scores[1].issued + (lone ? 0U : 1U) <= scores[0].evicted;
    }

    const Head& add_heads(const Row& row, const HeadKey& key, const HeadRun& run, std::size_t input,
                          Cell& cell) {
        const Head& head = heads_[key];
        cell.work.add(head.work, run.heads);
        hand_over(chiplet_of(row, input), run.heads * head.input_bytes, cell);
        hand_over(chiplet_of(row, run.kv_shard), run.heads * head.weight_bytes, cell);
        return head;
    }

    void run_scores(const Row& row, Cell& cell) {
        const auto& runs = graph_->head_runs;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const HeadRun& run = runs[i];
            const HeadKey key{feed_from_shard(row, run.query_shard, cell, i == 0),
                              feed_from_shard(row, run.kv_shard, cell, i == 0),
                              row.index,
                              cell.chiplet,
                              true,
                              i + 1 == runs.size() && last_softmax_stays(row)};
            const Head& head = add_heads(row, key, run, run.query_shard, cell);
            const std::int64_t start =
                std::max({cell.end, row.ends[run.query_shard], row.ends[run.kv_shard]});
            scored_[row.index * runs.size() + i] = {start, head.work.cycles, head.first_end};
            if (i == 0) cell.start = start;
            cell.end = start + run.heads * head.work.cycles;
        }
    }

    /// Each operation waits for its own softmax. Over a run of equal heads, the first or the last binds.
    void run_values(const Row& row, Cell& cell) {
        const auto& runs = graph_->head_runs;
        const std::size_t requests = row.batch->requests.size();
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const HeadRun& run = runs[i];
            const bool last = i + 1 == runs.size();
            HeadKey key{{},        feed_from_shard(row, run.kv_shard, cell, i == 0),
                        row.index, cell.chiplet,
                        false,     last && stays(row, graph_->operations[graph_->values()])};
            if (last && last_softmax_stays(row)) {
                const std::size_t from = chiplet_of(row, graph_->scores);
                key.input = {&machine_->cost(from, row.batch->requests.back().softmax),
                             machine_->mesh.arrival(from, cell.chiplet), Feed::Reach::last};
            }
            const Head& head = add_heads(row, key, run, graph_->scores, cell);
            const Scored& scored = scored_[row.index * runs.size() + i];
            const auto softmax_ends = heads_.ends(scored.first_end, requests);
            if (i == 0) cell.start = std::max(cell.end, scored.start + softmax_ends.front());
            cell.end += run.heads * head.work.cycles;
            if (cell.end >= scored.start + run.heads * (scored.head_cycles + head.work.cycles)) continue;
            const std::int64_t lead = least_lead(softmax_ends, heads_.ends(head.first_end, requests));
            cell.end =
                std::max(cell.end, scored.start + lead + head.work.cycles +
                                       (run.heads - 1) * std::max(scored.head_cycles, head.work.cycles));
        }
    }

    /// How long after a head's scores its values must start, to run without a pause.
    static std::int64_t least_lead(std::span<const std::int64_t> softmax_ends,
                                   std::span<const std::int64_t> value_ends) {
        std::int64_t lead = softmax_ends.front();
        for (std::size_t i = 1; i < softmax_ends.size(); ++i)
            lead = std::max(lead, softmax_ends[i] - value_ends[i - 1]);
        return lead;
    }

    const Machine* machine_;
    const Graph* graph_;
    HeadTable heads_;
    std::optional<Contention> contention_;
    Timeline timeline_;
    std::vector<Place> order_;
    std::vector<std::uint32_t> last_;  ///< The last cell issued to each chiplet.
    std::vector<std::int64_t> free_at_;
    std::vector<std::int64_t> ends_;  ///< Of each operation of each micro-batch.
    std::vector<Scored> scored_;
};

}  // namespace dsekit::chiplet_array

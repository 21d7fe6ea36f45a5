#pragma once

// Runs a mapping. Each cell's work is kept from the last mapping unless the cell has been rewired, so a small
// change costs little more than adding up times. The figures do not depend on what was run before.

#include <dsekit/domains/array/model/contention.hpp>
#include <dsekit/domains/array/model/heads.hpp>
#include <dsekit/domains/array/model/issue.hpp>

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
          issuer_{machine},
          steps_(graph_->micro_batches.size() * graph_->operations.size()),
          attended_(graph_->micro_batches.size() * graph_->head_runs.size()) {
        timeline_.cells.resize(graph_->cells());
        if (!machine.mends.contention) return;
        contention_.emplace(machine);
        make_room_for_handovers();
    }

    const Machine& machine() const { return *machine_; }
    /// Of the last mapping.
    const Timeline& timeline() const { return timeline_; }

    /// How many operations and runs of heads have been worked out, over all mappings.
    std::size_t worked_out() const { return worked_out_; }

    /// The mapping must have been made for this machine.
    Totals run(const Mapping& mapping) { return with_contention(run_alone(mapping)); }

    /// The first half of `run`: as if each cell had the package to itself, which can only be faster.
    Totals run_alone(const Mapping& mapping) {
        if (heads_.trim()) issuer_.forget();
        issuer_.issue(mapping, timeline_);
        free_at_.assign(machine_->chiplets(), 0);
        Work total;
        for (const Place place : issuer_.order()) {
            const Row row = row_of(place.micro_batch);
            if (issuer_.rewired(place, row.cells)) work_out(row, place.layer);
            total.add(schedule(row, place.layer).work);
        }
        return {latency(), machine_->energy_of(total)};
    }

    /// The second half, at most once after the first.
    Totals with_contention(const Totals& alone) {
        if (!contention_) return alone;
        contention_->stretch(timeline_);
        return {latency(), alone.energy};
    }

private:
    /// One operation of one micro-batch.
    struct Step {
        std::int64_t cycles;
        std::int64_t end;
    };

    /// One head of a run, in one attention layer.
    struct Pass {
        std::int64_t cycles;
        std::size_t first_end;
    };

    /// A run of heads of one micro-batch.
    struct Attended {
        Pass scores;
        Pass values;
        std::optional<std::int64_t> lead;  ///< Worked out when it is needed.
        std::int64_t start;                ///< Of its scores.
    };

    /// One micro-batch's part of the state.
    struct Row {
        std::uint16_t index;
        const MicroBatch* batch;
        Cell* cells;
        Step* steps;
    };

    Row row_of(std::uint16_t micro_batch) {
        return {micro_batch, &graph_->micro_batches[micro_batch],
                &timeline_.cells[micro_batch * graph_->layers.size()],
                &steps_[micro_batch * graph_->operations.size()]};
    }

    Attended* attended(const Row& row) { return &attended_[row.index * graph_->head_runs.size()]; }

    void make_room_for_handovers() {
        std::size_t room = 0;
        for (std::size_t i = 0; Cell & cell : timeline_.cells) {
            const Layer& layer = graph_->layers[i++ % graph_->layers.size()];
            cell.first_handover = static_cast<std::uint32_t>(room);
            room += is_attention(layer.group) ? 2 * graph_->head_runs.size() : layer.producers.size();
        }
        timeline_.handovers.resize(room);
    }

    std::int64_t latency() const {
        std::int64_t end = 0;
        for (const std::uint32_t cell : issuer_.last()) {
            if (cell != Cell::none) end = std::max(end, timeline_.cells[cell].end);
        }
        return end;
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

    void work_out(const Row& row, std::size_t layer) {
        Cell& cell = row.cells[layer];
        cell.work = {};
        cell.end_handover = cell.first_handover;
        for (std::size_t i = graph_->first_operation[layer]; i < graph_->first_operation[layer + 1]; ++i) {
            if (i == graph_->scores) {
                add_scores(row, cell);
            } else if (i == graph_->values()) {
                add_values(row, cell);
            } else {
                add_operation(row, i, cell);
            }
        }
    }

    void add_operation(const Row& row, std::size_t index, Cell& cell) {
        ++worked_out_;
        const Operation& operation = graph_->operations[index];
        const OperationCost& cost = machine_->cost(cell.chiplet, row.batch->shapes[index]);
        const std::int64_t fetches = cost.tiling.input_fetches;
        Transfers transfers{*machine_, cell.chiplet};
        if (cost.shape.is_gemm && !cell.resident)
            transfers.read(cost.tiling.weight_fetches * cost.shape.weights());
        if (operation.producers.empty()) transfers.read(cost.shape.output(), 2);
        for (const std::size_t producer : operation.producers) {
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
        row.steps[index].cycles = cell.work.cycles - cycles_before;
    }

    void hand_over(std::size_t from, std::int64_t bytes, Cell& cell) {
        if (bytes == 0 || from == cell.chiplet) return;
        cell.work.hop_bytes += bytes * machine_->mesh.grid().hops(from, cell.chiplet);
        if (contention_) timeline_.handovers[cell.end_handover++] = {from, bytes};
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

    Pass add_heads(const Row& row, const HeadKey& key, const HeadRun& run, std::size_t input, Cell& cell) {
        ++worked_out_;
        const Head& head = heads_[key];
        cell.work.add(head.work, run.heads);
        hand_over(chiplet_of(row, input), run.heads * head.input_bytes, cell);
        hand_over(chiplet_of(row, run.kv_shard), run.heads * head.weight_bytes, cell);
        return {head.work.cycles, head.first_end};
    }

    void add_scores(const Row& row, Cell& cell) {
        const auto& runs = graph_->head_runs;
        for (std::size_t i = 0; i < runs.size(); ++i) {
            const HeadRun& run = runs[i];
            const HeadKey key{feed_from_shard(row, run.query_shard, cell, i == 0),
                              feed_from_shard(row, run.kv_shard, cell, i == 0),
                              row.index,
                              cell.chiplet,
                              true,
                              i + 1 == runs.size() && last_softmax_stays(row)};
            attended(row)[i].scores = add_heads(row, key, run, run.query_shard, cell);
            attended(row)[i].lead.reset();
        }
    }

    void add_values(const Row& row, Cell& cell) {
        const auto& runs = graph_->head_runs;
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
            attended(row)[i].values = add_heads(row, key, run, graph_->scores, cell);
            attended(row)[i].lead.reset();
        }
    }

    const Cell& schedule(const Row& row, std::size_t layer) {
        Cell& cell = row.cells[layer];
        const std::size_t first = graph_->first_operation[layer];
        std::int64_t& now = free_at_[cell.chiplet];
        if (first == graph_->scores) {
            now = schedule_scores(row, cell, now);
        } else if (first == graph_->values()) {
            now = row.steps[first].end = schedule_values(row, cell, now);
        } else {
            for (std::size_t i = first; i < graph_->first_operation[layer + 1]; ++i) {
                std::int64_t start = now;
                for (const std::size_t producer : graph_->operations[i].producers)
                    start = std::max(start, row.steps[producer].end);
                if (i == first) cell.start = start;
                now = row.steps[i].end = start + row.steps[i].cycles;
            }
        }
        cell.end = now;
        return cell;
    }

    std::int64_t schedule_scores(const Row& row, Cell& cell, std::int64_t now) {
        for (Attended* heads = attended(row); const HeadRun& run : graph_->head_runs) {
            heads->start = std::max({now, row.steps[run.query_shard].end, row.steps[run.kv_shard].end});
            now = heads->start + run.heads * heads->scores.cycles;
            ++heads;
        }
        cell.start = attended(row)->start;
        return now;
    }

    /// Each operation waits for its own softmax. Over a run of equal heads, the first or the last binds.
    std::int64_t schedule_values(const Row& row, Cell& cell, std::int64_t now) {
        const auto ends = [&](const Pass& pass) {
            return heads_.ends(pass.first_end, row.batch->requests.size());
        };
        Attended* next = attended(row);
        cell.start = std::max(now, next->start + ends(next->scores).front());
        for (const HeadRun& run : graph_->head_runs) {
            auto& [scores, values, lead, start] = *next++;
            now += run.heads * values.cycles;
            if (now >= start + run.heads * (scores.cycles + values.cycles)) continue;
            if (!lead) lead = least_lead(ends(scores), ends(values));
            now = std::max(now, start + *lead + values.cycles +
                                    (run.heads - 1) * std::max(scores.cycles, values.cycles));
        }
        return now;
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
    Issuer issuer_;
    std::optional<Contention> contention_;
    Timeline timeline_;
    std::vector<std::int64_t> free_at_;
    std::vector<Step> steps_;
    std::vector<Attended> attended_;
    std::size_t worked_out_ = 0;
};

}  // namespace dsekit::chiplet_array

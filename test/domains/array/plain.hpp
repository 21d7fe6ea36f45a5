#pragma once

// The model as it is defined: one operation at a time, with every route walked link by link and nothing
// remembered but the cost of a shape. It leaves out contention. The real simulator must agree with it.

#include <dsekit/domains/array/model/simulator.hpp>

#include <map>
#include <vector>

namespace array_fixtures {

using namespace dsekit;
using namespace dsekit::chiplet_array;

class PlainSimulator {
public:
    struct Step {
        std::size_t shape;
        std::size_t cell;
        std::size_t operation;  ///< In the graph.
        std::vector<std::size_t> inputs{};
        const Attention* request = nullptr;  ///< For an attention gemm.
        std::size_t weight_producer = 0;
        bool always_written = false;
        // Results.
        std::size_t chiplet = 0;
        std::size_t issued = 0;
        std::size_t evicted = SIZE_MAX;
        bool resident = false;
        bool stays = true;
        std::int64_t start = 0;
        std::int64_t end = 0;
    };

    explicit PlainSimulator(const Machine& machine) : machine_{&machine}, graph_{&machine.graph} {
        for (std::size_t batch = 0; batch < graph_->micro_batches.size(); ++batch) unfold(batch);
        first_step_.push_back(steps.size());
    }

    Totals run(const Mapping& mapping) {
        const std::vector<std::size_t> order = issue(mapping);
        for (const Step& step : steps) {
            for (const std::size_t input : step.inputs)
                steps[input].stays &= step.issued <= steps[input].evicted;
        }
        link_bytes.assign(4 * machine_->chiplets(), 0);
        chip_bytes = 0;
        Totals totals{};
        std::vector<std::int64_t> free_at(machine_->chiplets());
        for (const std::size_t index : order) {
            Step& step = steps[index];
            step.start = std::max(free_at[step.chiplet], step.request ? steps[step.weight_producer].end : 0);
            for (const std::size_t input : step.inputs) step.start = std::max(step.start, steps[input].end);
            free_at[step.chiplet] = step.end = step.start + cycles_of(step, totals.energy);
            totals.latency_cycles = std::max(totals.latency_cycles, step.end);
        }
        return totals;
    }

    std::span<const Step> steps_of(std::size_t cell) const {
        return std::span{steps}.subspan(first_step_[cell], first_step_[cell + 1] - first_step_[cell]);
    }

    std::vector<Step> steps;
    std::vector<std::int64_t> link_bytes;  ///< Over the whole run.
    std::int64_t chip_bytes = 0;

private:
    void unfold(std::size_t batch) {
        std::vector<std::vector<std::size_t>> results(graph_->operations.size());
        for (std::size_t i = 0; i < results.size(); ++i) {
            const Operation& operation = graph_->operations[i];
            const std::size_t cell = batch * graph_->layers.size() + operation.layer;
            if (first_step_.size() == cell) first_step_.push_back(steps.size());
            if (i == graph_->scores || i == graph_->values()) {
                unfold_attention(graph_->micro_batches[batch], cell, i, results);
                continue;
            }
            Step step{graph_->micro_batches[batch].shapes[i], cell, i};
            for (const std::size_t producer : operation.producers)
                step.inputs.insert(step.inputs.end(), results[producer].begin(), results[producer].end());
            step.always_written = i + 1 == results.size();
            results[i].push_back(steps.size());
            steps.push_back(step);
        }
    }

    void unfold_attention(const MicroBatch& batch, std::size_t cell, std::size_t i,
                          std::vector<std::vector<std::size_t>>& results) {
        for (const HeadRun& run : graph_->head_runs) {
            const std::size_t kv = results[run.kv_shard].front();
            steps[kv].always_written = true;
            for (std::size_t n = 0; n < static_cast<std::size_t>(run.heads) * batch.requests.size(); ++n) {
                const Attention& request = batch.requests[n % batch.requests.size()];
                if (i == graph_->scores) {
                    steps.push_back({request.scores, cell, i, results[run.query_shard], &request, kv});
                    steps.push_back({request.softmax, cell, i, {steps.size() - 1}});
                } else {
                    steps.push_back(
                        {request.values, cell, i, {results[i - 1][results[i].size()]}, &request, kv});
                }
                results[i].push_back(steps.size() - 1);
            }
        }
    }

    std::vector<std::size_t> issue(const Mapping& mapping) {
        std::vector<std::size_t> order;
        std::vector<Step*> last(machine_->chiplets());
        mapping.each_segment([&](std::size_t first, std::size_t end) {
            for (std::size_t row = 0; row < graph_->cells(); row += mapping.layers()) {
                for (std::size_t i = first_step_[row + first]; i < first_step_[row + end]; ++i) {
                    Step& step = steps[i];
                    step.chiplet = mapping.chiplets[step.cell];
                    step.issued = order.size();
                    step.evicted = SIZE_MAX;
                    step.stays = !step.always_written;
                    Step* previous = std::exchange(last[step.chiplet], &step);
                    if (previous) previous->evicted = step.issued;
                    step.resident = previous && reuses(step, *previous);
                    order.push_back(i);
                }
            }
        });
        return order;
    }

    bool reuses(const Step& step, const Step& previous) const {
        return cost(step).shape.is_gemm && !step.request && previous.operation == step.operation &&
               (!machine_->mends.residency || (cost(step).holds_weights() && cost(previous).holds_weights()));
    }

    const OperationCost& cost(const Step& step) const { return machine_->cost(step.chiplet, step.shape); }

    void send(std::size_t from, std::size_t to, std::int64_t bytes) {
        machine_->mesh.walk(from, to, [&](std::size_t link) { links_[link] += bytes; });
    }

    void stripe(std::size_t chiplet, std::int64_t bytes, bool reading) {
        const Mesh& mesh = machine_->mesh;
        const std::int64_t each = bytes / mesh.grid().dram_chips();
        const std::int64_t ports = mesh.ports_per_chip();
        on_chip_ += each;
        for (std::int64_t i = 0; each > 0 && i < std::ssize(mesh.ports()); ++i) {
            const std::size_t port = mesh.ports()[static_cast<std::size_t>(i)];
            send(reading ? port : chiplet, reading ? chiplet : port,
                 each * (i % ports + 1) / ports - each * (i % ports) / ports);
        }
    }

    void fetch(const Step& step, const Step& producer, std::int64_t wanted, std::int64_t fetches) {
        const std::int64_t direct =
            step.issued <= producer.evicted ? fetches * std::min(wanted, cost(producer).kept()) : 0;
        send(producer.chiplet, step.chiplet, direct);
        stripe(step.chiplet, fetches * std::min(wanted, cost(producer).shape.output()) - direct, true);
    }

    void transfer(const Step& step) {
        const OperationCost& own = cost(step);
        const std::int64_t fetches = own.tiling.weight_fetches;
        if (step.request) {
            stripe(step.chiplet, fetches * step.request->cached_bytes, true);
            fetch(step, steps[step.weight_producer],
                  step.request->new_bytes * (machine_->mends.full_work ? 1 : fetches), fetches);
        } else if (!step.resident) {
            stripe(step.chiplet, fetches * own.shape.weights(), true);
        }
        for (const std::size_t input : step.inputs)
            fetch(step, steps[input], own.shape.input(), own.tiling.input_fetches);
        for (int tensor = 0; tensor < 2 && step.inputs.empty(); ++tensor)
            stripe(step.chiplet, own.shape.output(), true);
        stripe(step.chiplet, own.shape.output() - (step.stays ? own.kept() : 0), false);
    }

    std::int64_t cycles_of(const Step& step, Energy& energy) {
        links_.assign(link_bytes.size(), 0);
        on_chip_ = 0;
        transfer(step);
        const OperationCost& own = cost(step);
        std::int64_t hop_bytes = 0;
        for (std::size_t link = 0; link < links_.size(); ++link) {
            link_bytes[link] += links_[link];
            hop_bytes += links_[link];
        }
        chip_bytes += on_chip_;
        energy += {own.compute_pj, own.buffer_pj + (step.resident ? 0 : own.weight_fill_pj),
                   16 * static_cast<double>(hop_bytes),
                   84 * static_cast<double>(on_chip_ * machine_->mesh.grid().dram_chips())};
        const std::int64_t moving = std::max(ceil_div(on_chip_, machine_->design.dram_gbps),
                                             ceil_div(std::ranges::max(links_), machine_->design.nop_gbps));
        return machine_->mends.overlap ? std::max(own.cycles, moving) : own.cycles + moving;
    }

    const Machine* machine_;
    const Graph* graph_;
    std::vector<std::size_t> first_step_;  ///< Of each cell.
    std::vector<std::int64_t> links_;      ///< Of the current step, as is the next.
    std::int64_t on_chip_ = 0;
};

}  // namespace array_fixtures

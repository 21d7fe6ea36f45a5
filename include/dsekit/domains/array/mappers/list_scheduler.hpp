#pragma once

// Builds a mapping in one pass: each layer goes where it would end soonest, by estimates that send every
// result through DRAM and ignore contention.

#include <dsekit/domains/array/model/mapping.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit::chiplet_array {

class ListScheduler {
public:
    struct Options {
        /// How many chiplets may load each shard's weights. With more than one, the first micro-batch has its
        /// own.
        std::size_t copies = 1;
        double cycles_per_pj = 0;  ///< What energy is worth against an earlier end.
        /// If given, each stage misjudges each chiplet by a random factor, which makes another schedule.
        Rng* noise = nullptr;
    };

    explicit ListScheduler(const Machine& machine) : machine_{&machine}, graph_{&machine.graph} {
        for (std::size_t layer = 0; layer < graph_->layers.size(); ++layer) {
            if (layer > 0 && graph_->layers[layer].stage == graph_->layers[layer - 1].stage) continue;
            for (std::size_t batch = 0; batch < graph_->micro_batches.size(); ++batch)
                add_estimates(layer, batch);
        }
    }

    /// It has a cut after every layer but the scores.
    Mapping schedule(const Options& options) {
        options_ = options;
        Mapping mapping{*graph_};
        const std::size_t batches = mapping.micro_batches();
        free_at_.assign(machine_->chiplets(), 0);
        ready_.assign(batches, 0);
        done_.assign(batches, 0);
        for (std::size_t layer = 0; layer < mapping.layers(); ++layer) {
            const Layer& current = graph_->layers[layer];
            if (layer == 0 || current.stage != graph_->layers[layer - 1].stage) begin_stage();
            if (layer > 0 && current.group != Group::values) mapping.cuts[layer - 1] = 1;
            if (has_weights(current.group)) {
                place_shard(layer, mapping);
            } else if (current.group != Group::values) {
                for (std::size_t batch = 0; batch < batches; ++batch) place_weightless(layer, batch, mapping);
            }
        }
        return mapping;
    }

private:
    struct Estimate {
        float cycles;
        float pj;
    };
    struct Estimates {
        Estimate loading;    ///< With its weights fetched.
        Estimate following;  ///< After the same layer of another micro-batch.
    };

    void add_estimates(std::size_t layer, std::size_t batch) {
        const auto& batches = graph_->micro_batches;
        if (batch > 0 && batches[batch].tokens == batches[batch - 1].tokens &&
            !is_attention(graph_->layers[layer].group)) {
            first_estimate_.push_back(first_estimate_.back());
            return;
        }
        first_estimate_.push_back(estimates_.size());
        for (std::size_t chiplet = 0; chiplet < machine_->chiplets(); ++chiplet) {
            const Estimate loading = estimate(layer, batches[batch], chiplet, false);
            const bool may_reuse = has_weights(graph_->layers[layer].group);
            estimates_.push_back(
                {loading, may_reuse ? estimate(layer, batches[batch], chiplet, true) : loading});
        }
    }

    Estimate estimate(std::size_t layer, const MicroBatch& batch, std::size_t chiplet, bool following) const {
        Work work;
        const auto add = [&](std::size_t shape, bool fed, bool stays) {
            const OperationCost& cost = machine_->cost(chiplet, shape);
            const bool resident = following && !stays && (!machine_->mends.residency || cost.holds_weights());
            Transfers transfers{*machine_, chiplet};
            transfers.read((fed ? 0 : cost.tiling.input_fetches * cost.shape.input()) +
                           (resident ? 0 : cost.tiling.weight_fetches * cost.shape.weights()));
            transfers.finish(cost, stays, resident, work);
        };
        const Group group = graph_->layers[layer].group;
        if (is_attention(group)) {
            for (const Attention& request : batch.requests) {
                add(group == Group::scores ? request.scores : request.values, false, group == Group::scores);
                if (group == Group::scores) add(request.softmax, true, false);
            }
        } else {
            for (std::size_t i = graph_->first_operation[layer]; i < graph_->first_operation[layer + 1]; ++i)
                add(batch.shapes[i], graph_->operations[i].position > 0, !graph_->operations[i].ends_layer);
        }
        const double heads = is_attention(group) ? static_cast<double>(graph_->heads) : 1;
        return {static_cast<float>(heads * static_cast<double>(work.cycles)),
                static_cast<float>(heads * machine_->energy_of(work).total())};
    }

    const Estimates* estimates(std::size_t layer, std::size_t batch) const {
        return &estimates_[first_estimate_[graph_->layers[layer].stage * graph_->micro_batches.size() +
                                           batch]];
    }

    void begin_stage() {
        ready_ = done_;
        handicaps_.assign(machine_->chiplets(), 1);
        if (!options_.noise) return;
        for (double& handicap : handicaps_) handicap = std::exp2(options_.noise->uniform(-0.7, 0.7));
    }

    void place_shard(std::size_t layer, Mapping& mapping) {
        const std::size_t batches = mapping.micro_batches();
        const std::size_t others = std::min(options_.copies, batches) - 1;
        place(layer, 0, others == 0 ? batches : 1, mapping);
        for (std::size_t i = 0; i < others; ++i)
            place(layer, 1 + (batches - 1) * i / others, 1 + (batches - 1) * (i + 1) / others, mapping);
    }

    /// The values may start after the first head's scores, and end after the last head's.
    void place_weightless(std::size_t layer, std::size_t batch, Mapping& mapping) {
        place(layer, batch, batch + 1, mapping);
        if (graph_->layers[layer].group != Group::scores) return;
        const double cycles = estimates(layer, batch)[mapping.at(batch, layer)].loading.cycles;
        const double one_head = cycles / static_cast<double>(graph_->heads);
        ready_[batch] = done_[batch] - cycles + one_head;
        place(layer + 1, batch, batch + 1, mapping, done_[batch] + one_head);
    }

    /// Puts a layer of the micro-batches [first, end) on one chiplet. The last stands for all but the first.
    void place(std::size_t layer, std::size_t first, std::size_t end, Mapping& mapping,
               double earliest_end = 0) {
        const Estimates* leader = estimates(layer, first);
        const Estimates* follower = estimates(layer, end - 1);
        const auto followers = static_cast<double>(end - first - 1);
        std::size_t best = 0;
        double least = HUGE_VAL;
        for (std::size_t chiplet = 0; chiplet < free_at_.size(); ++chiplet) {
            const double finish = std::max(free_at_[chiplet], ready_[first]) +
                                  leader[chiplet].loading.cycles +
                                  followers * follower[chiplet].following.cycles;
            const double pj = leader[chiplet].loading.pj + followers * follower[chiplet].following.pj;
            const double score =
                (std::max(finish, earliest_end) - ready_[first] + options_.cycles_per_pj * pj) *
                handicaps_[chiplet];
            if (score < least) {
                least = score;
                best = chiplet;
            }
        }
        for (std::size_t batch = first; batch < end; ++batch) {
            const Estimates& on_best = estimates(layer, batch)[best];
            const double cycles = (batch == first ? on_best.loading : on_best.following).cycles;
            free_at_[best] = std::max(std::max(free_at_[best], ready_[batch]) + cycles, earliest_end);
            done_[batch] = std::max(done_[batch], free_at_[best]);
            mapping.at(batch, layer) = static_cast<std::uint8_t>(best);
        }
    }

    const Machine* machine_;
    const Graph* graph_;
    std::vector<Estimates> estimates_;
    std::vector<std::size_t> first_estimate_;  ///< By stage, then micro-batch; one for each chiplet follows.
    Options options_;
    std::vector<double> handicaps_;
    std::vector<double> free_at_;
    std::vector<double> ready_;  ///< When each micro-batch may start the current stage.
    std::vector<double> done_;
};

}  // namespace dsekit::chiplet_array

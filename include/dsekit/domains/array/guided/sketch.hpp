#pragma once

// The work of a block in the roughest terms, for any tensor parallelism and micro-batch size. It is drawn
// from the shapes in a report, and holds no cost of anything.

#include <dsekit/domains/array/report.hpp>
#include <dsekit/domains/array/scenario.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dsekit::chiplet_array::detail {

/// One layer of one micro-batch. Sizes are in bytes.
struct Piece {
    Group group;
    double multiplications;  ///< For an elementwise layer, its inputs.
    double stationary;       ///< The elements that the rows are multiplied by, however few the rows.
    double weights;          ///< Those of them that are the model's own.
    double moved;            ///< All else that it reads and writes.
    double rows;
    double columns;
    double result;  ///< Of its largest operation.
    double working_set;

    auto operator<=>(const Piece&) const = default;
};

struct SketchedStage {
    double shards;
    Piece first;  ///< The first micro-batch, which has the prefill in Beacon's tasks.
    Piece later;  ///< The mean of the others.
};

class Sketch {
public:
    Sketch(Transformer model, const Report& report) : model_{std::move(model)}, requests_{report.requests} {
        for (const Layer& layer : report.layers) {
            if (layer.stage == stages_.size())
                stages_.push_back({layer.group, static_cast<double>(layer.inputs)});
            stages_.back().outputs += static_cast<double>(layer.outputs);
            ++stages_.back().shards;
        }
        for (Stage& stage : stages_) {
            // A stage that had fewer shards than it might have can have no more.
            if (stage.shards < report.design.tp) stage.most_shards = stage.shards;
        }
    }

    double later_batches(int micro_batch) const {
        return std::ceil(static_cast<double>(requests_.size()) / micro_batch) - 1;
    }

    std::vector<SketchedStage> stages(int tp, int micro_batch) const {
        const auto first =
            std::span{requests_}.first(std::min(requests_.size(), static_cast<std::size_t>(micro_batch)));
        const auto later =
            first.size() < requests_.size() ? std::span{requests_}.subspan(first.size()) : first;
        const double batches = std::max(1.0, later_batches(micro_batch));
        std::vector<SketchedStage> sketched;
        sketched.reserve(stages_.size());
        for (const Stage& stage : stages_) {
            const double shards = has_weights(stage.group) ? std::min<double>(tp, stage.most_shards) : 1;
            sketched.push_back(
                {shards, piece(stage, shards, first, 1), piece(stage, shards, later, batches)});
        }
        return sketched;
    }

private:
    struct Stage {
        Group group;
        double inputs;
        double outputs = 0;
        double shards = 0;
        double most_shards = ladders::tp.most;
    };

    Piece piece(const Stage& stage, double shards, std::span<const Sequence> requests, double batches) const {
        if (is_attention(stage.group)) return attention(stage.group, requests, batches);
        double rows = 0;
        for (const Sequence& request : requests) rows += static_cast<double>(request.new_tokens) / batches;
        const double columns = stage.outputs / shards;
        const double weights = has_weights(stage.group) ? stage.inputs * columns : 0;
        const double moved = rows * (stage.inputs + columns);
        return {stage.group,    rows * std::max(weights, stage.inputs),
                weights,        weights,
                moved,          rows,
                columns,        rows * columns,
                moved + weights};
    }

    Piece attention(Group group, std::span<const Sequence> requests, double batches) const {
        const auto heads = static_cast<double>(model_.heads) / batches;
        const auto size = static_cast<double>(model_.head_size);
        Piece sum{group, 0, 0, 0, 0, 1, size, 0, 0};
        for (const Sequence& request : requests) {
            const auto rows = static_cast<double>(request.new_tokens);
            const auto context = static_cast<double>(request.context);
            sum.multiplications += heads * rows * context * size;
            sum.stationary += heads * context * size;
            sum.moved += heads * (rows * context + context * size);
            sum.rows = std::max(sum.rows, rows);
            sum.result = std::max(sum.result, rows * (group == Group::scores ? context : size));
            sum.working_set = std::max(sum.working_set, rows * context + (rows + context) * size);
        }
        return sum;
    }

    Transformer model_;
    std::vector<Sequence> requests_;
    std::vector<Stage> stages_;
};

}  // namespace dsekit::chiplet_array::detail

#pragma once

// The operations of one transformer block. Every micro-batch has the same graph, with shapes of its own.

#include <dsekit/domains/array/model/operation.hpp>
#include <dsekit/domains/array/report.hpp>
#include <dsekit/domains/array/scenario.hpp>

#include <map>
#include <span>
#include <vector>

namespace dsekit::chiplet_array {

/// An operation on all the tokens of a micro-batch, or else a whole attention layer.
struct Operation {
    static constexpr std::size_t none = SIZE_MAX;

    Shape per_token;  ///< Its shape for one token. Unused for attention.
    std::vector<std::size_t> producers;
    std::size_t layer = 0;
    /// In its layer. An attention layer counts as 1, which stands for any operation but its first.
    std::size_t position = 0;
    bool ends_layer = true;
    std::size_t last_consumer = none;  ///< None if its result is always written to DRAM.
};

/// Consecutive heads that are fed by the same qkv shards. The first and last head have a run each.
struct HeadRun {
    std::size_t query_shard;  ///< An operation.
    std::size_t kv_shard;
    std::int64_t heads;
};

/// What one head does for one request, as indices of shapes.
struct Attention {
    std::size_t scores;
    std::size_t softmax;
    std::size_t values;
    std::int64_t cached_bytes;  ///< Of the keys, and again of the values.
    std::int64_t new_bytes;
};

struct MicroBatch {
    std::int64_t tokens = 0;
    std::vector<Attention> requests{};
    std::vector<std::size_t> shapes{};  ///< For each operation.
    /// The results of the values layer but its last, as sizes with how often each occurs.
    std::vector<std::pair<std::int64_t, std::int64_t>> gathered{};
};

class Graph {
public:
    Graph(const Scenario& task, int tp, int micro_batch, const Mends& mends)
        : heads{mends.shared_kv ? task.model.kv_heads : task.model.heads},
          model_{task.model},
          stacked_{task.model.heads / heads},
          tp_{tp} {
        add_block(mends.gated_ffn && model_.gated);
        for (std::span rest{task.requests}; !rest.empty();) {
            const std::size_t size = std::min(rest.size(), static_cast<std::size_t>(micro_batch));
            add_micro_batch(rest.first(size), mends.prompts);
            rest = rest.subspan(size);
        }
    }

    /// The operations of a layer are [first_operation[layer], first_operation[layer + 1]).
    std::vector<std::size_t> first_operation;
    std::vector<Layer> layers;
    std::vector<Operation> operations;
    std::size_t scores = 0;  ///< An operation. The next is the values.
    std::int64_t heads;      ///< With shared KV heads, those that share one are stacked and count once.
    std::vector<HeadRun> head_runs;
    std::vector<Sequence> sequences;
    std::vector<MicroBatch> micro_batches;
    std::vector<Shape> shapes;  ///< Each once.

    std::size_t values() const { return scores + 1; }
    std::size_t cells() const { return layers.size() * micro_batches.size(); }

private:
    using Producers = std::vector<std::size_t>;

    /// The size of one of `parts` runs that differ by at most one, the longer first.
    static std::int64_t dealt(std::int64_t total, std::int64_t parts, std::int64_t part) {
        return total / parts + (part < total % parts ? 1 : 0);
    }

    void add_block(bool gated) {
        const Shape norm = Shape::unary(1, model_.width);
        const Shape sum = Shape::binary(1, model_.width);
        open("input", Group::other);
        const std::size_t input = add(sum, {});
        if (model_.pre_norm) open("norm", Group::other);
        add_attention(model_.pre_norm ? add(norm, {input}) : input);

        Producers projected = add_shards("projection", Group::projection, model_.heads * model_.head_size,
                                         model_.width, values());
        projected.push_back(input);
        open_after_shards("projection_post");
        const std::size_t residual = add(sum, projected);
        const std::size_t normed = add(norm, {residual});

        Producers result =
            add_shards("ffn2", Group::ffn, model_.ffn_width, model_.width, add_hidden(normed, gated));
        result.push_back(model_.pre_norm ? residual : normed);
        open_after_shards("ffn2_post");
        const std::size_t output = add(sum, result);
        if (!model_.pre_norm) add(norm, {output});
        first_operation.push_back(operations.size());
    }

    std::size_t add_hidden(std::size_t input, bool gated) {
        Producers up = add_shards("ffn1", Group::ffn, model_.width, model_.ffn_width, input);
        const Producers gate =
            gated ? add_shards("gate", Group::ffn, model_.width, model_.ffn_width, input) : up;
        open_after_shards("activation");
        up.push_back(add(Shape::unary(1, model_.ffn_width), gate));
        return gated ? add(Shape::binary(1, model_.ffn_width), up) : up.back();
    }

    void add_attention(std::size_t input) {
        const std::int64_t shards = std::min(heads, tp_);
        const std::int64_t kv_shards = std::min(model_.kv_heads, tp_);
        Producers query_shard_of;
        Producers kv_shard_of;
        for (std::int64_t shard = 0, kv_run = 0; shard < shards; ++shard) {
            const std::int64_t queries = dealt(heads, shards, shard);
            const bool has_kv = kv_run < kv_shards && kv_run * shards / kv_shards == shard;
            const std::int64_t kv_heads = has_kv ? dealt(model_.kv_heads, kv_shards, kv_run++) : 0;
            open(concat("qkv.", shard), Group::qkv, shard > 0);
            const std::size_t added =
                add(Shape::gemm(1, model_.width, model_.head_size * (stacked_ * queries + 2 * kv_heads)),
                    {input});
            query_shard_of.insert(query_shard_of.end(), static_cast<std::size_t>(queries), added);
            kv_shard_of.insert(kv_shard_of.end(),
                               static_cast<std::size_t>(kv_heads * heads / model_.kv_heads), added);
        }
        open("scores", Group::scores);
        scores = add({}, query_shard_of);
        open("values", Group::values);
        add({}, {scores});
        operations[scores].position = operations[values()].position = 1;
        for (const std::size_t shard : kv_shard_of) operations[shard].last_consumer = Operation::none;
        add_head_runs(query_shard_of, kv_shard_of);
    }

    void add_head_runs(const Producers& query_shard_of, const Producers& kv_shard_of) {
        for (std::size_t head = 0; head < query_shard_of.size(); ++head) {
            const bool joins = head > 1 && head + 1 < query_shard_of.size() &&
                               head_runs.back().query_shard == query_shard_of[head] &&
                               head_runs.back().kv_shard == kv_shard_of[head];
            if (!joins) head_runs.push_back({query_shard_of[head], kv_shard_of[head], 0});
            ++head_runs.back().heads;
        }
    }

    Producers add_shards(std::string_view name, Group group, std::int64_t rows, std::int64_t columns,
                         std::size_t input) {
        Producers shards;
        for (std::int64_t shard = 0; shard < tp_; ++shard) {
            open(concat(name, '.', shard), group, shard > 0);
            shards.push_back(add(Shape::gemm(1, rows, dealt(columns, tp_, shard)), {input}));
        }
        return shards;
    }

    void open(std::string name, Group group, bool same_stage = false) {
        const std::size_t stage = layers.empty() ? 0 : layers.back().stage + (same_stage ? 0 : 1);
        layers.push_back({std::move(name), group, stage});
        first_operation.push_back(operations.size());
    }

    /// What follows a lone shard joins its layer.
    void open_after_shards(std::string name) {
        if (tp_ > 1) open(std::move(name), Group::other);
    }

    /// Appends to the last layer.
    std::size_t add(const Shape& per_token, Producers producers) {
        const std::size_t index = operations.size();
        const std::size_t layer = layers.size() - 1;
        producers.erase(std::ranges::unique(producers).begin(), producers.end());
        for (const std::size_t producer : producers) {
            operations[producer].last_consumer = index;
            if (operations[producer].layer != layer)
                layers.back().producers.push_back(operations[producer].layer);
        }
        if (index > first_operation.back()) {
            operations.back().ends_layer = false;
        } else {
            layers.back().inputs = per_token.input();
            layers.back().outputs = per_token.output();
        }
        operations.push_back({per_token, std::move(producers), layer, index - first_operation.back()});
        return index;
    }

    void add_micro_batch(std::span<const Request> requests, bool with_prompts) {
        MicroBatch batch;
        std::map<std::int64_t, std::int64_t> results;
        const std::int64_t size = model_.head_size;
        for (const Request& request : requests) {
            const std::int64_t cached = request.generated_tokens + (with_prompts ? request.prompt_tokens : 0);
            const std::int64_t context = cached + request.new_tokens;
            const std::int64_t rows = stacked_ * request.new_tokens;
            sequences.push_back({request.new_tokens, context});
            batch.tokens += request.new_tokens;
            batch.requests.push_back(
                {index_of(Shape::gemm(rows, size, context)), index_of(Shape::unary(rows, context)),
                 index_of(Shape::gemm(rows, context, size)), size * cached, size * request.new_tokens});
            results[rows * size] += heads - (&request == &requests.back() ? 1 : 0);
        }
        batch.gathered.assign(results.begin(), results.end());
        if (!micro_batches.empty() && micro_batches.back().tokens == batch.tokens) {
            batch.shapes = micro_batches.back().shapes;
        } else {
            for (const Operation& operation : operations) {
                Shape shape = operation.per_token;
                shape.m = batch.tokens;
                batch.shapes.push_back(is_attention(layers[operation.layer].group) ? Operation::none
                                                                                   : index_of(shape));
            }
        }
        micro_batches.push_back(std::move(batch));
    }

    std::size_t index_of(const Shape& shape) {
        const auto [entry, is_new] = shape_indices_.try_emplace(shape, shapes.size());
        if (is_new) shapes.push_back(shape);
        return entry->second;
    }

    Transformer model_;
    std::int64_t stacked_;
    std::int64_t tp_;
    std::map<Shape, std::size_t> shape_indices_;
};

}  // namespace dsekit::chiplet_array

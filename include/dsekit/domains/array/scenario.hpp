#pragma once

// What an array is designed for: one transformer block, one serving step and a compute target.

#include <dsekit/domains/array/design.hpp>

#include <cmath>
#include <cstdint>
#include <string>
#include <vector>

namespace dsekit::chiplet_array {

struct Transformer {
    std::string name;
    std::int64_t width;
    std::int64_t heads;
    std::int64_t kv_heads;
    std::int64_t head_size;
    std::int64_t ffn_width;
    bool pre_norm = false;  ///< A norm before each half, as in LLaMA, rather than after each residual.
    bool gated = false;     ///< The feed-forward half has a gate matrix.

    /// Throws InputError for sizes that cannot be sharded, or that would overflow a count.
    void check() const {
        require_between("the width", static_cast<double>(width), ladders::tp.most, 1 << 16);
        require_between("the FFN width", static_cast<double>(ffn_width), ladders::tp.most, 1 << 18);
        require_between("the number of heads", static_cast<double>(heads), 2, 256);
        require_between("the head size", static_cast<double>(head_size), 1, 1024);
        if (kv_heads < 1 || heads % kv_heads != 0)
            throw InputError{"the ", heads, " heads cannot share ", kv_heads, " KV heads equally"};
    }
};

/// One request's part in the step.
struct Request {
    std::int64_t new_tokens = 1;        ///< 1 for a decode; the chunk for a prefill.
    std::int64_t prompt_tokens = 0;     ///< Of its prompt, already in the KV cache.
    std::int64_t generated_tokens = 0;  ///< Of its answer, already in the KV cache.

    bool operator==(const Request&) const = default;

    void check() const {
        require_between("new_tokens", static_cast<double>(new_tokens), 1, 1 << 15);
        require_between("prompt_tokens", static_cast<double>(prompt_tokens), 0, 1 << 21);
        require_between("generated_tokens", static_cast<double>(generated_tokens), 0, 1 << 21);
    }
};

/// Beacon's batch: a prefill chunk of 2048 tokens and 127 decodes. The generated lengths are its draw from
/// GovReport, and every prompt has that data set's mean length.
inline std::vector<Request> govreport_batch() {
    constexpr std::array generated{
        1,   2,   2,   3,   12,  12,  19,  21,  23,  29,  41,  50,  50,  55,  68,  79,  79,  98,  108,
        119, 121, 124, 125, 129, 130, 137, 149, 150, 152, 155, 159, 163, 163, 163, 170, 185, 187, 195,
        196, 202, 203, 209, 212, 212, 224, 233, 235, 237, 241, 245, 245, 260, 263, 272, 273, 279, 289,
        290, 305, 309, 320, 325, 326, 343, 350, 353, 354, 361, 369, 376, 382, 382, 396, 425, 426, 427,
        429, 435, 439, 444, 449, 450, 453, 472, 477, 479, 487, 489, 497, 499, 500, 508, 511, 522, 553,
        560, 561, 571, 571, 573, 583, 583, 588, 593, 600, 608, 613, 624, 641, 643, 646, 648, 649, 653,
        655, 661, 661, 680, 702, 732, 734, 759, 792, 808, 824, 856, 917};
    std::vector<Request> batch{{.new_tokens = 2048}};
    for (const int tokens : generated) batch.push_back({.prompt_tokens = 9652, .generated_tokens = tokens});
    return batch;
}

struct Scenario {
    Transformer model;
    double target_tops;
    std::vector<Request> requests = govreport_batch();  ///< Micro-batches take them in this order.

    /// Up to the first size that holds the whole batch. The last micro-batch may be short.
    Ladder micro_batches() const {
        return {ladders::micro_batch.name, 1, static_cast<int>(std::bit_ceil(requests.size()))};
    }

    /// Where every search starts. As in Beacon, it has at least two chiplets of 32 K MACs or as near as meets
    /// the target, with alternating dataflows.
    Design initial_design() const {
        const auto nearest = [](double wanted, int least, int most) {
            return static_cast<int>(
                std::clamp<double>(std::exp2(std::round(std::log2(wanted))), least, most));
        };
        const int count = nearest(target_tops / 64, 2, ladders::chiplets.most);
        const int macs_k = nearest(target_tops / 2 / count, ladders::macs_k.least, ladders::macs_k.most);
        Design design;
        for (int i = 0; i < count; ++i)
            design.chiplets.push_back(
                {i % 2 == 0 ? Dataflow::weight_stationary : Dataflow::output_stationary, macs_k});
        return design;
    }

    void check() const {
        within(model.name, [&] { model.check(); });
        require_between("the TOPS target", target_tops, 1, 1 << 18);
        require_between("the number of requests", static_cast<double>(requests.size()), 1,
                        ladders::micro_batch.most);
        std::int64_t tokens = 0;
        for (const Request& request : requests) {
            request.check();
            tokens += request.new_tokens;
        }
        require_between("the new tokens of a step", static_cast<double>(tokens), 1, 1 << 16);
    }
};

inline constexpr std::array<std::string_view, 3> task_names{"64tops", "512tops", "2048tops"};

/// One of Beacon's three tasks. Throws InputError that suggests the nearest name.
inline Scenario task_named(std::string_view name) {
    if (name == task_names[0]) return {{"GPT3-7B", 4096, 32, 32, 128, 16384}, 64};
    if (name == task_names[1]) return {{"GPT3-13B", 5120, 40, 40, 128, 20480}, 512};
    if (name == task_names[2]) return {{"LLaMA3-70B", 8192, 64, 8, 128, 28672, true, true}, 2048};
    throw unknown("task", name, task_names);
}

}  // namespace dsekit::chiplet_array

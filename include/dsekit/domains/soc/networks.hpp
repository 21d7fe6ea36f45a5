#pragma once

// The four workloads of TraceDSE (arXiv 2610.07191), generated from the layer dimensions of the published
// networks. The paper gives only node counts and shapes: variants, input sizes and partitions are assumed.

#include <dsekit/domains/soc/workload.hpp>

#include <array>
#include <string>
#include <vector>

namespace dsekit::soc {

namespace detail {

using NodeList = std::vector<std::size_t>;

/// Collects nodes whose outputs are FP32 tensors.
class NetworkBuilder {
public:
    std::size_t add(std::string name, double macs, double output_values, const NodeList& inputs = {}) {
        for (const std::size_t input : inputs) {
            edges_.push_back({input, nodes_.size(), nodes_[input].output_bytes});
        }
        nodes_.push_back({.name = std::move(name), .macs = macs, .output_bytes = 4 * output_values});
        return nodes_.size() - 1;
    }
    Workload finish() && { return {std::move(nodes_), std::move(edges_)}; }

private:
    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
};

/// The MACs of a convolution whose output is `side` pixels square.
inline double convolution(double side, double kernel, double channels_in, double channels_out) {
    return side * side * kernel * kernel * channels_in * channels_out;
}

/// A transformer encoder whose MLP is four times its width.
struct Encoder {
    std::string name;
    double tokens;
    double width;
    double stem_macs;
    int nodes;
    int blocks_per_node = 1;
    double clips = 1;

    /// Adds the stem and the blocks, and returns the nodes of the blocks.
    NodeList add_to(NetworkBuilder& network) const {
        const double block = clips * tokens * width * (12 * width + 2 * tokens);
        const double values = clips * tokens * width;
        std::size_t last = network.add(name + "_stem", stem_macs, values);
        NodeList blocks;
        for (int i = 0; i < nodes; ++i) {
            last = network.add(concat(name, "_block", i), blocks_per_node * block, values, {last});
            blocks.push_back(last);
        }
        return blocks;
    }
};

/// HRNet-W48 on a 768 x 768 image.
struct HrnetBuilder {
    NetworkBuilder network{};
    std::vector<NodeList> streams{};  ///< For each branch, the nodes whose outputs sum to its tensor.
    int modules = 0;

    static double side(std::size_t branch) { return 192U >> branch; }
    static double channels(std::size_t branch) { return 48U << branch; }
    static double values(std::size_t branch) { return side(branch) * side(branch) * channels(branch); }

    static double exchange_macs(std::size_t from, std::size_t to) {
        if (to < from) return convolution(side(from), 1, channels(from), channels(to));
        double macs = 0;
        for (std::size_t level = from + 1; level <= to; ++level) {
            macs += convolution(side(level), 3, channels(from), channels(level == to ? to : from));
        }
        return macs;
    }

    void add_branch(const NodeList& inputs, double channels_in) {
        const std::size_t branch = streams.size();
        const double macs = convolution(side(branch), 3, channels_in, channels(branch));
        streams.push_back({network.add(concat("transition", branch), macs, values(branch), inputs)});
    }

    void add_module() {
        const std::string prefix = concat("module", modules++, '_');
        for (std::size_t branch = 0; branch < streams.size(); ++branch) {
            const double macs = 8 * convolution(side(branch), 3, channels(branch), channels(branch));
            streams[branch] = {
                network.add(concat(prefix, "branch", branch), macs, values(branch), streams[branch])};
        }
        for (std::size_t to = 0; to < streams.size(); ++to) {
            for (std::size_t from = 0; from < streams.size(); ++from) {
                if (from == to) continue;
                streams[to].push_back(network.add(concat(prefix, from, "to", to), exchange_macs(from, to),
                                                  values(to), {streams[from].front()}));
            }
        }
    }
};

}  // namespace detail

/// Depth Anything V2 Large on a 518 x 518 image: 28 nodes, nearly a chain.
inline Workload depth_anything() {
    using detail::convolution;
    detail::NetworkBuilder network;
    const auto blocks = detail::Encoder{"vit", 1370, 1024, convolution(37, 14, 3, 1024), 24}.add_to(network);

    struct Scale {
        double side, channels, resize_macs, fused_side;
    };
    double reassemble = 0;
    double fusion = 0;
    double features = 0;
    for (const auto& [side, channels, resize_macs, fused_side] :
         {Scale{148, 256, convolution(37, 4, 256, 256), 296},
          Scale{74, 512, convolution(37, 2, 512, 512), 148}, Scale{37, 1024, 0, 74},
          Scale{19, 1024, convolution(19, 3, 1024, 1024), 37}}) {
        const double residual_convolutions = side == 19 ? 2 : 4;
        reassemble += convolution(37, 1, 1024, channels) + resize_macs + convolution(side, 3, channels, 256);
        fusion +=
            residual_convolutions * convolution(side, 3, 256, 256) + convolution(fused_side, 1, 256, 256);
        features += side * side * 256;
    }
    std::size_t last =
        network.add("reassemble", reassemble, features, {blocks[4], blocks[11], blocks[17], blocks[23]});
    last = network.add("fusion", fusion, 256.0 * 296 * 296, {last});
    const double head =
        convolution(296, 3, 256, 128) + convolution(518, 3, 128, 32) + convolution(518, 1, 32, 1);
    network.add("output", head, 518.0 * 518, {last});
    return std::move(network).finish();
}

/// HRNet-W48 on a 768 x 768 image: 98 nodes that fork and join eight times, ending in four large heads.
inline Workload hrnet() {
    using detail::convolution;
    detail::HrnetBuilder builder;
    auto& network = builder.network;
    const std::size_t stem =
        network.add("stem", convolution(384, 3, 3, 64) + convolution(192, 3, 64, 64), 64.0 * 192 * 192);
    // The first block reads 64 channels and has a projection; the other three read 256.
    const double macs =
        convolution(192, 1, 64, 64) + 4 * convolution(192, 3, 64, 64) + 8 * convolution(192, 1, 64, 256);
    const std::size_t bottlenecks = network.add("bottlenecks", macs, 256.0 * 192 * 192, {stem});
    builder.add_branch({bottlenecks}, 256);
    builder.add_branch({bottlenecks}, 256);
    builder.add_module();
    for (const int modules : {4, 3}) {
        builder.add_branch(builder.streams.back(),
                           detail::HrnetBuilder::channels(builder.streams.size() - 1));
        for (int i = 0; i < modules; ++i) builder.add_module();
    }
    for (std::size_t branch = 0; branch < 4; ++branch) {
        network.add(concat("head", branch), convolution(192, 1, detail::HrnetBuilder::channels(branch), 1000),
                    1000.0 * 192 * 192, builder.streams[branch]);
    }
    return std::move(network).finish();
}

/// ImageBind's vision, audio, depth and IMU encoders: 72 nodes in four parallel chains.
inline Workload imagebind() {
    using detail::Encoder;
    detail::NetworkBuilder network;
    detail::NodeList heads;
    for (const Encoder& encoder : {Encoder{"vision", 257, 1280, detail::convolution(16, 14, 3 * 2, 1280), 32},
                                   Encoder{"audio", 229, 768, 3.0 * 228 * 16 * 16 * 768, 12, 1, 3},
                                   Encoder{"depth", 197, 384, detail::convolution(14, 16, 1, 384), 12},
                                   Encoder{"imu", 251, 512, 250.0 * 6 * 8 * 512, 6}}) {
        const std::size_t last = encoder.add_to(network).back();
        heads.push_back(
            network.add(encoder.name + "_head", encoder.clips * encoder.width * 1024, 1024, {last}));
    }
    const std::size_t joined = network.add("concatenate", 0, 4 * 1024, heads);
    network.add("similarity", 4 * 4 * 1024, 4 * 4, {joined});
    return std::move(network).finish();
}

/// The Whisper-Small and CLIP ViT-L/14 encoders feeding one 512-token pass of Qwen2.5-3B: 71 nodes.
inline Workload speech_vqa() {
    using detail::Encoder;
    constexpr double width = 2048;
    constexpr double tokens = 512;
    detail::NetworkBuilder network;
    const auto project = [&](const Encoder& encoder, double kept_tokens) {
        const std::size_t last = encoder.add_to(network).back();
        return network.add(encoder.name + "_projector", kept_tokens * encoder.width * width,
                           kept_tokens * width, {last});
    };
    detail::NodeList inputs{project({"whisper", 1500, 768, 3.0 * 768 * (3000 * 80 + 1500 * 768), 6, 2}, 188),
                            project({"clip", 257, 1024, detail::convolution(16, 14, 3, 1024), 24}, 256)};
    // Query and output, two key-value heads of 128, and a gated MLP.
    constexpr double weights = width * (2 * width + 2 * 256 + 3 * 11008);
    for (int layer = 0; layer < 36; ++layer) {
        inputs = {network.add(concat("qwen_layer", layer), tokens * (weights + 2 * tokens * width),
                              tokens * width, inputs)};
    }
    network.add("qwen_head", width * 151936, 151936, inputs);
    return std::move(network).finish();
}

struct Network {
    std::string_view name;
    Workload (*build)();
};

inline constexpr std::array<Network, 4> networks{{
    {"depth-anything", depth_anything},
    {"hrnet", hrnet},
    {"imagebind", imagebind},
    {"speech-vqa", speech_vqa},
}};

}  // namespace dsekit::soc

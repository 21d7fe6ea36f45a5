#pragma once

#include <dsekit/domains/soc/import/block_merger.hpp>
#include <dsekit/domains/soc/workload.hpp>

#include <cctype>
#include <set>

namespace dsekit::soc {

/// The block of each operator. Blocks are numbered from 0, each after those that it reads from.
using Grouping = std::vector<std::size_t>;

/// Groups operators into at most `blocks` blocks of similar work, keeping the heaviest parallel branches
/// apart. For the default, see ImportOptions.
inline Grouping group_operators(const OperatorGraph& graph, std::optional<std::size_t> blocks = {}) {
    if (blocks == 0U) throw InputError{"blocks must be 1 or more, not 0"};
    const std::size_t operators = graph.operators.size();
    detail::BlockMerger merger{graph};
    merger.merge_down_to(blocks.value_or(operators <= 100 ? operators : 32));
    return merger.numbering();
}

namespace detail {

/// Such as "block3_layer1_conv2", which a rule can name.
inline std::string block_name(std::size_t block, std::string_view heaviest_operator) {
    std::string name = concat("block", block, '_');
    for (const char letter : heaviest_operator) {
        if (std::isalnum(static_cast<unsigned char>(letter)) != 0) {
            name += letter;
        } else if (name.back() != '_') {
            name += '_';
        }
    }
    return name;
}

}  // namespace detail

/// A node for each block, and an edge for each pair of blocks with the tensors that pass between them.
inline Workload workload_of(const OperatorGraph& graph, const Grouping& grouping) {
    std::vector<Node> nodes(grouping.empty() ? 0 : std::ranges::max(grouping) + 1);
    const bool grouped = nodes.size() < grouping.size();
    std::vector<double> heaviest(nodes.size(), -1);
    std::vector<std::set<std::size_t>> readers(graph.tensors.size());
    for (std::size_t id = 0; id < grouping.size(); ++id) {
        const Operator& step = graph.operators[id];
        const std::size_t block = grouping[id];
        Node& node = nodes[block];
        node.macs = node.macs.value_or(0) + step.macs;
        if (grouped) node.operators.push_back(step.name);
        if (step.macs > heaviest[block]) {
            heaviest[block] = step.macs;
            node.name = grouped ? detail::block_name(block, step.name) : step.name;
        }
        for (const std::size_t input : step.inputs) readers[input].insert(block);
    }

    std::map<std::pair<std::size_t, std::size_t>, double> traffic;
    for (std::size_t id = 0; id < graph.tensors.size(); ++id) {
        const Tensor& tensor = graph.tensors[id];
        if (!tensor.producer) continue;
        const std::size_t block = grouping[*tensor.producer];
        readers[id].erase(block);
        if (tensor.is_output || !readers[id].empty()) nodes[block].output_bytes += tensor.bytes;
        for (const std::size_t reader : readers[id]) traffic[{block, reader}] += tensor.bytes;
    }
    std::vector<Edge> edges;
    for (const auto& [ends, bytes] : traffic) edges.push_back({ends.first, ends.second, bytes});
    return {std::move(nodes), std::move(edges)};
}

}  // namespace dsekit::soc

#pragma once

#include <dsekit/support/error.hpp>

#include <boost/graph/compressed_sparse_row_graph.hpp>
#include <boost/graph/depth_first_search.hpp>
#include <boost/range/iterator_range_core.hpp>
#include <range/v3/algorithm/stable_sort.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace dsekit::soc {

/// A block of the network that runs on one unit.
struct Node {
    std::string name;
    std::optional<double> macs{};                ///< May be left out if some latency is measured.
    double output_bytes = 0;                     ///< Of the tensor that it produces.
    std::map<std::string, double> latency_ms{};  ///< Measured alone, by unit name.
    std::map<std::string, double> energy_j{};    ///< Measured alone and above idle, by unit name.
    std::vector<std::string> operators{};        ///< Those of an imported model that it holds.
};

/// A tensor that one node hands to another. Nodes are given by position.
struct Edge {
    std::size_t from = 0;
    std::size_t to = 0;
    double bytes = 0;
};

using TaskGraph = boost::compressed_sparse_row_graph<boost::bidirectionalS>;

namespace detail {

/// Figures stay within this factor of 1, so that no time computed from them overflows.
inline constexpr double largest_figure = 1e20;

inline void require_non_negative(double value, const Printable auto&... what) {
    if (value < 0) throw InputError{what..., " must be 0 or more, not ", value};
    if (!(value <= largest_figure))
        throw InputError{what..., " must be at most ", largest_figure, ", not ", value};
}

inline void require_positive(double value, std::string_view what) {
    if (value <= 0) throw InputError{what, " must be above 0, not ", value};
    require_between(what, value, 1 / largest_figure, largest_figure);
}

/// Lists nodes as the search leaves them, and throws the path of the first cycle that it meets.
struct FinishOrder : boost::default_dfs_visitor {
    std::span<const Node> nodes;
    std::vector<std::size_t>* finished;
    std::vector<std::size_t> path{};

    void discover_vertex(std::size_t node, const TaskGraph&) { path.push_back(node); }
    void finish_vertex(std::size_t node, const TaskGraph&) {
        path.pop_back();
        finished->push_back(node);
    }
    void back_edge(TaskGraph::edge_descriptor edge, const TaskGraph& graph) const {
        const std::size_t first = target(edge, graph);
        std::string cycle;
        for (const std::size_t node : std::span{std::ranges::find(path, first), path.end()}) {
            cycle += nodes[node].name + " -> ";
        }
        throw InputError{"the workload has a cycle: ", cycle, nodes[first].name};
    }
};

}  // namespace detail

/// A network as an acyclic graph of nodes.
class Workload {
public:
    /// Throws InputError for a cycle, a repeated name, a negative figure, or a node of unknown cost.
    Workload(std::vector<Node> nodes, std::vector<Edge> edges,
             std::map<std::string, double> unmatched_ms = {})
        : nodes_{std::move(nodes)}, edges_{std::move(edges)}, unmatched_ms_{std::move(unmatched_ms)} {
        if (nodes_.empty()) throw InputError{"the workload has no nodes"};
        for (const Node& node : nodes_) {
            within(concat("node '", node.name, '\''), [&] { admit(node); });
        }
        for (const auto& [unit, ms] : unmatched_ms_)
            detail::require_non_negative(ms, "unmatched_ms on ", unit);
        connect();
        boost::depth_first_search(graph_, boost::visitor(detail::FinishOrder{{}, nodes_, &order_}));
        std::ranges::reverse(order_);
    }

    std::size_t size() const { return nodes_.size(); }
    const std::vector<Node>& nodes() const { return nodes_; }
    /// Sorted by source, so that an edge's position is its index in graph().
    const std::vector<Edge>& edges() const { return edges_; }
    /// By unit name: time that was measured with the nodes' latency_ms, but belongs to none of them.
    const std::map<std::string, double>& unmatched_ms() const { return unmatched_ms_; }
    const TaskGraph& graph() const { return graph_; }
    /// Every node after all that it depends on, with each chain kept together.
    const std::vector<std::size_t>& order() const { return order_; }

    /// The edges into and out of a node. Each has its position in edges() as `idx`.
    auto inputs(std::size_t node) const { return boost::make_iterator_range(in_edges(node, graph_)); }
    auto outputs(std::size_t node) const { return boost::make_iterator_range(out_edges(node, graph_)); }

    /// The position of the node with this name. Throws InputError if there is none.
    std::size_t find(std::string_view name) const {
        const auto found = by_name_.find(name);
        if (found == by_name_.end()) throw unknown("node", name, nodes_, &Node::name);
        return found->second;
    }

private:
    void admit(const Node& node) {
        if (node.name.empty()) throw InputError{"the name is empty"};
        if (!by_name_.emplace(node.name, by_name_.size()).second) throw InputError{"the name is used twice"};
        if (!node.macs && node.latency_ms.empty()) throw InputError{"give its macs or a measured latency_ms"};
        detail::require_non_negative(node.macs.value_or(0), "macs");
        detail::require_non_negative(node.output_bytes, "output_bytes");
        for (const auto& [unit, ms] : node.latency_ms)
            detail::require_non_negative(ms, "latency_ms on ", unit);
        for (const auto& [unit, j] : node.energy_j) detail::require_non_negative(j, "energy_j on ", unit);
    }

    void connect() {
        ranges::stable_sort(edges_, {}, &Edge::from);
        std::vector<std::pair<std::size_t, std::size_t>> ends;
        for (const auto& [from, to, bytes] : edges_) {
            if (std::max(from, to) >= size()) {
                throw InputError{"an edge joins nodes ", from, " and ", to, ", but the last is ", size() - 1};
            }
            detail::require_non_negative(bytes, "the bytes from '", nodes_[from].name, "' to '",
                                         nodes_[to].name, '\'');
            ends.emplace_back(from, to);
        }
        graph_ = TaskGraph{boost::edges_are_unsorted_multi_pass, ends.begin(), ends.end(), size()};
    }

    std::vector<Node> nodes_;
    std::vector<Edge> edges_;
    std::map<std::string, double> unmatched_ms_;
    std::map<std::string, std::size_t, std::less<>> by_name_;
    TaskGraph graph_;
    std::vector<std::size_t> order_;
};

}  // namespace dsekit::soc

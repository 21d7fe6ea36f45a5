#include <dsekit/domains/soc/import/blocks.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"

namespace soc_blocks_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;

/// Operator i gives tensor i.
struct Builder {
    OperatorGraph graph;

    std::size_t add(double macs, std::vector<std::size_t> inputs, double bytes = 1e3) {
        const std::size_t id = graph.operators.size();
        graph.operators.push_back({.name = concat("op", id), .macs = macs, .inputs = std::move(inputs)});
        graph.tensors.push_back({.producer = id, .bytes = bytes});
        return id;
    }

    /// A layer with three short branches and a skip, as in a transformer.
    std::size_t add_layer(std::size_t input) {
        const std::size_t mixed = add(1e6, {add(1e6, {input}), add(1e6, {input}), add(1e6, {input})});
        return add(0, {input, add(4e6, {add(4e6, {mixed})})});
    }
};

TEST_CASE("blocks: any count is met on random graphs, with all the work, and every edge leads forward") {
    Rng rng{7};
    for (int round = 0; round < 40; ++round) {
        Builder model;
        double macs = 0;
        for (std::size_t id = 0; id < 60; ++id) {
            std::vector<std::size_t> inputs;
            for (std::size_t earlier = 0; earlier < id; ++earlier) {
                if (rng.uniform() * static_cast<double>(id) < 0.1 * round) inputs.push_back(earlier);
            }
            model.add(rng.uniform() < 0.5 ? 0 : std::floor(1e6 * rng.uniform()), inputs, 1e5 * rng.uniform());
            macs += model.graph.operators.back().macs;
        }
        for (const std::size_t count : {1, 2, 7, 30, 59, 60}) {
            const Workload workload = workload_of(model.graph, group_operators(model.graph, count));
            CHECK(workload.size() == count);
            CHECK(
                std::ranges::all_of(workload.edges(), [](const Edge& edge) { return edge.from < edge.to; }));
            double sum = 0;
            for (const Node& node : workload.nodes()) sum += *node.macs;
            CHECK(sum == macs);
        }
    }
}

TEST_CASE("blocks: two towers stay apart from each other and from their join, in blocks of like size") {
    Builder model;
    std::vector<std::size_t> tops;
    for (int tower = 0; tower < 2; ++tower) {
        tops.push_back(model.add(1e6, {}));
        for (int layer = 0; layer < 12; ++layer) tops.back() = model.add_layer(tops.back());
    }
    const std::size_t join = model.add(1e3, tops);
    for (const std::size_t count : {3, 5, 9, 13}) {
        const Grouping grouping = group_operators(model.graph, count);
        const std::set first(grouping.begin(), grouping.begin() + static_cast<std::ptrdiff_t>(tops[0] + 1));
        for (std::size_t id = tops[0] + 1; id <= join; ++id) CHECK(!first.contains(grouping[id]));
        CHECK(grouping[tops[1]] != grouping[join]);
        const Workload workload = workload_of(model.graph, grouping);
        for (const Node& node : workload.nodes()) CHECK(*node.macs < 2 * 290e6 / static_cast<double>(count));
    }
}

TEST_CASE("blocks: a cut avoids a large tensor, and an edge counts a tensor once") {
    for (const bool large_first : {true, false}) {
        Builder model;
        const std::size_t first = model.add(1e8, {}, large_first ? 1e6 : 1e3);
        model.add(1e8, {model.add(1e8, {first}, large_first ? 1e3 : 1e6)});
        CHECK(workload_of(model.graph, group_operators(model.graph, 2)).edges().at(0).bytes == 1e3);
    }
    Builder model;
    const std::size_t shared = model.add(1, {}, 64);
    model.add(5, {shared, model.add(2, {shared})});
    model.graph.operators[2].name = "/head/fc.1";
    const Workload workload = workload_of(model.graph, {0, 1, 1});
    CHECK(listed(workload.edges(), &Edge::bytes) == "64");
    CHECK(listed(workload.nodes(), &Node::name) == "block0_op0, block1_head_fc_1");
    CHECK(listed(workload.nodes()[1].operators) == "op1, /head/fc.1");
    CHECK_REFUSED(group_operators(model.graph, 0), "blocks must be 1 or more");
}

}  // namespace
}  // namespace soc_blocks_test

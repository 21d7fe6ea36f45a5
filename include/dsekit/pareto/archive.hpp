#pragma once

#include <dsekit/pareto/cost_matrix.hpp>
#include <dsekit/pareto/detail/front_tree.hpp>
#include <dsekit/pareto/detail/staircase.hpp>

#include <span>
#include <vector>

namespace dsekit {

/// The non-dominated points among those seen so far, each under an id of the caller's choosing.
class Archive {
public:
    /// Adds the point and drops the members that it dominates. Returns false, and changes nothing, if a
    /// member dominates or equals it. Throws InputError for NaN, or a number of costs unlike the first
    /// point's.
    bool insert(std::size_t id, std::span<const double> costs) {
        detail::check_costs(costs, empty() ? costs.size() : objectives_);
        if (empty()) {
            objectives_ = costs.size();
            tree_ = detail::FrontTree{objectives_};
        }
        return objectives_ == 2 ? staircase_.insert({costs[0], costs[1], id}) : tree_.insert(id, costs);
    }

    std::size_t size() const { return staircase_.size() + tree_.size(); }
    bool empty() const { return size() == 0; }

    /// Ordered by the first cost, then the second, and so on.
    std::vector<std::size_t> ids() const { return members().ids; }

    /// In the order of ids().
    CostMatrix costs() const { return members().costs; }

private:
    struct Members {
        std::vector<std::size_t> ids;
        CostMatrix costs;
    };

    Members members() const {
        Members sorted{{}, CostMatrix{objectives_}};
        Members in_tree{{}, CostMatrix{objectives_}};
        staircase_.for_each([&](const detail::Staircase::Step& step) {
            sorted.ids.push_back(step.id);
            sorted.costs.push_back(std::array{step.x, step.y});
        });
        tree_.collect(in_tree.ids, in_tree.costs);
        auto rows = detail::keyed_rows(tree_.size());
        detail::sort_lexicographically(rows, in_tree.costs);
        for (const detail::KeyedRow& item : rows) {
            sorted.ids.push_back(in_tree.ids[item.row]);
            sorted.costs.push_back(in_tree.costs[item.row]);
        }
        return sorted;
    }

    std::size_t objectives_ = 0;
    detail::Staircase staircase_;  ///< Holds the members if there are two objectives,
    detail::FrontTree tree_{0};    ///< and this otherwise.
};

}  // namespace dsekit

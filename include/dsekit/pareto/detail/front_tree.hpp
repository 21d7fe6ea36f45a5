#pragma once

#include <dsekit/pareto/detail/sort.hpp>
#include <dsekit/pareto/dominance.hpp>

#include <algorithm>
#include <limits>
#include <span>
#include <vector>

namespace dsekit::detail {

/// A front in any number of objectives. As in the ND-tree (Jaszkiewicz and Lust, 2018), each node knows the
/// ideal and nadir corners of its points, which settle most comparisons for all of them at once. Unlike it,
/// nodes split at a median and are rebuilt when lopsided, so no order of arrival makes the tree deep.
class FrontTree {
    using Costs = std::span<const double>;

public:
    explicit FrontTree(std::size_t objectives, std::size_t axis = 0) : objectives_{objectives}, axis_{axis} {
        fit_corners();
    }

    std::size_t size() const { return size_; }

    /// Adds the point unless a member is no worse, and drops the members that it dominates.
    bool insert(std::size_t id, Costs costs) {
        if (covers(costs)) return false;
        drop_dominated_by(costs);
        add(id, costs);
        return true;
    }

    /// Appends every member, in no particular order.
    void collect(std::vector<std::size_t>& ids, CostMatrix& costs) const {
        for (const FrontTree& half : halves_) half.collect(ids, costs);
        for (std::size_t member = 0; member < ids_.size(); ++member) {
            ids.push_back(ids_[member]);
            costs.push_back(costs_of(member));
        }
    }

private:
    static constexpr std::size_t leaf_capacity = 24;

    Costs ideal() const { return {corners_.data(), objectives_}; }
    Costs nadir() const { return {corners_.data() + objectives_, objectives_}; }
    Costs costs_of(std::size_t member) const { return {costs_.data() + member * objectives_, objectives_}; }

    bool covers(Costs costs) const {
        if (size_ == 0 || !weakly_dominates(ideal(), costs)) return false;
        if (weakly_dominates(nadir(), costs)) return true;
        if (!halves_.empty()) {
            const std::size_t nearer = costs[axis_] < border_ ? 0 : 1;
            return halves_[nearer].covers(costs) || halves_[1 - nearer].covers(costs);
        }
        for (std::size_t member = 0; member < size_; ++member) {
            if (weakly_dominates(costs_of(member), costs)) return true;
        }
        return false;
    }

    void drop_dominated_by(Costs costs) {
        if (!weakly_dominates(costs, nadir())) return;
        for (std::size_t member = ids_.size(); member-- > 0;) {
            if (weakly_dominates(costs, costs_of(member))) drop(member);
        }
        std::size_t left = ids_.size();
        for (FrontTree& half : halves_) {
            half.drop_dominated_by(costs);
            left += half.size_;
        }
        if (std::exchange(size_, left) != left) fit_corners();
    }

    void drop(std::size_t member) {
        const std::size_t last = ids_.size() - 1;
        ids_[member] = ids_[last];
        for (std::size_t k = 0; k < objectives_; ++k) costs_[member * objectives_ + k] = costs_of(last)[k];
        ids_.pop_back();
        costs_.resize(last * objectives_);
    }

    void add(std::size_t id, Costs costs) {
        if (needs_rebuilding()) rebuild();
        ++size_;
        widen_corners(costs, costs);
        if (halves_.empty()) {
            ids_.push_back(id);
            for (const double cost : costs) costs_.push_back(cost);
        } else {
            const bool upper =
                costs[axis_] == border_ ? halves_[1].size_ < halves_[0].size_ : costs[axis_] > border_;
            halves_[upper ? 1 : 0].add(id, costs);
        }
    }

    bool needs_rebuilding() const {
        if (halves_.empty()) return size_ >= leaf_capacity;
        return 5 * std::min(halves_[0].size_, halves_[1].size_) <= size_;
    }

    void rebuild() {
        std::vector<std::size_t> ids;
        CostMatrix costs{objectives_};
        collect(ids, costs);
        auto rows = keyed_rows(size_);
        *this = FrontTree{objectives_, axis_};
        build(rows, ids, costs);
    }

    /// Splits on the objectives in turn, which needs no common scale, passing over those that do not vary.
    void build(std::span<KeyedRow> rows, const std::vector<std::size_t>& ids, const CostMatrix& costs) {
        if (rows.size() < leaf_capacity) {
            for (const KeyedRow& item : rows) add(ids[item.row], costs[item.row]);
            return;
        }
        size_ = rows.size();
        for (const KeyedRow& item : rows) widen_corners(costs[item.row], costs[item.row]);
        while (ideal()[axis_] == nadir()[axis_]) axis_ = (axis_ + 1) % objectives_;
        sort_by_objective(rows, costs, axis_);
        border_ = costs[rows[size_ / 2].row][axis_];
        for (const auto half : {rows.first(size_ / 2), rows.subspan(size_ / 2)}) {
            halves_.emplace_back(objectives_, (axis_ + 1) % objectives_).build(half, ids, costs);
        }
    }

    void widen_corners(Costs low, Costs high) {
        for (std::size_t k = 0; k < objectives_; ++k) {
            corners_[k] = std::min(corners_[k], low[k]);
            corners_[objectives_ + k] = std::max(corners_[objectives_ + k], high[k]);
        }
    }

    void fit_corners() {
        corners_.assign(objectives_, std::numeric_limits<double>::infinity());
        corners_.resize(2 * objectives_, -std::numeric_limits<double>::infinity());
        for (const FrontTree& half : halves_) widen_corners(half.ideal(), half.nadir());
        for (std::size_t i = 0; i < ids_.size(); ++i) widen_corners(costs_of(i), costs_of(i));
    }

    std::size_t objectives_;
    std::size_t size_ = 0;
    std::vector<double> corners_;    ///< The ideal, then the nadir.
    std::vector<FrontTree> halves_;  ///< Two, or none in a leaf.
    std::size_t axis_;               ///< The objective that separates the halves.
    double border_ = 0;
    std::vector<std::size_t> ids_;  ///< Of a leaf's members.
    std::vector<double> costs_;
};

}  // namespace dsekit::detail

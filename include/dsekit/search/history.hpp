#pragma once

#include <dsekit/pareto/archive.hpp>
#include <dsekit/search/goal.hpp>
#include <dsekit/space/point_index.hpp>

#include <deque>
#include <utility>

namespace dsekit {

/// The trials of a study, each design once, and the Pareto front of those that are ok.
class History {
public:
    explicit History(Goal goal) : goal_{std::move(goal)} {}

    const Goal& goal() const { return goal_; }
    /// By id, pending ones included. References stay valid as it grows.
    const std::deque<Trial>& trials() const& { return trials_; }
    std::deque<Trial> trials() && { return std::move(trials_); }
    const Archive& front() const { return front_; }
    /// How many trials count against the budget.
    std::size_t charged() const { return charged_; }

    /// The trial of a settled point, or null.
    const Trial* find(const Point& point) const { return find(point, hash_value(point)); }

    /// The same, for a caller that has the point's hash already.
    const Trial* find(const Point& point, std::uint64_t hash) const {
        const auto id = ids_.find(point, hash, PointOf{&trials_});
        return id ? &trials_[*id] : nullptr;
    }

    /// Adds a pending trial for a settled point that has none.
    Trial& add(Proposal proposal, bool imported = false) {
        ids_.insert(proposal.point, trials_.size(), PointOf{&trials_});
        charged_ += imported ? 0 : 1;
        Trial& trial = trials_.emplace_back();
        trial.id = trials_.size() - 1;
        trial.point = std::move(proposal.point);
        trial.origin = std::move(proposal.origin);
        trial.rationale = std::move(proposal.rationale);
        trial.tag = proposal.tag;
        trial.imported = imported;
        return trial;
    }

    struct Verdict {
        bool had_metrics;  ///< False if it failed for lack of a metric that the goal names.
        bool joined_front;
    };

    Verdict finish(std::size_t id, Outcome outcome) {
        Trial& trial = trials_[id];
        const bool had_metrics = goal_.judge(std::move(outcome), trial);
        return {had_metrics, trial.ok() && front_.insert(id, trial.costs)};
    }

    void drop_report(std::size_t id) { trials_[id].report = {}; }

private:
    struct PointOf {
        const std::deque<Trial>* trials;
        const Point& operator()(std::size_t id) const { return (*trials)[id].point; }
    };

    Goal goal_;
    std::deque<Trial> trials_;
    PointIndex ids_;
    Archive front_;
    std::size_t charged_ = 0;
};

}  // namespace dsekit

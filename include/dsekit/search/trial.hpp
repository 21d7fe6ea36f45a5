#pragma once

#include <dsekit/search/evaluation.hpp>
#include <dsekit/space/point.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace dsekit {

/// A policy's own label for a proposal. It comes back with the result.
using Tag = std::optional<std::uint64_t>;

/// A design that a policy wants evaluated.
struct Proposal {
    Proposal(Point design, Tag label = {}) : point{std::move(design)}, tag{label} {}
    Proposal(Point design, Tag label, std::string part, std::string why = {})
        : point{std::move(design)}, tag{label}, origin{std::move(part)}, rationale{std::move(why)} {}

    Point point;
    Tag tag;
    std::string origin;     ///< The part of the policy that proposed it. By default, the policy's name.
    std::string rationale;  ///< Why, in words for the user.
};

/// A design with all that is known about it.
struct Trial {
    /// The id of an illegal proposal, which is not a trial of the study.
    static constexpr std::size_t no_id = SIZE_MAX;

    std::size_t id = no_id;  ///< Its index among the study's trials.
    Point point{};           ///< Complete and canonical, so it may differ from what was proposed.
    Status status = Status::pending;
    Metrics metrics{};
    /// The objectives, negated where maximised, so that less is always better. Empty unless it is ok, or
    /// infeasible with metrics.
    std::vector<double> costs{};
    /// For each limit, how far the metrics are beyond it; 0 or less if it holds. Empty when `costs` is.
    std::vector<double> excesses{};
    double violation = 0;  ///< The sum of the positive excesses; infinite if it is not ok for another cause.
    std::string reason{};  ///< Why the status is not ok.
    StoredReport report{};
    std::string origin{};
    std::string rationale{};
    Tag tag{};              ///< Empty for a trial that the policy did not ask for.
    bool imported = false;  ///< A result from elsewhere, which was not charged to the budget.
    bool repeat = false;    ///< In `tell`: a second answer about a design, under the tag of a later proposal.

    bool ok() const { return status == Status::ok; }
    /// In `tell`: whether this is news about an evaluated design, rather than a repeat or a refusal.
    bool fresh() const { return !repeat && status != Status::illegal; }
};

}  // namespace dsekit

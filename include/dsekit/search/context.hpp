#pragma once

#include <dsekit/search/errands.hpp>
#include <dsekit/search/history.hpp>
#include <dsekit/space/enumeration.hpp>
#include <dsekit/space/flat_space.hpp>

#include <memory>
#include <optional>
#include <vector>

namespace dsekit {

/// All that a policy may know: the space, the goal, the budget and the trials so far. It also owns the run's
/// random stream; a policy that draws only from it repeats with the seed, and can be resumed.
///
/// The claim functions give designs that are worth proposing: settled, legal, not yet tried, and not claimed
/// before in the same call of `ask`. Using them is optional, since a study checks every proposal anyway.
class Context {
public:
    /// The space and the history must outlive it.
    Context(const FlatSpace& space, const History& history, std::uint64_t seed, std::size_t budget)
        : space_{&space}, history_{&history}, seed_{seed}, rng_{seed}, budget_{budget} {}

    const FlatSpace& space() const { return *space_; }
    const Schema& schema() const { return space_->schema(); }
    Rng& rng() { return rng_; }
    std::uint64_t seed() const { return seed_; }

    /// If the user named none, empty until the first design is measured.
    std::span<const Objective> objectives() const { return history_->goal().objectives(); }
    std::span<const Limit> limits() const { return history_->goal().limits(); }

    /// By id, pending ones included. References stay valid for the whole study.
    const std::deque<Trial>& trials() const { return history_->trials(); }
    /// The trial of a settled point, or null.
    const Trial* find(const Point& point) const { return history_->find(point); }
    const Archive& front() const { return history_->front(); }
    /// The ids of the trials being evaluated, oldest first.
    const std::vector<std::size_t>& pending() const { return pending_; }

    /// It may be raised during a run.
    std::size_t budget() const { return budget_; }
    std::size_t evaluations() const { return history_->charged(); }

    /// Adds a remark to the result, such as which method the policy chose. One that is already there is
    /// ignored.
    void note(std::string remark) {
        if (std::ranges::find(notes_, remark) == notes_.end()) notes_.push_back(std::move(remark));
    }
    /// Takes back a remark that is no longer true.
    void retract(const std::string& remark) { std::erase(notes_, remark); }
    const std::vector<std::string>& notes() const { return notes_; }

    /// Where the run is kept, for files of the policy's own. Empty unless it is durable.
    const std::string& folder() const { return folder_; }

    /// Null until the policy first waits for outside work.
    Errands* errands() const { return errands_.get(); }
    void set_errands(std::unique_ptr<Errands> errands) { errands_ = std::move(errands); }
    bool has_errands() const { return errands_ && errands_->outstanding(); }

    /// Whether a settled point has a trial or a claim.
    bool taken(const Point& point) const {
        return find(point) != nullptr || (!claimed_.empty() && claimed_.contains(hash_value(point)));
    }

    /// Claims `point`, once settled. Nothing if it is illegal or taken.
    std::optional<Point> claim(Point point) {
        return reserve(point) ? std::optional{std::move(point)} : std::nullopt;
    }

    /// Claims `point` or else a design as near to it as is easy. Nothing only if no design at all can be
    /// found.
    std::optional<Point> claim_near(Point point) {
        if (reserve(point)) return point;
        if (!space_->listing()) {
            if (auto near = claim_neighbour(point)) return near;
        }
        if (space_->listing() || untried_) {
            if (auto* candidates = untried()) return claim_nearest(point, *candidates);
        }
        return claim_random();
    }

    /// Claims a random design. Nothing if the space is used up.
    /// Throws InputError, naming the rules, if it has no legal design to start with.
    std::optional<Point> claim_random() {
        for (int attempt = 0; attempt < 256 && !untried_; ++attempt) {
            if (Point point = space_->draw(rng_); !space_->broken_rule(point) && reserve_legal(point))
                return point;
        }
        auto point = untried() ? claim_from(*untried_) : claim_by_sampling();
        if (!point && trials().empty() && claimed_.empty()) throw space_->unsatisfiable();
        return point;
    }

    /// Every legal design without a trial, in no order; check `taken` for claims. Null if the space is too
    /// large to list. The first call may take a second.
    const std::vector<Point>* untried_designs() {
        if (untried()) std::erase_if(*untried_, [&](const Point& point) { return find(point) != nullptr; });
        return untried();
    }

private:
    friend class Ledger;

    /// Spaces are listed if they have at most this many coordinates beyond those already tried.
    static constexpr std::size_t most_listed_coordinates = 1'000'000;

    bool reserve(Point& point) {
        space_->settle(point, rng_);
        return !space_->broken_rule(point) && reserve_legal(point);
    }

    bool reserve_legal(const Point& point) {
        const std::uint64_t hash = hash_value(point);
        return !history_->find(point, hash) && claimed_.emplace(hash, std::size_t{}).second;
    }

    std::vector<Point>* untried() {
        // A listing that failed as too large is tried again once the study has grown enough to need it.
        if (!untried_ && trials().size() >= list_again_at_) {
            const std::size_t most = 2 * trials().size() + most_listed_coordinates / schema().size();
            untried_ = all_designs(*space_, space_->listing() ? SIZE_MAX / 8 : most);
            list_again_at_ = most / 2 + trials().size();
        }
        return untried_ ? &*untried_ : nullptr;
    }

    /// Walks away from `point`, one step further every few attempts.
    std::optional<Point> claim_neighbour(const Point& point) {
        const auto& repair = space_->solver().near;
        for (int attempt = 0; attempt < 64; ++attempt) {
            Point near = point;
            const int steps = repair && attempt == 0 ? 0 : 1 + attempt / 12;
            for (int step = 0; step < steps; ++step) near = space_->neighbour(std::move(near), rng_);
            if (repair && space_->broken_rule(near)) near = repair(near, rng_).value_or(near);
            if (reserve(near)) return near;
        }
        return std::nullopt;
    }

    std::optional<Point> claim_nearest(const Point& point, const std::vector<Point>& candidates) {
        const Point* nearest = nullptr;
        double least = HUGE_VAL;
        std::size_t ties = 0;
        for (const Point& candidate : candidates) {
            constexpr double rounding = 1e-9;
            const double distance = schema().distance(point, candidate, least + rounding);
            if (distance > least + rounding || taken(candidate)) continue;
            ties = distance < least - rounding ? 1 : ties + 1;
            least = std::min(least, distance);
            if (rng_.below(ties) == 0) nearest = &candidate;
        }
        return nearest && reserve_legal(*nearest) ? std::optional{*nearest} : std::nullopt;
    }

    /// Draws without replacement, and drops from `candidates` those it finds tried.
    std::optional<Point> claim_from(std::vector<Point>& candidates) {
        for (std::size_t left = candidates.size(); left > 0; --left) {
            Point& drawn = candidates[left - 1];
            std::swap(drawn, candidates[rng_.below(left)]);
            if (reserve_legal(drawn)) return drawn;
            if (!find(drawn)) continue;
            std::swap(drawn, candidates.back());
            candidates.pop_back();
        }
        return std::nullopt;
    }

    std::optional<Point> claim_by_sampling() {
        for (std::size_t attempt = 0; attempt < 100 + 10 * trials().size(); ++attempt) {
            auto point = space_->try_sample(rng_);
            if (!point || reserve_legal(*point)) return point;
        }
        return std::nullopt;
    }

    const FlatSpace* space_;
    const History* history_;
    std::uint64_t seed_;
    Rng rng_;
    std::size_t budget_;
    std::vector<std::size_t> pending_;
    std::string folder_;
    std::vector<std::string> notes_;
    std::unique_ptr<Errands> errands_;
    PointIndex::Positions claimed_;  ///< Only its keys are used.
    std::optional<std::vector<Point>> untried_;
    std::size_t list_again_at_ = 0;
};

}  // namespace dsekit

#pragma once

#include <dsekit/space/solver/network.hpp>

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

namespace dsekit::detail::solver {

/// A span of values for each slot of a Network, and what the constraints say about it. It meters its work, in
/// formula nodes evaluated, so that a search is bounded and yet the same on every machine.
class Box {
public:
    explicit Box(const Network& network) : network_{&network}, parents_(network.domains.size()) {
        spans_.reserve(network.domains.size());
        for (const Domain& domain : network.domains) spans_.push_back(domain.whole());
    }

    const Network& network() const { return *network_; }
    Span& operator[](std::size_t slot) { return spans_[slot]; }
    void fix(std::size_t slot, Place place) { spans_[slot] = {place, place}; }
    void release(std::size_t slot) { spans_[slot] = network_->domains[slot].whole(); }

    void allow_work(std::int64_t nodes) { work_limit_ = work_done_ + nodes; }
    std::int64_t work_done() const { return work_done_; }
    bool out_of_work() const { return work_done_ >= work_limit_; }

    /// Whether a slot applies, or nothing while the slots that decide it are open.
    std::optional<bool> applies(std::size_t index) {
        const Slot& slot = (*network_->schema)[index];
        if (slot.conditions.empty()) return true;
        for (const std::size_t parent : slot.parents) {
            const auto present = applies(parent);
            if (!present || (*present && !spans_[parent].single())) return std::nullopt;
            parents_[parent] = *present ? network_->domains[parent].coordinate(spans_[parent].low) : inactive;
        }
        return slot.applies(parents_);
    }

    /// Of a slot that is fixed, as are those that decide whether it applies.
    double coordinate(std::size_t slot) {
        return applies(slot) == true ? network_->domains[slot].coordinate(spans_[slot].low) : inactive;
    }

    /// Whether these constraints hold. Their slots are all fixed.
    bool satisfies(std::span<const std::size_t> constraints) {
        const auto number_of = [this](std::size_t slot) {
            return applies(slot) == true ? network_->domains[slot].number(spans_[slot].low) : Formula::absent;
        };
        return std::ranges::all_of(
            constraints, [&](std::size_t index) { return calculate(charge(index), number_of) != 0; });
    }

    /// The truth values that a constraint may take in the box.
    Bounds verdict(std::size_t constraint) {
        return bound(charge(constraint), [this](std::size_t slot) {
            const auto present = applies(slot);
            Bounds bounds = present == false ? Bounds{} : network_->domains[slot].bounds(spans_[slot]);
            bounds.absent = present != true;
            return bounds;
        });
    }

    /// Whether no constraint would be certain to fail if `slot` had only the values of `span`.
    bool admits(std::size_t slot, Span span, std::span<const std::size_t> constraints) {
        const Span before = std::exchange(spans_[slot], span);
        const bool possible = std::ranges::all_of(constraints, [this](std::size_t constraint) {
            const Bounds truth = verdict(constraint);
            return truth.can_be_true() || truth.absent;
        });
        spans_[slot] = before;
        return possible;
    }

    /// The first place from `from` to `to`, in either direction, that the constraints admit for `slot`. It
    /// gallops over the stretches that they exclude. Out of work, it gives the place that it has reached.
    std::optional<Place> first_admitted(std::size_t slot, Place from, Place to,
                                        std::span<const std::size_t> constraints) {
        const Place direction = from <= to ? 1 : -1;
        Place stride = 1;
        bool growing = true;
        for (Place left = (to - from) * direction + 1; left > 0;) {
            if (out_of_work()) return from;
            stride = std::min(stride, left);
            const Place end = from + direction * (stride - 1);
            if (admits(slot, {std::min(from, end), std::max(from, end)}, constraints)) {
                if (stride == 1) return from;
                stride /= 2;
                growing = false;
            } else {
                from = end + direction;
                left -= stride;
                if (std::exchange(growing, true)) stride *= 2;
            }
        }
        return std::nullopt;
    }

private:
    const Formula& charge(std::size_t index) {
        const Constraint& constraint = network_->constraints[index];
        work_done_ += static_cast<std::int64_t>(constraint.cost);
        return constraint.formula;
    }

    const Network* network_;
    std::vector<Span> spans_;
    Point parents_;  ///< Scratch, for the conditions of slots.
    std::int64_t work_done_ = 0;
    std::int64_t work_limit_ = INT64_MAX;
};

/// Shrinks the domain of each discrete slot to the values that the constraints on it alone admit, where those
/// are few: the divisors of a tile's extent, say.
inline void list_admitted_values(Network& network) {
    constexpr std::size_t most = 4096;
    Box box{network};
    for (const Slot& slot : *network.schema) {
        std::vector<std::size_t> own = network.watchers[slot.index];
        std::erase_if(own, [&](std::size_t index) { return network.constraints[index].scope.size() > 1; });
        if (own.empty() || !slot.discrete()) continue;
        box.allow_work(10'000'000);
        std::vector<Place> places;
        const Place last = box[slot.index].high;
        for (Place from = 0; from <= last && places.size() <= most; from = places.back() + 1) {
            const auto place = box.first_admitted(slot.index, from, last, own);
            if (!place) break;
            places.push_back(*place);
        }
        if (places.empty() || places.size() > most || box.out_of_work()) continue;
        network.domains[slot.index].keep(places);
        box.release(slot.index);
        std::erase_if(network.watchers[slot.index],
                      [&](std::size_t index) { return std::ranges::binary_search(own, index); });
    }
}

}  // namespace dsekit::detail::solver

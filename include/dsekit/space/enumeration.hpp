#pragma once

#include <dsekit/space/flat_space.hpp>

#include <optional>
#include <vector>

namespace dsekit {

/// Visits the legal, canonical designs of a space in order, skipping whole branches that a rule excludes.
/// The space must outlive it.
class Enumeration {
public:
    /// `resolution` is how many evenly spaced values, the ends included, stand for each real range.
    /// Ordered ranges with more than `most_levels` levels are thinned to that many in the same way.
    explicit Enumeration(const FlatSpace& space, std::size_t resolution = 2,
                         std::size_t most_levels = SIZE_MAX)
        : space_{&space},
          resolution_{std::max<std::size_t>(resolution, 2)},
          most_levels_{std::max<std::size_t>(most_levels, 2)},
          point_(space.schema().size()),
          tried_(point_.size()) {}

    /// The next design. Nothing at the end, or once steps() has reached `step_limit`.
    std::optional<Point> next(std::size_t step_limit = SIZE_MAX) {
        while (!finished_ && steps_ < step_limit) {
            ++steps_;
            if (const Point* point = space_->listing() ? step_in_listing() : step_in_grid()) return *point;
        }
        return std::nullopt;
    }

    bool finished() const { return finished_; }
    /// The work so far, in values tried.
    std::size_t steps() const { return steps_; }

private:
    const Point* step_in_listing() {
        const auto& listing = *space_->listing();
        finished_ = steps_ > listing.size();
        return finished_ || space_->broken_rule(listing[steps_ - 1]) ? nullptr : &listing[steps_ - 1];
    }

    /// Tries the next value of the slot at depth_, or backs up.
    const Point* step_in_grid() {
        const Slot& slot = space_->schema()[depth_];
        const bool applies = slot.applies(point_);
        const std::size_t level = tried_[depth_]++;
        if (level == (applies ? values(slot) : 1)) {
            tried_[depth_] = 0;
            finished_ = depth_-- == 0;
            return nullptr;
        }
        point_[depth_] = applies ? coordinate(slot, level) : inactive;
        if (depth_ + 1 == point_.size()) return space_->is_design(point_) ? &point_ : nullptr;
        for (const Rule& rule : space_->rules()) {
            if (rule.last_slot == depth_ && !rule.holds(point_)) return nullptr;
        }
        ++depth_;
        return nullptr;
    }

    std::size_t values(const Slot& slot) const {
        if (!slot.discrete()) return resolution_;
        return slot.ordered() ? std::min(slot.levels(), most_levels_) : slot.levels();
    }

    double coordinate(const Slot& slot, std::size_t level) const {
        const auto position = static_cast<double>(level);
        if (slot.discrete() && values(slot) == slot.levels()) return position;
        const double share = position / static_cast<double>(values(slot) - 1);
        return slot.discrete() ? std::round(share * slot.high()) : slot.from_unit(share);
    }

    const FlatSpace* space_;
    std::size_t resolution_;
    std::size_t most_levels_;
    Point point_;

    std::vector<std::size_t> tried_;

    std::size_t depth_ = 0;
    std::size_t steps_ = 0;
    bool finished_ = false;
};

/// Every legal design. Nothing if there are more than `most`, or if they cannot be listed within about a
/// second.
inline std::optional<std::vector<Point>> all_designs(const FlatSpace& space, std::size_t most) {
    const bool listed = space.listing() != nullptr;
    if (!listed && !std::ranges::all_of(space.schema(), &Slot::discrete)) return std::nullopt;
    if (!listed && space.solver().all) {
        auto designs = space.solver().all(most);
        if (designs) std::erase_if(*designs, [&](const Point& point) { return !space.is_design(point); });
        return designs;
    }
    const std::size_t step_limit = listed ? SIZE_MAX : 4 * most + 30'000'000 / (space.schema().size() + 4);
    std::vector<Point> designs;
    Enumeration enumeration{space};
    while (auto point = enumeration.next(step_limit)) {
        if (designs.size() == most) return std::nullopt;
        designs.push_back(*std::move(point));
    }
    return enumeration.finished() ? std::optional{std::move(designs)} : std::nullopt;
}

}  // namespace dsekit

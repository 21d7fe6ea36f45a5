#pragma once

#include <dsekit/space/slot.hpp>
#include <dsekit/space/slot_numbers.hpp>
#include <dsekit/space/solver/bounds.hpp>

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <vector>

namespace dsekit::detail::solver {

/// The place of a value in its Domain.
using Place = std::int64_t;

/// The places from `low` to `high`, both included.
struct Span {
    Place low;
    Place high;

    bool single() const { return low == high; }
    Place draw(Rng& rng) const {
        return low + static_cast<Place>(rng.below(static_cast<std::size_t>(high - low + 1)));
    }
    bool operator==(const Span&) const = default;
};

/// The values open to a slot, by rising number. A real range counts as a fine grid on its own scale.
class Domain {
public:
    explicit Domain(const Slot& slot) : slot_{&slot}, numbers_{slot} {
        last_ = slot.discrete() ? static_cast<Place>(slot.high()) : real_steps;
        if (slot.kind() == Kind::integer) {
            unit_ = common_unit(Bounds::of(number(0)), Bounds::of(number(std::min<Place>(last_, 1))));
        } else if (slot.discrete()) {
            std::vector<Place> places(slot.levels());
            std::iota(places.begin(), places.end(), 0);
            std::ranges::sort(places, {}, [this](Place place) { return number(place); });
            keep(places);
        }
    }

    Span whole() const { return {0, last_}; }
    const SlotNumbers& numbers() const { return numbers_; }

    double coordinate(Place place) const {
        if (!listed_.empty()) return listed_[static_cast<std::size_t>(place)].coordinate;
        const auto position = static_cast<double>(place);
        return slot_->discrete() ? position : slot_->from_unit(position / real_steps);
    }

    double number(Place place) const {
        return listed_.empty() ? numbers_(coordinate(place))
                               : listed_[static_cast<std::size_t>(place)].number;
    }

    Bounds bounds(Span span) const {
        return span.single() ? Bounds::of(number(span.low))
                             : Bounds{number(span.low), number(span.high), unit_};
    }

    /// The place whose number is nearest to that at a coordinate of the slot.
    Place nearest(double coordinate) const {
        const double wanted = numbers_(coordinate);
        Span span = whole();
        while (span.high - span.low > 1) {
            const Place middle = std::midpoint(span.low, span.high);
            (number(middle) < wanted ? span.low : span.high) = middle;
        }
        return wanted - number(span.low) <= number(span.high) - wanted ? span.low : span.high;
    }

    /// Drops every value but those at `places`, of which there are some, and renumbers them.
    void keep(const std::vector<Place>& places) {
        std::vector<Entry> kept;
        Bounds all = Bounds::of(number(places.front()));
        for (const Place place : places) {
            kept.push_back({number(place), coordinate(place)});
            all.unit = common_unit(all, Bounds::of(number(place)));
        }
        unit_ = all.unit;
        listed_ = std::move(kept);
        last_ = std::ssize(listed_) - 1;
    }

private:
    static constexpr Place real_steps = Place{1} << 50;  // Fine enough to meet an equation within rounding.

    struct Entry {
        double number;
        double coordinate;
    };

    const Slot* slot_;
    SlotNumbers numbers_;
    std::vector<Entry> listed_;  ///< Empty while the values are those of an integer or real range.
    Place last_ = 0;
    std::uint64_t unit_ = 0;
};

}  // namespace dsekit::detail::solver

#pragma once

// ECO-CHIP's slicing floorplan, as CarbonPATH uses it.

#include <dsekit/domains/crosslayer/indices.hpp>
#include <dsekit/domains/crosslayer/report.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace dsekit::crosslayer {

inline constexpr double die_gap_mm = 0.1;

namespace detail {

/// How two intervals lie: the length they have in common if positive, else minus the gap between them.
constexpr double overlap(double start, double length, double other_start, double other_length) {
    return std::min(start + length, other_start + other_length) - std::max(start, other_start);
}

constexpr double overlap_x(const Rectangle& a, const Rectangle& b) {
    return overlap(a.x, a.width, b.x, b.width);
}
constexpr double overlap_y(const Rectangle& a, const Rectangle& b) {
    return overlap(a.y, a.height, b.y, b.height);
}

}  // namespace detail

class Floorplan {
public:
    Floorplan() = default;

    /// Lays out the dies `ground` as 2:1 rectangles, halving them by area along x and y in turn.
    Floorplan(const Indices& ground, const std::array<double, max_chiplets>& areas_mm2) : ground_{ground} {
        outline_ = lay_out(ground, areas_mm2, {}, true);
    }

    const Indices& ground() const { return ground_; }
    const Rectangle& outline() const { return outline_; }
    const Rectangle& operator[](std::size_t die) const { return places_[die]; }

    /// The dies that are nearest to `die` among those straight beside it, and among those straight above or
    /// below it, as a bit for each.
    unsigned neighbours(std::size_t die) const {
        return nearest(die, detail::overlap_y, detail::overlap_x) |
               nearest(die, detail::overlap_x, detail::overlap_y);
    }

    /// The length of edge over which two neighbours face each other.
    double facing_mm(std::size_t a, std::size_t b) const {
        return std::max(detail::overlap_x(places_[a], places_[b]), detail::overlap_y(places_[a], places_[b]));
    }

    /// Of the shortest wire between two dies that runs along the axes.
    double distance_mm(std::size_t a, std::size_t b) const {
        return -std::min(0.0, detail::overlap_x(places_[a], places_[b])) -
               std::min(0.0, detail::overlap_y(places_[a], places_[b]));
    }

    /// The dies in order round the centre.
    Indices round_trip() const {
        std::array<double, max_chiplets> angles{};
        for (const std::size_t die : ground_) {
            const Rectangle& place = places_[die];
            angles[die] = std::atan2(2 * place.y + place.height - outline_.height,
                                     2 * place.x + place.width - outline_.width);
        }
        return sorted(ground_, [&](std::size_t die) { return angles[die]; });
    }

private:
    Rectangle lay_out(const Indices& dies, const std::array<double, max_chiplets>& areas, Rectangle box,
                      bool along_x) {
        if (dies.size() == 1) {
            const double side = std::sqrt(areas[dies[0]] / 2);
            return places_[dies[0]] = {box.x, box.y, along_x ? 2 * side : side, along_x ? side : 2 * side};
        }

        std::array<Indices, 2> halves;
        std::array<double, 2> filled{};
        for (const std::size_t die : sorted(dies, [&](std::size_t each) { return -areas[each]; })) {
            const std::size_t lighter = filled[1] < filled[0] ? 1 : 0;
            halves[lighter].push_back(die);
            filled[lighter] += areas[die];
        }
        const Rectangle first = lay_out(halves[0], areas, box, !along_x);
        (along_x ? box.x : box.y) += (along_x ? first.width : first.height) + die_gap_mm;
        const Rectangle second = lay_out(halves[1], areas, box, !along_x);
        if (along_x)
            return {first.x, first.y, first.width + die_gap_mm + second.width,
                    std::max(first.height, second.height)};
        return {first.x, first.y, std::max(first.width, second.width),
                first.height + die_gap_mm + second.height};
    }

    using Overlap = double (*)(const Rectangle&, const Rectangle&);

    unsigned nearest(std::size_t die, Overlap across, Overlap along) const {
        constexpr double far = std::numeric_limits<double>::max();
        std::array<double, max_chiplets> gaps{};
        double least = far;
        for (const std::size_t other : ground_) {
            const bool in_line = other != die && across(places_[die], places_[other]) > 1e-6;
            gaps[other] = in_line ? -along(places_[die], places_[other]) : far;
            least = std::min(least, gaps[other]);
        }
        unsigned found = 0;
        for (const std::size_t other : ground_) {
            if (gaps[other] != far && gaps[other] - least <= 1e-6 + 1e-5 * least) found |= 1U << other;
        }
        return found;
    }

    Indices ground_;
    std::array<Rectangle, max_chiplets> places_{};
    Rectangle outline_;
};

}  // namespace dsekit::crosslayer

#pragma once

#include <dsekit/pareto/detail/staircase.hpp>

#include <algorithm>
#include <span>
#include <vector>

namespace dsekit::detail {

/// The region that a growing set of points dominates in three objectives. Each point's gain takes one pass
/// over the front, which makes hypervolume in four objectives quadratic (Guerreiro and Fonseca, 2018).
class Solid {
public:
    struct Corner {
        double x;
        double y;
        double z;
    };

    /// Starts again with no points.
    void enclose(const Corner& reference) {
        reference_ = reference;
        front_.clear();
    }

    /// Adds a point that is below the reference, and returns the volume gained.
    double add(const Corner& point) {
        const std::size_t above = count_leading(front_, [&](const Corner& c) { return c.z <= point.z; });
        point_ = point;
        right_ = reference_.x;
        top_ = reference_.y;
        // Points no higher than this one leave part of its floor open. Those beside it bound a rectangle,
        inside_.clear();
        for (std::size_t i = above; i-- > 0;) {
            const Corner& other = front_[i];
            if (!reaches(other)) continue;
            if (other.x <= point.x && other.y <= point.y) return 0;
            if (!narrow(other)) inside_.push_back(other);
        }
        // and the others cut steps out of that.
        floor_.enclose(right_, top_);
        open_area_ = (right_ - point.x) * (top_ - point.y);
        for (const Corner& other : inside_) {
            if (reaches(other)) cut(other);
        }
        return rise(above);
    }

private:
    bool reaches(const Corner& other) const { return std::max(other.x - right_, other.y - top_) < 0; }

    /// Shrinks the rectangle if `other` spans a whole side of it.
    bool narrow(const Corner& other) {
        if (other.x <= point_.x) top_ = other.y;
        if (other.y <= point_.y) right_ = other.x;
        return other.x <= point_.x || other.y <= point_.y;
    }

    void cut(const Corner& other) {
        floor_.insert({std::max(other.x, point_.x), std::max(other.y, point_.y)},
                      [this](double width, double height) { open_area_ -= width * height; });
    }

    /// Sweeps the open area upwards until a point closes it. Meanwhile, puts the new point in the front at
    /// `place`, and drops those that it dominates, none of which is beyond the closing point.
    double rise(std::size_t place) {
        double volume = 0;
        double height = point_.z;
        double ceiling = reference_.z;
        std::size_t kept = place;
        std::size_t next = place;
        for (; next < front_.size(); ++next) {
            const Corner other = front_[next];
            if (reaches(other)) {
                if (other.x <= point_.x && other.y <= point_.y) {
                    ceiling = other.z;
                    break;
                }
                volume += open_area_ * (other.z - height);
                height = other.z;
                cut(other);
                narrow(other);
                if (other.x >= point_.x && other.y >= point_.y) continue;
            }
            front_[kept++] = other;
        }
        const auto at = [this](std::size_t index) {
            return front_.begin() + static_cast<std::ptrdiff_t>(index);
        };
        if (kept == next) {
            front_.insert(at(place), point_);
        } else {
            std::move_backward(at(place), at(kept), at(kept + 1));
            front_[place] = point_;
            front_.erase(at(kept + 1), at(next));
        }
        return volume + open_area_ * (ceiling - height);
    }

    Corner reference_{};
    std::vector<Corner> front_;  ///< By rising z.

    // The point being added, and the part of its floor that no other point covers.
    Corner point_{};
    double right_ = 0;
    double top_ = 0;
    double open_area_ = 0;
    Staircase floor_;
    std::vector<Corner> inside_;
};

}  // namespace dsekit::detail

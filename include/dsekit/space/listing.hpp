#pragma once

#include <dsekit/space/point_index.hpp>

#include <vector>

namespace dsekit {

/// Distinct designs, in the order in which they were first added.
class Listing {
public:
    /// Returns its position, which is an earlier one if it is listed already.
    std::size_t add(Point design) {
        const std::size_t position = index_.insert(design, designs_.size(), At{&designs_});
        if (position == designs_.size()) designs_.push_back(std::move(design));
        return position;
    }

    std::optional<std::size_t> position_of(const Point& design) const {
        return index_.find(design, hash_value(design), At{&designs_});
    }

    const std::vector<Point>& designs() const { return designs_; }

private:
    struct At {
        const std::vector<Point>* designs;
        const Point& operator()(std::size_t position) const { return (*designs)[position]; }
    };

    std::vector<Point> designs_;
    PointIndex index_;
};

}  // namespace dsekit

#pragma once

#include <dsekit/space/formula.hpp>
#include <dsekit/space/point.hpp>
#include <dsekit/space/range.hpp>

#include <vector>

namespace dsekit {

/// The numbers that a Formula sees at the coordinates of a range.
class SlotNumbers {
public:
    explicit SlotNumbers(const Range& range) {
        const auto number_at = [&](double coordinate) {
            const Value value = range.value(coordinate);
            return value.number() ? *value.number() : text_code(value.text());
        };
        if (range.kind() == Kind::integer) {
            first_ = number_at(0);
            step_ = range.fixed() ? 1 : number_at(1) - first_;
        } else if (range.discrete()) {
            for (std::size_t level = 0; level < range.levels(); ++level)
                listed_.push_back(number_at(static_cast<double>(level)));
        }
    }

    /// Formula::absent if the slot is inactive.
    double operator()(double coordinate) const {
        if (listed_.empty() || !is_active(coordinate)) return first_ + step_ * coordinate;
        return listed_[static_cast<std::size_t>(coordinate)];
    }

private:
    std::vector<double> listed_;
    double first_ = 0;
    double step_ = 1;
};

}  // namespace dsekit

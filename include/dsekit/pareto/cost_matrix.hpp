#pragma once

#include <dsekit/support/error.hpp>

#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <span>
#include <vector>

namespace dsekit {

namespace detail {

inline void check_costs(std::span<const double> costs, std::size_t objectives) {
    if (costs.size() != objectives) {
        throw InputError{"expected ", objectives, " costs for a point, found ", costs.size()};
    }
    for (std::size_t k = 0; k < objectives; ++k) {
        if (std::isnan(costs[k])) throw InputError{"objective ", k + 1, " of a point is NaN"};
    }
}

}  // namespace detail

/// Points in objective space, one to a row. Lower is better in every column, and no cost is NaN.
class CostMatrix {
public:
    explicit CostMatrix(std::size_t objectives) : objectives_{objectives} {}

    CostMatrix(std::initializer_list<std::initializer_list<double>> rows)
        : objectives_{std::empty(rows) ? 0 : rows.begin()->size()} {
        for (const auto& row : rows) push_back(row);
    }

    /// Throws InputError for NaN or the wrong number of costs. `costs` must not be a row of this matrix.
    void push_back(std::span<const double> costs) {
        detail::check_costs(costs, objectives_);
        for (const double cost : costs) values_.push_back(cost);
        ++size_;
    }

    std::span<const double> operator[](std::size_t row) const {
        return {values_.data() + row * objectives_, objectives_};
    }

    std::size_t size() const { return size_; }
    bool empty() const { return size_ == 0; }
    std::size_t objectives() const { return objectives_; }
    void reserve(std::size_t rows) { values_.reserve(rows * objectives_); }

    void clear() {
        values_.clear();
        size_ = 0;
    }

    bool operator==(const CostMatrix&) const = default;

private:
    std::size_t objectives_;
    std::size_t size_ = 0;
    std::vector<double> values_;
};

}  // namespace dsekit

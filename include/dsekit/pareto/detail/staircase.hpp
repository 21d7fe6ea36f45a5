#pragma once

#include <dsekit/pareto/detail/sort.hpp>

#include <concepts>
#include <cstddef>
#include <limits>
#include <vector>

namespace dsekit::detail {

/// A front in two objectives: steps whose x rises as y falls. They are kept in short sorted blocks, so that a
/// search is two bisections and an insertion moves little.
class Staircase {
public:
    struct Step {
        double x;
        double y;
        std::size_t id = 0;
    };

    std::size_t size() const { return size_; }

    /// Whether a step is no worse than (x, y).
    bool covers(double x, double y) const {
        const auto& block = blocks_[block_of(x)];
        const std::size_t after = steps_up_to(block, x);
        return after > 0 && block[after - 1].y <= y;
    }

    /// Adds `step` unless it is covered, and drops the steps that it dominates. The area gained between its
    /// two neighbours is reported in upright strips, as `on_strip(width, height)`.
    template <std::invocable<double, double> OnStrip>
    bool insert(const Step& step, OnStrip on_strip) {
        const std::size_t home = block_of(step.x);
        std::vector<Step>& block = blocks_[home];
        const std::size_t after = steps_up_to(block, step.x);
        if (after > 0 && block[after - 1].y <= step.y) return false;

        Step corner{step.x, after > 0 ? block[after - 1].y : std::numeric_limits<double>::infinity()};
        const auto end_of_dominated = [&](const std::vector<Step>& steps, std::size_t place) {
            for (; place < steps.size(); corner = steps[place++]) {
                on_strip(steps[place].x - corner.x, corner.y - step.y);
                if (steps[place].y < step.y) break;
            }
            return place;
        };
        const std::size_t first = after > 0 && block[after - 1].x == step.x ? after - 1 : after;
        const std::size_t last = end_of_dominated(block, after);
        bool goes_on = last == block.size();
        replace(block, first, last, step);
        while (goes_on && home + 1 < blocks_.size()) {
            goes_on = drop_leading(home + 1, end_of_dominated(blocks_[home + 1], 0));
        }
        if (block.size() > block_capacity) split(home);
        return true;
    }

    bool insert(const Step& step) {
        return insert(step, [](double, double) {});
    }

    /// By rising x.
    template <std::invocable<const Step&> Visit>
    void for_each(Visit visit) const {
        for (const auto& block : blocks_) {
            for (const Step& step : block) visit(step);
        }
    }

    /// Starts again from two steps that enclose everything below (right, top), so that every strip is finite.
    void enclose(double right, double top) {
        constexpr double lowest = -std::numeric_limits<double>::infinity();
        blocks_.resize(1);
        blocks_[0] = {{lowest, top}, {right, lowest}};
        borders_.clear();
        size_ = 2;
    }

private:
    static constexpr std::size_t block_capacity = 96;

    template <std::movable Item>
    static typename std::vector<Item>::iterator at(std::vector<Item>& items, std::size_t place) {
        return items.begin() + static_cast<std::ptrdiff_t>(place);
    }

    static std::size_t steps_up_to(const std::vector<Step>& block, double x) {
        return count_leading(block, [x](const Step& step) { return step.x <= x; });
    }

    std::size_t block_of(double x) const {
        return count_leading(borders_, [x](double border) { return border <= x; });
    }

    void replace(std::vector<Step>& block, std::size_t first, std::size_t last, const Step& step) {
        if (first == last) {
            block.insert(at(block, first), step);
        } else {
            block[first] = step;
            block.erase(at(block, first + 1), at(block, last));
        }
        size_ = size_ + 1 - (last - first);
    }

    /// Drops `count` steps from a block other than the first, and says whether that was all of it.
    bool drop_leading(std::size_t index, std::size_t count) {
        std::vector<Step>& block = blocks_[index];
        size_ -= count;
        if (count == block.size()) {
            blocks_.erase(at(blocks_, index));
            borders_.erase(at(borders_, index - 1));
            return true;
        }
        block.erase(block.begin(), at(block, count));
        borders_[index - 1] = block.front().x;
        return false;
    }

    void split(std::size_t index) {
        std::vector<Step> upper(at(blocks_[index], block_capacity / 2), blocks_[index].end());
        blocks_[index].resize(block_capacity / 2);
        borders_.insert(at(borders_, index), upper.front().x);
        blocks_.insert(at(blocks_, index + 1), std::move(upper));
    }

    std::vector<std::vector<Step>> blocks_ = std::vector<std::vector<Step>>(1);
    std::vector<double> borders_;  ///< The first x of each block but the first.
    std::size_t size_ = 0;
};

}  // namespace dsekit::detail

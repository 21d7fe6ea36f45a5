#pragma once

#include <dsekit/space/flat_space.hpp>

#include <Eigen/Core>

#include <algorithm>
#include <cmath>
#include <functional>
#include <vector>

namespace dsekit::detail::bayes {

using Eigen::ArrayXd;
using Eigen::Index;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// Designs as a model sees them. The points must outlive it.
struct Inputs {
    std::vector<const Point*> points;
    MatrixXd values;  ///< A row for each point, and a column for each feature.

    Index size() const { return values.rows(); }
};

struct Feature {
    /// If so it lies between about -1/2 and 1/2. Otherwise it is a whole number that names a category.
    bool ordered;
    /// How much it is expected to matter before any result, where a plain ordered slot has 1.
    double relevance;
};

/// Turns designs into features. A slot gives one for each way in which it may act on a metric, and fitting
/// finds out which do.
class Encoding {
public:
    /// `sample` sets the scales of the domain's features.
    Encoding(const FlatSpace& space, std::span<const Point> sample) : describe_{space.similarity().features} {
        const auto varying = std::ranges::count_if(space.schema(), [](const Slot& s) { return !s.fixed(); });
        for (const Slot& slot : space.schema()) {
            if (!slot.fixed()) add_slot(slot, varying <= most_slots_in_detail);
        }
        slots_ = static_cast<double>(std::max<std::ptrdiff_t>(varying, 1));
        if (describe_) add_domain_features(sample);
    }

    std::span<const Feature> features() const { return features_; }
    /// The number of slots that can vary, and at least 1.
    double slots() const { return slots_; }

    /// Throws InputError if the domain's features are not finite, or change in number.
    Inputs operator()(std::vector<const Point*> points) const {
        MatrixXd values(std::ssize(points), std::ssize(features_));
        for (Index row = 0; const Point* point : points) {
            Index column = 0;
            for (const View& view : views_) {
                const double coordinate = (*point)[view.slot];
                values(row, column++) = is_active(coordinate) ? view.of(coordinate) : view.if_inactive;
            }
            for (std::size_t i = 0; const double value : described(*point))
                values(row, column++) = extents_[i++].scaled(value);
            ++row;
        }
        return {std::move(points), std::move(values)};
    }

private:
    /// Beyond this, there are too few trials to tell several views of a slot apart.
    static constexpr std::ptrdiff_t most_slots_in_detail = 64;
    static constexpr std::size_t most_levels_in_detail = 64;

    using Function = std::function<double(double coordinate)>;

    struct View {
        std::size_t slot;
        Function of;
        double if_inactive;
    };

    struct Extent {
        double low = HUGE_VAL;
        double high = -HUGE_VAL;

        void include(double value) { *this = {std::min(low, value), std::max(high, value)}; }
        double scaled(double value) const {
            return (value - (low + high) / 2) / (high > low ? high - low : std::max(std::abs(low), 1.0));
        }
    };

    void add_slot(const Slot& slot, bool in_detail) {
        if (!slot.discrete()) {
            add_ordered(slot, [&slot](double coordinate) { return slot.to_unit(coordinate); }, 1);
        } else if (!slot.ordered() || slot.levels() == 2) {
            add_categories(slot, std::identity{}, 0.3);
        } else if (!in_detail) {
            add_ordered(slot, std::identity{}, 1);
        } else {
            add_levels(slot);
        }
    }

    /// Levels act by their order, and each a little in a way of its own. Sizes and counts also act by their
    /// ratios, and in hardware by whether they are powers of two.
    void add_levels(const Slot& slot) {
        const auto number = [&slot](double level) { return slot.value(level).number().value_or(0); };
        const auto logarithm = [number](double level) { return std::log(number(level)); };
        std::vector<double> numbers(std::min(slot.levels(), most_levels_in_detail));
        for (std::size_t i = 0; i < numbers.size(); ++i)
            numbers[i] = number(std::round(slot.high() * fraction(i, numbers.size())));
        const bool by_ratio = ratios_differ_from_order(numbers);
        add_ordered(slot, std::identity{}, by_ratio ? 0.5 : 1);
        if (by_ratio) add_ordered(slot, logarithm, 0.5);
        if (numbers.size() < slot.levels()) return;
        add_categories(slot, std::identity{}, 0.03);
        if (std::ranges::all_of(numbers, is_count) && !std::ranges::all_of(numbers, is_power_of_two) &&
            std::ranges::any_of(numbers, is_power_of_two)) {
            add_categories(
                slot, [number](double level) { return is_power_of_two(number(level)) ? 1 : 0; }, 0.5);
        }
    }

    static double fraction(std::size_t i, std::size_t count) {
        return static_cast<double>(i) / static_cast<double>(count - 1);
    }

    static bool is_count(double number) { return number >= 1 && number == std::floor(number); }
    static bool is_power_of_two(double number) { return number == std::exp2(std::logb(number)); }

    /// Whether the numbers are positive and rising, and far from evenly spaced on a log scale.
    static bool ratios_differ_from_order(const std::vector<double>& numbers) {
        if (numbers.front() <= 0 || !std::ranges::is_sorted(numbers)) return false;
        const double width = std::log(numbers.back() / numbers.front());
        for (std::size_t i = 0; i < numbers.size(); ++i) {
            if (std::abs(std::log(numbers[i] / numbers.front()) / width - fraction(i, numbers.size())) > 0.1)
                return true;
        }
        return false;
    }

    /// `position` is monotonic. An inactive slot sits in the middle: its parents already set it apart.
    void add_ordered(const Slot& slot, const std::invocable<double> auto& position, double relevance) {
        const double low = position(slot.low());
        const double width = position(slot.high()) - low;
        views_.push_back({slot.index, [=](double at) { return (position(at) - low) / width - 0.5; }, 0});
        features_.push_back({true, relevance});
    }

    void add_categories(const Slot& slot, Function category, double relevance) {
        views_.push_back({slot.index, std::move(category), -1});
        features_.push_back({false, relevance});
    }

    /// Together they are expected to matter more than the slots, however many of those there are.
    void add_domain_features(std::span<const Point> sample) {
        extents_.resize(describe_(sample.front()).size());
        for (const Point& point : sample) {
            for (std::size_t i = 0; const double value : described(point)) extents_[i++].include(value);
        }
        if (extents_.empty()) return;
        for (Feature& feature : features_) feature.relevance /= 4;
        features_.insert(features_.end(), extents_.size(),
                         {true, slots_ / static_cast<double>(extents_.size())});
    }

    std::vector<double> described(const Point& point) const {
        auto values = describe_ ? describe_(point) : std::vector<double>{};
        if (values.size() != extents_.size()) {
            throw InputError{"bayes: the space gives ", extents_.size(), " features for one design and ",
                             values.size(), " for another"};
        }
        for (std::size_t i = 0; i < values.size(); ++i) {
            if (!std::isfinite(values[i]))
                throw InputError{"bayes: feature ", i + 1, " of a design is ", values[i],
                                 ", not a finite number"};
        }
        return values;
    }

    std::function<std::vector<double>(const Point&)> describe_;
    std::vector<View> views_;
    std::vector<Extent> extents_;
    std::vector<Feature> features_;
    double slots_ = 1;
};

}  // namespace dsekit::detail::bayes

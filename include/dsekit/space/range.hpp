#pragma once

#include <dsekit/space/value.hpp>
#include <dsekit/support/error.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <map>
#include <vector>

namespace dsekit {

/// Names with their positions.
using NameIndex = std::map<std::string, std::size_t, std::less<>>;

/// Gives `name` the next position. False if it has one already.
inline bool add_name(NameIndex& index, const std::string& name) {
    return index.emplace(name, index.size()).second;
}

enum class Kind { boolean, integer, ordinal, choice, real };
enum class Scale { linear, log };

/// The values that one scalar parameter can take, and their coordinates in a Point.
/// The factories throw InputError for a range that is empty or has a value twice.
class Range {
public:
    static Range boolean() { return {Kind::boolean, {false, true}}; }
    /// Values in a meaningful order, so that neighbours are alike.
    static Range ordinal(std::vector<Value> values) { return {Kind::ordinal, std::move(values)}; }
    /// Values in no order.
    static Range choice(std::vector<Value> values) { return {Kind::choice, std::move(values)}; }

    /// min, min + step, ... up to max.
    [[gnu::cold]] static Range integer(std::int64_t min, std::int64_t max, std::int64_t step = 1) {
        constexpr std::int64_t largest = std::int64_t{1} << 52;  // so that every level is an exact double
        if (min > max) throw InputError{"the minimum ", min, " is above the maximum ", max};
        if (step < 1) throw InputError{"the step must be 1 or more, not ", step};
        if (min <= -largest || max >= largest) throw InputError{"integers must lie within 2^52 of zero"};
        const std::int64_t last_level = (max - min) / step;
        Range range{Kind::integer, 0, static_cast<double>(last_level)};
        range.first_ = min;
        range.step_ = step;
        return range;
    }

    [[gnu::cold]] static Range real(double min, double max, Scale scale = Scale::linear) {
        if (!std::isfinite(max - min)) throw InputError{"the bounds ", min, " and ", max, " must be finite"};
        if (min > max) throw InputError{"the minimum ", min, " is above the maximum ", max};
        if (scale == Scale::log && min <= 0)
            throw InputError{"a log scale needs a minimum above 0, not ", min};
        if (min == max) return ordinal({min});
        Range range{Kind::real, min, max};
        range.scale_ = scale;
        return range;
    }

    Kind kind() const { return kind_; }
    Scale scale() const { return scale_; }
    bool discrete() const { return kind_ != Kind::real; }
    bool ordered() const { return kind_ != Kind::choice && kind_ != Kind::boolean; }
    /// Has one value only.
    bool fixed() const { return low_ == high_; }
    /// The number of values of a discrete range.
    std::size_t levels() const { return static_cast<std::size_t>(high_) + 1; }
    /// The least and the greatest coordinate.
    double low() const { return low_; }
    double high() const { return high_; }

    bool contains(double coordinate) const {
        return coordinate >= low_ && coordinate <= high_ &&
               (!discrete() || coordinate == static_cast<double>(static_cast<std::int64_t>(coordinate)));
    }

    /// The value at a coordinate that the range contains.
    Value value(double coordinate) const {
        if (kind_ == Kind::real) return coordinate;
        if (kind_ == Kind::integer) return first_ + step_ * static_cast<std::int64_t>(coordinate);
        return values_[static_cast<std::size_t>(coordinate)];
    }

    /// The coordinate of a value, or nothing if the range lacks it.
    std::optional<double> find(const Value& value) const {
        if (!values_.empty()) {
            const auto found = std::ranges::find(values_, value);
            if (found == values_.end()) return std::nullopt;
            return static_cast<double>(found - values_.begin());
        }
        const auto number = value.number();
        if (!number) return std::nullopt;
        const double coordinate = (*number - static_cast<double>(first_)) / static_cast<double>(step_);
        return contains(coordinate) ? std::optional{coordinate} : std::nullopt;
    }

    /// A coordinate as a fraction of the range, on its scale. Levels divide [0, 1] equally and map to the
    /// middle of their parts.
    double to_unit(double coordinate) const {
        if (discrete()) return (coordinate + 0.5) / (high_ + 1);
        if (scale_ == Scale::log) return std::log(coordinate / low_) / std::log(high_ / low_);
        return (coordinate - low_) / (high_ - low_);
    }

    /// The inverse of to_unit. Fractions outside [0, 1] give the nearer end.
    double from_unit(double unit) const {
        unit = std::clamp(unit, 0.0, 1.0);
        if (discrete())
            return std::min(static_cast<double>(static_cast<std::int64_t>(unit * (high_ + 1))), high_);
        return std::min(
            scale_ == Scale::log ? low_ * std::pow(high_ / low_, unit) : low_ + unit * (high_ - low_), high_);
    }

    double sample(Rng& rng) const { return from_unit(rng.uniform()); }

    /// Such as "one of 1, 2, 4" or "an integer from 1 to 4".
    [[gnu::cold]] std::string description() const {
        if (kind_ == Kind::boolean) return "true or false";
        if (!values_.empty()) return "one of " + listed(values_, &Value::quoted);
        return concat(discrete() ? "an integer" : "a number", " from ", value(low_).text(), " to ",
                      value(high_).text(), step_ == 1 ? "" : concat(" in steps of ", step_),
                      scale_ == Scale::log ? " on a log scale" : "");
    }

private:
    Range(Kind kind, double low, double high) : kind_{kind}, low_{low}, high_{high} {}

    [[gnu::cold]] Range(Kind kind, std::vector<Value> values)
        : kind_{kind}, low_{0}, high_{static_cast<double>(values.size()) - 1}, values_{std::move(values)} {
        if (values_.empty()) throw InputError{"there must be at least one value"};
        NameIndex texts;
        for (const Value& value : values_) {
            if (!std::isfinite(value.number().value_or(0)))
                throw InputError{value.text(), " is not a finite number"};
            if (!add_name(texts, value.text())) throw InputError{value.quoted(), " is listed twice"};
        }
    }

    Kind kind_;
    Scale scale_ = Scale::linear;
    double low_;
    double high_;
    std::int64_t first_ = 0;
    std::int64_t step_ = 1;
    std::vector<Value> values_;
};

}  // namespace dsekit

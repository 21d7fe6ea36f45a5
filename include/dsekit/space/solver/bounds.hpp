#pragma once

// Interval arithmetic on a Formula, which shows that it is false for a whole box of values at once.

#include <dsekit/space/formula.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numeric>

namespace dsekit::detail::solver {

/// A superset of the values that a formula takes.
struct Bounds {
    double low = HUGE_VAL;  ///< Above `high` if there is no ordinary value.
    double high = -HUGE_VAL;
    std::uint64_t unit = 0;  ///< If not 0, every ordinary value is a whole multiple of it.
    bool absent = false;
    bool undefined = false;

    static Bounds of(double value) {
        if (!std::isfinite(value)) return {.absent = std::isnan(value), .undefined = std::isinf(value)};
        const double size = std::max(std::abs(value), 1.0);
        return {value, value, size < 0x1p53 && is_whole(value) ? static_cast<std::uint64_t>(size) : 0};
    }

    static Bounds truth(bool can_be_false, bool can_be_true) {
        return {can_be_false ? 0.0 : 1.0, can_be_true ? 1.0 : 0.0, 1};
    }
    static Bounds anything() { return {.low = -HUGE_VAL, .high = HUGE_VAL, .undefined = true}; }

    bool empty() const { return low > high; }
    bool single() const { return low == high; }
    bool finite() const { return std::isfinite(low) && std::isfinite(high); }
    bool can_be_false() const { return !empty() && low == 0; }
    bool can_be_true() const { return !empty() && high == 1; }
    /// Whether this is one whole number, which is no multiple of `divisor`.
    bool indivisible_by(std::uint64_t divisor) const {
        return divisor > 1 && single() && std::abs(low) < 0x1p53 &&
               static_cast<std::uint64_t>(std::abs(low)) % divisor != 0;
    }
};

inline std::uint64_t common_unit(const Bounds& a, const Bounds& b) {
    if (a.unit <= 1 || b.unit <= 1) return std::min(a.unit, b.unit);
    return std::gcd(a.unit, b.unit);
}

/// For an operator that is monotonic in each operand over these bounds.
template <std::invocable<double, double> Operator>
Bounds bound_by_corners(const Bounds& a, const Bounds& b, Operator apply, std::uint64_t unit = 0) {
    const auto [low, high] =
        std::minmax({apply(a.low, b.low), apply(a.low, b.high), apply(a.high, b.low), apply(a.high, b.high)});
    return {low, high, unit};
}

inline Bounds bound_modulo(const Bounds& a, const Bounds& b) {
    if (b.low <= 0) return Bounds::anything();
    if (a.unit == 0 || b.unit == 0 || a.low < 0 || a.high >= 0x1p52) return {-b.high, 2 * b.high};
    Bounds result{0, std::min(a.high, b.high - 1), 1};
    if (const double quotient = std::floor(a.low / b.high); quotient == std::floor(a.high / b.low)) {
        result = {a.low - quotient * b.high, a.high - quotient * b.low, 1};
    }
    if (a.indivisible_by(b.unit)) result.low = std::max(result.low, 1.0);
    return result;
}

inline Bounds bound_absolute(const Bounds& a) {
    return {std::max({a.low, -a.high, 0.0}), std::max(-a.low, a.high), a.unit};
}

inline Bounds bound_power(const Bounds& a, const Bounds& b) {
    const auto power = [](double base, double exponent) { return std::pow(base, exponent); };
    const std::uint64_t unit = a.unit > 0 && b.unit > 0 && b.low >= 0 ? 1 : 0;
    if (a.low > 0 || (a.low == 0 && b.low > 0)) return bound_by_corners(a, b, power, unit);
    if (!b.single() || b.unit == 0 || b.low <= 0) return Bounds::anything();
    return bound_by_corners(b.unit % 2 == 0 ? bound_absolute(a) : a, b, power, unit);
}

inline Bounds bound_comparison(Formula::Op op, const Bounds& a, const Bounds& b) {
    // Whole numbers compare exactly. Between others, rounding may or may not be forgiven.
    const bool exact = a.unit > 0 && b.unit > 0;
    const auto clearly_below = [&](double x, double y) { return x < y && (exact || !within_rounding(x, y)); };
    const bool all_below = clearly_below(a.high, b.low);
    const bool all_above = clearly_below(b.high, a.low);
    if (op == Formula::Op::less) return Bounds::truth(!all_below, a.low < b.high);
    if (op == Formula::Op::less_equal) return Bounds::truth(a.high > b.low, !all_above);
    const bool indivisible = exact && (a.indivisible_by(b.unit) || b.indivisible_by(a.unit));
    return Bounds::truth(true, !all_below && !all_above && !indivisible);
}

/// The bounds of the result where both operands have ordinary values.
inline Bounds bound_ordinary(const Formula& node, const Bounds& a, const Bounds& b) {
    using enum Formula::Op;
    if (a.empty() || b.empty()) return {};
    if (a.single() && b.single()) return Bounds::of(apply_binary(node, a.low, b.low));
    if (node.is_comparison()) return bound_comparison(node.op, a, b);
    if (!a.finite() || !b.finite()) return Bounds::anything();
    const bool fits = a.unit < (1U << 26) && b.unit < (1U << 26);
    switch (node.op) {
        case add: return {a.low + b.low, a.high + b.high, common_unit(a, b)};
        case multiply:
            return bound_by_corners(a, b, std::multiplies{},
                                    fits ? a.unit * b.unit : std::min<std::uint64_t>(a.unit, 1) * b.unit);
        case divide:
            return b.low <= 0 && b.high >= 0 ? Bounds::anything() : bound_by_corners(a, b, std::divides{});
        case modulo: return bound_modulo(a, b);
        case power: return bound_power(a, b);
        case maximum: return {std::max(a.low, b.low), std::max(a.high, b.high), common_unit(a, b)};
        default: return {std::min(a.low, b.low), std::min(a.high, b.high), common_unit(a, b)};
    }
}

inline Bounds bound_binary(const Formula& node, const Bounds& a, const Bounds& b) {
    if (node.op == Formula::Op::value_or) {
        if (!a.absent) return a;
        return {std::min(a.low, b.low), std::max(a.high, b.high), a.empty() ? b.unit : common_unit(a, b),
                b.absent, a.undefined || b.undefined};
    }
    if (node.op == Formula::Op::logical_and) {
        Bounds result =
            Bounds::truth(a.can_be_false() || b.can_be_false(), a.can_be_true() && b.can_be_true());
        result.absent =
            (a.absent || b.absent) && (a.absent || a.can_be_true()) && (b.absent || b.can_be_true());
        return result;
    }
    Bounds result = bound_ordinary(node, a, b);
    if (!result.empty() && !result.finite()) result = Bounds::anything();
    if (a.undefined || b.undefined) {
        if (node.is_comparison()) result = Bounds::truth(true, result.can_be_true());
        result.undefined = !node.is_comparison();
    }
    result.absent = a.absent || b.absent;
    return result;
}

inline Bounds bound_rising(const Formula& node, const Bounds& a) {
    const double low = node.rising(a.low);
    const double high = node.rising(a.high);
    // These functions are undefined only below some point, or by overflow.
    if (a.finite() && (std::isnan(high) || high == -HUGE_VAL)) return Bounds::of(Formula::undefined);
    if (!std::isfinite(high)) return Bounds::anything();
    return std::isfinite(low) ? Bounds{low, high} : Bounds{.low = -HUGE_VAL, .high = high, .undefined = true};
}

inline Bounds bound_unary(const Formula& node, const Bounds& a) {
    if (a.empty()) return a;
    Bounds result{-a.high, -a.low, a.unit};
    if (node.op == Formula::Op::logical_not) result = Bounds::truth(a.can_be_true(), a.can_be_false());
    if (node.op == Formula::Op::absolute) result = bound_absolute(a);
    if (node.op == Formula::Op::rising)
        result = a.single() ? Bounds::of(apply_unary(node, a.low)) : bound_rising(node, a);
    result.absent = a.absent;
    result.undefined = result.undefined || a.undefined;
    return result;
}

/// The bounds of `formula`, given `bounds_of(variable)`. They are exact where every variable has one value.
template <std::invocable<std::size_t> BoundsOf>
Bounds bound(const Formula& formula, const BoundsOf& bounds_of) {
    const auto bounds_at = [&](const Formula& node) -> Bounds {
        if (node.op == Formula::Op::variable) return bounds_of(node.variable);
        return node.op == Formula::Op::constant ? Bounds::of(node.constant) : bound(node, bounds_of);
    };
    if (formula.operands.empty()) return bounds_at(formula);
    Bounds result = bounds_at(formula.operands[0]);
    if (formula.operands.size() == 1) return bound_unary(formula, result);
    for (std::size_t i = 1; i < formula.operands.size(); ++i)
        result = bound_binary(formula, result, bounds_at(formula.operands[i]));
    return result;
}

}  // namespace dsekit::detail::solver

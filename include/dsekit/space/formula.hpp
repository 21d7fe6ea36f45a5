#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <string_view>
#include <utility>
#include <vector>

namespace dsekit {

namespace detail {

/// Sorted, with each once.
inline std::vector<std::size_t> without_repeats(std::vector<std::size_t> indices) {
    std::ranges::sort(indices);
    indices.erase(std::ranges::unique(indices).begin(), indices.end());
    return indices;
}

}  // namespace detail

/// A calculation on numbered variables, kept as a tree so that it can be reasoned about as well as run.
///
/// Every value is a double. False and true are 0 and 1, and a name stands for its text_code. Two values are
/// special, and arithmetic passes both on: `absent`, of a parameter that does not apply, and `undefined`, of
/// a division by zero or the like. A comparison with the first is absent too, and with the second is false.
struct Formula {
    enum class Op : std::uint8_t {
        constant,
        variable,
        // With one operand.
        negate,
        absolute,
        rising,
        logical_not,
        // With two or more, folded from the left.
        add,
        multiply,
        divide,
        modulo,
        power,
        minimum,
        maximum,
        value_or,
        less,
        less_equal,
        equal,
        logical_and,
    };

    static constexpr double absent = std::numeric_limits<double>::quiet_NaN();
    static constexpr double undefined = std::numeric_limits<double>::infinity();

    Op op = Op::constant;
    std::vector<Formula> operands{};
    double constant = 0;
    std::size_t variable = 0;
    double (*rising)(double) = nullptr;  ///< A function that never falls, such as log2 or floor.

    static Formula of(Op op, Formula operand) {
        if (op == Op::logical_not && operand.op == op) return std::move(operand.operands[0]);
        Formula formula{op};
        formula.operands.push_back(std::move(operand));
        return formula;
    }

    /// Extends `left` if it has the same operator, so that a long sum is one node.
    static Formula of(Op op, Formula left, Formula right) {
        Formula formula = left.op == op ? std::move(left) : of(op, std::move(left));
        formula.operands.push_back(std::move(right));
        return formula;
    }

    bool is_comparison() const { return op == Op::less || op == Op::less_equal || op == Op::equal; }

    /// Calls `visit` on this node and on every one below it.
    template <std::invocable<const Formula&> Visit>
    void for_each_node(const Visit& visit) const {
        visit(*this);
        for (const Formula& operand : operands) operand.for_each_node(visit);
    }

    /// Those that it reads, rising and without repeats.
    std::vector<std::size_t> variables() const {
        std::vector<std::size_t> read;
        for_each_node([&](const Formula& node) {
            if (node.op == Op::variable) read.push_back(node.variable);
        });
        return detail::without_repeats(std::move(read));
    }
};

/// The number that stands for a name in a Formula: 52 bits of its FNV-1a hash, far above any measured
/// quantity.
inline double text_code(std::string_view text) {
    std::uint64_t hash = 0xCBF29CE484222325;
    for (const char letter : text) hash = (hash ^ static_cast<unsigned char>(letter)) * 0x100000001B3;
    return std::bit_cast<double>((std::uint64_t{0x7E0} << 52) | ((hash ^ (hash >> 52)) & 0xFFFFFFFFFFFFF));
}

namespace detail {

inline bool is_whole(double number) {
    return std::abs(number) >= 0x1p52 || number == static_cast<double>(static_cast<std::int64_t>(number));
}

/// Whether `a` and `b` differ by no more than decimal fractions do through rounding, as 0.1 * 3 and 0.3.
inline bool within_rounding(double a, double b) {
    return std::abs(a - b) <= 1e-14 * std::min(std::abs(a), std::abs(b));
}

inline bool counts_as_equal(double a, double b) {
    return a == b || (within_rounding(a, b) && !(is_whole(a) && is_whole(b)));
}

/// With the sign of the divisor, as in Python.
inline double floored_remainder(double a, double b) {
    if (a >= 0 && a < 0x1p52 && b >= 1 && b < 0x1p52 && is_whole(a) && is_whole(b)) {
        return static_cast<double>(static_cast<std::uint64_t>(a) % static_cast<std::uint64_t>(b));
    }
    const double quotient = a / b;
    if (!is_whole(b) && counts_as_equal(quotient, std::round(quotient)))
        return b == 0 ? Formula::undefined : 0;
    return a - b * std::floor(quotient);
}

inline double apply_unary(const Formula& node, double operand) {
    if (!std::isfinite(operand)) return operand;
    if (node.op == Formula::Op::negate) return -operand;
    if (node.op == Formula::Op::absolute) return std::abs(operand);
    if (node.op == Formula::Op::logical_not) return 1 - operand;
    const double result = node.rising(operand);
    return std::isfinite(result) ? result : Formula::undefined;
}

inline double apply_to_finite(Formula::Op op, double a, double b) {
    using enum Formula::Op;
    switch (op) {
        case add: return a + b;
        case multiply: return a * b;
        case divide: return a / b;
        case modulo: return floored_remainder(a, b);
        case power: return std::pow(a, b);
        case maximum: return std::max(a, b);
        case less: return a < b && !counts_as_equal(a, b) ? 1 : 0;
        case less_equal: return a < b || counts_as_equal(a, b) ? 1 : 0;
        case equal: return counts_as_equal(a, b) ? 1 : 0;
        case value_or: return a;
        default: return std::min(a, b);
    }
}

inline double apply_binary(const Formula& node, double a, double b) {
    if (std::isfinite(a) && std::isfinite(b)) {
        const double result = apply_to_finite(node.op, a, b);
        return std::isfinite(result) ? result : Formula::undefined;
    }
    if (node.op == Formula::Op::value_or) return std::isnan(a) ? b : a;
    if (node.op == Formula::Op::logical_and && (a == 0 || b == 0)) return 0;
    if (std::isnan(a) || std::isnan(b)) return Formula::absent;
    return node.is_comparison() ? 0 : Formula::undefined;
}

}  // namespace detail

/// The value of `formula`, given `value_of(variable)`.
template <std::invocable<std::size_t> ValueOf>
double calculate(const Formula& formula, const ValueOf& value_of) {
    const auto value_at = [&](const Formula& node) -> double {
        if (node.op == Formula::Op::variable) return value_of(node.variable);
        return node.op == Formula::Op::constant ? node.constant : calculate(node, value_of);
    };
    if (formula.operands.empty()) return value_at(formula);
    double value = value_at(formula.operands[0]);
    if (formula.operands.size() == 1) return detail::apply_unary(formula, value);
    for (std::size_t i = 1; i < formula.operands.size(); ++i) {
        value = detail::apply_binary(formula, value, value_at(formula.operands[i]));
    }
    return value;
}

}  // namespace dsekit

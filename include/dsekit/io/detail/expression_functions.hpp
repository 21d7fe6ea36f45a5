#pragma once

#include <dsekit/space/formula.hpp>

#include <array>
#include <cmath>
#include <string_view>

namespace dsekit::detail {

struct ExpressionFunction {
    std::string_view name;
    Formula::Op op;
    double (*rising)(double) = nullptr;

    /// The others take two or more arguments.
    bool is_unary() const { return op == Formula::Op::rising || op == Formula::Op::absolute; }
};

/// `number`, or the whole number that it misses only through rounding, so that floor(0.3 / 0.1) is 3.
inline double snapped_to_whole(double number) {
    return within_rounding(number, std::round(number)) ? std::round(number) : number;
}

inline double tolerant_floor(double number) { return std::floor(snapped_to_whole(number)); }

inline constexpr std::array<ExpressionFunction, 12> expression_functions{{
    {"min", Formula::Op::minimum},
    {"max", Formula::Op::maximum},
    {"abs", Formula::Op::absolute},
    {"value_or", Formula::Op::value_or},
    {"floor", Formula::Op::rising, tolerant_floor},
    {"ceil", Formula::Op::rising, [](double x) { return std::ceil(snapped_to_whole(x)); }},
    {"round", Formula::Op::rising, [](double x) { return std::round(x); }},
    {"sqrt", Formula::Op::rising, [](double x) { return std::sqrt(x); }},
    {"exp", Formula::Op::rising, [](double x) { return std::exp(x); }},
    {"log", Formula::Op::rising, [](double x) { return std::log(x); }},
    {"log2", Formula::Op::rising, [](double x) { return std::log2(x); }},
    {"log10", Formula::Op::rising, [](double x) { return std::log10(x); }},
}};

}  // namespace dsekit::detail

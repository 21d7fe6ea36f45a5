#pragma once

#include <dsekit/support/text.hpp>

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <variant>

namespace dsekit {

/// A parameter's value as a user writes it: a truth value, a number or a name.
class Value {
public:
    using Variant = std::variant<bool, std::int64_t, double, std::string>;

    template <std::same_as<bool> Bool>
    Value(Bool truth) : variant_{truth} {}
    template <Number T>
    Value(T number)
        : variant_{static_cast<std::conditional_t<std::integral<T>, std::int64_t, double>>(number)} {}
    Value(std::string name) : variant_{std::move(name)} {}
    Value(std::string_view name) : variant_{std::string{name}} {}
    Value(const char* name) : variant_{std::string{name}} {}

    const Variant& variant() const { return variant_; }

    /// Nothing for a name; 0 or 1 for a truth value.
    std::optional<double> number() const {
        if (const auto* whole = std::get_if<std::int64_t>(&variant_)) return static_cast<double>(*whole);
        if (const auto* real = std::get_if<double>(&variant_)) return *real;
        if (const auto* truth = std::get_if<bool>(&variant_)) return *truth ? 1 : 0;
        return std::nullopt;
    }

    /// Names come back without quotes, and numbers in their shortest exact form.
    std::string text() const {
        if (const auto* name = std::get_if<std::string>(&variant_)) return *name;
        if (const auto* whole = std::get_if<std::int64_t>(&variant_)) return concat(*whole);
        if (const auto* real = std::get_if<double>(&variant_)) return concat(*real);
        return std::get<bool>(variant_) ? "true" : "false";
    }

    /// For messages: like text(), with a name in quotes.
    std::string quoted() const { return number() ? text() : concat('\'', text(), '\''); }

    /// 8 equals 8.0, and true equals 1.
    friend bool operator==(const Value& a, const Value& b) {
        return a.variant_.index() == b.variant_.index() ? a.variant_ == b.variant_ : a.number() == b.number();
    }

private:
    Variant variant_;
};

}  // namespace dsekit

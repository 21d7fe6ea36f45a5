#pragma once

// The kinds of scalar parameter, as they bind to C++ members.

#include <dsekit/space/encoder.hpp>

#include <concepts>
#include <initializer_list>
#include <span>
#include <type_traits>
#include <utility>

namespace dsekit {

using Coordinates = std::span<const double>;

/// A kind of parameter that a C++ object of type Member can hold. `decode` gets exactly the kind's slots, and
/// leaves the object alone where they are inactive.
template <class K, class Member>
concept KindOf =
    requires(const K& kind, Member& member, Encoder& encoder, std::size_t first_slot, Coordinates slots) {
        { kind.describe(std::type_identity<Member>{}) } -> std::same_as<Parameter>;
        { kind.width() } -> std::same_as<std::size_t>;
        kind.encode(std::as_const(member), encoder, first_slot);
        kind.decode(slots, member);
    };

namespace detail {

template <Number Member, Number T>
void require_fits(T value) {
    if constexpr (std::integral<Member>) {
        if (!std::in_range<Member>(value)) throw InputError{value, " does not fit in the member's type"};
    }
}

/// A number goes into any arithmetic type that keeps its fraction; anything else only into its own type.
template <class Member, class T>
concept Holds = std::same_as<Member, T> ||
                (Number<Member> && Number<T> && (std::integral<T> || std::floating_point<Member>));

}  // namespace detail

/// A bool, an ordinal or a choice: a list of C++ values, each with the Value that stands for it in files.
template <std::equality_comparable T>
struct LevelsKind {
    Kind kind;
    std::vector<Value> names{};
    std::vector<T> levels{};

    static std::size_t width() { return 1; }

    template <detail::Holds<T> Member>
    Parameter describe(std::type_identity<Member>) const {
        if constexpr (Number<T>) std::ranges::for_each(levels, detail::require_fits<Member, T>);
        if (kind == Kind::boolean) return Parameter::scalar("", Range::boolean());
        return Parameter::scalar("", kind == Kind::ordinal ? Range::ordinal(names) : Range::choice(names));
    }

    template <detail::Holds<T> Member>
    void encode(const Member& member, Encoder& encoder, std::size_t slot) const {
        for (std::size_t level = 0; level < levels.size(); ++level) {
            if (static_cast<Member>(levels[level]) != member) continue;
            encoder.put(slot, names[level]);
            return;
        }
        if constexpr (std::constructible_from<Value, Member>) {
            encoder.put(slot, member);
        } else {
            encoder.put(slot, "a value with no name");
        }
    }

    template <detail::Holds<T> Member>
    void decode(Coordinates slots, Member& member) const {
        if (is_active(slots[0])) member = static_cast<Member>(levels[static_cast<std::size_t>(slots[0])]);
    }
};

/// An integer or a real range.
template <Number T>
struct IntervalKind {
    T min;
    T max;
    std::int64_t step = 1;
    Scale scale = Scale::linear;

    static std::size_t width() { return 1; }

    template <detail::Holds<T> Member>
    Parameter describe(std::type_identity<Member>) const {
        if constexpr (std::integral<T>) {
            detail::require_fits<Member>(min);
            detail::require_fits<Member>(max);
            return Parameter::scalar("", Range::integer(min, max, step));
        } else {
            return Parameter::scalar("", Range::real(min, max, scale));
        }
    }

    template <detail::Holds<T> Member>
    void encode(const Member& member, Encoder& encoder, std::size_t slot) const {
        // A float can round a bound to just outside the range.
        const bool inside = static_cast<Member>(min) <= member && member <= static_cast<Member>(max);
        encoder.put(slot, inside && std::floating_point<T>
                              ? Value{std::clamp(static_cast<T>(member), min, max)}
                              : member);
    }

    template <detail::Holds<T> Member>
    void decode(Coordinates slots, Member& member) const {
        if (!is_active(slots[0])) return;
        const auto coordinate = static_cast<T>(slots[0]);
        const bool is_level = std::integral<T> || min == max;
        member = static_cast<Member>(is_level ? min + static_cast<T>(step) * coordinate : coordinate);
    }
};

/// A C++ value, such as an enumerator, with its name in files and messages.
template <std::equality_comparable T>
struct Named {
    std::string name;
    T value;
};

namespace detail {

template <std::convertible_to<Value> T>
auto levels_of(Kind kind, const std::vector<T>& values) {
    using Level = std::conditional_t<std::is_arithmetic_v<T>, T, std::string>;
    return LevelsKind<Level>{kind, {values.begin(), values.end()}, {values.begin(), values.end()}};
}

template <std::equality_comparable T>
LevelsKind<T> levels_of(Kind kind, const std::vector<Named<T>>& values) {
    LevelsKind<T> levels{kind};
    for (const auto& [name, value] : values) {
        levels.names.emplace_back(name);
        levels.levels.push_back(value);
    }
    return levels;
}

}  // namespace detail

inline LevelsKind<bool> boolean() { return {Kind::boolean, {false, true}, {false, true}}; }

/// min, min + step, ... up to max.
inline IntervalKind<std::int64_t> integer(std::int64_t min, std::int64_t max, std::int64_t step = 1) {
    return {min, max, step};
}

inline IntervalKind<double> real(double min, double max, Scale scale = Scale::linear) {
    return {min, max, 1, scale};
}

/// Values in a meaningful order: `ordinal({1, 2, 4})`, or `ordinal<Size>({{"small", Size::small}, ...})`.
template <std::convertible_to<Value> T>
auto ordinal(const std::vector<T>& values) {
    return detail::levels_of(Kind::ordinal, values);
}
template <std::convertible_to<Value> T>
auto ordinal(std::initializer_list<T> values) {
    return ordinal(std::vector<T>{values});
}
template <std::equality_comparable T>
LevelsKind<T> ordinal(std::initializer_list<Named<T>> values) {
    return detail::levels_of(Kind::ordinal, std::vector<Named<T>>{values});
}

/// Values in no order: `choice({"lru", "fifo"})`, or `choice<Policy>({{"lru", Policy::lru}, ...})`.
template <std::convertible_to<Value> T>
auto choice(const std::vector<T>& values) {
    return detail::levels_of(Kind::choice, values);
}
template <std::convertible_to<Value> T>
auto choice(std::initializer_list<T> values) {
    return choice(std::vector<T>{values});
}
template <std::equality_comparable T>
LevelsKind<T> choice(std::initializer_list<Named<T>> values) {
    return detail::levels_of(Kind::choice, std::vector<Named<T>>{values});
}

}  // namespace dsekit

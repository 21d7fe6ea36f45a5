#pragma once

#include <array>
#include <charconv>
#include <concepts>
#include <functional>
#include <ranges>
#include <string>
#include <string_view>
#include <type_traits>

namespace dsekit {

template <class T>
concept Number = std::is_arithmetic_v<T> && !std::same_as<T, bool> && !std::same_as<T, char>;

/// A piece of a message: text, a character or a number.
template <class T>
concept Printable = Number<T> || std::same_as<T, char> || std::convertible_to<const T&, std::string_view>;

/// Appends `piece`. A number takes the shortest form that reads back exactly, in any locale.
template <Printable T>
void append(std::string& text, const T& piece) {
    if constexpr (Number<T>) {
        std::array<char, 48> digits{};
        text.append(digits.data(), std::to_chars(digits.data(), digits.data() + digits.size(), piece).ptr);
    } else {
        text += piece;
    }
}

template <Printable... Pieces>
std::string concat(const Pieces&... pieces) {
    std::string text;
    (append(text, pieces), ...);
    return text;
}

/// `number` to a few significant digits, for people to read.
inline std::string rounded(double number, int digits = 4) {
    std::array<char, 48> text{};
    return {text.data(),
            std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::general, digits)
                .ptr};
}

/// The items as "a, b, c", cut short after `most` of them.
template <std::ranges::input_range Items, class Projection = std::identity>
    requires std::invocable<Projection&, std::ranges::range_reference_t<const Items>>
std::string listed(const Items& items, Projection text_of = {}, std::size_t most = 16) {
    std::string text;
    std::size_t count = 0;
    for (const auto& item : items) {
        if (count > 0) text += ", ";
        if (count++ == most) return text + "...";
        append(text, std::invoke(text_of, item));
    }
    return text;
}

}  // namespace dsekit

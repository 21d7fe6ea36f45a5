#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <concepts>
#include <functional>
#include <initializer_list>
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

namespace detail {

/// Refers to one piece of a message, so that joining pieces is compiled once, not for each mix of types.
class TextPiece {
public:
    template <Printable T>
    TextPiece(const T& piece) {
        if constexpr (std::is_arithmetic_v<T>) {
            address_ = &piece;
            append_ = [](std::string& text, const void* address) {
                append(text, *static_cast<const T*>(address));
            };
        } else {
            text_ = piece;
        }
    }

    [[gnu::noinline]] static std::string join(std::initializer_list<TextPiece> pieces) {
        std::string text;
        for (const TextPiece& piece : pieces) {
            if (piece.append_) piece.append_(text, piece.address_);
            text += piece.text_;
        }
        return text;
    }

private:
    std::string_view text_;
    const void* address_ = nullptr;
    void (*append_)(std::string&, const void*) = nullptr;
};

}  // namespace detail

template <Printable... Pieces>
std::string concat(const Pieces&... pieces) {
    return detail::TextPiece::join({pieces...});
}

/// `text` without any of the `padding` characters at its ends.
constexpr std::string_view trimmed(std::string_view text, std::string_view padding = " \t\r\n") {
    const std::size_t first = text.find_first_not_of(padding);
    return first == std::string_view::npos ? ""
                                           : text.substr(first, text.find_last_not_of(padding) + 1 - first);
}

/// `number` to a few significant digits, for people to read.
inline std::string rounded(double number, int digits = 4) {
    std::array<char, 48> text{};
    return {text.data(),
            std::to_chars(text.data(), text.data() + text.size(), number, std::chars_format::general, digits)
                .ptr};
}

/// A share such as 0.61 as "61%".
inline std::string percent(double share) { return concat(std::lround(100 * share), '%'); }

/// The items as "a, b, c", cut short after `most` of them.
template <std::ranges::input_range Items, class Projection = std::identity>
    requires std::invocable<Projection&, std::ranges::range_reference_t<const Items>>
[[gnu::cold]] std::string listed(const Items& items, Projection text_of = {}, std::size_t most = 16) {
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

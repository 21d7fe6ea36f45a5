#pragma once

#include <dsekit/support/text.hpp>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>
#include <vector>

namespace dsekit {

/// Something the caller supplied is wrong. The message names what, and what is allowed.
class InputError : public std::invalid_argument {
public:
    template <Printable... Pieces>
    explicit InputError(const Pieces&... pieces) : InputError{std::in_place, {pieces...}} {}

private:
    [[gnu::noinline]] InputError(std::in_place_t, std::initializer_list<detail::TextPiece> pieces)
        : std::invalid_argument{shortened(detail::TextPiece::join(pieces))} {}

    /// A message may quote input of any length. Its ends have the place and the cause.
    static std::string shortened(std::string message) {
        constexpr std::size_t kept = 1000;
        if (message.size() <= 4 * kept) return message;
        const auto between_characters = [&](std::size_t place) {
            while (place < message.size() && (message[place] & 0xC0) == 0x80) ++place;
            return place;
        };
        return message.substr(0, between_characters(kept)) + " [...] " +
               message.substr(between_characters(message.size() - kept));
    }
};

/// Throws InputError unless `low <= value <= high`. `high` may be infinite.
inline void require_between(std::string_view what, double value, double low, double high) {
    if (value >= low && value <= high) return;
    const std::string allowed =
        std::isinf(high) ? concat(low, " or more") : concat("from ", low, " to ", high);
    throw InputError{what, " must be ", allowed, ", not ", value};
}

/// Runs `action`, and puts "`where`: " before the message of any InputError that it throws.
template <std::invocable Action>
decltype(auto) within(std::string_view where, Action&& action) {
    try {
        return std::forward<Action>(action)();
    } catch (const InputError& error) {
        throw InputError{where, ": ", error.what()};
    }
}

namespace detail {

/// Levenshtein distance, ignoring the case of ASCII letters.
inline std::size_t edit_distance(std::string_view a, std::string_view b) {
    const auto lower = [](char c) { return std::tolower(static_cast<unsigned char>(c)); };
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const char letter : a) {
        std::size_t diagonal = row[0]++;
        for (std::size_t j = 0; j < b.size(); ++j) {
            const std::size_t replaced = diagonal + (lower(letter) == lower(b[j]) ? 0 : 1);
            diagonal = std::exchange(row[j + 1], std::min({replaced, row[j] + 1, row[j + 1] + 1}));
        }
    }
    return row.back();
}

[[gnu::cold]] inline InputError unknown_among(std::string_view what, std::string_view name,
                                              const std::vector<std::string>& known) {
    const std::string* nearest = nullptr;
    std::size_t least = 2 + name.size() / 4;
    for (const std::string& candidate : known) {
        if (name.size() > 200) break;  // comparing takes time with the square of the length
        if (const auto distance = edit_distance(name, candidate); distance < least) {
            least = distance;
            nearest = &candidate;
        }
    }
    if (nearest) return InputError{"unknown ", what, " '", name, "'; did you mean '", *nearest, "'?"};
    return InputError{"unknown ",   what,  " '",
                      name,         "'; ", known.empty() ? "there are none" : "expected one of ",
                      listed(known)};
}

}  // namespace detail

/// The error for a `name` that is none of the `known` ones. It suggests the nearest, or lists them.
template <std::ranges::forward_range Items, class Projection = std::identity>
    requires std::invocable<Projection&, std::ranges::range_reference_t<const Items>>
[[gnu::cold]] InputError unknown(std::string_view what, std::string_view name, const Items& known,
                                 Projection name_of = {}) {
    std::vector<std::string> names(static_cast<std::size_t>(std::ranges::distance(known)));
    auto next = names.begin();
    for (const auto& item : known) *next++ = std::invoke(name_of, item);
    return detail::unknown_among(what, name, names);
}

}  // namespace dsekit

#pragma once

// A property takes any bytes. It may throw InputError, which means that they were refused; any other
// exception is a fault. libFuzzer drives the properties (main.cpp), and so do the tests (mutations.hpp).

#include <dsekit/support/error.hpp>

#include <source_location>
#include <stdexcept>
#include <string>
#include <string_view>

namespace fuzz {

using Property = void (*)(std::string_view bytes);

[[noreturn]] inline void fail(std::string_view what, const std::source_location& place) {
    throw std::logic_error{dsekit::concat(place.file_name(), ':', place.line(), ": ", what)};
}

inline void expect(bool holds, std::string_view what,
                   const std::source_location& place = std::source_location::current()) {
    if (!holds) fail(dsekit::concat("it does not hold that ", what), place);
}

/// Runs `action` on something that must not be refused, such as what dsekit itself wrote.
template <std::invocable Action>
decltype(auto) accepted(Action action, const std::source_location& place = std::source_location::current()) {
    try {
        return action();
    } catch (const dsekit::InputError& error) {
        fail(dsekit::concat("refused: ", error.what()), place);
    }
}

/// Whether the bytes were accepted.
inline bool check(Property property, std::string_view bytes) {
    try {
        property(bytes);
        return true;
    } catch (const dsekit::InputError& error) {
        expect(*error.what() != '\0' && std::string_view{error.what()}.size() <= 4000, "a refusal is brief");
        return false;
    }
}

/// `text` as Windows saves it, with a byte-order mark and CRLF. Text that has either is left alone.
inline std::string saved_on_windows(std::string_view text) {
    if (text.starts_with('\xEF') || text.find('\r') != std::string_view::npos) return std::string{text};
    std::string saved = "\xEF\xBB\xBF";
    for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
    return saved;
}

}  // namespace fuzz

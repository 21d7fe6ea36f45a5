#pragma once

#include <dsekit/llm/url.hpp>
#include <dsekit/support/secrets.hpp>

#include <cstdlib>

namespace dsekit::llm {

namespace detail {

/// Empty if it is not set.
inline std::string_view environment_value(const std::string& variable) {
    const char* value = std::getenv(variable.c_str());  // NOLINT(concurrency-mt-unsafe): dsekit sets none
    return trimmed(value ? value : "");
}

}  // namespace detail

/// A secret, and the means to take it out of what a server says. It may be empty.
class Key {
public:
    Key() = default;

    /// Also keeps `variable` from the programs that a search starts. Throws InputError if it holds no key.
    static Key from_environment(const std::string& variable) {
        Key key;
        key.text_ = detail::environment_value(variable);
        if (key.text_.empty() && !looks_like_a_name(variable))
            throw InputError{
                "no environment variable has the name given for the key; give its name, not the key"};
        if (key.text_.empty()) throw InputError{"the environment variable ", variable, " holds no key"};
        if (!detail::is_visible_ascii(key.text_))
            throw InputError{"the key in ", variable, " has a space or a character that no key has"};
        declare_secret(variable);
        return key;
    }

    bool empty() const { return text_.empty(); }
    /// For the request's header alone.
    const std::string& reveal() const { return text_; }

    /// For a model's reply. A short stand-in for a key, such as "none", is an ordinary word there and stays.
    std::string removed_from_reply(std::string text) const {
        if (text_.size() < telling_length) return text;
        for (std::size_t place = 0; (place = text.find(text_, place)) != std::string::npos;
             place += mask.size())
            text.replace(place, text_.size(), mask);
        return text;
    }

    /// For an error. Providers quote a key whole, cut short, or starred in the middle.
    std::string removed_from_error(std::string_view text) const {
        std::string clean;
        while (!text.empty()) {
            const std::size_t length = quoted_length(text);
            clean += length > 0 ? mask : text.substr(0, 1);
            text.remove_prefix(std::max<std::size_t>(length, 1));
        }
        return clean;
    }

private:
    static constexpr std::string_view mask = "[key]";
    /// The shortest piece of a key that is not likely to be there by chance.
    static constexpr std::size_t telling_length = 8;

    static bool looks_like_a_name(std::string_view text) {
        constexpr std::size_t shortest_key = 24;
        return text.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") == std::string_view::npos &&
               (text.size() < shortest_key || text.find('_') != std::string_view::npos);
    }

    /// How much of the start of `text` quotes the key.
    std::size_t quoted_length(std::string_view text) const {
        if (text_.empty()) return 0;
        const std::string_view word = text.substr(0, text.find_first_of(" \t\r\n\"',"));
        if (word.find("***") != std::string_view::npos) return word.size();
        std::size_t length = 0;
        while (length < text.size() && text_.find(text.substr(0, length + 1)) != std::string::npos) ++length;
        return length >= std::min(telling_length, text_.size()) ? length : 0;
    }

    std::string text_;
};

}  // namespace dsekit::llm

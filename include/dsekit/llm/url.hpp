#pragma once

// The few parts of a URL that reaching a server takes. (Boost.URL would add a compiled library.)

#include <dsekit/io/detail/csv_numbers.hpp>
#include <dsekit/support/error.hpp>

#include <arpa/inet.h>

#include <cstdint>
#include <optional>

namespace dsekit::llm {

namespace detail {

using dsekit::detail::plain_number;

inline std::string lowered(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) letter = static_cast<char>(std::tolower(static_cast<unsigned char>(letter)));
    return lower;
}

/// Removes from `text`, and returns, all that follows the first `mark`.
inline std::string_view cut_after(std::string_view& text, char mark) {
    const std::size_t place = text.find(mark);
    const std::string_view rest = place == std::string_view::npos ? "" : text.substr(place + 1);
    text = text.substr(0, place);
    return rest;
}

inline bool is_visible_ascii(std::string_view text) {
    return std::ranges::all_of(text, [](char letter) { return letter > ' ' && letter <= '~'; });
}

inline std::optional<std::uint32_t> ipv4_address(const std::string& host) {
    in_addr address{};
    return ::inet_pton(AF_INET, host.c_str(), &address) == 1 ? std::optional{ntohl(address.s_addr)}
                                                             : std::nullopt;
}

}  // namespace detail

struct Url {
    bool secure = false;
    std::string credentials{};  ///< "user:password", still percent-encoded.
    std::string host{};         ///< In lower case; an IPv6 address has no brackets.
    std::uint16_t port = 0;
    std::string path{};  ///< With no slash at its end.
    std::string query{};

    /// Throws InputError, which does not quote `text`, as that may hold a password.
    static Url parse(std::string_view text) {
        text = trimmed(text);
        const std::string scheme = detail::lowered(text.substr(0, text.find("://")));
        if (scheme.size() == text.size() || (scheme != "http" && scheme != "https"))
            throw InputError{"a URL must start with http:// or https://"};
        if (!detail::is_visible_ascii(text)) throw InputError{"a URL must be ASCII, without spaces"};
        text.remove_prefix(scheme.size() + 3);
        detail::cut_after(text, '#');

        Url url{.secure = scheme == "https", .query = std::string{detail::cut_after(text, '?')}};
        url.path = concat('/', detail::cut_after(text, '/'));
        url.path.erase(url.path.find_last_not_of('/') + 1);
        if (const std::size_t at = text.rfind('@'); at != std::string_view::npos) {
            url.credentials = text.substr(0, at);
            text.remove_prefix(at + 1);
        }
        url.read_host_and_port(text);
        return url;
    }

    bool is_address() const { return host.find(':') != std::string::npos || detail::ipv4_address(host); }
    /// Whether it names this machine.
    bool is_local() const {
        const auto address = detail::ipv4_address(host);
        return host == "localhost" || host == "::1" || (address && (*address >> 24 == 127 || *address == 0));
    }

    std::string host_and_port() const { return concat(bracketed_host(), ':', port); }
    /// As the Host header has it.
    std::string authority() const { return port == usual_port() ? bracketed_host() : host_and_port(); }
    std::string origin() const { return concat(secure ? "https://" : "http://", authority()); }
    std::string target() const { return concat(path, query.empty() ? "" : "?", query); }

private:
    std::uint16_t usual_port() const { return secure ? 443 : 80; }
    std::string bracketed_host() const {
        return host.find(':') == std::string::npos ? host : concat('[', host, ']');
    }

    void read_host_and_port(std::string_view text) {
        port = usual_port();
        if (const std::size_t colon = text.rfind(':');
            colon != std::string_view::npos && text.back() != ']') {
            port = detail::plain_number<std::uint16_t>(text.substr(colon + 1)).value_or(0);
            text = text.substr(0, colon);
        }
        if (port == 0) throw InputError{"a URL's port must be from 1 to 65535"};
        if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
        if (text.empty()) throw InputError{"a URL needs a host"};
        host = detail::lowered(text);
    }
};

}  // namespace dsekit::llm

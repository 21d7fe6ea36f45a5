#pragma once

// Which proxy serves a URL, by the conventions of curl.

#include <dsekit/llm/key.hpp>

#include <boost/archive/iterators/base64_from_binary.hpp>
#include <boost/archive/iterators/transform_width.hpp>

namespace dsekit::llm {

namespace detail {

/// The value of the first of these variables that has one.
inline std::string_view first_value(std::initializer_list<const char*> variables) {
    for (const char* variable : variables) {
        if (const std::string_view value = environment_value(variable); !value.empty()) return value;
    }
    return {};
}

/// `entry` is *, a domain with its subdomains, a host with its port, or an IPv4 network such as 10.0.0.0/8.
inline bool exempts(std::string_view entry, const Url& url) {
    if (const auto bits = plain_number<unsigned>(cut_after(entry, '/'))) {
        const auto network = ipv4_address(std::string{entry});
        const auto address = ipv4_address(url.host);
        return network && address && *bits <= 32 && std::uint64_t{*network ^ *address} >> (32 - *bits) == 0;
    }
    if (entry == "*" || entry == url.host_and_port()) return true;
    entry.remove_prefix(std::min(entry.find_first_not_of("*."), entry.size()));
    return !entry.empty() && concat('.', url.host).ends_with(concat('.', entry));
}

inline std::string percent_decoded(std::string_view text) {
    std::string plain;
    for (std::size_t i = 0; i < text.size(); ++i) {
        unsigned code = 0;
        const char* digits = text.data() + i + 1;
        const bool escaped = text[i] == '%' && i + 2 < text.size() &&
                             std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
        plain += escaped ? static_cast<char>(code) : text[i];
        if (escaped) i += 2;
    }
    return plain;
}

}  // namespace detail

/// The scheme may be left out. Throws InputError.
inline Url parse_proxy(std::string_view text) {
    const bool has_scheme = text.find("://") != std::string_view::npos;
    if (has_scheme && !detail::lowered(text).starts_with("http://"))
        throw InputError{"the proxy's URL must start with http://; or list the server in no_proxy"};
    return within("the proxy", [&] { return Url::parse(concat(has_scheme ? "" : "http://", text)); });
}

/// From https_proxy or http_proxy, all_proxy and no_proxy. This machine is always reached directly.
inline std::optional<Url> proxy_from_environment(const Url& url) {
    if (url.is_local()) return std::nullopt;
    const std::string exempt = detail::lowered(detail::first_value({"no_proxy", "NO_PROXY"}));
    for (const auto entry : std::views::split(exempt, ',')) {
        if (detail::exempts(trimmed({entry.begin(), entry.end()}), url)) return std::nullopt;
    }
    const std::string_view proxy =
        url.secure ? detail::first_value({"https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY"})
                   : detail::first_value({"http_proxy", "all_proxy", "ALL_PROXY"});
    return proxy.empty() ? std::nullopt : std::optional{parse_proxy(proxy)};
}

/// The value of the Proxy-Authorization header.
inline std::string basic_authorization(const Url& proxy) {
    namespace iterators = boost::archive::iterators;
    using Base64 = iterators::base64_from_binary<iterators::transform_width<const char*, 6, 8>>;
    std::string plain = detail::percent_decoded(proxy.credentials);
    if (plain.find(':') == std::string::npos) plain += ':';
    std::string encoded(Base64{plain.c_str()}, Base64{plain.c_str() + plain.size()});
    encoded.append((3 - plain.size() % 3) % 3, '=');
    return "Basic " + encoded;
}

}  // namespace dsekit::llm

#pragma once

#include <dsekit/llm/endpoint.hpp>
#include <dsekit/llm/proxy.hpp>

#include <cmath>

namespace dsekit::llm {

/// An Endpoint, checked and with its defaults settled. This is where it is decided who gets which key.
struct Destination {
    /// Reads the environment, and sends nothing. Throws InputError.
    explicit Destination(Endpoint given) : endpoint{std::move(given)} {
        check_options();
        read_url();
        if (endpoint.proxy) {
            if (!endpoint.proxy->empty()) proxy = parse_proxy(*endpoint.proxy);
        } else {
            proxy = proxy_from_environment(base);
        }
        read_key();
    }

    /// Such as "smollm2 at http://localhost:8080/v1".
    std::string description() const { return concat(endpoint.model, " at ", base.origin(), base.path); }
    Structure structure() const { return endpoint.structure.value_or(provider.structure); }

    Endpoint endpoint;
    Url base;             ///< What the route of an API is appended to.
    Provider provider{};  ///< Whose server it is; nameless if nobody's that is known.
    Api api = Api::chat;
    std::optional<Url> proxy;
    Key key;

    /// In the order of Api, then that of embeddings.
    static constexpr std::array<std::string_view, 4> routes{"/chat/completions", "/responses", "/messages",
                                                            "/embeddings"};

private:
    void check_options() const {
        if (trimmed(endpoint.model).empty()) throw InputError{"no model is named"};
        const auto require_positive = [](std::string_view what, std::size_t count) {
            require_between(what, static_cast<double>(count), 1, HUGE_VAL);
        };
        require_positive("max_tokens", endpoint.max_tokens.value_or(1));
        require_positive("concurrency", endpoint.concurrency);
        require_between("batch", static_cast<double>(endpoint.batch), 1, 2048);
        require_between("temperature", endpoint.temperature.value_or(0), 0, 2);
        constexpr double week_s = 604'800;
        require_between("connect_timeout_s", endpoint.connect_timeout_s, 0.001, week_s);
        require_between("idle_timeout_s", endpoint.idle_timeout_s, 0.001, week_s);
        require_between("timeout_s", endpoint.timeout_s, 0.001, week_s);
        const Prices prices = endpoint.prices.value_or(Prices{});
        for (const double price :
             {prices.input, prices.output, prices.cache_read.value_or(0), prices.cache_written.value_or(0)})
            require_between("a price", price, 0, HUGE_VAL);
    }

    std::string_view url_text() const {
        for (const Provider& known : providers) {
            const bool its_own_api = known.api == endpoint.api && known.api != Api::chat;
            if (endpoint.url.empty() ? its_own_api : detail::lowered(endpoint.url) == known.name)
                return known.url;
        }
        if (endpoint.url.find("://") != std::string::npos) return endpoint.url;
        throw InputError{
            "say where the model is served: give a URL such as http://localhost:8080/v1, or one of ",
            listed(providers, &Provider::name)};
    }

    void read_url() {
        base = Url::parse(url_text());
        // The URL is shown and stored, so it may hold nothing that could be a secret.
        const bool plain_query = base.query.empty() || (base.query.starts_with("api-version=") &&
                                                        base.query.find('&') == std::string::npos);
        if (!base.credentials.empty() || !plain_query) {
            throw InputError{
                "the model's URL may hold no password, and no query but api-version; "
                "put the key in an environment variable"};
        }
        for (const Provider& known : providers) {
            if (Url::parse(known.url).origin() == base.origin()) provider = known;
        }
        api = provider.api;
        for (std::size_t i = 0; i < routes.size(); ++i) {
            if (!base.path.ends_with(routes.at(i))) continue;
            base.path.resize(base.path.size() - routes.at(i).size());
            if (i < api_names.size()) api = static_cast<Api>(i);
        }
        api = endpoint.api.value_or(api);
        if (base.path.empty() && !provider.url.empty()) base.path = Url::parse(provider.url).path;
        // Anthropic's clients add the version, so the URLs that are published for them lack it.
        if (base.path.empty() || (api == Api::anthropic && !base.path.ends_with("/v1"))) base.path += "/v1";
    }

    void read_key() {
        const std::string variable{endpoint.key_env.empty() ? provider.key_variable : endpoint.key_env};
        if (variable.empty()) return;
        key = Key::from_environment(variable);
        if (!base.secure && !base.is_local() && !endpoint.key_over_http) {
            throw InputError{"the key would travel to ", base.host,
                             " unencrypted; use https, or set key_over_http=true on a network you trust"};
        }
    }
};

}  // namespace dsekit::llm

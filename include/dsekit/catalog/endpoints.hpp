#pragma once

// Models by settings, as the options --llm-... and --embed-... give them and a journal keeps them:
// {"llm": {"model": ..., "url": ..., ...}, "embed": {...}}. They name a key's variable, and never hold a key.

#include <dsekit/catalog/settings.hpp>
#include <dsekit/llm/endpoint.hpp>
#include <dsekit/support/names.hpp>

namespace dsekit {

/// The member of the settings that lists the variables a run used for keys before it was resumed with others.
/// They are still kept from its simulators.
inline constexpr std::string_view retired_keys = "retired_keys";

namespace detail {

template <class Enum>
    requires std::is_enum_v<Enum>
std::optional<Enum> named_setting(const JsonView& settings, std::string_view key,
                                  std::span<const std::string_view> names) {
    const auto setting = settings.find(key);
    return setting ? std::optional{enumerator<Enum>(key, setting->text(), names)} : std::nullopt;
}

inline const OptionTable<llm::Endpoint>& endpoint_table() {
    using llm::Endpoint;
    static const auto table =
        OptionTable<Endpoint>{}
            .add("model", &Endpoint::model, "The model's name")
            .add("url", &Endpoint::url, "A base URL, or a provider's name")
            .add("key_env", &Endpoint::key_env, "The environment variable with the key for this URL")
            .add("max_tokens", &Endpoint::max_tokens, "The most tokens in a reply, with its reasoning")
            .add("temperature", &Endpoint::temperature, "From 0 to 2")
            .add("effort", &Endpoint::effort, "Of reasoning, such as low or high")
            .add("stream", &Endpoint::stream, "Whether replies are streamed")
            .add("batch", &Endpoint::batch, "Texts in one request for embeddings")
            .add("concurrency", &Endpoint::concurrency, "Calls in flight")
            .add("retries", &Endpoint::retries, "Further attempts after a passing fault")
            .add("connect_timeout_s", &Endpoint::connect_timeout_s, "The longest wait for a connection")
            .add("idle_timeout_s", &Endpoint::idle_timeout_s, "The longest silence of the server")
            .add("timeout_s", &Endpoint::timeout_s, "The longest attempt")
            .add("ca_file", &Endpoint::ca_file, "Certificates to trust instead of the system's")
            .add("key_over_http", &Endpoint::key_over_http, "Send the key unencrypted to another machine");
    return table;
}

inline const OptionTable<llm::Prices>& price_table() {
    using llm::Prices;
    static const auto table =
        OptionTable<Prices>{}
            .add("input_price", &Prices::input, "US dollars for a million tokens read")
            .add("output_price", &Prices::output, "US dollars for a million tokens written")
            .add("cache_read_price", &Prices::cache_read, "The same for input from the provider's cache")
            .add("cache_write_price", &Prices::cache_written, "The same for input written to that cache");
    return table;
}

inline std::optional<llm::Prices> prices_in(const JsonView& settings, bool writes) {
    const auto given = [&](const OptionInfo& option) { return settings.find(option.name).has_value(); };
    if (std::ranges::none_of(price_table().infos(), given)) return std::nullopt;
    if (!settings.find("input_price") || (writes && !settings.find("output_price")))
        throw InputError{"a cost needs input_price", writes ? " and output_price" : ""};
    return price_table().read(settings);
}

inline llm::Endpoint read_endpoint(const json::value& given, bool writes) {
    const JsonView settings{given};
    std::vector<OptionInfo> options{{"api", "The wire format"},
                                    {"structure", "How the form of an answer is asked for"},
                                    {"extra", "JSON to merge into every request"}};
    std::ranges::copy(endpoint_table().infos(), std::back_inserter(options));
    std::ranges::copy(price_table().infos(), std::back_inserter(options));
    require_known(settings, options);

    llm::Endpoint endpoint = endpoint_table().read(settings);
    endpoint.api = named_setting<llm::Api>(settings, "api", llm::api_names);
    endpoint.structure = named_setting<llm::Structure>(settings, "structure", llm::structure_names);
    if (const auto extra = settings.find("extra")) endpoint.extra = extra->object();
    endpoint.prices = prices_in(settings, writes);
    return endpoint;
}

inline void retire_key(json::object& models, std::string_view role) {
    json::object& settings = models.at(role).as_object();
    if (!settings.contains("key_env")) return;
    json::value variable = settings.at("key_env");
    settings.erase("key_env");
    models.emplace(retired_keys, json::array{}).first->value().as_array().push_back(std::move(variable));
}

}  // namespace detail

/// Nothing if the settings have no "llm". Throws InputError.
inline std::optional<llm::Endpoint> chat_endpoint(const json::object& models) {
    const json::value* settings = models.if_contains("llm");
    return settings ? std::optional{detail::read_endpoint(*settings, true)} : std::nullopt;
}

/// Nothing if the settings have no "embed". With no URL of its own, it is on the server of the chat model.
inline std::optional<llm::Endpoint> embedding_endpoint(const json::object& models) {
    const json::value* settings = models.if_contains("embed");
    if (!settings) return std::nullopt;
    llm::Endpoint endpoint = detail::read_endpoint(*settings, false);
    const auto chat = chat_endpoint(models);
    if (!chat || !endpoint.url.empty()) return endpoint;
    endpoint.url = chat->url;
    if (chat->url.empty()) endpoint.api = chat->api;
    if (endpoint.key_env.empty()) endpoint.key_env = chat->key_env;
    if (endpoint.ca_file.empty()) endpoint.ca_file = chat->ca_file;
    endpoint.key_over_http = endpoint.key_over_http || chat->key_over_http;
    return endpoint;
}

/// A run's settings with those given on resuming it. A key stays behind with the URL that it was named for,
/// and prices with their model.
inline json::object amended_models(json::object stored, const json::object& given) {
    for (const auto& [role, value] : given) {
        const json::object& news = value.as_object();
        json::object& settings = stored.emplace(role, json::object{}).first->value().as_object();
        const auto changes = [&](std::string_view key) {
            return news.contains(key) && (!settings.contains(key) || settings.at(key) != news.at(key));
        };
        const bool moves = changes("url") || (changes("api") && !settings.contains("url"));
        if (changes("model")) {
            for (const OptionInfo& price : detail::price_table().infos()) settings.erase(price.name);
        }
        if (moves) {
            for (const std::string_view key : {"api", "key_over_http", "ca_file"}) settings.erase(key);
        }
        if (moves || changes("key_env")) detail::retire_key(stored, role);
        for (const auto& [key, setting] : news) stored.at(role).as_object()[key] = setting;

        json::value* follower = moves && role == "llm" ? stored.if_contains("embed") : nullptr;
        if (follower && !follower->as_object().contains("url")) detail::retire_key(stored, "embed");
    }
    return stored;
}

}  // namespace dsekit

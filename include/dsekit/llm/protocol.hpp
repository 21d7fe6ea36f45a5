#pragma once

// From a request to the HTTP message that carries it, and back from the response. No network is involved.

#include <dsekit/llm/conversation_json.hpp>
#include <dsekit/llm/http/setback.hpp>
#include <dsekit/llm/wire/anthropic.hpp>
#include <dsekit/llm/wire/chat.hpp>
#include <dsekit/llm/wire/embeddings.hpp>
#include <dsekit/llm/wire/events.hpp>
#include <dsekit/llm/wire/responses.hpp>

namespace dsekit::llm {

template <std::movable Value>
using Attempt = std::variant<Value, http::Setback>;

namespace detail {

inline const wire::Format& format_of(Api api) {
    static constexpr std::array formats{wire::chat::format, wire::responses::format, wire::anthropic::format};
    return formats.at(static_cast<std::size_t>(api));
}

inline http::Post post_to(const Destination& to, std::string_view route, json::object body) {
    wire::merge_patch(body, to.endpoint.extra);
    http::Post post{to.base, {}, to_text(body)};
    post.url.path += route;
    if (to.api == Api::anthropic) {
        post.headers["anthropic-version"] = wire::anthropic::version;
        if (!to.key.empty()) post.headers["x-api-key"] = to.key.reveal();
    } else if (!to.key.empty()) {
        post.headers["Authorization"] = "Bearer " + to.key.reveal();
    }
    return post;
}

inline constexpr std::size_t bytes_per_token = 4;

/// Tokens that the server did not count are estimated, so that a cap on them still holds.
inline void settle(Usage& usage, const Endpoint& endpoint, std::size_t bytes_sent,
                   std::size_t bytes_written) {
    if (usage.input == 0) usage.input = bytes_sent / bytes_per_token;
    if (usage.output == 0) usage.output = bytes_written / bytes_per_token;
    usage.input = std::max(usage.input, usage.cache_read + usage.cache_written);
    if (endpoint.prices) usage.cost_usd = endpoint.prices->cost_usd(usage);
}

inline std::size_t text_bytes(const Message& message) {
    std::size_t bytes = message.text.size();
    for (const ToolCall& call : message.tool_calls) bytes += call.arguments.size();
    return bytes;
}

}  // namespace detail

inline http::Post post_of(const Request& request, const Destination& to) {
    return detail::post_to(to, Destination::routes.at(static_cast<std::size_t>(to.api)),
                           detail::format_of(to.api).write(request, to));
}

inline http::Post post_of(std::span<const std::string> texts, const Destination& to) {
    return detail::post_to(to, Destination::routes.back(), wire::embeddings::write(texts, to.endpoint));
}

/// The bytes of text that the model must read.
inline std::size_t prompt_bytes(const Request& request) {
    std::size_t bytes = request.system.size();
    for (const ToolSpec& tool : request.tools) bytes += to_text(to_json(tool)).size();
    for (const Message& message : request.messages) bytes += detail::text_bytes(message);
    return bytes;
}

inline Attempt<Reply> reply_of(const http::Response& response, const Destination& from,
                               std::size_t prompt_bytes) {
    const wire::Format& format = detail::format_of(from.api);
    json::value document = response.header("content-type").starts_with("text/event-stream")
                               ? wire::fold_stream(response.body, format)
                               : wire::parse_or_null(response.body);
    if (response.status != 200 || http::error_in(document))
        return http::setback_of(response, document, from.key);
    document = wire::parse_or_null(from.key.removed_from_reply(to_text(document)));
    std::optional<Reply> reply = format.read(document);
    if (!reply) return http::setback_of(response, document, from.key);
    detail::settle(reply->usage, from.endpoint, prompt_bytes,
                   detail::text_bytes(reply->message) + reply->message.reasoning.size());
    return *std::move(reply);
}

inline Attempt<Embeddings> embeddings_of(const http::Response& response, const Destination& from,
                                         std::span<const std::string> texts) {
    const json::value document = wire::parse_or_null(response.body);
    auto embeddings = response.status == 200 ? wire::embeddings::read(document, texts.size()) : std::nullopt;
    if (!embeddings) return http::setback_of(response, document, from.key);
    std::size_t bytes = 0;
    for (const std::string& text : texts) bytes += text.size();
    detail::settle(embeddings->usage, from.endpoint, bytes, 0);
    return *std::move(embeddings);
}

}  // namespace dsekit::llm

#pragma once

// Which failures are worth another attempt, and when. The rules are those of OpenAI's and Anthropic's own
// clients, but for the permanent kinds of 429.

#include <dsekit/llm/http/message.hpp>
#include <dsekit/llm/key.hpp>
#include <dsekit/llm/model.hpp>
#include <dsekit/llm/wire/lenient.hpp>

#include <chrono>
#include <ctime>
#include <iomanip>
#include <sstream>

namespace dsekit::llm::http {

/// How one attempt failed.
struct Setback {
    Failure failure;
    bool retry = false;
    std::optional<double> wait_s{};  ///< What the server asked for.
};

/// A server that asks for a longer wait is given up on.
inline constexpr double longest_wait_s = 120;

/// From retry-after-ms, or Retry-After in seconds or as a date.
inline std::optional<double> asked_wait_s(const Response& response) {
    const auto if_positive = [](double wait) { return wait > 0 ? std::optional{wait} : std::nullopt; };
    if (const auto ms = detail::plain_number(response.header("retry-after-ms")))
        return if_positive(*ms / 1000);
    const std::string_view after = response.header("retry-after");
    if (const auto seconds = detail::plain_number(after)) return if_positive(*seconds);
    std::tm date{};
    std::istringstream text{std::string{after}};
    text.imbue(std::locale::classic());
    if (!(text >> std::get_time(&date, "%a, %d %b %Y %H:%M:%S"))) return std::nullopt;
    return if_positive(std::difftime(::timegm(&date), std::time(nullptr)));
}

/// Half a second, doubling up to 8, less up to a quarter by `jitter` in [0, 1].
inline double backoff_s(std::size_t earlier_retries, double jitter) {
    return std::min(0.5 * std::exp2(static_cast<double>(earlier_retries)), 8.0) * (1 - jitter / 4);
}

/// The error in a document, which Gemini wraps in a list.
inline wire::Lenient error_in(wire::Lenient document) {
    return (document.first() ? document.first() : document)["error"];
}

/// A server's words on one line, cut short, and without the key.
inline std::string quoted(std::string_view words, const Key& key) {
    constexpr std::size_t most = 400;
    std::string line = key.removed_from_error(trimmed(words).substr(0, 4 * most));
    std::ranges::replace_if(line, [](unsigned char letter) { return std::iscntrl(letter) != 0; }, ' ');
    return line.size() > most ? line.substr(0, most) + "..." : line;
}

/// Providers agree on no codes for these causes, so they are known by their words.
inline Failure::Kind kind_of(unsigned status, std::string_view error) {
    const std::string words = detail::lowered(error);
    const auto says = [&](std::initializer_list<std::string_view> signs) {
        return std::ranges::any_of(signs, [&](auto sign) { return words.find(sign) != std::string::npos; });
    };
    if (status == 401 || status == 402 || status == 403 || status == 407 ||
        says({"insufficient_quota", "spend_limit_reached", "credit balance", "authentication_error",
              "api key not valid"}))
        return Failure::Kind::denied;
    if (status == 413 || says({"context_length_exceeded", "maximum context length", "prompt is too long",
                               "available context size", "max context size", "too large to process",
                               "exceeds the maximum number of tokens", "range of input length"}))
        return Failure::Kind::too_long;
    if (says({"failed to parse input", "failed to parse tool call", "error parsing tool call",
              "tool_use_failed", "invalid_prompt", "content_filter", "data_inspection_failed"}))
        return Failure::Kind::unusable;
    const bool passing =
        status == 200 ? !says({"invalid_request_error"})
                      : status == 408 || status == 409 || status == 429 || (status >= 500 && status != 501);
    return passing ? Failure::Kind::unavailable : Failure::Kind::rejected;
}

/// For a response with a status of failure, or with an error in its `document`.
inline Setback refusal(const Response& response, wire::Lenient document, const Key& key) {
    const wire::Lenient error = error_in(document);
    const std::string whole = error ? to_text(error.value()) : response.body;
    const std::string_view words = error["message"].text().empty() ? whole : error["message"].text();
    std::string message =
        response.status == 200 ? "the reply ended in an error" : concat("HTTP ", response.status);
    if (response.status / 100 == 3) {
        std::string_view location = response.header("location");
        detail::cut_after(location, '?');
        message += concat(": a redirect to ", quoted(location, key), ", which is not followed");
    } else if (!trimmed(words).empty()) {
        message += ": " + quoted(words, key);
    }
    for (const std::string_view name : {"x-request-id", "request-id"}) {
        if (!response.header(name).empty())
            message += concat(" (request ", quoted(response.header(name), key), ')');
    }
    if (key.empty() && response.status == 401) message += "; no key was sent, as none was named for this URL";

    const Failure::Kind kind = kind_of(response.status, whole);
    const std::string_view advice = response.header("x-should-retry");
    return {{kind, message},
            advice.empty() ? kind == Failure::Kind::unavailable : advice == "true",
            asked_wait_s(response)};
}

/// For any response that gave no result. `document` is null if the body is not one.
inline Setback setback_of(const Response& response, wire::Lenient document, const Key& key) {
    if (error_in(document) || (response.status != 0 && response.status != 200))
        return refusal(response, document, key);
    std::string cause = response.fault;
    if (cause.empty() && response.header("content-type").starts_with("text/event-stream"))
        cause = "the stream ended before the reply did";
    if (cause.empty()) cause = concat("the response holds no reply: '", quoted(response.body, key), "'");
    return {{Failure::Kind::unavailable, cause}, !response.hopeless};
}

}  // namespace dsekit::llm::http

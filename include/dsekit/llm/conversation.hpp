#pragma once

// What is said to a language model and what it answers, in no provider's terms.

#include <boost/json/value.hpp>

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace dsekit {
namespace json = boost::json;
}

namespace dsekit::llm {

struct ToolSpec {
    std::string name;  ///< Up to 64 letters, digits, _ or -.
    std::string description;
    json::object parameters;  ///< A JSON Schema with an object at its root.

    bool operator==(const ToolSpec&) const = default;
};

struct ToolCall {
    std::string id;
    std::string name;       ///< As the model wrote it, so perhaps no tool's.
    std::string arguments;  ///< As the model wrote them, so perhaps not JSON.

    bool operator==(const ToolCall&) const = default;
};

enum class Role { user, assistant, tool };

struct Message {
    Role role = Role::user;
    std::string text{};

    // Of an assistant's message.
    std::vector<ToolCall> tool_calls{};  ///< Each needs a tool_result before the next turn.
    std::string reasoning{};             ///< Its thoughts, where the provider shows them. Only for reading.
    /// The turn as the provider gave it, under the name of its API, with signed and encrypted reasoning. It
    /// is sent back in place of the fields above.
    json::object verbatim{};

    // Of a tool's message.
    std::string call_id{};
    bool is_error = false;

    static Message user(std::string text) { return {.text = std::move(text)}; }
    static Message tool_result(const ToolCall& call, std::string text, bool is_error = false) {
        return {.role = Role::tool, .text = std::move(text), .call_id = call.id, .is_error = is_error};
    }

    bool operator==(const Message&) const = default;
};

/// Providers cache by prefix, in the order tools, system, messages, so put what changes last. Within a
/// conversation only append: some refuse a history that was edited. To shrink one, start another.
struct Request {
    std::string system{};
    std::vector<ToolSpec> tools{};
    std::vector<Message> messages{};
    /// Asks for text that is JSON of this schema. Not every server enforces it, so the prompt must ask for
    /// JSON too, and the answer must be checked.
    std::optional<json::object> answer_schema{};
    std::string effort{};  ///< Of reasoning; if empty, that of the endpoint.

    bool operator==(const Request&) const = default;
};

/// Tokens, counted in the same way for every provider.
struct Usage {
    std::uint64_t input = 0;
    std::uint64_t cache_read = 0;     ///< Part of `input`.
    std::uint64_t cache_written = 0;  ///< Part of `input`.
    std::uint64_t output = 0;
    std::uint64_t reasoning = 0;  ///< Part of `output`.
    double cost_usd = 0;          ///< At the user's prices; 0 without any.

    std::uint64_t tokens() const { return input + output; }

    Usage& operator+=(const Usage& more) {
        input += more.input;
        cache_read += more.cache_read;
        cache_written += more.cache_written;
        output += more.output;
        reasoning += more.reasoning;
        cost_usd += more.cost_usd;
        return *this;
    }
    bool operator==(const Usage&) const = default;
};

enum class Finish {
    complete,
    tool_calls,
    truncated,  ///< By the cap on tokens or the context window.
    refused,    ///< By the model or a filter. The text has the reason, if one was given.
};

struct Reply {
    Message message{.role = Role::assistant};
    Finish finish = Finish::complete;
    Usage usage{};

    /// Why it is no answer, or nothing. Do not append such a reply to a conversation: ask again.
    std::optional<std::string_view> defect() const {
        if (finish == Finish::truncated) return "the reply was cut off at the limit on tokens";
        if (finish == Finish::refused) return "the model refused to answer";
        if (message.tool_calls.empty() && message.text.find_first_not_of(" \t\r\n") == std::string::npos)
            return "the reply was blank";
        return std::nullopt;
    }

    bool operator==(const Reply&) const = default;
};

struct Embeddings {
    std::vector<std::vector<double>> vectors{};  ///< One a text, in order, all of one length.
    Usage usage{};

    bool operator==(const Embeddings&) const = default;
};

}  // namespace dsekit::llm

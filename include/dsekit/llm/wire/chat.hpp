#pragma once

// OpenAI's Chat Completions, as its compatible servers speak it too.

#include <dsekit/llm/wire/format.hpp>

namespace dsekit::llm::wire::chat {

inline json::object call_to_json(const ToolCall& call, json::object others = {}) {
    others.erase("index");
    others["id"] = call.id;
    others["type"] = "function";
    others["function"] =
        json::object{{"name", call.name}, {"arguments", to_text(arguments_object(call.arguments))}};
    return others;
}

inline json::value message_to_json(const Message& message) {
    if (message.role == Role::user) return json::object{{"role", "user"}, {"content", message.text}};
    if (message.role == Role::tool)
        return json::object{{"role", "tool"}, {"tool_call_id", message.call_id}, {"content", message.text}};
    if (const json::value* turn = verbatim(message, Api::chat)) return *turn;
    json::object turn{{"role", "assistant"}, {"content", message.text}};
    for (const ToolCall& call : message.tool_calls)
        as_array(turn["tool_calls"]).emplace_back(call_to_json(call));
    return turn;
}

inline json::object write(const Request& request, const Destination& to) {
    const Endpoint& endpoint = to.endpoint;
    json::object body = common_body(endpoint);
    if (endpoint.stream) body["stream_options"] = json::object{{"include_usage", true}};
    if (endpoint.max_tokens) body[to.provider.max_tokens_field] = *endpoint.max_tokens;
    if (const std::string& effort = effort_for(request, endpoint); !effort.empty())
        body["reasoning_effort"] = effort;
    for (const ToolSpec& tool : request.tools) {
        json::object function{
            {"name", tool.name}, {"description", tool.description}, {"parameters", tool.parameters}};
        as_array(body["tools"]).emplace_back(json::object{{"type", "function"}, {"function", function}});
    }
    const Structure structure = structure_for(request, to);
    if (structure == Structure::schema) {
        body["response_format"] =
            json::object{{"type", "json_schema"}, {"json_schema", named_schema(*request.answer_schema)}};
    } else if (structure == Structure::object) {
        body["response_format"] = json::object{{"type", "json_object"}};
    }
    json::array& messages = as_array(body["messages"]);
    if (const std::string system = system_prompt(request, structure == Structure::schema); !system.empty())
        messages.emplace_back(json::object{{"role", "system"}, {"content", system}});
    for (const Message& message : request.messages) messages.push_back(message_to_json(message));
    return body;
}

/// Text is continued and lists grow; anything else, such as a name that is sent again, is replaced.
inline void merge_delta(json::object& target, Lenient delta) {
    constexpr std::array<std::string_view, 5> continued{"content", "refusal", "reasoning",
                                                        "reasoning_content", "arguments"};
    for (const auto& [key, value] : delta.object()) {
        if (value.is_null() || key == "tool_calls") continue;
        if (value.is_object()) {
            merge_delta(as_object(target[key]), value);
        } else if (std::ranges::count(continued, std::string_view{key}) > 0) {
            append_text(target[key], Lenient{value}.joined());
        } else if (value.is_array()) {
            for (const json::value& item : value.get_array()) as_array(target[key]).push_back(item);
        } else if (!value.is_string() || !value.get_string().empty()) {
            target[key] = value;
        }
    }
}

/// The call that a fragment continues, or a new one. Gemini gives no index, or the same one to every call.
inline json::object& call_for(json::array& calls, Lenient fragment) {
    const std::string_view id = fragment["id"].text();
    constexpr std::ptrdiff_t most_interleaved = 256;
    for (json::value& call : calls | std::views::reverse | std::views::take(most_interleaved)) {
        const Lenient known{call};
        const bool same_place = fragment["index"]
                                    ? known["index"].value() == fragment["index"].value()
                                    : !id.empty() || fragment["function"]["name"].text().empty();
        if (same_place && (id.empty() || id == known["id"].text())) return call.get_object();
    }
    return as_object(calls.emplace_back(nullptr));
}

inline bool fold(json::object& document, Lenient event) {
    if (event.text() == "[DONE]") return true;
    if (event["usage"]) document["usage"] = event["usage"].value();
    const Lenient news = event["choices"].first();
    if (!news) return false;
    json::array& choices = as_array(document["choices"]);
    choices.resize(1);
    json::object& choice = as_object(choices.front());
    if (!news["finish_reason"].text().empty()) choice["finish_reason"] = news["finish_reason"].value();
    json::object& message = as_object(choice["message"]);
    merge_delta(message, news["delta"]);
    for (const Lenient fragment : news["delta"]["tool_calls"].items())
        merge_delta(call_for(as_array(message["tool_calls"]), fragment), fragment);
    return false;
}

/// A server that does not parse its model's reasoning leaves it at the start of the text.
inline void separate_thoughts(Message& message) {
    constexpr std::string_view open = "<think>";
    constexpr std::string_view close = "</think>";
    const std::string_view text = trimmed(message.text);
    const std::size_t end = text.find(close);
    if (!text.starts_with(open) || end == std::string_view::npos) return;
    message.reasoning += trimmed(text.substr(open.size(), end - open.size()));
    message.text = std::string{trimmed(text.substr(end + close.size()))};
}

inline Message read_message(Lenient given) {
    Message message{.role = Role::assistant,
                    .text = concat(given["content"].joined(), given["refusal"].text())};
    message.reasoning = given[given["reasoning_content"] ? "reasoning_content" : "reasoning"].text();
    separate_thoughts(message);

    json::object turn{{"role", "assistant"}, {"content", ""}};
    update(turn, given);
    turn.erase("tool_calls");
    for (const Lenient call : given["tool_calls"].items()) {
        message.tool_calls.push_back({call_id(call["id"].text(), message),
                                      std::string{call["function"]["name"].text()},
                                      arguments_text(call["function"]["arguments"])});
        as_array(turn["tool_calls"]).emplace_back(call_to_json(message.tool_calls.back(), call.object()));
    }
    message.verbatim[name_of(Api::chat)] = std::move(turn);
    return message;
}

inline std::optional<Reply> read(Lenient document) {
    const Lenient choice = document["choices"].first();
    const std::string_view reason = choice["finish_reason"].text();
    if (!choice || reason == "insufficient_system_resource" || reason == "aborted" || reason == "error")
        return std::nullopt;
    Reply reply{read_message(choice["message"])};
    reply.finish = ordinary_finish(reply.message);
    if (reason == "length") reply.finish = Finish::truncated;
    if (reason == "content_filter" || !choice["message"]["refusal"].text().empty())
        reply.finish = Finish::refused;
    const Lenient usage = document["usage"];
    reply.usage = {.input = usage["prompt_tokens"].count(),
                   .cache_read = std::max(usage["prompt_tokens_details"]["cached_tokens"].count(),
                                          usage["prompt_cache_hit_tokens"].count()),
                   .cache_written = usage["prompt_tokens_details"]["cache_write_tokens"].count(),
                   .output = usage["completion_tokens"].count(),
                   .reasoning = usage["completion_tokens_details"]["reasoning_tokens"].count()};
    // Gemini counts thoughts, which are billed as output, only in the total.
    if (const std::uint64_t total = usage["total_tokens"].count(); total > reply.usage.tokens())
        reply.usage.output = total - reply.usage.input;
    return reply;
}

inline constexpr Format format{write, fold, read};

}  // namespace dsekit::llm::wire::chat

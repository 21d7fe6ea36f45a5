#pragma once

// Anthropic's Messages.

#include <dsekit/llm/wire/format.hpp>

namespace dsekit::llm::wire::anthropic {

inline constexpr std::string_view version = "2023-06-01";
inline constexpr std::size_t default_max_tokens = 16'000;

/// A blank text block is refused.
inline void append_text_block(json::array& blocks, std::string_view text) {
    if (!trimmed(text).empty()) blocks.emplace_back(json::object{{"type", "text"}, {"text", text}});
}

inline json::object call_to_json(const ToolCall& call, json::object others = {}) {
    others["type"] = "tool_use";
    others["id"] = call.id;
    others["name"] = call.name;
    others["input"] = arguments_object(call.arguments);
    return others;
}

inline void append_blocks(json::array& blocks, const Message& message) {
    if (message.role == Role::tool) {
        blocks.emplace_back(json::object{{"type", "tool_result"},
                                         {"tool_use_id", message.call_id},
                                         {"content", message.text},
                                         {"is_error", message.is_error}});
    } else if (const json::value* given = verbatim(message, Api::anthropic)) {
        for (const Lenient block : Lenient{*given}.items()) blocks.push_back(block.value());
    } else {
        append_text_block(blocks, message.text);
        for (const ToolCall& call : message.tool_calls) blocks.emplace_back(call_to_json(call));
    }
}

/// The prompt up to and including the last of `blocks` is cached.
inline void mark_for_caching(json::array& blocks) {
    if (!blocks.empty()) as_object(blocks.back())["cache_control"] = json::object{{"type", "ephemeral"}};
}

/// The results of a turn's calls, and any text after them, make one message.
inline json::array messages_to_json(const Request& request) {
    json::array messages;
    for (const Message& message : request.messages) {
        json::array blocks;
        append_blocks(blocks, message);
        if (blocks.empty()) continue;
        const std::string_view role = message.role == Role::assistant ? "assistant" : "user";
        if (messages.empty() || Lenient{messages.back()}["role"].text() != role)
            messages.emplace_back(json::object{{"role", role}});
        json::array& content = as_array(as_object(messages.back())["content"]);
        content.insert(content.end(), blocks.begin(), blocks.end());
    }
    // Writing to the cache costs extra, which pays only if the conversation goes on.
    if (!messages.empty() && (!request.tools.empty() || messages.size() > 1))
        mark_for_caching(as_array(as_object(messages.back())["content"]));
    return messages;
}

inline json::object write(const Request& request, const Destination& to) {
    const Endpoint& endpoint = to.endpoint;
    json::object body = common_body(endpoint);
    body["max_tokens"] = endpoint.max_tokens.value_or(default_max_tokens);
    if (const std::string& effort = effort_for(request, endpoint); !effort.empty()) {
        as_object(body["thinking"])["type"] = "adaptive";
        as_object(body["output_config"])["effort"] = effort;
    }
    for (const ToolSpec& tool : request.tools) {
        as_array(body["tools"])
            .emplace_back(json::object{
                {"name", tool.name}, {"description", tool.description}, {"input_schema", tool.parameters}});
    }
    const bool enforced =
        structure_for(request, to) == Structure::schema && StrictSubset::holds(*request.answer_schema);
    if (enforced) {
        as_object(body["output_config"])["format"] =
            json::object{{"type", "json_schema"}, {"schema", *request.answer_schema}};
    }
    json::array system;
    append_text_block(system, system_prompt(request, enforced));
    mark_for_caching(system);
    if (!system.empty()) body["system"] = std::move(system);
    body["messages"] = messages_to_json(request);
    return body;
}

inline bool fold(json::object& document, Lenient event) {
    const std::string_view type = event["type"].text();
    if (type == "message_start") update(document, event["message"]);
    if (type == "message_delta") {
        update(document, event["delta"]);
        update(as_object(document["usage"]), event["usage"]);
    }
    json::array& blocks = as_array(document["content"]);
    if (type == "content_block_start") blocks.push_back(event["content_block"].value());
    if (type == "content_block_delta" && event["index"].count() < blocks.size()) {
        json::object& block = as_object(blocks[event["index"].count()]);
        for (const std::string_view key : {"text", "thinking", "signature", "partial_json"}) {
            if (const Lenient piece = event["delta"][key]) append_text(block[key], piece.text());
        }
    }
    return type == "message_stop";
}

inline Message read_message(Lenient content) {
    Message message{.role = Role::assistant};
    json::array blocks;
    for (const Lenient block : content.items()) {
        json::object kept = block.object();
        message.reasoning += block["thinking"].text();
        if (const std::string_view type = block["type"].text(); type == "text") {
            message.text += block["text"].text();
            if (trimmed(block["text"].text()).empty()) continue;
        } else if (type == "tool_use") {
            message.tool_calls.push_back(
                {call_id(block["id"].text(), message), std::string{block["name"].text()},
                 arguments_text(block[block["partial_json"] ? "partial_json" : "input"])});
            kept.erase("partial_json");
            kept = call_to_json(message.tool_calls.back(), std::move(kept));
        }
        blocks.emplace_back(std::move(kept));
    }
    message.verbatim[name_of(Api::anthropic)] = std::move(blocks);
    return message;
}

inline std::optional<Reply> read(Lenient document) {
    const std::string_view reason = document["stop_reason"].text();
    if (reason.empty()) return std::nullopt;
    Reply reply{read_message(document["content"])};
    reply.finish = ordinary_finish(reply.message);
    if (reason == "max_tokens" || reason == "model_context_window_exceeded" || reason == "pause_turn")
        reply.finish = Finish::truncated;
    if (reason == "refusal") reply.finish = Finish::refused;
    const Lenient usage = document["usage"];
    reply.usage = {.cache_read = usage["cache_read_input_tokens"].count(),
                   .cache_written = usage["cache_creation_input_tokens"].count(),
                   .output = usage["output_tokens"].count()};
    reply.usage.input = usage["input_tokens"].count() + reply.usage.cache_read + reply.usage.cache_written;
    return reply;
}

inline constexpr Format format{write, fold, read};

}  // namespace dsekit::llm::wire::anthropic

#pragma once

// OpenAI's Responses. Nothing is stored on the server, so reasoning comes and goes back encrypted.

#include <dsekit/llm/wire/format.hpp>

namespace dsekit::llm::wire::responses {

inline json::object call_to_json(const ToolCall& call, json::object others = {}) {
    others["type"] = "function_call";
    others["call_id"] = call.id;
    others["name"] = call.name;
    others["arguments"] = to_text(arguments_object(call.arguments));
    return others;
}

inline void append_items(json::array& input, const Message& message) {
    if (message.role == Role::user) {
        input.emplace_back(json::object{{"role", "user"}, {"content", message.text}});
    } else if (message.role == Role::tool) {
        input.emplace_back(json::object{
            {"type", "function_call_output"}, {"call_id", message.call_id}, {"output", message.text}});
    } else if (const json::value* items = verbatim(message, Api::responses)) {
        for (const Lenient item : Lenient{*items}.items()) input.push_back(item.value());
    } else {
        if (!message.text.empty())
            input.emplace_back(
                json::object{{"type", "message"}, {"role", "assistant"}, {"content", message.text}});
        for (const ToolCall& call : message.tool_calls) input.emplace_back(call_to_json(call));
    }
}

inline json::object write(const Request& request, const Destination& to) {
    const Endpoint& endpoint = to.endpoint;
    json::object body = common_body(endpoint);
    body["store"] = false;
    as_array(body["include"]).emplace_back("reasoning.encrypted_content");
    if (endpoint.max_tokens) body["max_output_tokens"] = *endpoint.max_tokens;
    if (const std::string& effort = effort_for(request, endpoint); !effort.empty())
        as_object(body["reasoning"])["effort"] = effort;
    for (const ToolSpec& tool : request.tools) {
        as_array(body["tools"])
            .emplace_back(json::object{{"type", "function"},
                                       {"name", tool.name},
                                       {"description", tool.description},
                                       {"parameters", tool.parameters},
                                       {"strict", false}});
    }
    const Structure structure = structure_for(request, to);
    if (structure != Structure::prompt) {
        json::object form =
            structure == Structure::schema ? named_schema(*request.answer_schema) : json::object{};
        form["type"] = structure == Structure::schema ? "json_schema" : "json_object";
        as_object(body["text"])["format"] = std::move(form);
    }
    if (const std::string system = system_prompt(request, structure == Structure::schema); !system.empty())
        body["instructions"] = system;
    json::array& input = as_array(body["input"]);
    for (const Message& message : request.messages) append_items(input, message);
    return body;
}

/// The last event repeats the whole response, though some servers leave its output out.
inline bool fold(json::object& document, Lenient event) {
    const std::string_view type = event["type"].text();
    if (type == "response.output_item.done") as_array(document["output"]).push_back(event["item"].value());
    if (type != "response.completed" && type != "response.incomplete" && type != "response.failed")
        return false;
    const json::value streamed = document["output"];
    update(document, event["response"]);
    if (!event["response"]["output"].first()) document["output"] = streamed;
    return true;
}

inline std::optional<Reply> read(Lenient document) {
    const std::string_view status = document["status"].text();
    if (status != "completed" && status != "incomplete") return std::nullopt;
    Reply reply;
    Message& message = reply.message;
    bool refused = document["incomplete_details"]["reason"].text() == "content_filter";
    json::array items;
    for (const Lenient item : document["output"].items()) {
        json::object kept = item.object();
        if (const std::string_view type = item["type"].text(); type == "message") {
            const std::string refusal = item["content"].joined("refusal");
            message.text += item["content"].joined() + refusal;
            refused = refused || !refusal.empty();
        } else if (type == "reasoning") {
            message.reasoning += item[item["content"].first() ? "content" : "summary"].joined();
        } else if (type == "function_call") {
            message.tool_calls.push_back({call_id(item["call_id"].text(), message),
                                          std::string{item["name"].text()},
                                          arguments_text(item["arguments"])});
            kept = call_to_json(message.tool_calls.back(), std::move(kept));
        }
        items.emplace_back(std::move(kept));
    }
    message.verbatim[name_of(Api::responses)] = std::move(items);
    reply.finish = status == "incomplete" ? Finish::truncated : ordinary_finish(message);
    if (refused) reply.finish = Finish::refused;
    const Lenient usage = document["usage"];
    reply.usage = {.input = usage["input_tokens"].count(),
                   .cache_read = usage["input_tokens_details"]["cached_tokens"].count(),
                   .cache_written = usage["input_tokens_details"]["cache_write_tokens"].count(),
                   .output = usage["output_tokens"].count(),
                   .reasoning = usage["output_tokens_details"]["reasoning_tokens"].count()};
    return reply;
}

inline constexpr Format format{write, fold, read};

}  // namespace dsekit::llm::wire::responses

#pragma once

// Conversations as a journal keeps them. Empty and zero members are left out. The readers throw InputError.

#include <dsekit/io/json_view.hpp>
#include <dsekit/llm/model.hpp>
#include <dsekit/support/names.hpp>

#include <array>

namespace dsekit::llm {

namespace detail {

inline constexpr std::array<std::string_view, 3> role_names{"user", "assistant", "tool"};
inline constexpr std::array<std::string_view, 4> finish_names{"complete", "tool_calls", "truncated",
                                                              "refused"};
inline constexpr std::array<std::string_view, 6> failure_names{"denied",   "rejected", "unavailable",
                                                               "too_long", "unusable", "cancelled"};
inline constexpr std::array<std::pair<std::string_view, std::uint64_t Usage::*>, 5> token_counts{
    {{"input", &Usage::input},
     {"cache_read", &Usage::cache_read},
     {"cache_written", &Usage::cache_written},
     {"output", &Usage::output},
     {"reasoning", &Usage::reasoning}}};

inline std::string optional_text(const JsonView& object, std::string_view key) {
    const auto member = object.find(key);
    return member ? member->text() : "";
}

inline std::vector<JsonView> optional_items(const JsonView& object, std::string_view key) {
    const auto member = object.find(key);
    return member ? member->items() : std::vector<JsonView>{};
}

}  // namespace detail

inline std::string_view name_of(Role role) { return detail::role_names.at(static_cast<std::size_t>(role)); }
inline std::string_view name_of(Finish finish) {
    return detail::finish_names.at(static_cast<std::size_t>(finish));
}
inline std::string_view name_of(Failure::Kind kind) {
    return detail::failure_names.at(static_cast<std::size_t>(kind));
}

inline json::object to_json(const Usage& usage) {
    json::object out;
    for (const auto& [name, count] : detail::token_counts) {
        if (usage.*count > 0) out[name] = usage.*count;
    }
    if (usage.cost_usd > 0) out["cost_usd"] = usage.cost_usd;
    return out;
}

inline Usage usage_from_json(const JsonView& stored) {
    Usage usage;
    for (const auto& [name, count] : detail::token_counts) {
        if (const auto member = stored.find(name)) usage.*count = member->integer<std::uint64_t>();
    }
    if (const auto cost = stored.find("cost_usd")) usage.cost_usd = cost->non_negative();
    return usage;
}

inline json::object to_json(const Message& message) {
    json::object out{{"role", name_of(message.role)}};
    if (!message.text.empty()) out["text"] = message.text;
    if (!message.reasoning.empty()) out["reasoning"] = message.reasoning;
    json::array calls;
    for (const ToolCall& call : message.tool_calls)
        calls.emplace_back(json::object{{"id", call.id}, {"name", call.name}, {"arguments", call.arguments}});
    if (!calls.empty()) out["tool_calls"] = std::move(calls);
    if (!message.verbatim.empty()) out["verbatim"] = message.verbatim;
    if (!message.call_id.empty()) out["call_id"] = message.call_id;
    if (message.is_error) out["is_error"] = true;
    return out;
}

inline Message message_from_json(const JsonView& stored) {
    Message message{.role = enumerator<Role>("role", stored["role"].text(), detail::role_names),
                    .text = detail::optional_text(stored, "text"),
                    .reasoning = detail::optional_text(stored, "reasoning"),
                    .call_id = detail::optional_text(stored, "call_id")};
    for (const JsonView& call : detail::optional_items(stored, "tool_calls"))
        message.tool_calls.push_back({call["id"].text(), call["name"].text(), call["arguments"].text()});
    if (const auto verbatim = stored.find("verbatim")) message.verbatim = verbatim->object();
    if (const auto is_error = stored.find("is_error")) message.is_error = is_error->boolean();
    return message;
}

inline json::object to_json(const ToolSpec& tool) {
    return {{"name", tool.name}, {"description", tool.description}, {"parameters", tool.parameters}};
}

inline json::object to_json(const Request& request) {
    json::object out;
    if (!request.system.empty()) out["system"] = request.system;
    json::array tools;
    for (const ToolSpec& tool : request.tools) tools.emplace_back(to_json(tool));
    if (!tools.empty()) out["tools"] = std::move(tools);
    json::array messages;
    for (const Message& message : request.messages) messages.emplace_back(to_json(message));
    out["messages"] = std::move(messages);
    if (request.answer_schema) out["answer_schema"] = *request.answer_schema;
    if (!request.effort.empty()) out["effort"] = request.effort;
    return out;
}

inline Request request_from_json(const JsonView& stored) {
    Request request{.system = detail::optional_text(stored, "system"),
                    .effort = detail::optional_text(stored, "effort")};
    for (const JsonView& tool : detail::optional_items(stored, "tools"))
        request.tools.push_back(
            {tool["name"].text(), tool["description"].text(), tool["parameters"].object()});
    for (const JsonView& message : stored["messages"].items())
        request.messages.push_back(message_from_json(message));
    if (const auto schema = stored.find("answer_schema")) request.answer_schema = schema->object();
    return request;
}

inline json::object to_json(const Reply& reply) {
    return {{"message", to_json(reply.message)},
            {"finish", name_of(reply.finish)},
            {"usage", to_json(reply.usage)}};
}

inline Reply reply_from_json(const JsonView& stored) {
    return {message_from_json(stored["message"]),
            enumerator<Finish>("finish", stored["finish"].text(), detail::finish_names),
            usage_from_json(stored["usage"])};
}

inline json::object to_json(const Embeddings& embeddings) {
    json::array vectors;
    for (const auto& vector : embeddings.vectors)
        vectors.emplace_back(json::array(vector.begin(), vector.end()));
    return {{"vectors", std::move(vectors)}, {"usage", to_json(embeddings.usage)}};
}

inline Embeddings embeddings_from_json(const JsonView& stored) {
    Embeddings embeddings{.usage = usage_from_json(stored["usage"])};
    for (const JsonView& numbers : stored["vectors"].items()) {
        auto& vector = embeddings.vectors.emplace_back();
        for (const JsonView& number : numbers.items()) vector.push_back(number.number());
    }
    return embeddings;
}

inline json::object to_json(const Failure& failure) {
    return {{"kind", name_of(failure.kind)}, {"message", failure.message}};
}

inline Failure failure_from_json(const JsonView& stored) {
    return {enumerator<Failure::Kind>("failure", stored["kind"].text(), detail::failure_names),
            stored["message"].text()};
}

}  // namespace dsekit::llm

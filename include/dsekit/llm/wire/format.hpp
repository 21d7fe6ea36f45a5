#pragma once

// What the wire formats share.

#include <dsekit/llm/destination.hpp>
#include <dsekit/llm/wire/lenient.hpp>

namespace dsekit::llm::wire {

/// A stream is folded into the document that a plain call would have given, so each format has one reader.
struct Format {
    json::object (*write)(const Request&, const Destination&);
    /// Adds one event's data to the document, and says whether it ends the stream.
    bool (*fold)(json::object& document, Lenient event);
    /// Nothing if the document holds no finished reply. Sets no cost.
    std::optional<Reply> (*read)(Lenient document);
};

/// The turn as `api` gave it, or null if it came from elsewhere.
inline const json::value* verbatim(const Message& message, Api api) {
    return message.verbatim.if_contains(name_of(api));
}

/// The arguments of a call, which some servers give as text and some as an object.
inline std::string arguments_text(Lenient arguments) {
    if (arguments && !arguments.value().is_string()) return to_text(arguments.value());
    return std::string{trimmed(arguments.text()).empty() ? "{}" : arguments.text()};
}

/// Arguments fit to be sent back: servers refuse a history in which they are not a JSON object.
inline json::object arguments_object(std::string_view text) {
    const json::value parsed = parse_or_null(text);
    return Lenient{parsed}.object();
}

/// Some servers give calls no ids.
inline std::string call_id(std::string_view given, const Message& so_far) {
    return given.empty() ? concat("call_", so_far.tool_calls.size()) : std::string{given};
}

/// A server may say "stop" after tool calls, so the calls decide.
inline Finish ordinary_finish(const Message& message) {
    return message.tool_calls.empty() ? Finish::complete : Finish::tool_calls;
}

/// The subset of JSON Schema that both OpenAI and Anthropic can enforce. They refuse a request that asks them
/// to enforce more.
class StrictSubset {
public:
    static bool holds(const json::object& schema) {
        const json::value root = schema;
        return Lenient{root}["type"].text() == "object" && StrictSubset{}.admits(root, 1);
    }

private:
    static constexpr std::size_t most_enum_values = 1000;
    static constexpr std::size_t most_levels = 10;
    static constexpr std::size_t most_unions = 16;

    bool admits(Lenient schema, std::size_t level) {
        constexpr std::array<std::string_view, 10> keywords{
            "type",  "properties", "required", "additionalProperties", "items",
            "anyOf", "enum",       "const",    "description",          "title"};
        for (const auto& member : schema.object()) {
            if (std::ranges::count(keywords, std::string_view{member.key()}) == 0) return false;
        }
        enum_values_ += schema["enum"].items().size();
        if (schema["anyOf"] || schema["type"].value().is_array()) ++unions_;
        if (level > most_levels || enum_values_ > most_enum_values || unions_ > most_unions) return false;
        if (!schema["type"] && !schema["anyOf"]) return false;
        if ((schema["type"].text() == "object" || schema["properties"]) && !admits_object(schema, level))
            return false;
        if ((schema["type"].text() == "array" || schema["items"]) && !admits(schema["items"], level + 1))
            return false;
        return std::ranges::all_of(schema["anyOf"].items(), [&](Lenient one) { return admits(one, level); });
    }

    bool admits_object(Lenient schema, std::size_t level) {
        const json::object properties = schema["properties"].object();
        return schema["additionalProperties"].value() == json::value(false) &&
               schema["required"].items().size() == properties.size() &&
               std::ranges::all_of(properties,
                                   [&](const auto& member) { return admits(member.value(), level + 1); });
    }

    std::size_t enum_values_ = 0;
    std::size_t unions_ = 0;
};

/// The system prompt, with the answer's schema if the server is not `given` it in another way.
inline std::string system_prompt(const Request& request, bool given) {
    if (!request.answer_schema || given) return request.system;
    return concat(
        request.system, request.system.empty() ? "" : "\n\n",
        "Give your final answer as one json object of this schema: ", to_text(*request.answer_schema));
}

/// How to ask an OpenAI-style server for the answer's form. Most compatible servers, once held to a form, can
/// no longer call tools.
inline Structure structure_for(const Request& request, const Destination& to) {
    return request.answer_schema && request.tools.empty() ? to.structure() : Structure::prompt;
}

inline json::object named_schema(const json::object& schema) {
    return {{"name", "answer"}, {"schema", schema}, {"strict", StrictSubset::holds(schema)}};
}

inline const std::string& effort_for(const Request& request, const Endpoint& endpoint) {
    return request.effort.empty() ? endpoint.effort : request.effort;
}

/// The members that every format names alike.
inline json::object common_body(const Endpoint& endpoint) {
    json::object body{{"model", endpoint.model}, {"stream", endpoint.stream}};
    if (endpoint.temperature) body["temperature"] = *endpoint.temperature;
    return body;
}

}  // namespace dsekit::llm::wire

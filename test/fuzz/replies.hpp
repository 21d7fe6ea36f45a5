#pragma once

#include <dsekit/llm/protocol.hpp>

#include "fuzz/property.hpp"

namespace fuzz {

inline void expect_usable(const dsekit::llm::Reply& reply, const dsekit::llm::Destination& from) {
    using namespace dsekit;
    const auto read_back = [](const json::value& value) {
        return accepted([&] { return parse_json(to_text(value)); });
    };
    const json::value event =
        read_back(json::object{{"answer", json::object{{"reply", llm::to_json(reply)}}}});
    const llm::Reply stored =
        accepted([&] { return llm::reply_from_json(JsonView{event}["answer"]["reply"]); });
    expect(to_text(llm::to_json(stored)) == to_text(llm::to_json(reply)),
           "a journal keeps a reply as it was");
    expect(reply.usage.cost_usd >= 0 && reply.usage.tokens() >= reply.usage.input,
           "a reply counts against a cap");

    llm::Request next{.messages = {llm::Message::user("go"), reply.message}};
    for (const llm::ToolCall& call : reply.message.tool_calls) {
        expect(!call.id.empty(), "a call has an id");
        next.messages.push_back(llm::Message::tool_result(call, "done"));
    }
    accepted([&] { return parse_json(llm::post_of(next, from).body); });
}

/// Takes the body of a response, and reads it as each API's: as an event stream, unless it starts like JSON.
/// It counts as refused if it is a reply in none.
inline void reply(std::string_view bytes) {
    using namespace dsekit::llm;
    const auto destination = [](Api api) {
        return Destination{
            {.model = "m", .url = "http://localhost", .api = api, .prices = Prices{1, 2}, .proxy = ""}};
    };
    static const std::array destinations{destination(Api::chat), destination(Api::responses),
                                         destination(Api::anthropic)};
    const http::Response response{
        200,
        {{"content-type", bytes.starts_with('{') ? "application/json" : "text/event-stream"}},
        std::string{bytes}};
    bool understood = false;
    for (const Destination& from : destinations) {
        const Attempt<Reply> attempt = accepted([&] { return reply_of(response, from, 100); });
        if (const auto* read = std::get_if<Reply>(&attempt)) expect_usable(*read, from);
        understood = understood || std::holds_alternative<Reply>(attempt);
    }
    const std::vector<std::string> texts{"a", "b"};
    const auto attempt = accepted([&] { return embeddings_of(response, destinations[0], texts); });
    if (const auto* read = std::get_if<Embeddings>(&attempt)) {
        expect(read->vectors.size() == 2 && read->vectors[0].size() == read->vectors[1].size(),
               "each text has a vector of the same length");
    } else if (!understood) {
        throw dsekit::InputError{"no reply"};
    }
}

}  // namespace fuzz

#include <dsekit/llm/conversation_json.hpp>

#include "helpers/errors.hpp"

namespace conversation_test {

using namespace dsekit;
using namespace dsekit::llm;

template <std::equality_comparable Value>
bool survives(const Value& value, Value (*read)(const JsonView&)) {
    const json::value stored = parse_json(to_text(to_json(value)));
    return read(JsonView{stored}) == value;
}

TEST_CASE("a conversation reads back from its JSON form") {
    const ToolCall call{"call_1", "critical_path", "{\"trial\": 3"};
    const Reply reply{{.role = Role::assistant,
                       .text = "Looking.\n",
                       .tool_calls = {call},
                       .reasoning = "The GPU idles.",
                       .verbatim = {{"anthropic", json::array{1, 2}}}},
                      Finish::tool_calls,
                      {100, 60, 20, 30, 10, 0.1 + 0.2}};
    const Request request{"You design chips.",
                          {{"critical_path", "The longest chain.", {{"type", "object"}}}},
                          {Message::user("Go."), reply.message, Message::tool_result(call, "not JSON", true)},
                          json::object{{"type", "object"}}};
    CHECK(survives(reply, reply_from_json));
    CHECK(survives(request, request_from_json));
    CHECK(survives(Request{}, request_from_json));
    CHECK(survives(Embeddings{{{0.1, -1e-7}, {1, 0}}, {.input = 4}}, embeddings_from_json));
    CHECK(survives(Failure{Failure::Kind::too_long, "8,193 tokens"}, failure_from_json));

    const json::value misspelt = parse_json(R"({"role": "asistant"})");
    CHECK_REFUSED(message_from_json(JsonView{misspelt}), "did you mean 'assistant'");
}

TEST_CASE("blank, cut and refused replies are defective") {
    CHECK(Reply{{.text = " \n"}}.defect() == "the reply was blank");
    CHECK(Reply{{.text = "{"}, Finish::truncated}.defect()->find("cut off") != std::string_view::npos);
    CHECK(Reply{{.text = "No."}, Finish::refused}.defect() == "the model refused to answer");
    CHECK_FALSE(Reply{{.tool_calls = {{"1", "front", "{}"}}}, Finish::tool_calls}.defect());
}

TEST_CASE("call waits for a model of one's own, and throws its failure") {
    struct Echo : Model {
        std::string name() const override { return "echo"; }
        void send(const Request& request, Completion<Reply> done, std::stop_token) override {
            if (request.messages.empty()) {
                done(Failure{Failure::Kind::rejected, "no messages"});
            } else {
                done(Reply{{.role = Role::assistant, .text = request.messages.back().text}});
            }
        }
    } echo;
    CHECK(echo.call({.messages = {Message::user("hello")}}).message.text == "hello");
    CHECK_THROWS_WITH_AS(echo.call({}), "no messages", ModelError);
}

}  // namespace conversation_test

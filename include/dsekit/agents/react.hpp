#pragma once

// The ReAct loop (Yao et al., 2023) that every agent runs: call tools, then answer in JSON.

#include <dsekit/agents/desk.hpp>
#include <dsekit/agents/toolbox.hpp>

#include <functional>
#include <set>
#include <string>

namespace dsekit::agents {

/// A tool that has to wait, such as one that evaluates designs.
struct Action {
    llm::ToolSpec spec;
    std::function<Step<ToolResult>(json::value arguments)> run;
};

/// One question for an agent. Each starts a new conversation, which is what keeps the context bounded.
struct Consultation {
    std::string agent;
    std::string instructions;  ///< The same for a whole run.
    std::string situation;
    json::object answer_shape;
    Toolbox tools{};
    std::optional<Action> action{};
    /// Throws InputError, which the model is shown, for an answer that has the right shape and is still no
    /// good.
    std::function<void(const JsonView&)> check{};
    std::size_t turns = SIZE_MAX;       ///< How many replies may call tools.
    std::optional<std::size_t> base{};  ///< The trial under analysis, which tools may change.
};

/// The JSON object in a model's text, which may be fenced or have words around it. Throws InputError.
inline json::value json_within(std::string_view text) {
    if (const std::size_t thought = text.rfind("</think>"); thought != std::string_view::npos)
        text.remove_prefix(thought);
    const std::size_t first = text.find('{');
    if (first == std::string_view::npos) throw InputError{"the reply holds no JSON object"};
    const std::size_t last = text.rfind('}');
    return parse_json(text.substr(
        first, last == std::string_view::npos || last < first ? std::string_view::npos : last + 1 - first));
}

namespace detail {

class Conversation {
public:
    Conversation(Desk& desk, Context& context, Consultation& question)
        : desk_{desk}, context_{context}, question_{question} {
        auto specs = desk.options().steps == 0 ? std::vector<llm::ToolSpec>{} : question.tools.specs();
        if (question.action) specs.push_back(question.action->spec);
        request_.system = question.instructions + protocol(specs);
        if (specs.empty()) request_.answer_schema = question.answer_shape;
        if (desk.options().native_tools) request_.tools = std::move(specs);
        request_.messages.push_back(llm::Message::user(question.situation));
    }

    Step<std::optional<json::value>> run() {
        while (faults_ <= desk_.options().retries) {
            const std::size_t fresh =
                request_.messages.size() - std::exchange(journaled_, request_.messages.size());
            auto call = desk_.chat(context_, question_.agent, request_, fresh);
            const llm::Answer<llm::Reply> answer = co_await call;
            const auto* reply = std::get_if<llm::Reply>(&answer);
            if (!reply && std::get<llm::Failure>(answer).kind == llm::Failure::Kind::too_long)
                faults_ = desk_.options().retries;
            if (!reply || reply->defect()) {
                object(reply ? *reply->defect() : "the reply could not be read");
                continue;
            }
            request_.messages.push_back(reply->message);
            ++journaled_;
            std::vector<llm::ToolCall> calls = reply->message.tool_calls;
            if (calls.empty()) {
                if (auto accepted = read_text(reply->message.text, calls)) co_return accepted;
            }
            if (calls.empty()) continue;
            auto use = use_tools(std::move(calls), !reply->message.tool_calls.empty());
            if (!co_await use) count_fault();
        }
        co_return std::nullopt;
    }

private:
    std::string protocol(const std::vector<llm::ToolSpec>& specs) const {
        std::string text;
        if (!specs.empty()) {
            text = concat("You may first make up to ", desk_.options().steps, " tool calls",
                          question_.turns == 1 ? ", all in your first reply" : "", ".\n");
        }
        if (!specs.empty() && !desk_.options().native_tools) {
            text +=
                R"(To call tools, reply with only {"calls": [{"tool": NAME, "arguments": {...}}]}. The tools:)"
                "\n";
            for (const auto& spec : specs)
                text += concat("- ", spec.name, ": ", spec.description, ' ',
                               to_text(spec.parameters.at("properties")), '\n');
        }
        return section("How to reply",
                       concat(text, "Give your answer as only a JSON object of this schema:\n",
                              to_text(question_.answer_shape)));
    }

    /// The answer, if the text is an acceptable one. If it calls tools in plain JSON, they are put in
    /// `calls`.
    std::optional<json::value> read_text(std::string_view text, std::vector<llm::ToolCall>& calls) {
        try {
            json::value given = json_within(text);
            const JsonView view{given};
            if (view.find("calls") || view.find("tool")) {
                std::vector<llm::ToolCall> read;
                for (const JsonView& call : view.find("calls") ? view["calls"].items() : std::vector{view}) {
                    read.push_back({"", call["tool"].text(),
                                    call.find("arguments") ? to_text(call["arguments"].value()) : ""});
                }
                if (read.empty()) throw InputError{"call a tool, or answer"};
                calls = std::move(read);
                return std::nullopt;
            }
            shape::conform(given, question_.answer_shape);
            if (question_.check) question_.check(view);
            return given;
        } catch (const InputError& fault) {
            object(fault.what());
            return std::nullopt;
        }
    }

    /// Gives each call its result. False if none of them worked.
    Step<bool> use_tools(std::vector<llm::ToolCall> calls, bool native) {
        bool any_worked = false;
        std::string results;
        for (const llm::ToolCall& call : calls) {
            auto use = use_tool(call);
            ToolResult result = co_await use;
            any_worked = any_worked || !result.is_error;
            if (&call == &calls.back()) {
                closed_ = closed_ || ++turns_ >= question_.turns || steps_ >= desk_.options().steps;
                if (closed_) result.text += "\nNo more tool calls: give your answer now.";
            }
            if (native)
                request_.messages.push_back(llm::Message::tool_result(call, result.text, result.is_error));
            results +=
                concat(clipped(call.name, 64), result.is_error ? " failed: " : ": ", result.text, '\n');
        }
        if (!native)
            request_.messages.push_back(
                llm::Message::user(clipped(results, 16 * Toolbox::most_result_bytes)));
        if (any_worked) faults_ = 0;
        co_return any_worked;
    }

    Step<ToolResult> use_tool(const llm::ToolCall& call) {
        ToolResult result{"Not run: the tool calls are used up.", true};
        const bool acts = question_.action && call.name == question_.action->spec.name;
        if (closed_ || (steps_ >= desk_.options().steps && (!acts || steps_ > 0))) co_return result;
        if (!made_.insert(concat(call.name, call.arguments, question_.base.value_or(0))).second) {
            closed_ = true;  // a model that repeats itself has nothing more to learn
            result.text = "Not run: you made this call before.";
        } else if (acts) {
            std::optional<Step<ToolResult>> action;
            try {
                action = question_.action->run(arguments_for(question_.action->spec, call.arguments));
            } catch (const InputError& error) {
                result.text = clipped(error.what(), 600);
            }
            if (action) {
                Step<ToolResult> running = *std::move(action);
                result = co_await running;
            }
        } else {
            result = question_.tools.call(call.name, call.arguments, context_, question_.base);
        }
        if (!result.is_error) ++steps_;
        co_return result;
    }

    void count_fault() {
        ++faults_;
        desk_.count_unusable(context_, question_.agent);
    }

    void object(std::string_view fault) {
        count_fault();
        request_.messages.push_back(llm::Message::user(
            concat("That was no usable answer: ", clipped(std::string{fault}, 1'500), "\nTry again.")));
    }

    Desk& desk_;
    Context& context_;
    Consultation& question_;
    llm::Request request_;
    std::set<std::string> made_;
    std::size_t journaled_ = 0;  ///< How many of the messages the journal has.
    std::size_t steps_ = 0;
    std::size_t turns_ = 0;
    std::size_t faults_ = 0;  ///< In a row.
    bool closed_ = false;
};

}  // namespace detail

/// The agent's answer, which fits the shape and has passed the check. Nothing if the model keeps failing to
/// give one. All three arguments must outlive the step.
inline Step<std::optional<json::value>> consult(Desk& desk, Context& context, Consultation& question) {
    detail::Conversation conversation{desk, context, question};
    auto run = conversation.run();
    co_return co_await run;
}

}  // namespace dsekit::agents

#pragma once

// The server's side of the Model Context Protocol, for tools only: JSON-RPC 2.0, one message a line.

#include <dsekit/agents/toolbox.hpp>
#include <dsekit/support/names.hpp>

namespace dsekit::mcp {

/// The revisions that begin with `initialize`, which later clients fall back to. Newest first.
inline constexpr std::array<std::string_view, 4> revisions{"2025-11-25", "2025-06-18", "2025-03-26",
                                                           "2024-11-05"};

struct Tool {
    llm::ToolSpec spec;
    bool read_only;
    /// Takes the arguments as JSON text. Throws InputError with what the client should read.
    std::function<std::string(std::string_view arguments)> call;
};

struct Server {
    std::string version;
    std::string instructions;
    std::vector<Tool> tools;

    /// Nothing for a notification. Any exception of a tool but InputError passes through.
    std::optional<json::value> answer(std::string_view line) const {
        json::value message;
        try {
            message = parse_json(line);
        } catch (const InputError& error) {
            return failure(nullptr, parse_error, error.what());
        }
        if (!message.is_array() || message.get_array().empty()) return answer_one(message);
        json::array answers;
        for (const json::value& request : message.get_array()) {
            if (auto one = answer_one(request)) answers.push_back(*std::move(one));
        }
        return answers.empty() ? std::nullopt : std::optional<json::value>{std::move(answers)};
    }

private:
    static constexpr int parse_error = -32700;
    static constexpr int invalid_request = -32600;
    static constexpr int method_not_found = -32601;
    static constexpr int invalid_params = -32602;

    static json::value failure(const json::value& id, int code, std::string_view message) {
        return json::object{
            {"jsonrpc", "2.0"}, {"id", id}, {"error", json::object{{"code", code}, {"message", message}}}};
    }

    std::optional<json::value> answer_one(const json::value& message) const {
        const json::object* request = message.if_object();
        const json::value* method = request ? request->if_contains("method") : nullptr;
        if (!method || !method->is_string()) return failure(nullptr, invalid_request, "expected a request");
        const json::value* id = request->if_contains("id");
        if (!id) return std::nullopt;
        try {
            const auto result = result_of(method->get_string(), JsonView{message});
            if (!result) return failure(*id, method_not_found, concat("unknown method ", to_text(*method)));
            return json::value(json::object{{"jsonrpc", "2.0"}, {"id", *id}, {"result", *result}});
        } catch (const InputError& error) {
            return failure(*id, invalid_params, error.what());
        }
    }

    std::optional<json::object> result_of(std::string_view method, const JsonView& request) const {
        if (method == "initialize") return greeting(request["params"]["protocolVersion"].text());
        if (method == "ping") return json::object{};
        if (method == "tools/list") return tool_list();
        if (method == "tools/call") return call(request["params"]);
        return std::nullopt;
    }

    json::object greeting(std::string_view wanted) const {
        return {{"protocolVersion", std::ranges::count(revisions, wanted) > 0 ? wanted : revisions.front()},
                {"capabilities", json::object{{"tools", json::object{}}}},
                {"serverInfo", json::object{{"name", "dsekit"}, {"version", version}}},
                {"instructions", instructions}};
    }

    json::object tool_list() const {
        json::array all;
        for (const Tool& tool : tools) {
            const json::object hints{
                {"readOnlyHint", tool.read_only}, {"destructiveHint", false}, {"openWorldHint", false}};
            all.emplace_back(json::object{{"name", tool.spec.name},
                                          {"description", tool.spec.description},
                                          {"inputSchema", tool.spec.parameters},
                                          {"annotations", hints}});
        }
        return json::object{{"tools", std::move(all)}};
    }

    json::object call(const JsonView& parameters) const {
        const std::string name = parameters["name"].text();
        const auto name_of = [](const Tool& tool) -> const std::string& { return tool.spec.name; };
        const auto tool = find_named("tool", name, tools, name_of);
        const auto arguments = parameters.find("arguments");
        agents::ToolResult result;
        try {
            result.text =
                tool->call(arguments && !arguments->value().is_null() ? to_text(arguments->value()) : "{}");
        } catch (const InputError& error) {
            result = {error.what(), true};
        }
        json::array content;
        content.emplace_back(json::object{{"type", "text"}, {"text", result.text}});
        return {{"content", std::move(content)}, {"isError", result.is_error}};
    }
};

}  // namespace dsekit::mcp

#pragma once

#include <dsekit/agents/brevity.hpp>
#include <dsekit/agents/json_shape.hpp>
#include <dsekit/llm/conversation.hpp>
#include <dsekit/search/context.hpp>
#include <dsekit/support/names.hpp>

#include <functional>
#include <optional>
#include <vector>

namespace dsekit::agents {

/// What a tool is for, so that each agent gets those of its job. These are the four kinds of Beacon's Table
/// IV.
enum class Purpose {
    search,    ///< Compares trials.
    overview,  ///< Says where a whole design spends time, energy or money.
    detail,    ///< Says why, for one part of it.
    design,    ///< Describes or changes a design.
};

/// The trial that agents look at unless told otherwise: the front's best in the first objective, else the
/// latest.
inline std::optional<std::size_t> best_trial(const Context& context) {
    if (!context.front().empty()) return context.front().ids().front();
    for (std::size_t id = context.trials().size(); id-- > 0;) {
        if (context.trials()[id].status != Status::pending) return id;
    }
    return std::nullopt;
}

/// Throws InputError if there is no such trial.
inline const Trial& trial_numbered(const Context& context, const JsonView& number) {
    const auto id = number.integer<std::size_t>();
    if (id >= context.trials().size()) throw number.error("there is no trial ", id);
    return context.trials()[id];
}

/// One call of a tool.
struct ToolUse {
    JsonView arguments;  ///< Already checked against the tool's schema.
    const Context& context;
    std::optional<std::size_t>& base;  ///< The trial under analysis, which a tool may change.

    /// The one that the argument `trial` names, or else the one under analysis.
    const Trial& trial() const {
        if (const auto named = arguments.find("trial")) return trial_numbered(context, *named);
        const auto id = base ? base : best_trial(context);
        if (!id) throw InputError{"no design has been evaluated yet"};
        return context.trials()[*id];
    }
};

/// A function that a model may call. It only reads, and throws InputError for bad arguments.
struct Tool {
    llm::ToolSpec spec;
    Purpose purpose;
    std::function<json::value(const ToolUse&)> run;
};

struct ToolResult {
    std::string text;
    bool is_error = false;
};

/// A model's arguments, checked against a tool's schema. Throws InputError.
inline json::value arguments_for(const llm::ToolSpec& spec, std::string_view text) {
    json::value arguments =
        parse_json(text.find_first_not_of(" \t\r\n") == std::string_view::npos ? "{}" : text);
    shape::conform(arguments, spec.parameters);
    return arguments;
}

class Toolbox {
public:
    /// A result is shortened to about this many bytes.
    static constexpr std::size_t most_result_bytes = 2'400;

    /// Replaces any tool of the same name.
    void add(Tool tool) {
        std::erase_if(tools_, [&](const Tool& other) { return other.spec.name == tool.spec.name; });
        tools_.push_back(std::move(tool));
    }

    void add(std::string name, Purpose purpose, std::string description,
             const std::vector<shape::Member>& arguments, decltype(Tool::run) run) {
        add({{std::move(name), std::move(description), shape::object(arguments)}, purpose, std::move(run)});
    }

    const std::vector<Tool>& tools() const { return tools_; }

    Toolbox only(std::initializer_list<Purpose> purposes) const {
        Toolbox some = *this;
        std::erase_if(some.tools_,
                      [&](const Tool& tool) { return std::ranges::count(purposes, tool.purpose) == 0; });
        return some;
    }

    std::vector<llm::ToolSpec> specs() const {
        std::vector<llm::ToolSpec> all(tools_.size());
        std::ranges::transform(tools_, all.begin(), &Tool::spec);
        return all;
    }

    /// An unknown name or bad arguments give an error for the model to read.
    ToolResult call(std::string_view name, std::string_view arguments, const Context& context,
                    std::optional<std::size_t>& base) const {
        try {
            const auto name_of = [](const Tool& tool) -> const std::string& { return tool.spec.name; };
            const auto tool = find_named("tool", name, tools_, name_of);
            const json::value checked = arguments_for(tool->spec, arguments);
            return {brief_json(tool->run({JsonView{checked}, context, base}), most_result_bytes)};
        } catch (const InputError& error) {
            return {clipped(error.what(), 600), true};
        }
    }

private:
    std::vector<Tool> tools_;
};

}  // namespace dsekit::agents

#pragma once

#include <dsekit/agents/react.hpp>
#include <dsekit/io/design_json.hpp>
#include <dsekit/space/flat_space.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace helpers {

/// A model that answers at once, by a function of the request, and keeps the requests.
class ScriptedModel : public dsekit::llm::Model {
public:
    using Script = std::function<dsekit::llm::Answer<dsekit::llm::Reply>(const dsekit::llm::Request&)>;

    explicit ScriptedModel(Script script) : script_{std::move(script)} {}

    std::string name() const override { return "scripted"; }
    void send(const dsekit::llm::Request& request, dsekit::llm::Completion<dsekit::llm::Reply> done,
              std::stop_token) override {
        requests.push_back(request);
        done(script_(request));
    }

    std::vector<dsekit::llm::Request> requests;

private:
    Script script_;
};

inline std::shared_ptr<ScriptedModel> scripted(ScriptedModel::Script script) {
    return std::make_shared<ScriptedModel>(std::move(script));
}

inline dsekit::llm::Reply say(std::string text) {
    return {.message = {.role = dsekit::llm::Role::assistant, .text = std::move(text)},
            .usage = {.input = 90, .output = 10}};
}

inline dsekit::llm::Reply call(std::string tool, std::string arguments = "{}") {
    dsekit::llm::Reply reply = say("");
    reply.message.tool_calls.push_back({"id", std::move(tool), std::move(arguments)});
    return reply;
}

inline bool has(std::string_view text, std::string_view words) {
    return text.find(words) != std::string_view::npos;
}

/// Plays every agent on one space: it calls each tool that needs no argument once, and then answers with
/// random legal designs. It depends only on the request.
class Player {
public:
    explicit Player(dsekit::FlatSpace space) : space_{std::move(space)} {}

    dsekit::llm::Reply operator()(const dsekit::llm::Request& request) const {
        using namespace dsekit;
        Rng rng{std::hash<std::string>{}(request.messages.front().text) + request.messages.size()};
        const auto answered = std::ranges::count(request.messages, llm::Role::tool, &llm::Message::role);
        for (std::ptrdiff_t called = 0; const llm::ToolSpec& tool : request.tools) {
            if (tool.name != "evaluate" && !tool.parameters.at("required").as_array().empty()) continue;
            if (called++ == answered) return call(tool.name, tool.name == "evaluate" ? designs(rng) : "{}");
        }
        return say(answer(request.system, rng));
    }

private:
    std::string edits(dsekit::Rng& rng) const {
        const dsekit::Point point = space_.sample(rng);
        dsekit::json::array all;
        for (const dsekit::Slot& slot : space_.schema()) {
            if (dsekit::is_active(point[slot.index]))
                all.push_back(dsekit::json::object{{"path", slot.path},
                                                   {"value", to_json(slot.value(point[slot.index]))}});
        }
        return dsekit::to_text(all);
    }

    std::string designs(dsekit::Rng& rng) const {
        const std::string first = edits(rng);
        return dsekit::concat(R"({"designs": [{"base": -1, "reason": "a hunch", "edits": )", first,
                              R"(}, {"base": -1, "reason": "another", "edits": )", edits(rng), "}]}");
    }

    std::string answer(const std::string& role, dsekit::Rng& rng) const {
        if (role.starts_with("You are the proposer")) return designs(rng);
        if (role.starts_with("You are the critic")) {
            return R"({"feedback": [{"trial": 0, "comment": "slow"}], "observations": ["a pattern"],
                       "recommendations": [{"base": 0, "reason": "advice", "edits": )" +
                   edits(rng) + "}]}";
        }
        if (role.starts_with("You are the admin")) {
            return R"({"insights": "an insight",
                       "plans": [{"title": "a", "brief": "go left", "restrict": []},
                                 {"title": "b", "brief": "go right", "restrict": []}]})";
        }
        if (role.starts_with("You are a field")) return R"({"summary": "a lesson"})";
        if (role.starts_with("You analyse")) {
            return R"({"analysis_base": 0, "summary": "a survey", "candidate_layers": [],
                       "bottleneck_objective": "mixed", "rank_views": [], "global_findings": []})";
        }
        if (role.starts_with("You diagnose")) {
            return R"({"primary_impact": "mixed", "dominant_root_cause": "memory", "layer_diagnoses": [],
                       "retrieval_description": "starved",
                       "root_cause_summary": "", "recommended_focus": ["kib"]})";
        }
        return R"({"strategy": "jump", "hardware_update": "", "selected_candidate": "",
                   "rationale": "why not", "history_usage": "", "cost_risk": "",
                   "expected_objective_direction": "uncertain", "actions": )" +
               edits(rng) + "}";
    }

    dsekit::FlatSpace space_;
};

}  // namespace helpers

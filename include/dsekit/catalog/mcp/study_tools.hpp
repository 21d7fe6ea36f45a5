#pragma once

#include <dsekit/catalog/knowledge.hpp>
#include <dsekit/catalog/mcp/hosted_run.hpp>
#include <dsekit/catalog/mcp/protocol.hpp>

namespace dsekit::mcp {

/// What a client can do with a run: spend its budget, and call the tools that the built-in agents have.
class StudyTools {
public:
    /// `run` must outlive it, and it must outlive its tools.
    explicit StudyTools(HostedRun& run)
        : run_{run},
          knowledge_{knowledge_of(run.problem())},
          analyses_{agents::toolbox_of(knowledge_)},
          rng_{run.context().seed() + run.context().trials().size()} {}
    StudyTools(const StudyTools&) = delete;
    StudyTools& operator=(const StudyTools&) = delete;

    std::vector<Tool> tools() {
        namespace shape = agents::shape;
        const shape::Member wait{"wait_s", shape::number("how long to wait for results; 30 if left out"),
                                 false};
        std::vector<Tool> all{
            tool("describe", true, "The problem, its goal, its parameters and its rules. Read this first.",
                 {}, &StudyTools::describe),
            tool("evaluate", false,
                 "Evaluates designs, each given as edits to an earlier trial. With base -1, parameters that "
                 "no edit "
                 "sets are drawn at random. A new design costs one evaluation; a repeat or an illegal one, "
                 "none.",
                 {{"designs", shape::list_of(agents::design_shape())}, wait}, &StudyTools::evaluate),
            tool("search", false,
                 concat("Lets the policy ", run_.study().policy().name,
                        ", which knows every result so far, spend some evaluations."),
                 {{"evaluations", shape::integer()}, wait}, &StudyTools::search),
            tool("results", true, "The Pareto front, the latest trials and the budget, once none is pending.",
                 {wait}, &StudyTools::results)};
        for (const llm::ToolSpec& spec : analyses_.specs()) {
            const auto analyse = [this, name = spec.name](std::string_view arguments) {
                const auto [text, is_error] = analyses_.call(name, arguments, run_.context(), base_);
                if (is_error) throw InputError{text};
                return text;
            };
            all.push_back({spec, true, analyse});
        }
        return all;
    }

private:
    using Clock = std::chrono::steady_clock;

    Tool tool(std::string name, bool read_only, std::string description,
              const std::vector<agents::shape::Member>& members,
              std::string (StudyTools::*act)(const JsonView&)) {
        const llm::ToolSpec spec{std::move(name), std::move(description), agents::shape::object(members)};
        return {spec, read_only, [this, spec, act](std::string_view text) {
                    const json::value arguments = agents::arguments_for(spec, text);
                    return (this->*act)(JsonView{arguments});
                }};
    }

    /// The default is within the minute that clients commonly wait for a tool.
    static HostedRun::Seconds patience(const JsonView& arguments) {
        const auto given = arguments.find("wait_s");
        return HostedRun::Seconds{given ? given->non_negative() : 30};
    }

    std::string describe(const JsonView&) {
        std::string notes;
        for (const std::string& note : run_.problem().notes) notes += note + '\n';
        return agents::problem_text(run_.context(), knowledge_) + agents::section("Notes", notes) +
               budget_text();
    }

    std::string evaluate(const JsonView& arguments) {
        const HostedRun::Seconds wait = patience(arguments);
        std::vector<std::pair<std::string, std::optional<std::size_t>>>
            lines;  // words, then a trial's result
        for (const JsonView& design : arguments["designs"].items()) {
            try {
                const Point point = agents::revised(run_.context(), design, rng_);
                const auto task =
                    run_.study().submit_proposal({point, Tag{}, "mcp", design["reason"].text()});
                const Trial* earlier = run_.context().find(point);
                lines.emplace_back(task ? "" : "a repeat of ", task ? task->trial : earlier->id);
            } catch (const InputError& error) {
                lines.emplace_back(concat("not evaluated: ", error.what()), std::nullopt);
            }
        }
        run_.work(wait);
        std::string text;
        for (const auto& [words, trial] : lines) text += concat(words, trial ? trial_text(*trial) : "", '\n');
        if (std::ranges::none_of(lines, [](const auto& line) { return line.second.has_value(); }))
            throw InputError{text, budget_text()};
        return text + budget_text();
    }

    std::string search(const JsonView& arguments) {
        const auto wanted = arguments["evaluations"].integer<std::size_t>();
        const HostedRun::Seconds wait = patience(arguments);
        const Clock::time_point began = Clock::now();
        const auto time_left = [&] { return wait - (Clock::now() - began); };
        std::vector<std::size_t> started;
        while (started.size() < wanted && !run_.stopping()) {
            const auto trials = run_.study().ask_trials(std::min(wanted - started.size(), run_.jobs()));
            const bool idle = trials.empty() && run_.context().pending().empty();
            for (const Trial* trial : trials) started.push_back(trial->id);
            run_.work(time_left());
            if (idle || time_left().count() <= 0) break;
        }
        std::string text = concat("The policy started ", started.size(), " of the ", wanted, " asked for.\n");
        for (const std::size_t trial : started | std::views::take(most_lines))
            text += trial_text(trial) + '\n';
        return text + agents::section("Front", agents::front_text(run_.context())) + budget_text();
    }

    std::string results(const JsonView& arguments) {
        run_.work(patience(arguments));
        const Context& context = run_.context();
        return agents::section("Front", agents::front_text(context)) +
               agents::section("Latest", agents::trials_text(context, agents::latest_trials(context, 10))) +
               agents::section("Values tried", agents::exploration_text(context)) + budget_text();
    }

    std::string trial_text(std::size_t id) {
        const Trial& trial = run_.context().trials()[id];
        return trial.status == Status::pending ? concat("trial ", id, ": pending")
                                               : agents::result_text(trial);
    }

    std::string budget_text() {
        const Context& context = run_.context();
        std::string spent =
            concat(context.evaluations(), " of ", context.budget(), " evaluations are spent.");
        if (context.pending().empty()) return spent;
        return concat(spent, " Still pending: trials ", listed(context.pending()),
                      "; `results` waits for them.");
    }

    static constexpr std::size_t most_lines = 20;

    HostedRun& run_;
    agents::Knowledge knowledge_;
    agents::Toolbox analyses_;
    Rng rng_;  ///< Not the policy's, whose draws a resumed run must repeat.
    std::optional<std::size_t> base_;
};

}  // namespace dsekit::mcp

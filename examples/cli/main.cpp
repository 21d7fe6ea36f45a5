#include <dsekit/support/error.hpp>

#include "commands.hpp"
#include "compare.hpp"
#include "hardware.hpp"
#include "import.hpp"
#include "report.hpp"

#include <CLI/CLI.hpp>

#include <functional>
#include <iostream>
#include <memory>

namespace {

constexpr int exit_failure = 1;
constexpr int exit_bad_input = 2;

/// CLI11 would read -1 as the largest unsigned number.
const CLI::Validator whole_number{
    [](const std::string& text) {
        std::uint64_t number = 0;
        const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
        const bool whole = error == std::errc{} && end == text.data() + text.size();
        return whole ? "" : "expected a whole number, 0 or more, found '" + text + "'";
    },
    ""};

/// A subcommand with its arguments, which live as long as the parser.
template <std::default_initializable Arguments>
struct Command {
    /// `action` takes the arguments, and optionally whether --json was given.
    template <class Action>
        requires std::invocable<Action, const Arguments&> || std::invocable<Action, const Arguments&, bool>
    Command(CLI::App& app, const std::string& name, const std::string& summary, Action action)
        : parser{app.add_subcommand(name, summary)} {
        CLI::Option* json = parser->add_flag("--json")->description("Print JSON");
        if constexpr (std::invocable<Action, const Arguments&>) {
            json->group("");  // accepted, but the output has one form
            parser->callback([action, given = arguments] { action(*given); });
        } else {
            parser->callback([action, json, given = arguments] { action(*given, json->count() > 0); });
        }
    }

    std::shared_ptr<Arguments> arguments = std::make_shared<Arguments>();
    CLI::App* parser;
};

void add_problem_options(CLI::App& parser, cli::ProblemArguments& arguments) {
    parser.add_option("PROBLEM", arguments.problem, "A name from `dsekit list`, or a study file")->required();
    parser.add_option("--set", arguments.settings, "Set an option of the problem")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
}

void add_model_options(CLI::App& parser, cli::ModelArguments& arguments) {
    const auto add = [&](const std::string& name, auto& value, const std::string& form,
                         const std::string& help) {
        parser.add_option(name, value, help)
            ->type_name(form)
            ->group("Models, for the agents")
            ->allow_extra_args(false);
    };
    auto& [llm, embed] = arguments;
    add("--llm-model", llm.model, "NAME", "The language model; without one, nothing is sent anywhere");
    add("--llm-url", llm.url, "URL",
        "Its server, or openai, anthropic, deepseek, gemini, qwen, qwen-intl or ollama");
    add("--llm-api", llm.api, "API", "chat, responses or anthropic (the provider's own, or chat)");
    add("--llm-key-env", llm.key_env, "VARIABLE", "The environment variable with the key for that server");
    add("--llm-set", llm.settings, "KEY=VALUE", "Set an option, such as effort=low or input_price=0.3");
    add("--embed-model", embed.model, "NAME", "An embedding model, for an agent's memory");
    add("--embed-url", embed.url, "URL", "Its server (that of the language model)");
    add("--embed-key-env", embed.key_env, "VARIABLE",
        "The environment variable with the key for that server");
    add("--embed-set", embed.settings, "KEY=VALUE", "Set an option of the embedding model");
}

void add_resume_options(CLI::App& parser, cli::SearchArguments& arguments) {
    add_model_options(parser, arguments.models);
    parser.add_option("--budget", arguments.budget, "Evaluations in all (100; a resumed run keeps its own)")
        ->check(whole_number);
    parser
        .add_option("--warm-start", arguments.warm_starts,
                    "Take the results in a CSV file or a run, free of charge")
        ->type_name("PATH")
        ->allow_extra_args(false);
}

void add_start_options(CLI::App& parser, cli::SearchArguments& arguments) {
    add_problem_options(parser, arguments);
    parser.add_option("--policy", arguments.policy,
                      "A policy with its options, as in nsga2:population=16 (auto)");
    parser.add_option("--seed", arguments.seed, "Seed of the policy's random stream (0)")
        ->check(whole_number);
    parser.add_option("--out", arguments.folder, "Folder to keep the run in (runs/NAME-N)")->type_name("DIR");
    parser.add_flag("--converge", arguments.converge,
                    "Stop when 5 rounds of 8 trials each gain under 0.5% hypervolume");
    add_resume_options(parser, arguments);
}

void add_job_options(CLI::App& parser, cli::SearchArguments& arguments) {
    parser.add_option("--jobs", arguments.jobs, "Evaluations at a time (1; a resumed run keeps its own)")
        ->check(whole_number);
    parser.add_option("--order", arguments.order,
                      "Take parallel results as `asked` (repeatable) or as `finished`");
    parser.add_option("--time-limit", arguments.time_limit_s, "Stop after this much wall time")
        ->type_name("SECONDS");
}

void add_catalog_commands(CLI::App& app) {
    const Command<int> list{app, "list", "List the problems and policies, with their options",
                            [](int, bool as_json) { cli::list(as_json); }};

    const Command<cli::ProblemArguments> describe{
        app, "describe", "Show a problem's parameters, rules, metrics and size", cli::describe};
    add_problem_options(*describe.parser, *describe.arguments);

    const Command<cli::EvaluateArguments> evaluate{
        app, "evaluate", "Evaluate the designs on standard input, one JSON object a line", cli::evaluate};
    add_problem_options(*evaluate.parser, *evaluate.arguments);
    evaluate.parser->add_flag("--report", evaluate.arguments->report, "Add the evaluator's report");
}

void add_search_commands(CLI::App& app) {
    const Command<cli::SearchArguments> run{app, "run", "Search a problem, and print the Pareto front",
                                            cli::run};
    add_start_options(*run.parser, *run.arguments);
    add_job_options(*run.parser, *run.arguments);

    const Command<cli::SearchArguments> resume{app, "resume", "Go on from where a run stopped", cli::resume};
    resume.parser->add_option("DIR", resume.arguments->folder, "The run's folder")->required();
    resume.parser->add_option("--problem", resume.arguments->problem, "The study file, if it has moved")
        ->type_name("FILE");
    resume.parser->add_option("--policy", resume.arguments->policy,
                              "The same policy with other options, such as a higher cap");
    add_resume_options(*resume.parser, *resume.arguments);
    add_job_options(*resume.parser, *resume.arguments);

    const Command<cli::AskArguments> ask{
        app, "ask", "Print a batch of designs as CSV, to be evaluated elsewhere", cli::ask};
    add_start_options(*ask.parser, *ask.arguments);
    ask.parser->get_option("PROBLEM")->description(
        "A problem to start a run of, or the folder of a run to go on with");
    ask.parser
        ->add_option("--count", ask.arguments->count,
                     "How many more designs; 0 prints only those still pending")
        ->required()
        ->check(whole_number);

    const Command<cli::TellArguments> tell{app, "tell", "Take the results of a batch", cli::tell};
    tell.parser->add_option("DIR", tell.arguments->folder, "The run's folder")->required();
    tell.parser->add_option("FILE", tell.arguments->table, "The batch, with its metrics filled in")
        ->required();

    const Command<cli::ExportArguments> exporter{app, "export", "Print a run's trials", cli::export_run};
    exporter.parser->add_option("DIR", exporter.arguments->folder, "The run's folder")->required();
    exporter.parser->add_option("--format", exporter.arguments->format, "csv (the default) or jsonl")
        ->check(CLI::IsMember({"csv", "jsonl"}));
    exporter.parser->add_flag("--front", exporter.arguments->front, "Only the Pareto front");
}

void add_compare_command(CLI::App& app) {
    const Command<cli::CompareArguments> compare{app, "compare", "Benchmark policies against each other",
                                                 cli::compare};
    CLI::App& parser = *compare.parser;
    cli::CompareArguments& arguments = *compare.arguments;
    parser.add_option("PROBLEM", arguments.problems, "Problems, or the folder of a comparison to go on with")
        ->required();
    parser
        .add_option("--policy", arguments.policies,
                    "A policy, as in nsga2 or small=nsga2:population=8; one for each")
        ->type_name("[LABEL=]POLICY")
        ->allow_extra_args(false);
    parser.add_option("--set", arguments.settings, "Set an option of every problem")
        ->type_name("KEY=VALUE")
        ->allow_extra_args(false);
    parser.add_option("--seeds", arguments.seeds, "Runs of each policy on each problem (10)")
        ->check(whole_number);
    parser.add_option("--budget", arguments.budget, "Evaluations in a run (100)")->check(whole_number);
    parser
        .add_option("--starts", arguments.starts,
                    "Designs that all policies begin with (the problem's, or 5)")
        ->check(whole_number);
    parser.add_option("--jobs", arguments.jobs, "Runs at a time (one a core; 1 with simulators or models)")
        ->check(whole_number);
    parser.add_option("--out", arguments.folder, "Folder to keep it in (runs/comparison-N)")
        ->type_name("DIR");
    parser
        .add_option("--reference", arguments.reference, "The reference point (a tenth beyond the best front)")
        ->type_name("A,B")
        ->delimiter(',')
        ->allow_extra_args(false);
    parser.add_flag("--log,!--no-log", arguments.logarithmic, "Measure hypervolume on logarithms");
    CLI::Option* within = parser.add_option("--within", arguments.within,
                                            "The target is within this fraction of the best (0.05)");
    parser.add_option("--target", arguments.target, "The target as a score, instead")->excludes(within);
    parser.add_option("--alpha", arguments.alpha, "The level of significance (0.05)");
    add_model_options(parser, arguments.models);
}

void add_report_command(CLI::App& app) {
    const Command<cli::ReportArguments> report{app, "report", "Write a run's report, as one web page",
                                               cli::report};
    report.parser->add_option("DIR", report.arguments->folder, "The run's folder")->required();
    report.parser->add_option("--out", report.arguments->file, "Where to write it (DIR/report.html)")
        ->type_name("FILE");
    report.parser->add_option("--problem", report.arguments->problem, "The study file, if it has moved")
        ->type_name("FILE");
}

void add_mcp_command(CLI::App& app) {
    const Command<cli::SearchArguments> mcp{
        app, "mcp", "Serve a search and its tools to a coding agent, over the Model Context Protocol",
        [](const cli::SearchArguments& arguments) { cli::mcp(arguments, DSEKIT_VERSION); }};
    add_start_options(*mcp.parser, *mcp.arguments);
    mcp.parser->remove_option(mcp.parser->get_option("--converge"));
    mcp.parser->add_option("--jobs", mcp.arguments->jobs, "Evaluations at a time (1)")->check(whole_number);
}

void add_import_command(CLI::App& app) {
    const Command<cli::ImportArguments> importer{
        app, "import", "Print a model and its measured profiles as a SoC workload file", cli::import_model};
    CLI::App& parser = *importer.parser;
    cli::ImportArguments& arguments = *importer.arguments;
    const auto add_each = [&](const std::string& name, auto& values, const std::string& form,
                              const std::string& help) {
        parser.add_option(name, values, help)->type_name(form)->allow_extra_args(false);
    };
    parser.add_option("MODEL", arguments.model, "A .onnx file, a DAGBench task graph or a workload file")
        ->required();
    add_each("--profile", arguments.profiles, "[UNIT=]FILE",
             "ONNX Runtime's profile, OpenVINO's counters, or a CSV of node, unit, time and energy");
    add_each("--dim", arguments.dimensions, "NAME=SIZE", "Fix a dynamic dimension, as in batch=1");
    add_each("--shape", arguments.shapes, "INPUT=AxBxC", "Fix an input's shape, as in image=1x3x224x224");
    parser
        .add_option("--blocks", arguments.blocks,
                    "Group the operators into this many nodes (32, if there are over 100 operators)")
        ->check(whole_number);
    parser.add_option("--unit", arguments.unit, "The unit that a task graph's times were measured on (cpu)");
}

void add_trace_command(CLI::App& app) {
    const Command<cli::TraceArguments> trace{
        app, "trace", "Print a trial's report; Perfetto opens that of a SoC or an array", cli::trace};
    trace.parser->add_option("DIR", trace.arguments->folder, "The run's folder")->required();
    trace.parser->add_option("TRIAL", trace.arguments->trial, "The trial's number")
        ->required()
        ->check(whole_number);
}

void add_plan_command(CLI::App& app) {
    const Command<cli::PlanArguments> plan{app, "plan", "Print the deployment plan of a measured SoC design",
                                           cli::plan};
    plan.parser->add_option("DIR", plan.arguments->folder, "The run's folder")->required();
    plan.parser->add_option("TRIAL", plan.arguments->trial, "The trial's number (the fastest on the front)")
        ->check(whole_number);
}

void add_pareto_command(CLI::App& app) {
    const Command<cli::ParetoArguments> pareto{
        app, "pareto", "Rank the rows of a table of results, and measure their hypervolume", cli::pareto};
    const auto add_list = [&](const std::string& name, auto& values, const std::string& form,
                              const std::string& help) {
        pareto.parser->add_option(name, values, help)
            ->type_name(form)
            ->delimiter(',')
            ->allow_extra_args(false);
    };
    pareto.parser->add_option("FILE", pareto.arguments->table, "A CSV file with a header")->required();
    add_list("--columns", pareto.arguments->columns, "A,B", "The objectives (every column of numbers)");
    add_list("--max", pareto.arguments->maximized, "COLUMN",
             "Maximise this objective instead of minimising it");
    add_list("--reference", pareto.arguments->reference, "A,B",
             "The reference point, in the order of the objectives (a tenth of each range beyond the worst)");
}

void add_systolic_command(CLI::App& app) {
    const Command<cli::SystolicArguments> systolic{
        app, "systolic", "Count a network's cycles and memory accesses as SCALE-Sim 2.0.2 does",
        cli::systolic};
    systolic.parser->add_option("TOPOLOGY", systolic.arguments->topology, "A SCALE-Sim topology file")
        ->required();
    systolic.parser->add_option("--config", systolic.arguments->config, "A SCALE-Sim configuration file")
        ->required()
        ->type_name("FILE");
}

int fail(const std::string& message, int code) {
    std::cout.flush();
    std::cerr << "dsekit: " << message << '\n';
    return code;
}

}  // namespace

int main(int argc, char** argv) {
    CLI::App app{"Explores hardware design spaces.", "dsekit"};
    app.set_version_flag("--version", "dsekit " DSEKIT_VERSION);
    app.require_subcommand(1);
    add_catalog_commands(app);
    add_search_commands(app);
    add_compare_command(app);
    add_report_command(app);
    add_mcp_command(app);
    add_pareto_command(app);
    add_import_command(app);
    add_trace_command(app);
    add_systolic_command(app);
    add_plan_command(app);
    try {
        if (const auto commands = app.get_subcommands({}); argc > 1 && argv[1][0] != '-') {
            const auto name_of = [](const CLI::App* command) { return command->get_name(); };
            if (std::ranges::count(commands, argv[1], name_of) == 0)
                throw dsekit::unknown("command", argv[1], commands, name_of);
        }
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? 0 : exit_bad_input;
    } catch (const dsekit::InputError& error) {
        return fail(error.what(), exit_bad_input);
    } catch (const std::exception& error) {
        return fail(error.what(), exit_failure);
    }
    return std::cout.flush() ? 0 : fail("cannot write the output", exit_failure);
}

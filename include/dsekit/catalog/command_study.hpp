#pragma once

// The "command" evaluator of study files. docs/simulators.md has its keys.

#include <dsekit/catalog/study_file.hpp>
#include <dsekit/evaluators/command.hpp>
#include <dsekit/evaluators/launchers/prefix.hpp>
#include <dsekit/evaluators/launchers/slurm.hpp>
#include <dsekit/evaluators/repeats.hpp>
#include <dsekit/evaluators/suite.hpp>
#include <dsekit/support/names.hpp>

namespace dsekit {

namespace detail::command_study {

/// Text, or a number or a truth value as it would be printed.
inline std::string word(const JsonView& setting) {
    const auto value = to_value(setting.value());
    return value ? value->text() : setting.text();
}

inline std::vector<std::string> words(const JsonView& list) {
    if (list.value().is_string())
        throw list.error(
            R"(expected a list with one item for each argument, as in ["./simulate", "--ways", "{ways}"]; no shell reads it)");
    std::vector<std::string> all;
    for (const JsonView& item : list.items()) all.push_back(word(item));
    return all;
}

inline std::vector<std::pair<std::string, JsonView>> members(const JsonView& settings, std::string_view key) {
    if (const auto object = settings.find(key)) return object->members();
    return {};
}

template <class Target>
    requires requires(const JsonView& setting, Target& target) { read_setting(setting, target); }
void read(const JsonView& settings, std::string_view key, Target& target) {
    if (const auto setting = settings.find(key)) read_setting(*setting, target);
}

inline Combine combine(const JsonView& setting) {
    const std::string name = setting.text();
    return within(setting.path(), [&] { return enumerator<Combine>("way to combine", name, combine_names); });
}

/// A lone text is a pattern for the standard output.
inline MetricSource metric(const std::string& name, const JsonView& settings) {
    if (settings.value().is_string()) return {.name = name, .pattern = settings.text()};
    settings.only({"file", "pattern", "column", "key", "combine"});
    MetricSource source{name};
    read(settings, "file", source.file);
    read(settings, "pattern", source.pattern);
    read(settings, "column", source.column);
    read(settings, "key", source.key);
    if (const auto how = settings.find("combine")) source.combine = combine(*how);
    return source;
}

inline Launcher slurm(const JsonView& settings) {
    settings.only({"partition", "account", "qos", "cpus", "gres", "constraint", "time", "options", "poll_s",
                   "patience_s"});
    SlurmOptions options;
    read(settings, "partition", options.partition);
    read(settings, "account", options.account);
    read(settings, "qos", options.qos);
    read(settings, "cpus", options.cpus);
    read(settings, "gres", options.gres);
    read(settings, "constraint", options.constraint);
    read(settings, "poll_s", options.poll_s);
    read(settings, "patience_s", options.patience_s);
    if (const auto time = settings.find("time")) options.time = word(*time);
    if (const auto more = settings.find("options")) options.options = words(*more);
    return within(settings.path(), [&] { return slurm_launcher(options); });
}

/// "slurm" options may stay in a study that runs locally for now, but not in one that forgot its launcher.
inline Launcher launcher(const JsonView& settings) {
    const auto chosen = settings.find("launcher");
    const auto resources = settings.find("slurm");
    if (!chosen && resources)
        throw resources->error(R"(it needs "launcher": "slurm" beside it, or "local" to ignore it)");
    if (!chosen || chosen->value() == "local") return local_launcher();
    if (chosen->value() == "slurm") return resources ? slurm(*resources) : slurm_launcher();
    if (!chosen->value().is_array() || chosen->items().empty())
        throw chosen->error(R"(expected "local", "slurm" or a prefix such as ["bsub", "-K"], found )",
                            to_text(chosen->value()));
    return prefix_launcher(words(*chosen));
}

inline CommandOptions command_options(const EvaluatorRequest& request) {
    const JsonView& settings = request.settings;
    CommandOptions options{.command = words(settings["command"]),
                           .base = request.base_folder,
                           .needed = request.metrics,
                           .launcher = launcher(settings)};
    for (const auto& [name, source] : members(settings, "templates"))
        options.templates.push_back({name, source.text()});
    for (const auto& [name, value] : members(settings, "env")) options.environment[name] = word(value);
    for (const auto& [name, source] : members(settings, "metrics"))
        options.metrics.push_back(metric(name, source));
    read(settings, "report", options.report);
    read(settings, "timeout_s", options.timeout_s);
    read(settings, "memory_mib", options.memory_mib);
    read(settings, "retries", options.retries);
    read(settings, "retry_delay_s", options.retry_delay_s);
    return options;
}

/// One way for all metrics, or an object with a way for each. "worst" goes by the objective's direction.
inline SuiteOptions suite_options(const EvaluatorRequest& request) {
    const auto how = request.settings.find("combine");
    if (!how) return {};
    const SuiteOptions worst = SuiteOptions::worst_case(request.objectives);
    if (how->value() == "worst" && request.objectives.empty())
        throw how->error("'worst' needs the study's objectives");
    if (!how->value().is_object()) return how->value() == "worst" ? worst : SuiteOptions{combine(*how)};
    SuiteOptions options;
    for (const auto& [name, way] : how->members()) {
        const bool is_worst = way.value() == "worst";
        if (is_worst && !worst.by_metric.contains(name))
            throw way.error("'worst' is only for objectives; use 'min' or 'max'");
        options.by_metric[name] = is_worst ? worst.by_metric.at(name) : combine(way);
    }
    return options;
}

/// Workloads are a list of names, or an object that gives each some placeholders of its own.
inline std::vector<std::pair<std::string, Placeholders>> workloads(const JsonView& settings) {
    std::vector<std::pair<std::string, Placeholders>> all;
    if (!settings.value().is_object()) {
        for (const JsonView& name : settings.items()) all.emplace_back(word(name), Placeholders{});
    } else {
        for (const auto& [name, given] : settings.members()) {
            Placeholders& values = all.emplace_back(name, Placeholders{}).second;
            for (const auto& [key, value] : given.members()) values[key] = word(value);
        }
    }
    for (auto& [name, values] : all) values["workload"] = name;
    return all;
}

inline Suite<Command<FlatSpace>> suite(const EvaluatorRequest& request, CommandOptions options) {
    const JsonView settings = request.settings["workloads"];
    std::vector<Suite<Command<FlatSpace>>::Member> commands;
    for (const auto& [name, values] : workloads(settings)) {
        options.placeholders = values;
        Command command = within(request.settings.path(), [&] { return Command{request.space, options}; });
        bool told = false;
        for (const auto& [key, value] : values) {
            if (request.space.schema().find(key)) throw settings.error("{", key, "} is a parameter already");
            told = told || command.uses(key);
        }
        if (!told)
            throw settings.error(
                "nothing tells the program which to run; put {workload} in an argument, a variable or a "
                "template");
        commands.emplace_back(name, std::move(command));
    }
    const SuiteOptions combining = suite_options(request);
    return within(settings.path(), [&] { return Suite{std::move(commands), combining}; });
}

template <Evaluator<Point> Evaluate>
Problem repeated(const EvaluatorRequest& request, Evaluate evaluate) {
    std::size_t count = 1;
    read(request.settings, "repeats", count);
    Problem problem = within(request.settings.path(),
                             [&] { return Problem::of(request.space, Repeats{std::move(evaluate), count}); });
    problem.reports = ReportCodec::of<typename ReportIn<ResultOf<Evaluate, Point>>::type>();
    return problem;
}

/// What is run and how it is read, but not where or within what limits.
inline json::object identity(const JsonView& settings, const CommandOptions& options) {
    json::object identity;
    for (const char* key : {"command", "env", "metrics", "workloads", "combine", "repeats"}) {
        if (const auto setting = settings.find(key)) identity[key] = setting->value();
    }
    for (const FileTemplate& file : options.templates)
        identity["template of " + file.name] = checksum(read_file(options.base / file.source));
    return identity;
}

inline Problem problem(const EvaluatorRequest& request) {
    const JsonView& settings = request.settings;
    settings.only({"command", "templates", "env", "metrics", "report", "timeout_s", "memory_mib", "retries",
                   "retry_delay_s", "workloads", "combine", "repeats", "launcher", "slurm"});
    const bool is_suite = settings.find("workloads").has_value();
    if (!is_suite && settings.find("combine")) throw settings.error("'combine' needs 'workloads'");
    const CommandOptions options = command_options(request);
    const auto single = [&] { return Command{request.space, options}; };
    Problem made = is_suite ? repeated(request, suite(request, options))
                            : repeated(request, within(settings.path(), single));
    made.summary = "Designs evaluated by " + options.command.front();
    made.identity = identity(settings, options);
    return made;
}

}  // namespace detail::command_study

/// For add_study_files.
inline EvaluatorKind command_evaluator_kind() { return {"command", detail::command_study::problem}; }

}  // namespace dsekit

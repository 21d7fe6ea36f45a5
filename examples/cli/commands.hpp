#pragma once

// The subcommands of `dsekit`, each a struct of arguments and a function. Only main.cpp sees the argument
// parser.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace cli {

struct ProblemArguments {
    std::string problem;
    std::vector<std::string> settings;  ///< KEY=VALUE.
};

struct EndpointArguments {
    std::optional<std::string> model;
    std::optional<std::string> url;
    std::optional<std::string> api;
    std::optional<std::string> key_env;
    std::vector<std::string> settings;  ///< KEY=VALUE.
};

struct ModelArguments {
    EndpointArguments llm;
    EndpointArguments embed;
};

/// What is not given keeps its default, or on resuming its last value.
struct SearchArguments : ProblemArguments {
    std::string folder;
    std::optional<std::string> policy;
    std::optional<std::size_t> budget;
    std::optional<std::uint64_t> seed;
    std::optional<std::size_t> jobs;
    std::optional<std::string> order;
    std::optional<double> time_limit_s;
    bool converge = false;
    std::vector<std::string> warm_starts;
    ModelArguments models;
};

struct AskArguments : SearchArguments {
    std::size_t count = 0;
};

struct TellArguments {
    std::string folder;
    std::string table;
};

struct EvaluateArguments : ProblemArguments {
    bool report = false;
};

struct ExportArguments {
    std::string folder;
    std::string format = "csv";
    bool front = false;
};

struct TraceArguments {
    std::string folder;
    std::size_t trial = 0;
};

struct ParetoArguments {
    std::string table;
    std::vector<std::string> columns;
    std::vector<std::string> maximized;
    std::vector<double> reference;
};

struct SystolicArguments {
    std::string topology;
    std::string config;
};

void list(bool as_json);
void describe(const ProblemArguments&, bool as_json);
void run(const SearchArguments&, bool as_json);
void resume(const SearchArguments&, bool as_json);
void mcp(const SearchArguments&, const std::string& version);
void ask(const AskArguments&);
void tell(const TellArguments&, bool as_json);
void evaluate(const EvaluateArguments&);
void export_run(const ExportArguments&);
void pareto(const ParetoArguments&, bool as_json);
void trace(const TraceArguments&);
void systolic(const SystolicArguments&, bool as_json);

}  // namespace cli

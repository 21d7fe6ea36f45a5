#pragma once

#include <dsekit/catalog/briefings/array.hpp>
#include <dsekit/catalog/catalog.hpp>
#include <dsekit/domains/array/evaluator.hpp>
#include <dsekit/domains/array/files.hpp>
#include <dsekit/domains/array/guided.hpp>
#include <dsekit/domains/array/picture.hpp>
#include <dsekit/domains/array/report_json.hpp>
#include <dsekit/domains/mends_json.hpp>
#include <dsekit/io/log_reader.hpp>

namespace dsekit {

namespace chiplet_array::detail {

inline PolicyOffer<GuidedOptions> guided_offer() {
    return {"guided", "Learns rates and prices from reports, and tries the designs with the best forecast",
            OptionTable<GuidedOptions>{}.add("candidates", &GuidedOptions::candidates,
                                             "designs that are forecast for each one evaluated")};
}

inline Scenario requested_scenario(const ProblemRequest& request) {
    const JsonView& settings = request.settings;
    const bool own = request.name.empty();
    Scenario scenario = own ? Scenario{} : task_named(request.name);
    if (own || settings.find("config"))
        scenario.model = request.inline_or_file(settings["config"], read_transformer);
    if (own || settings.find("tops")) scenario.target_tops = settings["tops"].positive();
    if (const auto requests = settings.find("requests")) {
        scenario.requests = requests->value().is_string()
                                ? read_requests(read_table(request.base_folder / requests->text()))
                                : read_requests(*requests);
    }
    return scenario;
}

inline ArrayEvaluator::Options requested_options(const JsonView& settings) {
    ArrayEvaluator::Options options;
    if (const auto model = settings.find("model")) options.model = mends_from(*model, all_mends);
    if (const auto mapper = settings.find("mapper")) options.mapper = mapper_named(mapper->text());
    if (const auto seed = settings.find("perturb")) options.perturb = seed->integer<std::uint64_t>();
    return options;
}

/// What was read from the user's files, whichever way they were saved.
inline std::string fingerprint(const Scenario& scenario) {
    const Transformer& model = scenario.model;
    std::string text =
        concat(model.width, ' ', model.heads, ' ', model.kv_heads, ' ', model.head_size, ' ', model.ffn_width,
               model.pre_norm ? " pre-norm" : "", model.gated ? " gated" : "");
    for (const Request& request : scenario.requests)
        text += concat(';', request.new_tokens, ' ', request.prompt_tokens, ' ', request.generated_tokens);
    return checksum(text);
}

inline std::vector<std::string> notes_on(const Scenario& scenario, const ArrayEvaluator::Options& options) {
    const Transformer& model = scenario.model;
    std::vector notes{
        concat("simulated with the ", model_name(options.model), " model and the ", name_of(options.mapper),
               " mapper",
               options.perturb ? concat(", with constants perturbed by seed ", *options.perturb) : ""),
        concat("for one step of one block of ", model.name, ": width ", model.width, ", ", model.heads,
               " heads of ", model.head_size, ", ", model.kv_heads, " KV heads, ",
               model.gated ? "gated" : "plain", " FFN of ", model.ffn_width)};
    if (options.model == Mends::published())
        notes.emplace_back("the published model ignores prompts and gate matrices");
    return notes;
}

inline Problem problem_of(const Scenario& scenario, const ArrayEvaluator::Options& options) {
    const ArraySpace space{scenario};
    Problem problem = Problem::of(space, ArrayEvaluator{scenario, options});
    problem.summary = concat("A chiplet array of ", scenario.target_tops, " TOPS serving ",
                             scenario.requests.size(), " requests to ", scenario.model.name);
    for (const auto& metric : metrics_of(0, 0, 0, 0)) problem.metrics.push_back(metric.first);
    problem.notes = notes_on(scenario, options);
    problem.identity["scenario"] = fingerprint(scenario);
    problem.reports.write = [](const StoredReport& report) { return to_json(*report.as<Report>()); };
    problem.picture = [](const StoredReport& report) { return picture_of(*report.as<Report>()); };
    problem.briefing = [scenario] { return std::make_shared<const agents::Knowledge>(briefing(scenario)); };
    problem.summarize = [](const Point& point) { return to_string(ArraySpace::decode(point)); };

    problem.policies = {guided_offer().made_by(
        [space](const GuidedOptions& chosen, const PolicyRequest&) { return guided(space, chosen); })};
    return problem;
}

}  // namespace chiplet_array::detail

inline void add_array(Catalog& catalog) {
    namespace parts = chiplet_array::detail;
    catalog.add(
        DomainEntry{"array",
                    "Heterogeneous chiplet arrays for serving a language model",
                    {chiplet_array::task_names.begin(), chiplet_array::task_names.end()},
                    {{"model", "physical, published, or a list of mends to the published model", "physical"},
                     {"mapper", listed(chiplet_array::mapper_names), "refined"},
                     {"perturb", perturb_help},
                     {"config", "the language model: a Hugging Face config.json, or its contents"},
                     {"requests", "the batch: a CSV file, or a list"},
                     {"tops", "the compute target"}},
                    [](const ProblemRequest& request) {
                        return parts::problem_of(parts::requested_scenario(request),
                                                 parts::requested_options(request.settings));
                    },
                    {parts::guided_offer().listing()}});
}

}  // namespace dsekit

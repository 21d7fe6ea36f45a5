#pragma once

// Problems that users describe in JSON. docs/study-files.md has the format.

#include <dsekit/catalog/catalog.hpp>
#include <dsekit/evaluators/table.hpp>
#include <dsekit/io/log_reader.hpp>
#include <dsekit/io/parameters_json.hpp>
#include <dsekit/io/rules.hpp>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

namespace dsekit {

/// What an evaluator of a study file is made from.
struct EvaluatorRequest {
    JsonView settings;                         ///< The "evaluator" object.
    const FlatSpace& space;                    ///< With its rules.
    const std::vector<Objective>& objectives;  ///< Empty if the file names none.
    const std::vector<std::string>& metrics;   ///< Those that the objectives and limits name.
    std::filesystem::path base_folder;         ///< What relative paths start from.
};

/// A way to evaluate declared parameters, chosen by a `key` in the "evaluator" object, such as "command".
struct EvaluatorKind {
    std::string key;
    std::function<Problem(const EvaluatorRequest&)> make;
};

namespace detail {

class StudyReader {
public:
    StudyReader(const ProblemRequest& request, std::span<const EvaluatorKind> kinds)
        : study_{request.settings}, folder_{request.base_folder}, kinds_{kinds} {}

    Problem read(const Catalog& catalog) {
        const bool in_domain = study_.find("domain").has_value();
        if (!in_domain)
            study_.only(
                {"parameters", "rules", "objectives", "limits", "evaluator", "description", "domain"});
        read_goal();
        Problem problem = in_domain ? domain_problem(catalog) : own_problem();
        if (!objectives_.empty()) problem.objectives = objectives_;
        problem.limits.insert(problem.limits.end(), limits_.begin(), limits_.end());
        if (const auto description = study_.find("description")) problem.summary = description->text();
        if (problem.metrics.empty()) problem.metrics = metrics_;
        return problem;
    }

private:
    /// A lone text stands for a list of one.
    static std::vector<std::string> texts(const std::optional<JsonView>& list) {
        if (!list) return {};
        if (list->value().is_string()) return {list->text()};
        std::vector<std::string> all;
        for (const JsonView& item : list->items()) all.push_back(item.text());
        return all;
    }

    void read_goal() {
        if (const auto objectives = study_.find("objectives"))
            objectives_ = objectives_from_json(*objectives);
        for (const Objective& objective : objectives_) metrics_.push_back(objective.metric);
        for (const std::string& expression : texts(study_.find("limits"))) {
            limits_.push_back(within("limits", [&] { return limit(expression); }));
            for (std::string& metric : metrics_in(expression)) {
                if (std::ranges::count(metrics_, metric) == 0) metrics_.push_back(std::move(metric));
            }
        }
    }

    void add_rules(FlatSpace& space) const {
        const std::vector<std::string> rules = texts(study_.find("rules"));
        within("rules", [&] { require(space, rules); });
    }

    Problem domain_problem(const Catalog& catalog) const {
        json::value keys = study_.value();
        for (const char* shared : {"domain", "rules", "objectives", "limits", "description"})
            keys.get_object().erase(shared);
        Problem problem = catalog.domain_problem(study_["domain"].text(), {"", JsonView{keys}, folder_});
        for (const std::string& metric : metrics_) {
            if (problem.metrics.empty() || std::ranges::count(problem.metrics, metric) > 0) continue;
            for (const std::string& note : problem.notes) {
                if (note.starts_with(metric + " is unavailable")) throw InputError{note};
            }
            throw unknown("metric", metric, problem.metrics);
        }
        add_rules(problem.space);
        problem.space.drop_illegal_starts();
        return problem;
    }

    Problem own_problem() const {
        const auto evaluator = study_.find("evaluator");
        if (evaluator && evaluator->find("table")) return table_problem(*evaluator);
        const EvaluatorKind* kind = evaluator ? &kind_of(*evaluator) : nullptr;
        FlatSpace space{Schema{parameters_from_json(study_["parameters"])}};
        add_rules(space);
        return kind ? kind->make({*evaluator, space, objectives_, metrics_, folder_}) : Problem{space};
    }

    const EvaluatorKind& kind_of(const JsonView& evaluator) const {
        std::vector<std::string_view> keys{"table"};
        for (const EvaluatorKind& kind : kinds_) {
            if (evaluator.find(kind.key)) return kind;
            keys.emplace_back(kind.key);
        }
        if (evaluator.object().size() == 1) evaluator.only(keys);
        throw evaluator.error("it needs one of the keys ", listed(keys));
    }

    Problem table_problem(const JsonView& evaluator) const {
        evaluator.only({"table"});
        const JsonView columns = study_["parameters"];
        if (columns.value().is_object())
            throw columns.error(R"(with a table, list its parameter columns, as in ["ways", "kib"])");
        if (objectives_.empty()) throw InputError{R"(a table needs 'objectives', as in {"time": "min"})"};
        std::vector<Table> tables;
        json::array checksums;
        const std::vector<std::string> files = texts(evaluator["table"]);
        for (const std::string& file : files) {
            std::string text = read_file(folder_ / file);
            checksums.emplace_back(checksum(text));
            tables.emplace_back(std::move(text), file);
        }
        const TableEvaluator lookup{tables, {texts(columns), metrics_}};
        Problem problem = Problem::of(lookup.space(), lookup);
        problem.summary = "The designs in " + listed(files);
        problem.metrics = lookup.metrics();
        problem.optimal_designs = [](const Problem& posed) { return *posed.space.listing(); };
        problem.identity["tables"] = std::move(checksums);
        add_rules(problem.space);
        return problem;
    }

    JsonView study_;
    std::filesystem::path folder_;
    std::span<const EvaluatorKind> kinds_;
    std::vector<Objective> objectives_;
    std::vector<Limit> limits_;
    std::vector<std::string> metrics_;  ///< Those that the objectives and limits name.
};

}  // namespace detail

/// Lets the catalog read study files: of its domains, of tables, without an evaluator, and with one of
/// `kinds`.
inline void add_study_files(Catalog& catalog, std::vector<EvaluatorKind> kinds = {}) {
    catalog.set_study_reader([kinds = std::move(kinds)](const Catalog& parts, const ProblemRequest& request) {
        return detail::StudyReader{request, kinds}.read(parts);
    });
}

}  // namespace dsekit

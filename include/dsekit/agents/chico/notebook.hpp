#pragma once

#include <dsekit/agents/crew.hpp>
#include <dsekit/io/csv_writer.hpp>
#include <dsekit/io/export.hpp>

#include <range/v3/algorithm/stable_sort.hpp>

#include <filesystem>

namespace dsekit::agents {

struct ChicoOptions : AgentOptions {
    std::size_t agents = 4;       ///< The paper's N: plans, and field agents, in an iteration.
    std::size_t iterations = 0;   ///< 0 goes on until the budget is spent.
    std::size_t evaluations = 6;  ///< That one field agent may make.
    /// A folder whose AGENTS.md, MODEL_INFO.md or BLACKLIST.json replace those made from the problem.
    std::string context{};
};

/// CHICO-Agent's context: three files that stay the same, and three that grow. A durable run keeps them in
/// its folder.
class Notebook {
public:
    /// Throws InputError if the context folder has none of the three files.
    explicit Notebook(const ChicoOptions& options) {
        if (options.context.empty()) return;
        for (const std::string_view name : {"AGENTS.md", "MODEL_INFO.md", "BLACKLIST.json"}) {
            const auto path = std::filesystem::path{options.context} / name;
            if (!exists(path)) continue;
            const std::string text = read_file(path);
            persistent_.emplace(name, within(path.string(), [&] { return without_bom(text); }));
        }
        if (persistent_.empty())
            throw InputError{options.context, " has no AGENTS.md, MODEL_INFO.md or BLACKLIST.json"};
    }

    /// Makes the persistent files that the user did not give. Throws InputError for a faulty blacklist.
    void open(const Context& context, const Knowledge& knowledge) {
        folder_ = context.folder();
        json::array rules;
        for (const Rule& rule : context.space().rules()) rules.emplace_back(rule.description);
        persistent_.emplace("AGENTS.md", concat(procedure, section("Goal", goal_text(context)),
                                                section("Parameters", parameters_text(context.schema()))));
        persistent_.emplace("MODEL_INFO.md", section("Problem", knowledge.description) +
                                                 section("Workload", clipped(knowledge.structure, 16'000)) +
                                                 section("Priors", clipped(knowledge.priors, 16'000)));
        persistent_.emplace("BLACKLIST.json",
                            to_text(json::object{{"rules", rules}, {"combinations", json::array{}}}) + '\n');
        within("BLACKLIST.json", [&] { read_blacklist(context.schema()); });
        for (const auto& [name, text] : persistent_) write(name, text);
    }

    std::string persistent_text() const {
        return concat(persistent_.at("AGENTS.md"), '\n', persistent_.at("MODEL_INFO.md"), '\n',
                      section("Designs must meet these rules, and avoid these combinations",
                              persistent_.at("BLACKLIST.json")));
    }

    /// The user's blacklisted combinations.
    const std::vector<Rule>& blacklist() const { return blacklist_; }

    void learn(const std::string& entry) {
        knowhow_ += entry;
        write("KNOWHOW.md", knowhow_);
    }

    /// The end of KNOWHOW.md. The admin's summary stands for the rest.
    std::string recent_knowhow() const {
        constexpr std::size_t most = 6'000;
        return knowhow_.size() <= most ? knowhow_
                                       : knowhow_.substr(knowhow_.find('\n', knowhow_.size() - most));
    }

    /// The front, or with one objective the ten best trials, best first.
    static std::vector<std::size_t> winners(const Context& context) {
        if (context.objectives().size() != 1) return context.front().ids();
        std::vector<std::size_t> ids;
        for (const Trial& trial : context.trials()) {
            if (trial.ok()) ids.push_back(trial.id);
        }
        ranges::stable_sort(ids, {}, [&](std::size_t id) { return context.trials()[id].costs[0]; });
        ids.resize(std::min<std::size_t>(ids.size(), 10));
        return ids;
    }

    /// Rewrites BEST.csv and RESULTS.csv: in a long run only as it grows by a fiftieth, unless `now`.
    void write_results(const Context& context, bool now) {
        const std::size_t finished = context.trials().size() - context.pending().size();
        if (folder_.empty() || (!now && finished < written_ + written_ / 50)) return;
        written_ = finished;
        std::vector<std::size_t> all(context.trials().size());
        std::iota(all.begin(), all.end(), 0);
        write("RESULTS.csv", table_of(context, all));
        write("BEST.csv", table_of(context, winners(context)));
    }

private:
    static constexpr std::string_view procedure =
        "# Procedure\nAn admin and several field agents search hardware designs in iterations. The admin "
        "writes one plan for each field "
        "agent: broad and unlike each other at first, and later built on the best designs and on what was "
        "learned. A field agent evaluates "
        "designs within its plan, a few at a time, learning from each result, and then writes up what it "
        "found, with numbers. Ground every "
        "choice in results or in the description of the problem.\n\n";

    void read_blacklist(const Schema& schema) {
        const json::value document = parse_json(persistent_.at("BLACKLIST.json"));
        const auto combinations = JsonView{document}.only({"rules", "combinations"}).find("combinations");
        for (const JsonView& combination : combinations ? combinations->items() : std::vector<JsonView>{}) {
            std::vector<std::pair<std::size_t, double>> values;
            for (const auto& [path, value] : combination.members()) {
                if (!to_value(value.value())) throw value.error("expected text, a number, true or false");
                values.emplace_back(schema.at(path).index, coordinate_in(schema.at(path), value));
            }
            blacklist_.push_back(
                {"the blacklist has " + to_text(combination.value()), [values](const Point& point) {
                     return !std::ranges::all_of(
                         values, [&](const auto& value) { return point[value.first] == value.second; });
                 }});
        }
    }

    static std::string table_of(const Context& context, const std::vector<std::size_t>& ids) {
        const auto best = best_trial(context);
        const Metrics columns = best ? context.trials()[*best].metrics : Metrics{};
        CsvWriter csv;
        csv.cell("trial");
        for (const Slot& slot : context.schema()) csv.cell(slot.path);
        for (const auto& metric : columns) csv.cell(metric.first);
        csv.row("status", "origin");
        for (const std::size_t id : ids) {
            const Trial& trial = context.trials()[id];
            csv.cell(id);
            for (const Slot& slot : context.schema())
                write_cell(csv,
                           is_active(trial.point[slot.index]) ? slot.value(trial.point[slot.index]) : "");
            for (const auto& metric : columns) csv.cell(trial.metrics.find(metric.first).value_or(NAN));
            csv.row(name_of(trial.status), trial.origin);
        }
        return csv.take();
    }

    void write(std::string_view name, std::string_view text) const {
        if (!folder_.empty()) write_file(folder_ / name, text);
    }

    std::filesystem::path folder_;
    std::map<std::string, std::string> persistent_;
    std::vector<Rule> blacklist_;
    std::string knowhow_;
    std::size_t written_ = 0;
};

}  // namespace dsekit::agents

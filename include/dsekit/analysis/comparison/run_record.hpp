#pragma once

#include <dsekit/io/journal_reader.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/llm/conversation_json.hpp>
#include <dsekit/pareto/archive.hpp>

#include <filesystem>
#include <string>
#include <vector>

namespace dsekit::comparison {

/// What a run took, over all its sittings. Replaying a journal is not counted.
struct Effort {
    double policy_s = 0;     ///< Wall time in `ask` and `tell`, and waiting for a model.
    double evaluator_s = 0;  ///< Wall time.
    double cpu_s = 0;        ///< Of the thread that searched: no other process's, and the journal's too.
};

/// A trial that joined its run's front.
struct Improvement {
    std::size_t evaluation;  ///< From 1.
    std::vector<double> costs;
};

/// As much of a run as a comparison needs.
struct RunRecord {
    std::vector<Objective> objectives{};  ///< Empty if none was named and no design was measured.
    std::vector<Improvement> improvements{};
    std::size_t evaluations = 0;
    std::size_t not_ok = 0;
    llm::Usage usage{};
    // The journal does not have these.
    std::uint64_t seed = 0;
    std::string folder{};  ///< From the comparison's.
    Effort effort{};
    std::string stopped{};
    std::vector<std::string> notes{};

    /// The front after a number of evaluations.
    CostMatrix front(std::size_t after = SIZE_MAX) const {
        Archive archive;
        for (const auto& [evaluation, costs] : improvements) {
            if (evaluation <= after) archive.insert(evaluation, costs);
        }
        return archive.costs();
    }
};

/// The run in `folder`, as it stood after `budget` evaluations. Throws InputError if it is damaged, or was
/// given results free of charge.
inline RunRecord read_record(const std::filesystem::path& folder, std::size_t budget) {
    JournalReader reader{folder};
    Goal goal{objectives_from_json(reader.header()["search"]["objectives"])};
    RunRecord record;
    Archive front;
    reader.skim_events({"result", "exchange", "import"}, [&](std::string_view name, const JsonView& event) {
        if (record.evaluations == budget) return;
        if (name == "import") throw InputError{"the run was warm-started, so it cannot be compared"};
        if (name == "exchange") {
            if (const auto reply = event["answer"].find("reply"))
                record.usage += llm::usage_from_json((*reply)["usage"]);
            return;
        }
        Trial trial;
        goal.judge(outcome_from_json(event), trial);
        ++record.evaluations;
        if (!trial.ok()) {
            ++record.not_ok;
        } else if (front.insert(record.evaluations, trial.costs)) {
            record.improvements.push_back({record.evaluations, std::move(trial.costs)});
        }
    });
    record.objectives.assign(goal.objectives().begin(), goal.objectives().end());
    return record;
}

}  // namespace dsekit::comparison

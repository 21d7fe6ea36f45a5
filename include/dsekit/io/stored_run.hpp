#pragma once

#include <dsekit/io/journal_reader.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/pareto/archive.hpp>

#include <deque>
#include <string>
#include <vector>

namespace dsekit {

/// A trial as its journal has it.
struct StoredTrial {
    std::size_t id;
    std::string design;  ///< As JSON text, which takes a third of the memory.
    std::string origin;
    std::string rationale;
    bool imported;
    Outcome outcome{.status = Status::pending};
};

/// The trials of a run, read without its problem or its policy. It may be in progress.
class StoredRun {
public:
    /// Throws InputError if the folder holds no run, or a damaged one.
    explicit StoredRun(const std::filesystem::path& folder) {
        JournalReader reader{folder};
        header_ = reader.header().value();
        goal_ = Goal{objectives_from_json(header()["search"]["objectives"])};
        reader.for_each_event([this](std::string_view name, const JsonView& event) {
            if (name == "ask")
                std::ranges::for_each(event["trials"].items(),
                                      [this](const JsonView& trial) { start(trial, false); });
            if (name == "submit" || name == "import") start(event, name == "import");
            if (name == "result" || name == "import") finish(event);
        });
    }

    JsonView header() const { return JsonView{header_}; }
    std::span<const Objective> objectives() const { return goal_.objectives(); }
    /// By id.
    const std::deque<StoredTrial>& trials() const { return trials_; }
    const Archive& front() const { return front_; }

    /// The paths of the parameters, in the order of the slots.
    std::vector<std::string> parameters() const {
        std::vector<std::string> paths;
        for (const auto& member : header()["search"]["parameters"].object()) paths.emplace_back(member.key());
        return paths;
    }

private:
    void start(const JsonView& trial, bool imported) {
        const auto rationale = trial.find("rationale");
        trials_.push_back({trials_.size(), to_text(trial["design"].value()), trial["origin"].text(),
                           rationale ? rationale->text() : "", imported});
    }

    void finish(const JsonView& event) {
        const auto id = event["trial"].integer<std::size_t>();
        if (id >= trials_.size()) throw InputError{"trial ", id, " was never asked for"};
        trials_[id].outcome = outcome_from_json(event);
        Trial judged;
        goal_.judge(trials_[id].outcome, judged);
        if (judged.ok()) front_.insert(id, judged.costs);
    }

    json::value header_;
    Goal goal_;
    std::deque<StoredTrial> trials_;
    Archive front_;
};

}  // namespace dsekit

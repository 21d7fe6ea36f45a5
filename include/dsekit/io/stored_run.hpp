#pragma once

#include <dsekit/io/journal_reader.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/pareto/archive.hpp>

#include <deque>
#include <map>
#include <numeric>
#include <string>
#include <vector>

namespace dsekit {

/// A trial as its journal has it, but for the design.
struct StoredTrial {
    std::size_t id;
    std::string origin;
    std::string rationale;
    bool imported;
    Outcome outcome{.status = Status::pending};
};

/// The trials of a run, read without its problem or its policy. It may be in progress. Designs
/// are most of a journal, so they stay on the disk until they are wanted.
class StoredRun {
public:
    /// Throws InputError if the folder holds no run, or a damaged one.
    explicit StoredRun(std::filesystem::path folder) : folder_{std::move(folder)} {
        JournalReader reader{folder_};
        header_ = reader.header().value();
        goal_ = Goal{objectives_from_json(header()["search"]["objectives"])};
        reader.for_each_event([this](std::string_view name, const JsonView& event) {
            for (const JsonView& trial : started_by(name, event)) start(trial, name == "import");
            if (name == "result" || name == "import") finish(event);
        });
    }

    JsonView header() const { return JsonView{header_}; }
    std::span<const Objective> objectives() const { return goal_.objectives(); }
    /// By id.
    const std::deque<StoredTrial>& trials() const { return trials_; }
    const Archive& front() const { return front_; }

    std::vector<std::size_t> ids() const {
        std::vector<std::size_t> all(trials_.size());
        std::iota(all.begin(), all.end(), 0);
        return all;
    }

    /// Calls `visit(trial, design)` for distinct trials in the order given, in one pass over the journal.
    template <std::invocable<const StoredTrial&, const json::value&> Visit>
    void for_each_design(std::span<const std::size_t> ids, const Visit& visit) const {
        std::vector<bool> wanted(trials_.size());
        for (const std::size_t id : ids) wanted.at(id) = true;
        std::map<std::size_t, std::string> early;  // as text, which takes a third of the memory
        std::size_t started = 0;
        const auto take = [&](std::size_t id, const json::value& design) {
            if (id != ids.front()) {
                early.emplace(id, to_text(design));
                return;
            }
            visit(trials_[id], design);
            for (ids = ids.subspan(1); !ids.empty() && early.contains(ids.front()); ids = ids.subspan(1))
                visit(trials_[ids.front()], parse_json(early.extract(ids.front()).mapped()));
        };
        JournalReader{folder_}.skim_events(
            {"ask", "submit", "import"}, [&](std::string_view name, const JsonView& event) {
                for (const JsonView& trial : started_by(name, event)) {
                    if (const std::size_t id = started++; id < wanted.size() && wanted[id])
                        take(id, trial["design"].value());
                }
            });
        if (!ids.empty()) throw InputError{folder_.string(), " has no design for trial ", ids.front()};
    }

    /// Reads the journal again.
    json::value design(std::size_t id) const {
        json::value found;
        for_each_design({&id, 1}, [&](const StoredTrial&, const json::value& design) { found = design; });
        return found;
    }

    /// The paths of the parameters, in the order of the slots.
    std::vector<std::string> parameters() const {
        std::vector<std::string> paths;
        for (const auto& member : header()["search"]["parameters"].object()) paths.emplace_back(member.key());
        return paths;
    }

private:
    static std::vector<JsonView> started_by(std::string_view name, const JsonView& event) {
        if (name == "ask") return event["trials"].items();
        return name == "submit" || name == "import" ? std::vector{event} : std::vector<JsonView>{};
    }

    void start(const JsonView& trial, bool imported) {
        const auto rationale = trial.find("rationale");
        trials_.push_back(
            {trials_.size(), trial["origin"].text(), rationale ? rationale->text() : "", imported});
    }

    void finish(const JsonView& event) {
        const auto id = event["trial"].integer<std::size_t>();
        if (id >= trials_.size()) throw InputError{"trial ", id, " was never asked for"};
        trials_[id].outcome = outcome_from_json(event);
        Trial judged;
        goal_.judge(trials_[id].outcome, judged);
        if (judged.ok()) front_.insert(id, judged.costs);
    }

    std::filesystem::path folder_;
    json::value header_;
    Goal goal_;
    std::deque<StoredTrial> trials_;
    Archive front_;
};

}  // namespace dsekit

#pragma once

#include <dsekit/io/journal_reader.hpp>
#include <dsekit/io/journal_writer.hpp>
#include <dsekit/io/json_changes.hpp>
#include <dsekit/io/problem_json.hpp>
#include <dsekit/io/replay.hpp>

#include <filesystem>
#include <optional>

namespace dsekit {

struct JournalOptions {
    /// What else the results depend on, such as a workload or a simulator's version. A run is not resumed if
    /// this has changed.
    json::object identity{};
    json::object host{};  ///< Anything that the host wants to find in the header later.
    ReportRecovery reports{};
    bool external = false;  ///< Evaluations are done by other processes, so every event is written at once.
    bool must_be_new = false;  ///< Refuse a folder that holds a run, instead of resuming it.
};

/// Keeps a study in a folder, from its construction to its destruction. If the folder already holds the run,
/// the study is first brought to where that stopped, and its own budget becomes the new total.
class Journal {
public:
    /// `study` must be fresh, and outlive the journal. Throws InputError if another search has the folder, if
    /// the journal is damaged, or if the problem, the policy or the seed is not the recorded one.
    template <DesignSpace Space, Optimizer Policy>
    Journal(const std::filesystem::path& folder, Study<Space, Policy>& study,
            const JournalOptions& options = {})
        : file_{prepared(folder)} {
        if (!study.trials().empty()) throw InputError{"a journal needs a study that has no trials yet"};
        const Context& context = study.context();
        const std::size_t budget = context.budget();
        const json::object search = definition(context, name_of(study.policy(), "policy"), options.identity);
        const bool resuming = holds_run(folder);
        if (resuming && options.must_be_new)
            throw InputError{folder.string(), " already holds a run; resume it, or choose another folder"};

        if (!resuming && exists(trials_path(folder))) {
            throw InputError{trials_path(folder).string(),
                             " is left from another run; remove it, or choose another folder"};
        }

        LogEnd end = resuming ? replay(folder, study, search, options.reports) : LogEnd{};
        const std::size_t recorded_budget = context.budget();
        if (budget != recorded_budget) study.set_budget(budget);

        writer_.emplace(file_, std::move(end), context.schema(), options.reports.codec, options.external);
        if (resuming) {
            writer_->write({{"event", "resume"}, {"host", options.host}});
            if (budget != recorded_budget) writer_->budget_changed(budget);
        } else {
            writer_->write({{"format", "dsekit journal"},
                            {"version", journal_version},
                            {"search", search},
                            {"budget", budget},
                            {"host", options.host}});
        }
        study.set_sink(&*writer_);
        detach_ = [&study] { study.set_sink(nullptr); };
    }

    Journal(const Journal&) = delete;
    Journal& operator=(const Journal&) = delete;
    ~Journal() { detach_(); }

    /// Returns once every event is on the disk. Throws std::system_error if one cannot be written.
    /// Destruction also writes them, but cannot report a failure.
    void flush() { writer_->flush(); }

private:
    static std::filesystem::path prepared(const std::filesystem::path& folder) {
        if (exists(folder) && !is_directory(folder))
            throw InputError{folder.string(), " is a file, not a folder"};
        create_directories(folder);
        return journal_path(folder);
    }

    static json::object definition(const Context& context, std::string_view policy,
                                   const json::object& identity) {
        json::object search = problem_to_json(context.space(), context.objectives(), context.limits());
        search["identity"] = identity;
        search["policy"] = policy;
        search["seed"] = context.seed();
        return search;
    }

    template <DesignSpace Space, Optimizer Policy>
    static LogEnd replay(const std::filesystem::path& folder, Study<Space, Policy>& study,
                         const json::object& search, const ReportRecovery& reports) {
        JournalReader reader{folder};
        if (const auto changes = changes_between(reader.header()["search"].value(), search);
            !changes.empty()) {
            throw InputError{"the run in ", folder.string(),
                             " was of another search: ", listed(changes, {}, 5),
                             ". Its results can warm-start a new run"};
        }
        study.set_budget(reader.header()["budget"].integer<std::size_t>());
        reader.for_each_event(Replay<Space, Policy>{study, reports});
        if (reader.log().torn()) study.note("the journal's last line was cut short, and was dropped");
        return reader.log().end();
    }

    LockedFile file_;
    std::optional<JournalWriter> writer_;
    std::function<void()> detach_;
};

}  // namespace dsekit

#pragma once

#include <dsekit/io/json_view.hpp>
#include <dsekit/io/log_reader.hpp>

#include <boost/json/monotonic_resource.hpp>

#include <filesystem>

namespace dsekit {

/// The format that this version writes. docs/runs.md describes it.
inline constexpr int journal_version = 1;

inline std::filesystem::path journal_path(const std::filesystem::path& run_folder) {
    return run_folder / "journal.jsonl";
}

/// Where each trial of an external evaluator has a folder of its own.
inline std::filesystem::path trials_path(const std::filesystem::path& run_folder) {
    return absolute(run_folder) / "trials";
}

/// Whether a run was started in the folder.
inline bool holds_run(const std::filesystem::path& folder) {
    return is_regular_file(journal_path(folder)) && file_size(journal_path(folder)) > 0;
}

/// Whether a journal's line is of the event `name`, without parsing it.
inline bool is_event(std::string_view line, std::string_view name) {
    constexpr std::string_view start = R"({"event":")";
    return line.starts_with(start) && line.substr(start.size()).starts_with(name) &&
           line.substr(start.size() + name.size()).starts_with('"');
}

/// The header and the events of a run's journal.
class JournalReader {
public:
    /// Throws InputError if the folder holds no run, or one of a later format.
    explicit JournalReader(const std::filesystem::path& folder) : log_{existing_journal(folder)} {
        const auto first = log_.next();
        if (!first) throw InputError{log_.where(), " is not the header of a journal"};
        header_ = parse_json(*first);
        if (const auto version = within(log_.where(), [&] { return header()["version"].integer(); });
            version > journal_version) {
            throw InputError{folder.string(), " has format version ", version,
                             ", so it needs a later dsekit"};
        }
    }

    JsonView header() const { return JsonView{header_}; }
    const LogReader& log() const { return log_; }

    /// Calls `handle(name, event)` for each event in turn. Errors name the line.
    template <std::invocable<std::string_view, const JsonView&> Handle>
    void for_each_event(Handle handle) {
        while (const auto line = log_.next()) dispatch(*line, handle);
    }

    /// As for_each_event, but quickly passes over events with other names, without checking them for damage.
    template <std::invocable<std::string_view, const JsonView&> Handle>
    void skim_events(std::initializer_list<std::string_view> names, Handle handle) {
        const auto named = [&](std::string_view line) {
            return std::ranges::any_of(names, [&](std::string_view name) { return is_event(line, name); });
        };
        skim_events(named, std::move(handle));
    }

    /// Likewise, passing over the lines whose text is not `wanted`.
    template <std::predicate<std::string_view> Wanted,
              std::invocable<std::string_view, const JsonView&> Handle>
    void skim_events(const Wanted& wanted, Handle handle) {
        while (const auto line = log_.next(wanted)) dispatch(*line, handle);
    }

private:
    template <std::invocable<std::string_view, const JsonView&> Handle>
    void dispatch(std::string_view line, Handle& handle) const {
        try {
            const json::value parsed =
                parse_json(line, json::make_shared_resource<json::monotonic_resource>(4 * line.size()));
            const JsonView event{parsed};
            handle(event["event"].text(), event);
        } catch (const InputError& error) {
            throw InputError{log_.where(), ": ", error.what()};
        }
    }

    static std::filesystem::path existing_journal(const std::filesystem::path& folder) {
        if (!holds_run(folder)) throw InputError{"there is no run in ", folder.string()};
        return journal_path(folder);
    }

    LogReader log_;
    json::value header_;
};

}  // namespace dsekit

#pragma once

#include <dsekit/analysis/report/parameters.hpp>
#include <dsekit/analysis/report/selection.hpp>
#include <dsekit/analysis/report/transcript.hpp>

#include <unordered_map>

namespace dsekit::detail {

struct ShownTrial {
    std::size_t id;
    Outcome outcome{.status = Status::pending};
    std::vector<double> cells{};
    std::string summary{};
    std::string origin{};
    std::string rationale{};
    std::size_t calls_before = 0;  ///< The model calls that were answered before it was proposed.
    std::string design{};          ///< This and the next are JSON text, kept only for the first trials.
    std::string report{};
};

/// The second reading of a journal, which parses only the model calls and the lines of the trials to be
/// shown.
class RunExcerpt {
public:
    RunExcerpt(const std::filesystem::path& folder, const RunSurvey& run, const ReportOptions& options)
        : parameters{JsonView{run.header}["search"]["parameters"]}, run_{&run}, options_{&options} {
        const std::size_t row_bytes = parameters.design_bytes() + 20 * run.most_metrics + 60;
        for (const std::size_t id : trials_to_show(
                 run, std::clamp<std::size_t>(ReportRoom::trials / row_bytes, 20, RunSurvey::sample_size)))
            show(id);
        std::size_t lines = 0;
        const auto wanted = [&](std::string_view line) {
            return ++lines <= run.lines && (is_event(line, "exchange") || names_wanted_trial(line));
        };
        JournalReader{folder}.skim_events(wanted, [this](std::string_view name, const JsonView& event) {
            if (name == "ask") {
                for (const JsonView& trial : event["trials"].items()) start(trial);
            }
            if (name == "submit" || name == "import") start(event);
            if (name == "result" || name == "import") finish(event);
            if (name == "exchange") transcript.add(event["answer"]);
        });
    }

    /// Null if it is not shown.
    const ShownTrial* find(std::size_t id) const {
        const auto place = places_.find(id);
        return place == places_.end() ? nullptr : &trials[place->second];
    }

    ReportParameters parameters;
    std::vector<ShownTrial> trials;  ///< The most wanted first.
    std::size_t pending = 0;
    Transcript transcript;

private:
    static constexpr std::size_t most_pending = 500;
    static constexpr std::size_t most_designs = 1000;
    static constexpr std::size_t longest_text = 4000;

    void show(std::size_t id) {
        places_.emplace(id, trials.size());
        trials.push_back({id});
    }

    /// A design or a report with a member of this name can only make it say yes needlessly.
    bool names_wanted_trial(std::string_view line) const {
        constexpr std::string_view key = R"(trial":)";
        for (std::size_t at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
            std::size_t id = 0;
            std::from_chars(line.data() + at + key.size(), line.data() + line.size(), id);
            if (places_.contains(id) || !run_->finished(id)) return true;
        }
        return false;
    }

    void start(const JsonView& started) {
        const auto id = started["trial"].integer<std::size_t>();
        if (!run_->finished(id) && ++pending <= most_pending) show(id);
        if (!places_.contains(id)) return;
        ShownTrial& trial = trials[places_[id]];
        const json::value& design = started["design"].value();
        trial.cells = parameters.cells(design);
        if (options_->summarize) trial.summary = clipped(options_->summarize(design), 400);
        if (places_[id] < most_designs) trial.design = to_text(design);
        trial.origin = started["origin"].text();
        if (const auto why = started.find("rationale")) trial.rationale = clipped(why->text(), longest_text);
        trial.calls_before = transcript.calls();
    }

    void finish(const JsonView& result) {
        const auto id = result["trial"].integer<std::size_t>();
        if (!places_.contains(id) || !run_->finished(id)) return;
        ShownTrial& trial = trials[places_[id]];
        trial.outcome = outcome_from_json(result);
        trial.outcome.reason = clipped(trial.outcome.reason, longest_text);
        const auto report = result.find("report");
        if (!report || report->value().is_null()) return;
        if (places_[id] >= 50 && report_bytes_ > ReportRoom::details) return;
        trial.report = to_text(report->value());
        report_bytes_ += trial.report.size();
    }

    const RunSurvey* run_;
    const ReportOptions* options_;
    std::unordered_map<std::size_t, std::size_t> places_;  ///< By id, in `trials`.
    std::size_t report_bytes_ = 0;
};

}  // namespace dsekit::detail

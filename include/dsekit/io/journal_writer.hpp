#pragma once

#include <dsekit/io/design_json.hpp>
#include <dsekit/io/log_writer.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/search/events.hpp>

#include <chrono>
#include <map>

namespace dsekit {

/// Writes a study's events to its journal. A result is on the disk before the policy hears it, unless it was
/// cheap to get; those are written in groups.
class JournalWriter final : public EventSink {
public:
    /// With `external`, nothing is grouped, so that a simulator never runs for a trial that the journal
    /// lacks.
    JournalWriter(const LockedFile& file, LogEnd end, const Schema& schema, ReportCodec reports,
                  bool external)
        : log_{file, std::move(end)}, schema_{&schema}, reports_{std::move(reports)}, external_{external} {}

    /// Writes a line that is not one of the study's events.
    void write(const json::value& line) {
        log_.write(line);
        log_.flush();
    }

    void flush() { log_.flush(); }

    void asked(std::size_t wanted, std::span<const Trial* const> started) override {
        json::object line = event("ask");
        line["wanted"] = wanted;
        json::array& trials = line["trials"].emplace_array();
        for (const Trial* trial : started) trials.push_back(start(json::object(4), *trial));
        record(std::move(line), external_);
    }

    void submitted(const Trial& trial) override { record(start(event("submit"), trial), external_); }

    void held(std::size_t trial, const Outcome& outcome) override { finish(event("hold"), trial, outcome); }

    void finished(const Trial& trial) override {
        finish(trial.imported ? start(event("import"), trial) : event("result"), trial.id, trial);
    }

    void budget_changed(std::size_t budget) override { write({{"event", "budget"}, {"budget", budget}}); }

    void exchanged(const Exchange& exchange) override {
        write({{"event", "exchange"},
               {"errand", exchange.errand},
               {"question", exchange.question},
               {"answer", parse_json(exchange.answer)}});
    }

private:
    using Clock = std::chrono::steady_clock;
    /// An in-process evaluation is cheap if it takes less than this.
    static constexpr std::chrono::milliseconds cheap{20};

    static json::object event(std::string_view name) {
        json::object line(8);
        line["event"] = name;
        return line;
    }

    json::object start(json::object line, const Trial& trial) {
        line["trial"] = trial.id;
        line["design"] = design_to_json(*schema_, trial.point);
        line["origin"] = trial.origin;
        if (!trial.rationale.empty()) line["rationale"] = trial.rationale;
        started_at_[trial.id] = Clock::now();
        return line;
    }

    template <class Finished>
        requires std::same_as<Finished, Outcome> || std::same_as<Finished, Trial>
    void finish(json::object line, std::size_t trial, const Finished& result) {
        line["trial"] = trial;
        for (auto& member : outcome_to_json(result.status, result.metrics, result.reason))
            line[member.key()] = std::move(member.value());
        if (result.report) line["report"] = reports_.write ? reports_.write(result.report) : nullptr;
        const bool imported = line.contains("design");
        const auto started = started_at_.extract(trial);
        record(std::move(line),
               !imported && (external_ || !started || Clock::now() - started.mapped() >= cheap));
    }

    void record(json::object line, bool at_once) {
        log_.write(json::value(std::move(line)));
        if (at_once) log_.flush();
    }

    LogWriter log_;
    const Schema* schema_;
    ReportCodec reports_;
    bool external_;
    std::map<std::size_t, Clock::time_point> started_at_;
};

}  // namespace dsekit

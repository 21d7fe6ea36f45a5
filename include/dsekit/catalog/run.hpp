#pragma once

#include <dsekit/catalog/run_plan.hpp>
#include <dsekit/io/batch.hpp>
#include <dsekit/io/journal.hpp>
#include <dsekit/io/warm_start.hpp>
#include <dsekit/search/driver.hpp>

#include <filesystem>
#include <optional>

namespace dsekit {

/// How a run of `problem` is kept. The problem must outlive the journal.
inline JournalOptions journal_options(const Problem& problem, json::object host) {
    const auto recompute = [&problem](const Point& point, std::size_t trial) {
        return problem(point, {trial}).report;
    };
    if (problem.profile && host.contains("settings"))
        host["settings"].as_object()["profile"] = problem.profile();
    return {.identity = problem.identity,
            .host = std::move(host),
            .reports = {problem.reports.read ? problem.reports : ReportCodec{}, recompute},
            .external = problem.external()};
}

/// A search of a catalog's problem by one of its policies, kept in a folder.
class Run {
public:
    enum class Mode { start, resume };
    /// Batches need no evaluator that works on this machine. A host reads the report of any trial.
    enum class Use { search, batches, host };

    /// Starting refuses a folder that holds a run. Nothing is written until the plan and its files are found
    /// good.
    Run(const Catalog& catalog, const RunPlan& plan, std::filesystem::path folder, Mode mode,
        Use use = Use::search)
        : folder_{std::move(folder)},
          problem_{catalog.problem(plan.problem, plan.settings)},
          options_{plan.options(problem_, folder_)},
          study_{problem_.space, make_policy(catalog, plan, mode, use), options_} {
        if (use != Use::batches) check_evaluator(problem_);

        std::vector<EarlierResults> earlier;
        earlier.reserve(plan.warm_starts.size());
        for (const auto& source : plan.warm_starts)
            earlier.emplace_back(source, problem_.space, problem_.objectives);

        JournalOptions journal = journal_options(problem_, plan.to_json(catalog, folder_));
        journal.must_be_new = mode == Mode::start;
        journal_.emplace(folder_, study_, journal);
        for (const std::string& note : problem_.notes) study_.note(note);
        for (const EarlierResults& results : earlier) results.add_to(study_);
    }

    const std::filesystem::path& folder() const { return folder_; }
    const Problem& problem() const { return problem_; }
    Study<FlatSpace, AnyPolicy>& study() { return study_; }
    const SearchOptions& options() const { return options_; }
    /// Returns once the journal is on the disk.
    void flush() { journal_->flush(); }

    /// Evaluates designs until the search is over, out of time or interrupted. The result takes the study's
    /// trials.
    Result<Point> search(std::stop_token stop = {}) {
        options_.stop = std::move(stop);

        const StopReason reason = drive(study_, problem_, options_);
        journal_->flush();
        return std::move(study_).result(reason);
    }

    /// Starts up to `count` more trials, writes every pending one to `out` as a table to fill in, and returns
    /// how many those are.
    std::size_t write_batch(std::size_t count, std::ostream& out) {
        study_.ask(count);
        journal_->flush();
        export_csv(StoredRun{folder_}, study_.context().pending(), out, problem_.metrics);
        return study_.context().pending().size();
    }

    /// Takes the results of a filled-in batch, and returns how many were new.
    std::size_t read_batch(const std::filesystem::path& table) {
        const std::size_t told = tell_from_table(study_, table, metric_names(problem_.objectives));
        journal_->flush();
        return told;
    }

private:
    /// A study keeps every report only for a policy that reads them.
    struct KeepingReports : AnyPolicy {
        explicit KeepingReports(AnyPolicy policy) : AnyPolicy{std::move(policy)} {}
        static bool reads_reports() { return true; }
    };

    AnyPolicy make_policy(const Catalog& catalog, const RunPlan& plan, Mode mode, Use use) {
        const llm::Models models = catalog.models(plan.models);
        AnyPolicy policy = catalog.policy(plan.policy, problem_, first_budget(plan, mode), models);
        const auto note_if_unused = [&](const auto& model) {
            if (model.use_count() == 1)
                problem_.notes.push_back(concat(policy.name, " makes no use of the model ", model->name()));
        };
        note_if_unused(models.chat);
        note_if_unused(models.embedder);
        if (use != Use::host) return policy;
        std::string name = policy.name;
        return {std::move(name), KeepingReports{std::move(policy)}};
    }

    /// The policy is made as it was at first, whatever the budget is now.
    std::size_t first_budget(const RunPlan& plan, Mode mode) const {
        return mode == Mode::start ? plan.budget
                                   : JournalReader{folder_}.header()["budget"].integer<std::size_t>();
    }

    std::filesystem::path folder_;
    Problem problem_;
    SearchOptions options_;
    Study<FlatSpace, AnyPolicy> study_;
    std::optional<Journal> journal_;
};

/// The first of runs/NAME-1, runs/NAME-2, ... that does not exist.
inline std::filesystem::path unused_run_folder(const std::string& problem) {
    const std::string name = std::filesystem::path{problem}.stem().string();
    for (std::size_t number = 1;; ++number) {
        if (auto folder = std::filesystem::path{"runs"} / concat(name, '-', number); !exists(folder))
            return folder;
    }
}

/// Evaluates one design exactly as given, and judges it as a search would. It is illegal if it breaks a rule.
inline Trial evaluate_design(const Problem& problem, const Point& point, const Job& job) {
    if (const Rule* rule = problem.space.broken_rule(point)) {
        return {.status = Status::illegal, .reason = rule->refusal()};
    }
    Trial trial;
    Goal{problem.objectives, problem.limits}.judge(evaluate_safely(problem, point, job), trial);
    return trial;
}

}  // namespace dsekit

#pragma once

#include <dsekit/catalog/compare/line_up.hpp>
#include <dsekit/catalog/compare/stopwatch.hpp>
#include <dsekit/catalog/run.hpp>

namespace dsekit::comparison {

/// Replaces a file so that a crash leaves the old one or the new.
inline void replace_file(const std::filesystem::path& path, std::string_view contents) {
    const std::filesystem::path draft = path.string() + ".new";
    write_file(draft, contents);
    rename(draft, path);
}

/// One policy on one problem with one seed: an ordinary run, with its times in a file beside its journal.
class Cell {
public:
    /// All but the folder must outlive it.
    Cell(const ComparisonPlan& plan, const Course& course, const Contender& contender, std::uint64_t seed,
         const std::filesystem::path& comparison_folder)
        : plan_{&plan},
          course_{&course},
          contender_{&contender},
          seed_{seed},
          place_{std::filesystem::path{course.folder} / contender.folder / concat("seed-", seed)},
          folder_{comparison_folder / place_} {}

    const Course& course() const { return *course_; }
    const Contender& contender() const { return *contender_; }
    std::uint64_t seed() const { return seed_; }

    /// Throws InputError if its folder has a run of another problem or policy.
    void require_fit() const {
        if (!holds_run(folder_)) return;
        const Problem& problem = course_->problem;
        const JournalReader reader{folder_};
        json::object before = reader.header()["search"].object();
        json::object now = problem_to_json(problem.space, problem.objectives, problem.limits);
        before["policy"] = reader.header()["host"]["policy"].value();
        now.insert({{"identity", journal_options(problem, {}).identity},
                    {"policy", contender_->choice},
                    {"seed", seed_}});
        if (const auto changes = changes_between(before, now); !changes.empty()) {
            throw InputError{"the runs in ", folder_.parent_path().string(),
                             " were of another search: ", listed(changes, {}, 5),
                             "; remove them, or choose another folder"};
        }
    }

    bool finished() const { return !read_account().stopped.empty(); }

    /// Starts the run or goes on with it, until it is over or `stop` is requested.
    void run(const Catalog& catalog, const llm::Models& models, const std::stop_token& stop) const {
        Stopwatch watch;
        const Problem problem = watch.wrap(course_->problem);
        const RunPlan plan{.problem = problem.name,
                           .settings = plan_->settings,
                           .policy = contender_->choice,
                           .budget = plan_->budget,
                           .seed = seed_,
                           .models = plan_->models};
        SearchOptions options = plan.options(problem, folder_);
        options.stop = stop;
        AnyPolicy policy = catalog.policy(plan.policy, problem, plan.budget, models);
        const std::string why = policy.why.empty() ? "" : concat("chose ", policy.name, ", as ", policy.why);
        const std::vector<Point> starts = starting_designs(problem.space, *plan_, seed_);
        Account account = read_account();

        Study<FlatSpace, AnyPolicy> study{problem.space, watch.wrap(std::move(policy)), options};
        Journal journal{folder_, study, journal_options(problem, plan.to_json(catalog, folder_))};
        if (!why.empty()) study.note(why);
        watch.restart(account.effort);
        const auto save = [&] {
            account.effort = watch.effort();
            write_account(account);
        };
        study.set_on_trial([&, saved = Clock::now()](const Trial&, const Context&) mutable {
            if (Clock::now() - saved < save_interval) return;
            save();
            saved = Clock::now();
        });

        StopReason reason = StopReason::interrupted;
        try {
            if (evaluate_starts(starts, study, problem, options)) reason = drive(study, problem, options);
        } catch (...) {
            save();
            throw;
        }
        journal.flush();
        // A run that an agent's own cap halts has spent what it was given.
        if (reason != StopReason::interrupted || !stop.stop_requested())
            account.stopped = reason == StopReason::interrupted ? "cap" : name_of(reason);
        account.notes = study.context().notes();
        save();
    }

    /// The run must be finished.
    RunRecord record() const {
        RunRecord record = read_record(folder_, plan_->budget);
        Account account = read_account();
        record.seed = seed_;
        record.folder = place_.string();
        record.effort = account.effort;
        record.stopped = std::move(account.stopped);
        record.notes = std::move(account.notes);
        return record;
    }

private:
    using Clock = std::chrono::steady_clock;
    /// A crash loses about this much of the times.
    static constexpr std::chrono::milliseconds save_interval{100};

    struct Account {
        Effort effort{};
        std::string stopped{};  ///< Empty until the run is over.
        std::vector<std::string> notes{};
    };

    /// One at a time, as the host's trials, which a replay puts back. False if it was stopped.
    static bool evaluate_starts(std::span<const Point> starts, Study<FlatSpace, AnyPolicy>& study,
                                const Problem& problem, const SearchOptions& options) try {
        for (const Point& start : starts) {
            if (options.stop.stop_requested()) return false;
            study.submit(start, "start");
            const Trial& trial = *study.context().find(start);
            if (trial.status != Status::pending) continue;
            const std::string trial_folder = trials_path(options.run_folder) / concat(trial.id);
            study.tell(trial.id, problem(start, {trial.id, options.stop, trial_folder}));
        }
        return true;
    } catch (const Cancelled&) {
        if (!options.stop.stop_requested()) throw;
        return false;
    }

    std::filesystem::path account_path() const { return folder_ / "effort.json"; }

    Account read_account() const {
        if (!holds_run(folder_) || !exists(account_path())) return {};
        const json::value file = read_json(account_path());
        return within(account_path().string(), [stored = JsonView{file}] {
            Account account{
                {stored["policy_s"].number(), stored["evaluator_s"].number(), stored["cpu_s"].number()},
                stored["stopped"].text()};
            for (const JsonView& note : stored["notes"].items()) account.notes.push_back(note.text());
            return account;
        });
    }

    void write_account(const Account& account) const {
        replace_file(account_path(), to_text({{"policy_s", account.effort.policy_s},
                                              {"evaluator_s", account.effort.evaluator_s},
                                              {"cpu_s", account.effort.cpu_s},
                                              {"stopped", account.stopped},
                                              {"notes", detail::array_of(account.notes)}}));
    }

    const ComparisonPlan* plan_;
    const Course* course_;
    const Contender* contender_;
    std::uint64_t seed_;
    std::filesystem::path place_;
    std::filesystem::path folder_;
};

}  // namespace dsekit::comparison

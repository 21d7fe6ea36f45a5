#pragma once

// Benchmarks policies against each other. docs/compare.md has the method.

#include <dsekit/analysis/comparison/judge.hpp>
#include <dsekit/analysis/comparison/page.hpp>
#include <dsekit/catalog/compare/cell.hpp>
#include <dsekit/catalog/compare/optimum.hpp>

#include <mutex>
#include <thread>

namespace dsekit {

/// What holds for one sitting of a comparison.
struct ComparisonOptions {
    /// Runs at a time. By default one for each core, or one in all where runs could disturb each other or
    /// cost money: with a problem that runs programs or stores its reports, or with a language model.
    std::optional<std::size_t> jobs{};
    std::stop_token stop{};  ///< Interrupts the runs. The seeds that are complete are scored.
    /// Called once at first and then after each run, by one thread at a time.
    std::function<void(std::size_t finished, std::size_t runs)> on_progress{};
};

namespace comparison::detail {

class Contest {
public:
    /// Finds whatever is wrong with the plan before anything is written.
    Contest(const Catalog& catalog, const ComparisonPlan& plan, const std::filesystem::path& folder,
            const ComparisonOptions& options)
        : catalog_{catalog},
          plan_{plan},
          options_{options},
          courses_{courses_of(catalog, plan)},
          contenders_{contenders_of(plan)},
          models_{catalog.models(plan.models)} {
        SearchOptions{.jobs = jobs()}.check();
        // Seed by seed, so that an interrupted comparison has whole seeds.
        for (std::uint64_t seed = 0; seed < plan.seeds; ++seed) {
            for (const Course& course : courses_) {
                for (const Contender& contender : contenders_)
                    cells_.emplace_back(plan, course, contender, seed, folder);
            }
        }
        std::set<std::pair<const Course*, const Contender*>> tried;
        for (const Cell& cell : cells_) {
            cell.require_fit();
            if (cell.finished()) {
                ++finished_;
            } else if (tried.emplace(&cell.course(), &cell.contender()).second) {
                catalog.policy(cell.contender().choice, cell.course().problem, plan.budget, models_);
            }
        }
        for (const Course& course : courses_)
            starts_.push_back(starting_designs(course.problem.space, plan, 0).size());
        records_.resize(cells_.size());
    }

    Results run() && {
        if (options_.on_progress) options_.on_progress(finished_, cells_.size());
        std::atomic<std::size_t> next = 0;
        std::vector<std::jthread> workers(std::min(jobs(), cells_.size()));
        for (std::jthread& worker : workers) {
            worker = std::jthread{[&] {
                for (std::size_t index = next++; index < cells_.size(); index = next++) complete(index);
            }};
        }
        workers.clear();

        Results results{
            .budget = plan_.budget, .seeds = plan_.seeds, .scoring = plan_.scoring, .faults = faults_};
        results.unfinished = cells_.size() - finished_;
        for (const Contender& contender : contenders_) results.policies.push_back(contender.label);
        for (std::size_t course = 0; course < courses_.size(); ++course)
            results.problems.push_back(judged(course));
        results.overall = judge_overall(results.problems, results.policies);
        return results;
    }

private:
    std::size_t jobs() const {
        const auto costly = [](const Course& course) {
            return course.problem.external() || course.problem.reports.read;
        };
        const bool alone = !plan_.models.empty() || std::ranges::any_of(courses_, costly);
        return options_.jobs.value_or(alone ? 1 : std::max(1U, std::thread::hardware_concurrency()));
    }

    /// A policy's first fault on a problem spares it the other seeds.
    void complete(std::size_t index) {
        const Cell& cell = cells_[index];
        try {
            if (!cell.finished()) {
                if (options_.stop.stop_requested() || has_failed(cell.course(), cell.contender())) return;
                cell.run(catalog_, models_, options_.stop);
                if (!cell.finished()) return;
                const std::scoped_lock lock{mutex_};
                ++finished_;
                if (options_.on_progress) options_.on_progress(finished_, cells_.size());
            }
            records_[index] = cell.record();
        } catch (const std::exception& error) {
            const std::scoped_lock lock{mutex_};
            if (!has_failed(cell.course(), cell.contender()))
                faults_.push_back({cell.course().label, cell.contender().label, cell.seed(), error.what()});
        }
    }

    bool has_failed(const Course& course, const Contender& contender) {
        const std::scoped_lock lock{mutex_};
        return std::ranges::any_of(faults_, [&](const Fault& fault) {
            return fault.problem == course.label && fault.policy == contender.label;
        });
    }

    /// Scoring only the runs that a failing policy survived would flatter it, so it is left out. The others
    /// are scored on the seeds that all of them finished.
    ProblemResults judged(std::size_t index) {
        const Course& course = courses_[index];
        std::vector<std::size_t> sound;
        std::vector<Entrant> entrants;
        for (std::size_t i = 0; i < contenders_.size(); ++i) {
            if (has_failed(course, contenders_[i])) continue;
            sound.push_back(i);
            entrants.push_back({contenders_[i].label, {}});
        }
        for (std::size_t seed = 0; seed < plan_.seeds; ++seed) {
            const auto row =
                std::span{records_}.subspan((seed * courses_.size() + index) * contenders_.size());
            if (!std::ranges::all_of(sound, [&](std::size_t i) { return row[i].has_value(); })) continue;
            for (std::size_t i = 0; i < sound.size(); ++i)
                entrants[i].runs.push_back(*std::move(row[sound[i]]));
        }
        ProblemResults results{course.label, course.problem.objectives, course.problem.notes, starts_[index]};
        within(course.label, [&] {
            judge(results, std::move(entrants), true_front(catalog_, course.problem, options_.stop),
                  plan_.budget, plan_.scoring);
        });
        return results;
    }

    const Catalog& catalog_;
    const ComparisonPlan& plan_;
    const ComparisonOptions& options_;
    std::vector<Course> courses_;
    std::vector<Contender> contenders_;
    llm::Models models_;
    std::vector<std::size_t> starts_;  ///< By course.
    std::vector<Cell> cells_;
    std::vector<std::optional<RunRecord>> records_;  ///< By cell.
    std::recursive_mutex mutex_;                     ///< Guards the rest.
    std::vector<Fault> faults_;
    std::size_t finished_ = 0;
};

inline void write_results(const Results& results, const std::filesystem::path& folder) {
    const Tables tables = to_csv(results);
    replace_file(folder / "summary.csv", tables.summary);
    replace_file(folder / "runs.csv", tables.runs);
    replace_file(folder / "curves.csv", tables.curves);
    replace_file(folder / "tests.csv", tables.tests);
    replace_file(folder / "comparison.json", to_text(to_json(results)) + '\n');
    replace_file(folder / "comparison.html", to_html(results));
}

}  // namespace comparison::detail

/// Runs each policy on each problem with each seed, keeps the runs and the results in `folder`, and returns
/// the results. Runs that the folder has already are resumed or reused. Throws InputError for a bad plan;
/// what goes wrong in a run is among the results' faults.
inline comparison::Results compare(const Catalog& catalog, const ComparisonPlan& plan,
                                   const std::filesystem::path& folder,
                                   const ComparisonOptions& options = {}) {
    plan.check();
    plan.require_fit(folder);
    comparison::detail::Contest contest{catalog, plan, folder, options};
    create_directories(folder);
    const LockedFile lock{folder / ".lock"};
    comparison::replace_file(ComparisonPlan::path_in(folder), to_text(plan.to_json(catalog)) + '\n');
    comparison::Results results = std::move(contest).run();
    comparison::detail::write_results(results, folder);
    return results;
}

}  // namespace dsekit

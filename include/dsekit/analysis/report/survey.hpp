#pragma once

#include <dsekit/analysis/report/failures.hpp>
#include <dsekit/io/journal_reader.hpp>
#include <dsekit/io/outcome_json.hpp>
#include <dsekit/pareto/archive.hpp>
#include <dsekit/support/rng.hpp>

#include <set>

namespace dsekit::detail {

/// The designs that were on the front at some time, in the order they joined it.
struct FrontHistory {
    CostMatrix costs{0};
    std::vector<std::size_t> trials{};
    std::vector<std::size_t> evaluations{};  ///< How many had been made by then.
};

/// What the results of a run come to. It reads no design, and keeps little of each trial.
class RunSurvey {
public:
    static constexpr std::size_t sample_size = 10'000;
    static constexpr std::size_t leaders_kept = 100;

    /// Throws InputError if the folder holds no run, or a damaged one.
    explicit RunSurvey(const std::filesystem::path& folder) {
        JournalReader reader{folder};
        header = reader.header().value();
        budget = reader.header()["budget"].integer<std::size_t>();
        goal = Goal{objectives_from_json(reader.header()["search"]["objectives"])};
        const auto wanted = [this](std::string_view line) {
            ++lines;
            return !is_event(line, "ask") && !is_event(line, "exchange");
        };
        reader.skim_events(wanted, [this](std::string_view name, const JsonView& event) {
            if (name == "budget") budget = event["budget"].integer<std::size_t>();
            if (name != "result" && name != "import") return;
            ++(name == "result" ? evaluations : imported);
            add(event["trial"].integer<std::size_t>(), outcome_from_json(event));
        });
        rng_.shuffle(sample);
    }

    bool finished(std::size_t trial) const { return trial < finished_.size() && finished_[trial]; }

    json::value header;
    Goal goal;
    std::size_t lines = 0;  ///< After the header. A run in progress has more by the time it is read again.
    std::size_t budget = 0;
    std::size_t evaluations = 0;
    std::size_t imported = 0;
    std::size_t most_metrics = 0;
    Archive front;
    FrontHistory history;
    FailureCauses failures;
    std::vector<std::size_t> sample;  ///< Of the finished trials, uniform and in random order.
    /// For each objective, the costs and ids of the best trials.
    std::vector<std::set<std::pair<double, std::size_t>>> leaders;

private:
    void add(std::size_t id, Outcome outcome) {
        if (id > INT32_MAX) throw InputError{"trial ", id, " was never asked for"};
        if (id >= finished_.size()) finished_.resize(id + 1);
        finished_[id] = true;
        if (sample.size() < sample_size) {
            sample.push_back(id);
        } else if (const std::size_t place = rng_.below(evaluations + imported); place < sample_size) {
            sample[place] = id;
        }
        most_metrics = std::max(most_metrics, outcome.metrics.size());
        Trial trial;
        goal.judge(std::move(outcome), trial);
        if (!trial.ok()) {
            failures.add(id, trial.status, trial.reason);
            return;
        }

        leaders.resize(trial.costs.size());
        for (std::size_t k = 0; auto& best : leaders) {
            const double cost = trial.costs[k++];
            if (best.size() < leaders_kept || cost < best.rbegin()->first) best.emplace(cost, id);
            if (best.size() > leaders_kept) best.erase(std::prev(best.end()));
        }
        if (!front.insert(id, trial.costs)) return;
        if (history.trials.empty()) history.costs = CostMatrix{trial.costs.size()};
        history.costs.push_back(trial.costs);
        history.trials.push_back(id);
        history.evaluations.push_back(evaluations);
    }

    std::vector<bool> finished_;
    Rng rng_{0};
};

/// An objective's value from its cost.
inline double value_of(const Objective& objective, double cost) {
    return objective.sense == Sense::minimize ? cost : -cost;
}

}  // namespace dsekit::detail

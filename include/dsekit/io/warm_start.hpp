#pragma once

#include <dsekit/io/result_table.hpp>
#include <dsekit/io/stored_run.hpp>
#include <dsekit/search/study.hpp>

#include <filesystem>
#include <vector>

namespace dsekit {

/// Results from a CSV file or an earlier run, as designs of today's space. That may be wider or narrower than
/// the earlier one: designs outside it are counted and left out. Limits are applied afresh.
class EarlierResults {
public:
    struct Entry {
        Point point;
        Outcome outcome;
    };

    /// Throws InputError if the source lacks an objective, or does not say what value a parameter had.
    EarlierResults(const std::filesystem::path& source, const FlatSpace& space,
                   std::span<const Objective> objectives)
        : source_{source.string()} {
        if (is_directory(source)) {
            read_run(source, space, objectives);
        } else {
            read_csv(source, space, objectives);
        }
    }

    /// Adds them to `study`, free of charge, and notes how many it took.
    template <DesignSpace Space, Optimizer Policy>
    void add_to(Study<Space, Policy>& study) const {
        std::size_t added = 0;
        for (const auto& [point, outcome] : entries_) added += study.add_point(point, outcome) ? 1 : 0;
        study.note(concat(
            "warm start: ", added, " results from ", source_,
            added == entries_.size() ? "" : concat("; ", entries_.size() - added, " repeat a known design"),
            outside_ == 0 ? "" : concat("; ", outside_, " are outside this space (", first_outside_, ")")));
    }

private:
    void read_csv(const std::filesystem::path& path, const FlatSpace& space,
                  std::span<const Objective> objectives) {
        const ResultTable results{read_table(path), space.schema(), metric_names(objectives)};
        for (const Table::Row row : results.table().rows()) {
            Outcome outcome = results.outcome(row);
            const FlatDesign design = results.design(row);
            within(concat(source_, ", line ", row.line()), [&] { add(space, design, std::move(outcome)); });
        }
    }

    void read_run(const std::filesystem::path& folder, const FlatSpace& space,
                  std::span<const Objective> objectives) {
        const StoredRun run{folder};
        std::vector<std::string> removed = run.parameters();
        std::erase_if(removed, [&](const std::string& path) {
            return space.schema().find(path) || path.find('[') != std::string::npos;
        });
        FlatDesign first_values;
        run.for_each_design(run.ids(), [&](const StoredTrial& trial, const json::value& stored) {
            FlatDesign design;
            flatten_design(stored, design);
            within(concat(source_, ", trial ", trial.id), [&] {
                for (const auto& path : removed) {
                    if (!design.contains(path) ||
                        first_values.emplace(path, design.at(path)).first->second == design.at(path))
                        continue;
                    throw InputError{"that run varied '", path,
                                     "', which this space lacks; declare it with the one value it now has"};
                }
                if (trial.outcome.status == Status::ok) {
                    for (const Objective& objective : objectives) trial.outcome.metrics[objective.metric];
                }
                add(space, design, trial.outcome);
            });
        });
    }

    void add(const FlatSpace& space, const FlatDesign& design, Outcome outcome) {
        if (outcome.status == Status::pending) return;
        Point point(space.schema().size());
        for (const Slot& slot : space.schema()) {
            if (!slot.applies(point)) continue;
            const auto given = design.find(slot.path);
            if (given == design.end() && !slot.fixed()) {
                throw InputError{"there is no value for the parameter '", slot.path,
                                 "'; give it in a column of a CSV file"};
            }
            const auto coordinate = given == design.end() ? slot.low() : slot.find(given->second);
            if (!coordinate) {
                leave_out(concat(slot.path, " = ", given->second.quoted()));
                return;
            }
            point[slot.index] = *coordinate;
        }
        space.canonicalize(point);
        if (const Rule* rule = space.broken_rule(point)) {
            leave_out("the rule " + rule->description);
        } else {
            entries_.push_back({std::move(point), Goal::unjudged(std::move(outcome))});
        }
    }

    void leave_out(std::string why) {
        if (outside_++ == 0) first_outside_ = "the first by " + std::move(why);
    }

    std::string source_;
    std::vector<Entry> entries_;
    std::size_t outside_ = 0;
    std::string first_outside_;
};

}  // namespace dsekit

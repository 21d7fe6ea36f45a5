#pragma once

// The state of a search in words, each part of a bounded size.

#include <dsekit/agents/toolbox.hpp>
#include <dsekit/space/outline.hpp>

#include <string>

namespace dsekit::agents {

/// The values of `point`, or only those that differ from `other`, with runs of equal ones joined.
inline std::string design_text(const Schema& schema, const Point& point, std::size_t most,
                               const Point* other = nullptr) {
    std::vector<std::string> runs;
    for (const SlotGroup& group : outline(schema)) {
        const auto& slots = group.slots;
        const auto shown = [&](std::size_t i) {
            return is_active(point[slots[i]]) && (!other || (*other)[slots[i]] != point[slots[i]]);
        };
        for (std::size_t first = 0, end = 1; first < slots.size(); first = end++) {
            if (!shown(first)) continue;
            const double coordinate = point[slots[first]];
            while (end < slots.size() && shown(end) && point[slots[end]] == coordinate) ++end;
            const Slot& slot = schema[slots[first]];
            runs.push_back(concat(slot.path, end - first > 1 ? " to " + schema[slots[end - 1]].path : "", '=',
                                  slot.discrete() ? slot.value(coordinate).text() : rounded(coordinate, 5)));
        }
    }
    return runs.empty() ? "the same" : clipped(listed(runs, {}, runs.size()), most);
}

inline std::string result_text(const Trial& trial) {
    const auto metric_text = [](const Metrics::Entry& metric) {
        return concat(metric.first, '=', rounded(metric.second, 5));
    };
    return concat("trial ", trial.id, ": ",
                  trial.ok() ? "" : concat(name_of(trial.status), " (", clipped(trial.reason, 160), ") "),
                  listed(trial.metrics, metric_text, 12));
}

/// A line for each trial: its result, and how it differs from the best one.
inline std::string trials_text(const Context& context, const std::vector<std::size_t>& ids) {
    const auto best = best_trial(context);
    std::string text;
    for (const std::size_t id : ids) {
        const Trial& trial = context.trials()[id];
        text += result_text(trial);
        if (best && id != *best)
            text += concat("; unlike trial ", *best, ": ",
                           design_text(context.schema(), trial.point, 280, &context.trials()[*best].point));
        text += '\n';
    }
    return text;
}

/// At most ten designs, spread along the front.
inline std::string front_text(const Context& context) {
    const auto ids = context.front().ids();
    std::vector<std::size_t> shown(std::min<std::size_t>(ids.size(), 10));
    for (std::size_t i = 0; i < shown.size(); ++i)
        shown[i] = ids[i * (ids.size() - 1) / std::max<std::size_t>(shown.size() - 1, 1)];
    return trials_text(context, shown);
}

/// The last `count` trials that have finished, oldest first.
inline std::vector<std::size_t> latest_trials(const Context& context, std::size_t count) {
    std::vector<std::size_t> ids;
    for (std::size_t id = context.trials().size(); id-- > 0 && ids.size() < count;) {
        if (context.trials()[id].status != Status::pending) ids.insert(ids.begin(), id);
    }
    return ids;
}

/// Which values have been tried, and how often, so that those left out stand out.
inline std::string exploration_text(const Context& context) {
    if (context.trials().empty()) return {};
    std::string text;
    for (const SlotGroup& group : outline(context.schema())) {
        const Slot& slot = context.schema()[group.slots[0]];
        const bool by_level = slot.discrete() && slot.levels() <= 16;
        std::vector<std::size_t> counts(by_level ? slot.levels() : 4);
        const auto parts = static_cast<double>(counts.size());
        for (const Trial& trial : context.trials()) {
            for (const std::size_t index : group.slots) {
                if (is_active(trial.point[index]))
                    ++counts[static_cast<std::size_t>(
                        std::min(slot.to_unit(trial.point[index]) * parts, parts - 1))];
            }
        }
        text += group.label + ':';
        for (std::size_t i = 0; i < counts.size(); ++i) {
            const Value first = slot.value(by_level ? static_cast<double>(i)
                                                    : slot.from_unit(static_cast<double>(i) / parts));
            text += concat(by_level ? " " : " from ",
                           slot.discrete() ? first.text() : rounded(*first.number()), " x", counts[i], ';');
        }
        text += '\n';
    }
    return clipped(std::move(text), 2'000);
}

/// The budget, and the best design in full.
inline std::string standing_text(const Context& context) {
    std::string text = concat(context.evaluations(), " of ", context.budget(), " evaluations are spent.\n");
    if (const auto best = best_trial(context)) {
        const Trial& trial = context.trials()[*best];
        text +=
            concat(trial.ok() ? "The best in the first objective is " : "The latest is ", result_text(trial),
                   "\nIts design: ", design_text(context.schema(), trial.point, 3'000), '\n');
    }
    return section("Standing", text);
}

}  // namespace dsekit::agents

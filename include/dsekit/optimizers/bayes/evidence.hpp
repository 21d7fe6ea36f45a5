#pragma once

#include <dsekit/search/context.hpp>

#include <algorithm>
#include <tuple>
#include <vector>

namespace dsekit::detail::bayes {

using Trials = std::vector<const Trial*>;

/// Keeps the `count` items whose points are nearest to `centre`, nearest first.
template <class Item, std::invocable<const Item&> PointOf>
void keep_nearest(std::vector<Item>& items, std::size_t count, const Schema& schema, const Point& centre,
                  PointOf point_of) {
    std::vector<std::pair<double, std::size_t>> heap;  // the farthest of those kept is first
    for (std::size_t i = 0; i < items.size() && count > 0; ++i) {
        const double bound = heap.size() < count ? HUGE_VAL : heap.front().first;
        const double distance = schema.distance(centre, point_of(items[i]), bound);
        if (distance >= bound) continue;
        if (heap.size() == count) {
            std::ranges::pop_heap(heap);
            heap.pop_back();
        }
        heap.emplace_back(distance, i);
        std::ranges::push_heap(heap);
    }
    std::ranges::sort_heap(heap);
    std::vector<Item> nearest(heap.size());
    for (std::size_t i = 0; i < nearest.size(); ++i) nearest[i] = items[heap[i].second];
    items = std::move(nearest);
}

/// The trials on which one suggestion rests. There are never more than a fixed number, which bounds its cost.
struct Evidence {
    Trials trials;   ///< What the models learn from.
    Trials front;    ///< What a suggestion must improve on.
    Trials leaders;  ///< Around which to look for it. There is at least one.
};

/// The front if it has several members; otherwise the best few by violation, then by the first objective.
inline Trials leaders_among(Trials trials, const Trials& front) {
    if (front.size() > 1) return front;
    const auto standing = [](const Trial* trial) {
        return std::tuple{trial->violation, trial->costs.empty() ? HUGE_VAL : trial->costs.front(),
                          ~trial->id};
    };
    std::ranges::sort(trials, {}, standing);
    trials.resize(std::min<std::size_t>(trials.size(), 4));
    return trials;
}

/// Every finished trial, while there are at most `capacity`. After that it looks at one part of the space at
/// a time: it takes a random member of the front, the trials nearest to that, and a few others for the trend.
inline Evidence gather(Context& context, const Trials& finished, std::size_t capacity) {
    Trials front;
    for (const std::size_t id : context.front().ids()) front.push_back(&context.trials()[id]);
    if (finished.size() <= capacity) return {finished, front, leaders_among(finished, front)};

    Rng& rng = context.rng();
    const auto point_of = [](const Trial* trial) -> const Point& { return trial->point; };
    const std::size_t reach = 4 * capacity;
    if (front.size() > reach) {
        const auto first = front.begin() + static_cast<std::ptrdiff_t>(rng.below(front.size() - reach + 1));
        front = Trials{first, first + static_cast<std::ptrdiff_t>(reach)};
    }
    const auto without_repeats = [](Trials& trials) {
        std::ranges::sort(trials, {}, &Trial::id);
        trials.erase(std::ranges::unique(trials).begin(), trials.end());
    };
    Trials trials{finished.end() - static_cast<std::ptrdiff_t>(std::min(reach, finished.size())),
                  finished.end()};
    trials.insert(trials.end(), front.begin(), front.end());
    without_repeats(trials);
    const Trial& centre = *(front.empty() ? leaders_among(trials, front).front() : rng.pick(front));
    keep_nearest(trials, capacity * 3 / 4, context.schema(), centre.point, point_of);
    Trials leaders = leaders_among(trials, front);
    keep_nearest(leaders, 4, context.schema(), centre.point, point_of);
    // The latest ones, so that it does not make a mistake twice.
    trials.insert(trials.end(), finished.end() - static_cast<std::ptrdiff_t>(capacity / 8), finished.end());
    while (trials.size() < capacity) trials.push_back(rng.pick(finished));
    without_repeats(trials);
    return {std::move(trials), std::move(front), std::move(leaders)};
}

}  // namespace dsekit::detail::bayes

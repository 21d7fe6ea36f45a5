#pragma once

#include <dsekit/optimizers/bayes/acquisition.hpp>

namespace dsekit::detail::bayes {

/// Finds a design of great worth in any space: it scores random designs and variations of the leaders, and
/// climbs from the best of both. It needs no gradient, so rules, conditions, lists and a domain's moves all
/// work.
class LocalSearch {
public:
    LocalSearch(Context& context, Acquisition& acquisition) : context_{context}, acquisition_{acquisition} {}

    /// Nothing if it meets no legal design that is not taken.
    std::optional<Point> best(const Trials& leaders) {
        std::vector<Candidate> climbers = best_of(variations_of(leaders), 2);
        std::ranges::move(best_of(random_designs(), 3), std::back_inserter(climbers));
        if (climbers.empty()) return std::nullopt;
        for (int round = 1; round <= 16; ++round) {
            climb(climbers);
            const std::size_t half = (climbers.size() + 1) / 2;
            if (round % 4 == 0) climbers = best_of(std::move(climbers), half);
        }
        return std::move(best_of(std::move(climbers), 1).front().point);
    }

private:
    struct Candidate {
        Point point;
        double step;             ///< The size of the change that led to it, as a fraction of a range.
        std::size_t parent = 0;  ///< Among the climbers.
        double worth = -HUGE_VAL;
    };

    static std::vector<Candidate> best_of(std::vector<Candidate> candidates, std::size_t count) {
        std::ranges::sort(candidates, std::greater{}, &Candidate::worth);
        candidates.resize(std::min(count, candidates.size()));
        return candidates;
    }

    std::vector<Candidate> random_designs() {
        std::vector<Candidate> candidates(128);
        for (Candidate& candidate : candidates) candidate = {context_.space().draw(context_.rng()), 0.15};
        return scored(std::move(candidates));
    }

    std::vector<Candidate> variations_of(const Trials& leaders) {
        Rng& rng = context_.rng();
        std::vector<Candidate> candidates(64);
        for (Candidate& candidate : candidates) {
            const double step = 0.3 * std::pow(0.01, rng.uniform());
            candidate = {varied(rng.pick(leaders)->point, step), step};
        }
        return scored(std::move(candidates));
    }

    /// Each climber moves to the best of its children, and takes on the step that made it.
    void climb(std::vector<Candidate>& climbers) {
        std::vector<Candidate> children(32);
        for (std::size_t i = 0; i < children.size(); ++i) {
            const std::size_t parent = i % climbers.size();
            const double step =
                std::min(0.5, climbers[parent].step * std::exp(0.7 * context_.rng().normal()));
            children[i] = {varied(climbers[parent].point, step), step, parent};
        }
        for (Candidate& climber : climbers) climber.step *= 0.6;
        for (Candidate& child : scored(std::move(children))) {
            if (child.worth > climbers[child.parent].worth) climbers[child.parent] = std::move(child);
        }
    }

    /// A few moves of the space, or a step in many real slots at once, which can follow a slanting valley.
    Point varied(Point point, double step) {
        const FlatSpace& space = context_.space();
        Rng& rng = context_.rng();
        const auto is_real = [&](const Slot& slot) {
            return !slot.discrete() && is_active(point[slot.index]);
        };
        const auto reals = static_cast<double>(std::ranges::count_if(space.schema(), is_real));
        if (rng.chance(0.6 * reals / static_cast<double>(point.size()))) {
            for (const Slot& slot : space.schema()) {
                if (is_real(slot) && rng.chance(12 / reals))
                    point[slot.index] = slot.from_unit(slot.to_unit(point[slot.index]) + step * rng.normal());
            }
            space.settle(point, rng);
        } else {
            do {
                point = space.neighbour(std::move(point), rng, std::min(3 * step, 0.5));
            } while (rng.chance(0.4));
        }
        if (space.solver().near && space.broken_rule(point)) {
            point = space.solver().near(point, rng).value_or(point);
            space.settle(point, rng);
        }
        return point;
    }

    /// Drops those that are illegal or taken.
    std::vector<Candidate> scored(std::vector<Candidate> candidates) {
        std::erase_if(candidates, [&](const Candidate& candidate) {
            return context_.space().broken_rule(candidate.point) != nullptr ||
                   context_.taken(candidate.point);
        });
        if (candidates.empty()) return candidates;
        std::vector<const Point*> points(candidates.size());
        std::ranges::transform(candidates, points.begin(), [](const Candidate& c) { return &c.point; });
        const ArrayXd worth = acquisition_(acquisition_.encoding()(std::move(points)));
        for (Index i = 0; Candidate & candidate : candidates) candidate.worth = worth[i++];
        return candidates;
    }

    Context& context_;
    Acquisition& acquisition_;
};

}  // namespace dsekit::detail::bayes

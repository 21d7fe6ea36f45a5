#pragma once

#include <dsekit/optimizers/bayes/listed_search.hpp>
#include <dsekit/optimizers/bayes/local_search.hpp>
#include <dsekit/search/optimizer.hpp>

#include <deque>
#include <optional>

namespace dsekit {

/// Bayesian optimisation: Gaussian processes learn the objectives, the limits and where evaluations fail, and
/// each suggestion is the design with the greatest expected gain in hypervolume. It spends milliseconds on a
/// suggestion in order to save evaluations. FlatSpace::set_similarity tells it what a domain knows.
class Bayes {
public:
    static constexpr std::string_view name = "bayes";

    struct Options {
        /// Designs before the first model. 0 chooses 6 and one more for each real slot, up to 16.
        std::size_t startup = 0;
        /// The most trials in a model, from 16 to 4,096. The time of a suggestion grows as its square.
        std::size_t capacity = 256;
    };

    Bayes() : Bayes{Options{}} {}
    explicit Bayes(Options options) : options_{options} {
        require_between("bayes: capacity", static_cast<double>(options.capacity), 16, 4096);
    }

    Batch ask(Context& context, std::size_t count) {
        std::deque<Point> batch;
        std::vector<const Point*> pending;
        for (const std::size_t id : context.pending()) pending.push_back(&context.trials()[id].point);
        return Batch::of(count, [&] {
            // Only the latest, to bound the cost.
            pending.erase(pending.begin(), pending.end() - std::min(std::ssize(pending), most_pending));
            auto point =
                ready(context, batch.size()) ? suggest(context, pending) : spread_out(context, pending);
            if (point) pending.push_back(&batch.emplace_back(*point));
            return point;
        });
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (!trial.fresh()) continue;
            finished_.push_back(&context.trials()[trial.id]);
            measured_ += trial.costs.empty() ? 0 : 1;
            const double failures = std::isinf(trial.violation) ? 1 : 0;
            if (acquisition_) debt_ = std::clamp(debt_ + failures - tolerated_failures, 0.0, 2 * most_debt);
        }
    }

private:
    static constexpr std::ptrdiff_t most_pending = 128;
    /// The share of suggestions that may fail before it turns cautious. The best design is often at the edge
    /// of those that work, so some failures are worth having.
    static constexpr double tolerated_failures = 0.08;
    static constexpr double most_debt = 2;

    bool ready(const Context& context, std::size_t in_batch) const {
        const auto reals = std::ranges::count(context.schema(), Kind::real, &Slot::kind);
        const auto usual = static_cast<std::size_t>(6 + std::min<std::ptrdiff_t>(reals, 10));
        const std::size_t startup = options_.startup > 0 ? options_.startup : usual;
        return measured_ >= std::min<std::size_t>(startup, 3) &&
               context.trials().size() + in_batch >= startup;
    }

    /// Of a few random designs, the one farthest from the latest trials and from those pending.
    std::optional<Point> spread_out(Context& context, std::vector<const Point*> others) const {
        for (std::size_t i = 0; i < std::min(finished_.size(), options_.capacity); ++i)
            others.push_back(&finished_[finished_.size() - 1 - i]->point);
        std::optional<Point> farthest;
        double most = 0;
        for (int attempt = 0; attempt < 8; ++attempt) {
            Point point = context.space().draw(context.rng());
            if (context.space().broken_rule(point) || context.taken(point)) continue;
            double gap = HUGE_VAL;
            for (const Point* other : others)
                gap = std::min(gap, context.schema().distance(point, *other, gap));
            if (gap <= most) continue;
            most = gap;
            farthest = std::move(point);
        }
        return claim(context, std::move(farthest));
    }

    std::optional<Point> suggest(Context& context, const std::vector<const Point*>& pending) {
        if (!acquisition_) prepare(context);
        const auto evidence = detail::bayes::gather(context, finished_, options_.capacity);
        const detail::bayes::Stance stance{next_boldness(evidence.front), debt_ > most_debt};
        acquisition_->update(evidence, finished_.size(), pending, stance, context.rng());
        return claim(context,
                     listed_ ? listed_->best(context, *acquisition_, evidence.leaders)
                             : detail::bayes::LocalSearch{context, *acquisition_}.best(evidence.leaders));
    }

    /// A model that keeps promising gains in vain is too sure of itself. So the longer the front has stood
    /// still, the more every other suggestion explores.
    double next_boldness(const detail::bayes::Trials& front) {
        if (++suggestions_ % 2 == 0 || front.empty()) return 1;
        const std::size_t last_gain = std::ranges::max(front, {}, &Trial::id)->id;
        const double in_vain = static_cast<double>(finished_.size()) - 1 - static_cast<double>(last_gain);
        return std::clamp(1 + in_vain / 4, 1.0, 3.0);
    }

    void prepare(Context& context) {
        const FlatSpace& space = context.space();
        std::vector<Point> sample;
        for (const Trial* trial : finished_) sample.push_back(trial->point);
        for (int attempt = 0; attempt < 64 && space.similarity().features; ++attempt) {
            if (Point point = space.draw(context.rng()); !space.broken_rule(point))
                sample.push_back(std::move(point));
        }
        acquisition_.emplace(space, sample);
        // A step from a row of a table seldom lands on another, so even a long table is searched as a list.
        const auto* designs = context.untried_designs();
        if (designs && (space.listing() || designs->size() <= detail::bayes::ListedSearch::most_scored))
            listed_.emplace(*designs, acquisition_->encoding());
    }

    static std::optional<Point> claim(Context& context, std::optional<Point> point) {
        return point ? context.claim_near(*std::move(point)) : context.claim_random();
    }

    Options options_;
    detail::bayes::Trials finished_;
    std::size_t measured_ = 0;
    double debt_ = 0;  ///< Recent failures beyond those tolerated.
    std::size_t suggestions_ = 0;
    std::optional<detail::bayes::Acquisition> acquisition_;
    std::optional<detail::bayes::ListedSearch> listed_;
};

}  // namespace dsekit

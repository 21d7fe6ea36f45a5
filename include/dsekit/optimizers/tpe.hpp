#pragma once

#include <dsekit/optimizers/elite.hpp>
#include <dsekit/optimizers/local_search.hpp>
#include <dsekit/optimizers/tpe/good_designs.hpp>
#include <dsekit/optimizers/tpe/mixtures.hpp>
#include <dsekit/optimizers/tpe/parzen.hpp>
#include <dsekit/optimizers/tpe/volume_order.hpp>
#include <dsekit/optimizers/tradeoff.hpp>
#include <dsekit/search/optimizer.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dsekit {

/// The tree-structured Parzen estimator (Bergstra, Bardenet, Bengio and Kegl, 2011), with one multivariate
/// kernel over all the slots that apply. It draws candidates near the good designs, and proposes the one
/// where their density most exceeds that of the rest, discounted by the chance of failing there.
///
/// Good designs are the best or, with many objectives, those that add most hypervolume; infeasible ones
/// follow by violation. Pending designs count among the rest, so that a batch spreads out.
class Tpe {
public:
    static constexpr std::string_view name = "tpe";

    struct Options {
        std::size_t startup = 10;  ///< Results to collect at random first; 1 or more.
        /// How many of n results count as good. By default 0.4 sqrt(n), or 0.6 sqrt(n) for many objectives,
        /// up to 25.
        std::optional<std::size_t> good{};
    };

    Tpe() : Tpe{Options{}} {}
    explicit Tpe(Options options) : options_{options} {
        require_between("tpe: startup", static_cast<double>(options.startup), 1, HUGE_VAL);
        require_between("tpe: good", static_cast<double>(options.good.value_or(1)), 1, 1e6);
    }

    Batch ask(Context& context, std::size_t count) {
        if (results_.size() < options_.startup || elite_.empty())
            return Batch::of(count, [&] { return context.claim_random(); });
        order_elite();
        for (const std::size_t id : context.pending()) parzen_->push_back(context.trials()[id].point);
        detail::tpe::Mixtures mixtures = divide();
        Batch batch = Batch::of(count, [&] {
            auto point = context.claim_near(suggest(context, mixtures));
            if (point) {
                mixtures.rest.push_back({parzen_->size()});
                parzen_->push_back(*point);
            }
            return point;
        });
        parzen_->truncate(results_.size());
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        if (!parzen_) parzen_.emplace(context.space());
        for (const Trial& told : trials) {
            if (!told.fresh()) continue;
            const Trial& trial = context.trials()[told.id];
            parzen_->push_back(trial.point);
            row_of_.resize(std::max(row_of_.size(), trial.id + 1));
            row_of_[trial.id] = results_.size();
            results_.push_back(Tradeoff::comparable(trial) ? Group::rest : Group::failed);
            if (Tradeoff::comparable(trial)) elite_.push_back(&trial);
        }
    }

private:
    static constexpr std::size_t most_good = 25;

    enum class Group : std::uint8_t { good, rest, failed };

    void order_elite() {
        keep_elite(elite_, 2 * options_.good.value_or(most_good));
        if (elite_.front()->costs.size() == 1) return;
        const auto infeasible = std::ranges::partition_point(elite_, &Trial::ok);
        detail::tpe::order_by_volume({elite_.begin(), infeasible}, good_trials().size());
    }

    std::span<const Trial* const> good_trials() const {
        const double factor = elite_.front()->costs.size() > 1 ? 0.6 : 0.4;
        const auto usual = static_cast<std::size_t>(std::ceil(factor * std::sqrt(results_.size())));
        return std::span{elite_}.first(
            std::min(options_.good.value_or(std::min(usual, most_good)), elite_.size()));
    }

    detail::tpe::Mixtures divide() const {
        detail::tpe::Mixtures mixtures;
        std::vector<Group> groups = results_;
        groups.resize(parzen_->size(), Group::rest);
        const auto good = good_trials();
        for (std::size_t place = 0; place < good.size(); ++place) {
            const std::size_t row = row_of_[good[place]->id];
            mixtures.good.push_back({row, static_cast<float>(detail::tpe::weight_of(place, good.size()))});
            groups[row] = Group::good;
        }
        for (std::size_t row = 0; row < groups.size(); ++row) {
            if (groups[row] == Group::rest) mixtures.rest.push_back({row});
            if (groups[row] == Group::failed) mixtures.failed.push_back({row});
        }
        return mixtures;
    }

    /// The best candidate that is new and legal or, if none is, the best of all.
    Point suggest(Context& context, const detail::tpe::Mixtures& mixtures) {
        Rng& rng = context.rng();
        const detail::tpe::GoodDesigns good{context.schema(), parzen_->axes(), good_trials(), results_.size(),
                                            rng};
        detail::tpe::Candidates candidates;
        detail::tpe::Eligible usable;
        for (Eigen::Index lane = 0; Point & candidate : candidates) {
            bool found = false;
            for (int attempt = 0; attempt < 4 && !found; ++attempt) {
                candidate = good.draw(context.space(), rng);
                found = detail::make_legal(context.space(), candidate, rng) && !context.taken(candidate);
            }
            usable[lane++] = found;
        }
        if (!usable.any()) usable.setConstant(true);
        const auto kernels = parzen_->log_kernels(candidates, good.widths(context.schema()));
        return std::move(candidates.at(best_candidate(kernels, mixtures, usable)));
    }

    Options options_;
    std::optional<detail::tpe::Parzen> parzen_;  ///< The designs with results, in the order they were told.
    std::vector<Group> results_;                 ///< By row; none is marked good.
    std::vector<std::size_t> row_of_;            ///< By trial id.
    std::vector<const Trial*> elite_;            ///< The only results that can still be good.
};

}  // namespace dsekit

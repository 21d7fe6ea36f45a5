#pragma once

#include <dsekit/optimizers/ppo/actor_critic.hpp>
#include <dsekit/optimizers/ppo/environment.hpp>
#include <dsekit/search/optimizer.hpp>

#include <map>
#include <optional>
#include <vector>

namespace dsekit {

/// Proximal policy optimisation (Schulman, Wolski, Dhariwal, Radford and Klimov, 2017), learning online which
/// move to make from the last design. A move that is not allowed, breaks a rule or repeats a design is
/// masked.
///
/// Each trial in flight belongs to its own episode. Episodes begin at the best design along a new Tradeoff,
/// which is how results that it did not ask for are used. A move that fails, or leaves the limits, is undone.
class Ppo {
public:
    static constexpr std::string_view name = "ppo";
    using Options = PpoOptions;

    Ppo() : Ppo{Options{}} {}
    explicit Ppo(Options options) : options_{options} { options.check(); }

    Batch ask(Context& context, std::size_t count) {
        return Batch::of(count, [&]() -> std::optional<Proposal> {
            if (!any_comparable_ || context.trials().size() < detail::opening_draws(context))
                return context.claim_random();
            return advance(context, take_episode(context));
        });
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            any_comparable_ = any_comparable_ || Tradeoff::comparable(trial);
            if (!trial.tag) continue;
            auto flight = in_flight_.extract(*trial.tag);
            if (flight && trial.status != Status::illegal)
                conclude(context, std::move(flight.mapped()), context.trials()[trial.id]);
        }
    }

private:
    using Vector = detail::ppo::Vector;
    using Transition = detail::ppo::Transition;

    struct Episode {
        std::size_t number;
        Tradeoff tradeoff;
        const Trial* current;
        const Trial* best = current;
        std::size_t misses = 0;  ///< Moves since `best`,
        double shortfall = 0;    ///< and the reward they lost.
        double last_reward = 0;
        Transition move{};  ///< The one in flight.
    };

    Episode take_episode(Context& context) {
        if (idle_.empty()) {
            Tradeoff tradeoff{context};
            const Trial* start = tradeoff.best(context);
            return {episodes_++, std::move(tradeoff), start};
        }
        Episode episode = std::move(idle_.back());
        idle_.pop_back();
        return episode;
    }

    /// The design, the trade-off, and how the episode is going.
    static Vector state_of(const Context& context, const Episode& episode) {
        auto features = detail::ppo::design_features(context.schema(), episode.current->point);
        features.insert(features.end(), episode.tradeoff.weights().begin(), episode.tradeoff.weights().end());
        features.insert(features.end(),
                        {episode.current->ok() ? 0.0 : 1.0, std::tanh(episode.last_reward),
                         std::tanh(episode.shortfall), std::tanh(static_cast<double>(episode.misses) / 2)});
        return Eigen::Map<const Vector>{features.data(), std::ssize(features)};
    }

    std::optional<Proposal> advance(Context& context, Episode episode) {
        Transition& move = episode.move = {.state = state_of(context, episode), .episode = episode.number};
        if (!agent_) {
            actions_ = detail::ppo::actions_of(context.space());
            agent_.emplace(move.state.size(), std::ssize(actions_), options_, context.rng());
        }
        const Point& from = episode.current->point;
        move.mask.resize(std::ssize(actions_));
        std::ranges::transform(actions_, move.mask.data(),
                               [&](const auto& action) { return action.allowed(from) ? action.weight : 0; });
        if (move.mask.maxCoeff() <= 0) return context.claim_near(from);
        move.value = agent_->value(move.state);
        auto point = act(context, from, move);
        if (!point) return std::nullopt;
        const std::size_t tag = episode.number;
        in_flight_.emplace(tag, std::move(episode));
        return Proposal{*std::move(point), tag};
    }

    /// Draws actions, masking each that gives no new design. If all do that, as in a sparse table, the last
    /// one leads to the nearest new design.
    std::optional<Point> act(Context& context, const Point& from, Transition& move) const {
        constexpr int most_masked = 32;
        const Vector logits = agent_->logits(move.state);
        for (int masked = 0;; ++masked) {
            const Vector chances = detail::ppo::masked_softmax(logits, move.mask);
            move.action = draw(chances, context.rng());
            move.probability = chances[move.action];
            const auto& action = actions_[static_cast<std::size_t>(move.action)];
            Point point;
            for (int attempt = 0; attempt < (action.random ? 4 : 1); ++attempt) {
                action.apply(point = from, context);
                context.space().settle(point, context.rng());
                if (detail::make_legal(context.space(), point, context.rng()) && !context.taken(point))
                    return context.claim(std::move(point));
            }
            if (masked == most_masked || (move.mask.array() > 0).count() == 1)
                return context.claim_near(std::move(point));
            move.mask[move.action] = 0;
        }
    }

    static Eigen::Index draw(const Vector& chances, Rng& rng) {
        Eigen::Index drawn = 0;
        double left = rng.uniform();
        for (Eigen::Index action = 0; action < chances.size() && left >= 0; ++action) {
            if (chances[action] > 0) drawn = action;
            left -= chances[action];
        }
        return drawn;
    }

    void conclude(const Context& context, Episode episode, const Trial& trial) {
        const bool undone = !trial.ok() && (episode.current->ok() || !Tradeoff::comparable(trial));
        episode.last_reward = undone ? -1 : rewards_(*episode.current, trial, episode.tradeoff);
        if (!undone) {
            episode.current = &trial;
            episode.shortfall -= episode.last_reward;
        }
        ++episode.misses;
        if (episode.tradeoff.prefers(trial, *episode.best)) {
            episode.best = &trial;
            episode.misses = 0;
            episode.shortfall = 0;
        }

        // Going back to the best design is a move too. Without its reward, the agent would learn to prefer
        // harmless moves to those that sometimes gain much.
        const bool over = options_.patience > 0 && episode.misses == options_.patience;
        episode.move.reward = episode.last_reward + (over ? episode.shortfall : 0);
        episode.move.next_value = over ? 0 : agent_->value(state_of(context, episode));
        agent_->learn(std::exchange(episode.move, {}));
        if (!over) idle_.push_back(std::move(episode));
    }

    Options options_;
    std::vector<detail::ppo::Action> actions_;
    std::optional<detail::ppo::ActorCritic> agent_;
    detail::ppo::Rewards rewards_;
    std::vector<Episode> idle_;
    std::map<std::uint64_t, Episode> in_flight_;  ///< By tag.
    std::size_t episodes_ = 0;
    bool any_comparable_ = false;
};

}  // namespace dsekit

#pragma once

#include <dsekit/optimizers/ppo/network.hpp>
#include <dsekit/optimizers/ppo/options.hpp>

#include <algorithm>
#include <map>
#include <span>
#include <vector>

namespace dsekit::detail::ppo {

struct Transition {
    Vector state{};
    Vector mask{};  ///< By action: a weight that multiplies its probability, 0 if it is not allowed.
    Index action = 0;
    double probability = 1;  ///< Of the action, when it was taken.
    double value = 0;        ///< Of the state, likewise.
    std::size_t episode = 0;
    double reward = 0;
    double next_value = 0;  ///< 0 at the end of an episode.
    double advantage = 0;
    double target = 0;  ///< For the critic.
};

/// The softmax of `logits`, weighted by a mask that allows at least one action.
inline Vector masked_softmax(const Vector& logits, const Vector& mask) {
    const double largest = (mask.array() > 0).select(logits.array(), -HUGE_VAL).maxCoeff();
    const Vector weights = mask.array() * (logits.array() - largest).min(0).max(-600).exp();
    return weights / weights.sum();
}

/// Generalised advantage estimation (Schulman, Moritz, Levine, Jordan and Abbeel, 2016). Episodes may be
/// interleaved and unfinished.
inline void estimate_advantages(std::span<Transition> rollout, const PpoOptions& options) {
    std::map<std::size_t, double> later;
    for (std::size_t i = rollout.size(); i-- > 0;) {
        Transition& step = rollout[i];
        const double surprise = step.reward + options.discount * step.next_value - step.value;
        double& advantage = later[step.episode];
        step.advantage = advantage = surprise + options.discount * options.lambda * advantage;
        step.target = step.value + advantage;
    }
}

/// Gives the advantages a mean of 0 and a deviation of 1.
inline void standardize_advantages(std::span<Transition> rollout) {
    const auto count = static_cast<double>(rollout.size());
    double mean = 0;
    double variance = 0;
    for (const Transition& step : rollout) mean += step.advantage / count;
    for (const Transition& step : rollout) variance += std::pow(step.advantage - mean, 2) / count;
    for (Transition& step : rollout) step.advantage = (step.advantage - mean) / (std::sqrt(variance) + 1e-8);
}

struct Loss {
    double value;
    Vector gradient;
};

inline Matrix states_of(std::span<const Transition> rollout) {
    Matrix states(rollout.front().state.size(), rollout.size());
    for (Index i = 0; const Transition& step : rollout) states.col(i++) = step.state;
    return states;
}

/// The mean of the clipped objective (Schulman et al., 2017, equation 7) and the entropy bonus, negated.
inline Loss actor_loss(const Network& actor, std::span<const Transition> rollout, const PpoOptions& options) {
    const auto activations = actor.forward(states_of(rollout));
    Matrix slopes = activations.back();
    double loss = 0;
    for (Index i = 0; const Transition& step : rollout) {
        const Eigen::ArrayXd chances = masked_softmax(activations.back().col(i), step.mask);
        const Eigen::ArrayXd logs = chances.max(1e-300).log();
        const double entropy = -(chances * logs).sum();
        const double ratio = chances[step.action] / step.probability;
        const double plain = ratio * step.advantage;
        const double clipped = std::clamp(ratio, 1 - options.clip, 1 + options.clip) * step.advantage;
        loss -= std::min(plain, clipped) + options.entropy * entropy;

        const double pull = plain <= clipped ? plain : 0;
        slopes.col(i) = chances * (pull + options.entropy * (logs + entropy));
        slopes(step.action, i++) -= pull;
    }
    const auto count = static_cast<double>(rollout.size());
    return {loss / count, actor.backward(activations, slopes / count)};
}

/// Half the mean squared error.
inline Loss critic_loss(const Network& critic, std::span<const Transition> rollout) {
    const auto activations = critic.forward(states_of(rollout));
    Matrix errors = activations.back();
    for (Index i = 0; const Transition& step : rollout) errors(0, i++) -= step.target;
    const auto count = static_cast<double>(rollout.size());
    return {errors.squaredNorm() / (2 * count), critic.backward(activations, errors / count)};
}

/// The two networks, and the moves they have yet to learn from.
class ActorCritic {
public:
    ActorCritic(Index features, Index actions, const PpoOptions& options, Rng& rng)
        : options_{options}, actor_{widths(features, actions), rng}, critic_{widths(features, 1), rng} {}

    Vector logits(const Vector& state) const { return actor_.forward(state).back(); }
    double value(const Vector& state) const { return critic_.forward(state).back()(0, 0); }

    /// Keeps a move, and updates both networks once it has a rollout of them.
    void learn(Transition step) {
        rollout_.push_back(std::move(step));
        if (rollout_.size() < options_.rollout) return;
        estimate_advantages(rollout_, options_);
        standardize_advantages(rollout_);
        for (std::size_t epoch = 0; epoch < options_.epochs; ++epoch) {
            descend(actor_, actor_adam_, actor_loss(actor_, rollout_, options_).gradient);
            descend(critic_, critic_adam_, critic_loss(critic_, rollout_).gradient);
        }
        rollout_.clear();
    }

private:
    std::vector<Index> widths(Index inputs, Index outputs) const {
        const auto hidden = static_cast<Index>(options_.hidden);
        return {inputs, hidden, hidden, outputs};
    }

    void descend(Network& network, Adam& adam, Vector gradient) const {
        constexpr double longest = 0.5;
        gradient *= longest / std::max(longest, gradient.norm());
        adam.descend(network.parameters(), gradient, options_.learning_rate);
    }

    PpoOptions options_;
    Network actor_;
    Network critic_;
    Adam actor_adam_;
    Adam critic_adam_;
    std::vector<Transition> rollout_;
};

}  // namespace dsekit::detail::ppo

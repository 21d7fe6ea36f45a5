#pragma once

#include <dsekit/support/error.hpp>

#include <cstddef>

namespace dsekit {

struct PpoOptions {
    /// An episode ends after this many moves in a row that fail to beat its best design, and the next begins
    /// at the best of the study. With 0 there is one endless episode, as in Beacon's baseline.
    std::size_t patience = 2;
    std::size_t rollout = 16;  ///< Moves between updates; 2 or more.
    std::size_t epochs = 4;    ///< Gradient steps in an update.
    std::size_t hidden = 32;   ///< The width of the two hidden layers, in both the actor and the critic.
    double learning_rate = 0.003;
    double clip = 0.2;     ///< How far an update gains by moving an action's probability ratio from 1.
    double entropy = 0.2;  ///< The weight of the entropy bonus.
    double discount = 0.99;
    double lambda = 0.95;  ///< Of generalised advantage estimation.

    /// Throws InputError for a value out of range.
    void check() const {
        require_between("ppo: rollout", static_cast<double>(rollout), 2, HUGE_VAL);
        require_between("ppo: epochs", static_cast<double>(epochs), 1, HUGE_VAL);
        require_between("ppo: hidden", static_cast<double>(hidden), 1, 4096);
        require_between("ppo: learning_rate", learning_rate, 0, 1);
        require_between("ppo: clip", clip, 0, 1);
        require_between("ppo: entropy", entropy, 0, 100);
        require_between("ppo: discount", discount, 0, 1);
        require_between("ppo: lambda", lambda, 0, 1);
    }
};

}  // namespace dsekit

#include <dsekit/optimizers/conformance.hpp>
#include <dsekit/optimizers/ppo.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace ppo_test {
namespace {

using namespace dsekit;
using namespace dsekit::detail::ppo;
using namespace helpers;

Vector vector_of(std::initializer_list<double> values) {
    return Eigen::Map<const Vector>{values.begin(), std::ssize(values)};
}

Network random_network(Index outputs, Rng& rng) {
    Network network{{3, 5, 4, outputs}, rng};
    for (double& parameter : network.parameters()) parameter = 0.7 * rng.normal();
    return network;
}

/// Masked moves with advantages of both signs, and probability ratios on each side of both clips.
std::vector<Transition> rollout_for(const Network& actor, Rng& rng) {
    std::vector<Transition> rollout;
    for (const double ratio : {0.5, 0.9, 1.1, 1.6}) {
        for (const double advantage : {-1.3, 0.8}) {
            Transition step{.state = vector_of({rng.normal(), rng.normal(), rng.normal()}),
                            .mask = vector_of({1, 2, 0, 0.5}),
                            .action = static_cast<Index>(rng.below(2)),
                            .advantage = advantage,
                            .target = rng.normal()};
            step.probability =
                masked_softmax(actor.forward(step.state).back(), step.mask)[step.action] / ratio;
            rollout.push_back(step);
        }
    }
    return rollout;
}

/// The gradient's distance from central differences, as a share of its length.
double gradient_error(Network& network, const std::function<Loss()>& loss) {
    constexpr double step = 1e-6;
    const Vector gradient = loss().gradient;
    Vector differences = gradient;
    for (Index i = 0; i < gradient.size(); ++i) {
        double& parameter = network.parameters()[i];
        const double original = std::exchange(parameter, parameter + step);
        const double above = loss().value;
        parameter = original - step;
        differences[i] = (above - loss().value) / (2 * step);
        parameter = original;
    }
    return (differences - gradient).norm() / gradient.norm();
}

TEST_CASE("ppo conforms") {
    CHECK_NOTHROW(require_conformance(Ppo{}, {.budget = 50}));
    CHECK_NOTHROW(require_conformance(Ppo{{.patience = 0, .rollout = 2, .hidden = 4}}, {.budget = 30}));
}

TEST_CASE("the gradients of both losses match finite differences") {
    Rng rng{1};
    Network actor = random_network(4, rng);
    Network critic = random_network(1, rng);
    const auto rollout = rollout_for(actor, rng);
    for (const double entropy : {0.0, 0.3})
        CHECK(gradient_error(actor, [&] { return actor_loss(actor, rollout, {.entropy = entropy}); }) < 1e-7);
    CHECK(gradient_error(critic, [&] { return critic_loss(critic, rollout); }) < 1e-7);
}

TEST_CASE("the objective is clipped only where that lowers it") {
    Rng rng{2};
    const Network actor = random_network(4, rng);
    const double expected = (-1.3 * (0.8 + 0.9 + 1.1 + 1.6) + 0.8 * (0.5 + 0.9 + 1.1 + 1.2)) / 8;
    CHECK(actor_loss(actor, rollout_for(actor, rng), {.entropy = 0}).value == doctest::Approx(-expected));
}

TEST_CASE("a masked action has no chance, whatever its logit") {
    CHECK(masked_softmax(vector_of({0, 1e6, 0}), vector_of({1, 0, 3})) == vector_of({0.25, 0, 0.75}));
}

TEST_CASE("advantages follow each episode through an interleaved rollout") {
    std::vector<Transition> rollout{{.value = 1, .episode = 0, .reward = 1, .next_value = 2},
                                    {.value = 0, .episode = 1, .reward = 5, .next_value = 4},
                                    {.value = 2, .episode = 0, .reward = 6, .next_value = 0}};
    estimate_advantages(rollout, {.discount = 0.5, .lambda = 0.25});
    CHECK(rollout[2].advantage == 4);
    CHECK(rollout[1].advantage == 7);
    CHECK(rollout[0].advantage == 1.5);
    CHECK(rollout[0].target == 2.5);
}

TEST_CASE("Adam's first step is the learning rate, and it finds a minimum") {
    Adam adam;
    Vector x = vector_of({1, -50});
    adam.descend(x, Vector{x}, 0.5);
    CHECK(x.isApprox(vector_of({0.5, -49.5}), 1e-6));
    for (int i = 0; i < 1000; ++i) adam.descend(x, Vector{x}, 0.5);
    CHECK(x.norm() < 1e-3);
}

TEST_CASE("the reward is the log ratio, and a fall is a gain whatever the signs") {
    CHECK(log_ratio(8, 2) == doctest::Approx(std::log(4)));
    CHECK(log_ratio(-2, -8) == doctest::Approx(std::log(4)));
    CHECK(log_ratio(1, -3) == 1);
    CHECK(log_ratio(0, 3) == -1);
    CHECK(log_ratio(0, 0) == 0);
}

TEST_CASE("ppo learns which of a domain's moves pays in which state") {
    // Slot 0 counts gains and slot 1 losses. The move that gains depends on slot 2, which is drawn anew each
    // time.
    FlatSpace space{Schema{{Parameter::scalar("gains", Range::integer(0, 1'000'000)),
                            Parameter::scalar("losses", Range::integer(0, 1'000'000)),
                            Parameter::scalar("cue", Range::boolean())}}};
    space.add_start({999'000, 0, 0});
    for (const double move : {0, 1, 2, 3}) {
        space.add_move({concat(move), [move](Point& p, Rng& rng) {
                            ++p[p[2] == move ? 0 : 1];
                            p[2] = static_cast<double>(rng.below(2));
                        }});
    }
    const Measure measure = [](const Point& p) { return Metrics{{"value", 2e6 - p[0] + p[1]}}; };
    const Score late_gains = [](const Result<Point>& r) {
        return r.trials[799].point[0] - r.trials[599].point[0];
    };
    // Of 200 moves, chance gains in 50, and a policy blind to the cue in at most 100.
    CHECK(median_score(space, measure, Ppo{{.patience = 0, .discount = 0.5}}, {.budget = 800}, late_gains) >
          150);
    CHECK(median_score(space, measure, Ppo{{.patience = 0, .learning_rate = 0}}, {.budget = 800},
                       late_gains) < 70);
    CHECK(median_score(space, measure, Ppo{}, {.budget = 800}, late_gains) > 120);
}

TEST_CASE("bad options are refused") {
    CHECK_REFUSED(Ppo{{.rollout = 1}}, "ppo: rollout must be 2 or more, not 1");
    CHECK_REFUSED(Ppo{{.discount = 1.5}}, "ppo: discount must be from 0 to 1, not 1.5");
}

}  // namespace
}  // namespace ppo_test

#pragma once

#include <dsekit/domains/soc/critic.hpp>
#include <dsekit/domains/soc/proposer.hpp>
#include <dsekit/search/loop.hpp>

namespace dsekit::soc {

using Guided = Loop<ModelProposer, TraceCritic>;

/// TraceDSE's loop with no language model. It knows the scenario, and learns the rest from the traces of its
/// trials.
inline Guided guided(const std::shared_ptr<const Scenario>& scenario, GuidedOptions options = {}) {
    return {ModelProposer{scenario, options}, TraceCritic{scenario}};
}

}  // namespace dsekit::soc

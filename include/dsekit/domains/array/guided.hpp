#pragma once

#include <dsekit/domains/array/critics.hpp>
#include <dsekit/domains/array/guided/proposer.hpp>
#include <dsekit/search/loop.hpp>

namespace dsekit::chiplet_array {

using Guided = Loop<ForecastProposer, BottleneckCritic>;

/// Beacon's loop with no language model. It is given the space and nothing else, and this header includes no
/// part of the evaluator, so all that it knows of costs comes from the reports of its trials.
inline Guided guided(const ArraySpace& space, GuidedOptions options = {}) {
    return {ForecastProposer{space, options}, bottleneck_critic(space)};
}

}  // namespace dsekit::chiplet_array

#pragma once

// Beacon: three agents ask in turn where the bottleneck is, why, and how to change the hardware. One design a
// round.

#include <dsekit/agents/beacon/analysts.hpp>
#include <dsekit/agents/beacon/solution_agent.hpp>
#include <dsekit/search/chain.hpp>
#include <dsekit/search/loop.hpp>

namespace dsekit::agents {

using BeaconLoop = Loop<SolutionAgent, Chain<ModelLevelAgent, LayerLevelAgent>>;

inline BeaconLoop beacon_loop(const Knowledge& knowledge, llm::Models models, const BeaconOptions& options) {
    const Crew crew{knowledge, std::move(models), options};
    return {SolutionAgent{crew, options},
            Chain{ModelLevelAgent{crew, options}, LayerLevelAgent{crew, options}}};
}

template <std::copy_constructible Report>
auto beacon(const Briefing<Report>& briefing, llm::Models models, const BeaconOptions& options = {}) {
    return Reading<BeaconLoop, Report>{beacon_loop(briefing, std::move(models), options)};
}

}  // namespace dsekit::agents

#pragma once

// CHICO-Agent: in each iteration an admin writes plans, and a field agent for each explores at the same time.

#include <dsekit/agents/chico/admin.hpp>
#include <dsekit/agents/chico/field_agent.hpp>
#include <dsekit/search/team.hpp>

namespace dsekit::agents {

/// For a team with any optimizer as its field agents: `Team{chico_admin(briefing, models), Tpe{}}`.
inline ChicoAdmin chico_admin(const Knowledge& briefing, llm::Models models,
                              const ChicoOptions& options = {}) {
    return {Crew{briefing, std::move(models), options}, options};
}

inline Team<ChicoAdmin, FieldAgents> chico_team(const Knowledge& knowledge, llm::Models models,
                                                const ChicoOptions& options) {
    const Crew crew{knowledge, std::move(models), options};
    ChicoAdmin admin{crew, options};
    FieldAgents field{crew, admin.notebook()};
    return {std::move(admin), std::move(field)};
}

template <std::copy_constructible Report>
auto chico(const Briefing<Report>& briefing, llm::Models models, const ChicoOptions& options = {}) {
    return Reading<Team<ChicoAdmin, FieldAgents>, Report>{chico_team(briefing, std::move(models), options)};
}

}  // namespace dsekit::agents

#pragma once

#include <dsekit/agents/desk.hpp>

#include <string>

namespace dsekit::agents {

struct BeaconOptions : AgentOptions {
    std::string memory_file{};  ///< Keeps cases between runs.
    std::size_t recalled = 5;   ///< Cases shown to the solution agent.
    // The paper's ablations turn these off.
    bool react = true;      ///< Off: an agent chooses all its tool calls at once.
    bool memory = true;     ///< Off: no cases are kept or recalled.
    bool hierarchy = true;  ///< Off: the solution agent works alone, with every tool.

    std::size_t turns() const { return react ? SIZE_MAX : 1; }
};

}  // namespace dsekit::agents

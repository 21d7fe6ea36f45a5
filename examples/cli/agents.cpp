#include <dsekit/catalog/agents.hpp>

#include "catalog.hpp"

void cli::add_agents(dsekit::Catalog& parts) { dsekit::add_agents(parts); }

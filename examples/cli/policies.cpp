#include <dsekit/catalog/policies.hpp>

#include "catalog.hpp"

void cli::add_policies(dsekit::Catalog& parts) { dsekit::add_policies(parts); }

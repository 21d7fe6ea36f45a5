#include <dsekit/catalog/array.hpp>

#include "catalog.hpp"

void cli::add_array(dsekit::Catalog& parts) { dsekit::add_array(parts); }

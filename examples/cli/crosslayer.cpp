#include <dsekit/catalog/crosslayer.hpp>

#include "catalog.hpp"

void cli::add_crosslayer(dsekit::Catalog& parts) { dsekit::add_crosslayer(parts); }

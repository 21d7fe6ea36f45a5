#include <dsekit/catalog/bayes.hpp>

#include "catalog.hpp"

void cli::add_bayes(dsekit::Catalog& parts) { dsekit::add_bayes(parts); }

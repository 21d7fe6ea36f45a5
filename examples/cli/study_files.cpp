#include <dsekit/catalog/study_file.hpp>

#include "catalog.hpp"

void cli::add_study_files(dsekit::Catalog& parts) { dsekit::add_study_files(parts); }

#include <dsekit/catalog/command_study.hpp>

#include "catalog.hpp"

void cli::add_study_files(dsekit::Catalog& parts) {
    dsekit::add_study_files(parts, {dsekit::command_evaluator_kind()});
}

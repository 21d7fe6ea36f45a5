#pragma once

#include <dsekit/catalog/catalog.hpp>

#include "commands.hpp"

namespace cli {

/// Everything that the command knows by name.
const dsekit::Catalog& catalog();

// Its larger parts, each in a file of its own so that they compile in parallel.
void add_array(dsekit::Catalog&);
void add_agents(dsekit::Catalog&);
void add_bayes(dsekit::Catalog&);
void add_crosslayer(dsekit::Catalog&);
void add_models(dsekit::Catalog&);
void add_policies(dsekit::Catalog&);
void add_soc(dsekit::Catalog&);
void add_study_files(dsekit::Catalog&);

dsekit::json::object settings_of(const ProblemArguments&);
/// The settings of the models, over those `stored` with a run.
dsekit::json::object models_of(const ModelArguments&, dsekit::json::object stored = {});

}  // namespace cli

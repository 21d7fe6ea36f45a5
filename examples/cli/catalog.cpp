#include "catalog.hpp"

#include <dsekit/catalog/auto.hpp>
#include <dsekit/catalog/synthetic.hpp>

#include "compare.hpp"

namespace cli {

const dsekit::Catalog& catalog() {
    static const dsekit::Catalog everything = [] {
        dsekit::Catalog parts;
        dsekit::add_auto(parts);
        cli::add_bayes(parts);
        cli::add_policies(parts);
        cli::add_agents(parts);
        cli::add_outside(parts);
        cli::add_models(parts);
        cli::add_study_files(parts);
        cli::add_soc(parts);
        cli::add_crosslayer(parts);
        cli::add_array(parts);
        dsekit::add_synthetic(parts);
        return parts;
    }();
    return everything;
}

dsekit::json::object settings_of(const ProblemArguments& arguments) {
    dsekit::json::object settings;
    for (const std::string& assignment : arguments.settings) dsekit::add_setting(settings, assignment);
    return settings;
}

}  // namespace cli

#pragma once

#include <dsekit/catalog/catalog.hpp>

namespace dsekit {

/// Lets the catalog read study files.
inline void add_study_files(Catalog& catalog) {
    catalog.set_study_reader([](const Catalog& parts, const ProblemRequest& request) {
        json::value keys = request.settings.value();
        keys.get_object().erase("domain");
        return parts.domain_problem(request.settings["domain"].text(),
                                    {"", JsonView{keys}, request.base_folder});
    });
}

}  // namespace dsekit

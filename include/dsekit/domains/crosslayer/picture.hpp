#pragma once

#include <dsekit/domains/crosslayer/report_json.hpp>

namespace dsekit::crosslayer {

/// The package, as the HTML report draws it: the whole report, with each die's process node.
inline json::object picture_of(const Report& report) {
    json::object picture = to_json(report);
    picture["kind"] = "package";
    for (std::size_t die = 0; die < report.dies.size(); ++die)
        picture["dies"].at(die).as_object()["node_nm"] = report.design.chiplets[die].node;
    return picture;
}

}  // namespace dsekit::crosslayer

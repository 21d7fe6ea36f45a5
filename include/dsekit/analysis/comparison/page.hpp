#pragma once

#include <dsekit/analysis/comparison/digest.hpp>
#include <dsekit/analysis/comparison/script.hpp>
#include <dsekit/analysis/page.hpp>

namespace dsekit::comparison {

/// One file, which needs no network.
inline std::string to_html(const Results& results) {
    const auto in_json = [](const Digest& digest) {
        return json::object{{"title", digest.title},
                            {"method", json::value_from(digest.method)},
                            {"rows", json::value_from(digest.rows)},
                            {"verdict", digest.verdict},
                            {"notes", json::value_from(digest.notes)}};
    };
    json::object data = to_json(results, Fronts::without);
    for (std::size_t i = 0; json::value & problem : data["problems"].get_array())
        problem.get_object()["digest"] = in_json(digest_of(results.problems[i++], results));
    if (!results.overall.standings.empty())
        data["overall"].get_object()["digest"] = in_json(digest_of(results.overall, results.scoring.alpha));
    return html_page(std::move(data), {script}, style);
}

}  // namespace dsekit::comparison

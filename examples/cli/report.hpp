#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace dsekit {
struct Problem;
}

namespace cli {

struct ReportArguments {
    std::string folder;
    std::string file;
    std::string problem;
};

void report(const ReportArguments&, bool as_json);

/// Writes the report of a search that has just stopped, and returns its path.
std::filesystem::path report_on_search(const std::filesystem::path& folder, const dsekit::Problem&,
                                       std::vector<std::string> notes);

}  // namespace cli

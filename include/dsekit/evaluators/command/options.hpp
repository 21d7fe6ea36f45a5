#pragma once

#include <dsekit/evaluators/combine.hpp>
#include <dsekit/evaluators/command/text_template.hpp>
#include <dsekit/evaluators/launchers/local.hpp>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace dsekit {

/// A file written into each trial's folder, with its placeholders filled in.
struct FileTemplate {
    std::string name;              ///< In the trial's folder.
    std::filesystem::path source;  ///< Relative to CommandOptions::base.
};

/// Where to find one metric in what a program wrote. Give one of `pattern`, `column` and `key`.
struct MetricSource {
    std::string name;
    std::string file = "stdout.log";  ///< In the trial's folder.
    std::string pattern{};            ///< A Perl-style regular expression whose first group is the number.
    std::string column{};             ///< Of a CSV file.
    std::string key{};                ///< Of a JSON file, with dots between levels.
    /// For several matches or rows. By default the last match counts, and a column must have one row.
    std::optional<Combine> combine{};
};

struct CommandOptions {
    /// The program and its arguments, each a TextTemplate. No shell reads them.
    std::vector<std::string> command{};
    /// What relative paths start from: the program's, the templates', and those of arguments that name files
    /// there.
    std::filesystem::path base = ".";
    std::vector<FileTemplate> templates{};
    std::map<std::string, std::string> environment{};  ///< Added variables; each value is a TextTemplate.
    Placeholders placeholders{};  ///< Besides the parameters and {trial}, {repeat}, {folder} and {base}.
    std::vector<MetricSource> metrics{};  ///< Besides those of the last JSON line, which they make optional.
    /// Metrics for which null, or other text than a number, fails the trial instead of being passed over.
    std::vector<std::string> needed{};
    std::string report{};  ///< A file in the trial's folder for critics: parsed if named *.json, else text.
    std::optional<double> timeout_s{};   ///< Wall time of one attempt.
    std::optional<double> memory_mib{};  ///< Physical memory of all its processes together.
    std::size_t retries = 0;  ///< Further attempts after a failure, but not after breaking a limit.
    double retry_delay_s = 1;
    Launcher launcher = local_launcher();
};

}  // namespace dsekit

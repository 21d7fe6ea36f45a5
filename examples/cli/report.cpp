// dsekit report.

#include "report.hpp"

#include <dsekit/analysis/report.hpp>
#include <dsekit/catalog/report.hpp>

#include "catalog.hpp"
#include "text_table.hpp"

#include <iostream>

namespace cli {

using namespace dsekit;

void report(const ReportArguments& arguments, bool as_json) {
    const bool named = JournalReader{arguments.folder}.header()["host"].find("problem").has_value();
    std::optional<Problem> problem;
    ReportOptions options;
    try {
        if (named)
            options = report_options(
                problem.emplace(problem_of_run(catalog(), arguments.folder, arguments.problem)));
    } catch (const InputError& error) {
        if (!arguments.problem.empty()) throw;
        std::cerr << "Note: going on without the run's problem: " << printable(error.what()) << '\n';
        options.notes = {"Made from the journal alone, as the run's problem is gone or has changed."};
    }
    const std::string file = write_report(arguments.folder, options, arguments.file).string();
    std::cout << (as_json ? to_text(json::object{{"report", file}}) : printable(file)) << '\n';
}

std::filesystem::path report_on_search(const std::filesystem::path& folder, const Problem& problem,
                                       std::vector<std::string> notes) {
    ReportOptions options = report_options(problem);
    options.notes = std::move(notes);
    return write_report(folder, options);
}

}  // namespace cli

#pragma once

// A run as one web page. docs/report.md describes it.

#include <dsekit/analysis/report/data.hpp>
#include <dsekit/analysis/report/scripts/array.hpp>
#include <dsekit/analysis/report/scripts/convergence.hpp>
#include <dsekit/analysis/report/scripts/design.hpp>
#include <dsekit/analysis/report/scripts/failures.hpp>
#include <dsekit/analysis/report/scripts/front.hpp>
#include <dsekit/analysis/report/scripts/importance.hpp>
#include <dsekit/analysis/report/scripts/layout.hpp>
#include <dsekit/analysis/report/scripts/model.hpp>
#include <dsekit/analysis/report/scripts/package.hpp>
#include <dsekit/analysis/report/scripts/pairs.hpp>
#include <dsekit/analysis/report/scripts/parallel.hpp>
#include <dsekit/analysis/report/scripts/reasoning.hpp>
#include <dsekit/analysis/report/scripts/schedule.hpp>
#include <dsekit/analysis/report/scripts/style.hpp>
#include <dsekit/analysis/report/scripts/timeline.hpp>
#include <dsekit/analysis/report/scripts/trials.hpp>

#include <filesystem>
#include <random>

namespace dsekit {

/// The report of the run in `folder`, which may be in progress. It reads only the journal. Throws InputError
/// if the folder holds no run, or a damaged one.
inline std::string report_html(const std::filesystem::path& folder, const ReportOptions& options = {}) {
    return html_page(
        detail::report_data(folder, options),
        {report_page::model, report_page::design, report_page::front, report_page::pairs,
         report_page::convergence, report_page::parallel, report_page::importance, report_page::failures,
         report_page::trials, report_page::reasoning, report_page::timeline, report_page::schedule,
         report_page::package, report_page::array, report_page::layout},
        report_page::style);
}

/// Writes the report to `file`, by default report.html in the folder, and returns that path. An earlier
/// report is replaced only by a whole one. Throws std::system_error if it cannot be written.
inline std::filesystem::path write_report(const std::filesystem::path& folder,
                                          const ReportOptions& options = {},
                                          std::filesystem::path file = {}) {
    const std::string html = report_html(folder, options);
    if (file.empty()) file = folder / "report.html";
    const std::filesystem::path draft = concat(file.string(), '.', std::random_device{}());
    try {
        write_file(draft, html);
        rename(draft, file);
    } catch (const std::system_error& error) {
        std::error_code ignored;
        remove(draft, ignored);
        throw std::system_error{error.code(), "cannot write " + file.string()};
    }
    return file;
}

}  // namespace dsekit

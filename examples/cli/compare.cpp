// dsekit compare.

#include "compare.hpp"

#include <dsekit/catalog/compare.hpp>
#include <dsekit/catalog/outside.hpp>

#include "catalog.hpp"
#include "interrupt.hpp"
#include "text_table.hpp"

#include <unistd.h>

namespace cli {
namespace {

using namespace dsekit;

/// Given policies join those that the plan has.
ComparisonPlan amended(ComparisonPlan plan, const CompareArguments& arguments) {
    const std::vector<std::string> earlier = plan.policies;
    std::ranges::copy_if(arguments.policies, std::back_inserter(plan.policies),
                         [&](const std::string& policy) { return std::ranges::count(earlier, policy) == 0; });
    plan.seeds = arguments.seeds.value_or(plan.seeds);
    plan.budget = arguments.budget.value_or(plan.budget);
    if (arguments.starts) plan.starts = arguments.starts;
    if (!arguments.settings.empty()) plan.settings = settings_of({"", arguments.settings});
    plan.models = models_of(arguments.models, std::move(plan.models));

    comparison::Scoring& scoring = plan.scoring;
    if (!arguments.reference.empty()) scoring.reference = arguments.reference;
    scoring.logarithmic = arguments.logarithmic.value_or(scoring.logarithmic);
    scoring.within = arguments.within.value_or(scoring.within);
    if (arguments.target || arguments.within) scoring.target = arguments.target;
    scoring.alpha = arguments.alpha.value_or(scoring.alpha);
    return plan;
}

/// One line that is rewritten on a terminal, and elsewhere a plain line every ten seconds.
struct RunCounter {
    using Clock = std::chrono::steady_clock;

    void operator()(std::size_t finished, std::size_t runs) {
        if (!shown) std::cerr << "Keeping the runs in " << printable(folder) << '\n';
        if (!terminal && shown && Clock::now() - *shown < std::chrono::seconds{10}) return;
        shown = Clock::now();
        std::cerr << concat(finished, " of ", runs, " runs are finished", terminal ? '\r' : '\n');
    }

    std::string folder;
    bool terminal = ::isatty(STDERR_FILENO) != 0;
    std::optional<Clock::time_point> shown{};
};

void print(const comparison::Digest& digest) {
    std::cout << printable(digest.title) << '\n';
    for (const std::string& line : digest.method) std::cout << "  " << printable(line) << '\n';
    std::cout << '\n';
    print_table(digest.rows, "  ");
    std::cout << '\n';
    if (!digest.verdict.empty()) std::cout << "  " << printable(digest.verdict) << '\n';
    for (const std::string& note : digest.notes) std::cout << "  Note: " << printable(note) << '\n';
    std::cout << '\n';
}

void print(const comparison::Results& results, const std::filesystem::path& folder) {
    for (const comparison::ProblemResults& problem : results.problems) print(digest_of(problem, results));
    if (!results.overall.standings.empty()) print(digest_of(results.overall, results.scoring.alpha));
    std::cout << "The page is " << (folder / "comparison.html").string()
              << ", beside the CSV and JSON files.\n";
}

}  // namespace

void compare(const CompareArguments& arguments, bool as_json) {
    const bool going_on = arguments.problems.size() == 1 &&
                          std::filesystem::is_directory(arguments.problems[0]) &&
                          !catalog().has_problem(arguments.problems[0]);
    if (going_on && !arguments.folder.empty())
        throw InputError{"--out is for starting a comparison, and ", arguments.problems[0], " is a folder"};
    std::filesystem::path folder = going_on ? arguments.problems[0] : arguments.folder;
    if (folder.empty()) folder = unused_run_folder("comparison");
    const ComparisonPlan plan =
        amended(going_on ? ComparisonPlan::of_folder(folder) : ComparisonPlan{arguments.problems}, arguments);

    const Interrupt interrupt;
    const RunCounter counter{folder.string()};
    const comparison::Results results =
        dsekit::compare(catalog(), plan, folder, {arguments.jobs, interrupt.token(), counter});
    if (counter.terminal) std::cerr << "\x1B[K";

    if (as_json) {
        std::cout << to_text(to_json(results)) << '\n';
    } else {
        print(results, folder);
    }
    if (results.unfinished > 0)
        std::cerr << results.unfinished << " runs are not finished. Go on with: dsekit compare "
                  << folder.string() << '\n';
    if (!results.faults.empty()) {
        const auto& [problem, policy, seed, message] = results.faults.front();
        throw std::runtime_error{
            printable(concat(policy, " failed on ", problem, " with seed ", seed, ": ", message))};
    }
}

void add_outside(Catalog& parts) { dsekit::add_outside(parts); }

}  // namespace cli

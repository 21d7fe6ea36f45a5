// dsekit mcp.

#include <dsekit/catalog/mcp.hpp>

#include "catalog.hpp"
#include "interrupt.hpp"
#include "text_table.hpp"

namespace cli {

using namespace dsekit;

void mcp(const SearchArguments& arguments, const std::string& version) {
    // A client starts its server again with the same arguments, which must not refill the budget.
    const bool going_on = !arguments.folder.empty() && holds_run(arguments.folder);
    RunPlan plan = going_on ? RunPlan::of_run(arguments.folder) : RunPlan{};
    plan.problem = arguments.problem;
    plan.settings = settings_of(arguments);
    plan.policy = arguments.policy.value_or(plan.policy);
    plan.seed = arguments.seed.value_or(plan.seed);
    plan.budget = arguments.budget.value_or(plan.budget);
    plan.jobs = arguments.jobs.value_or(plan.jobs);
    plan.warm_starts = arguments.warm_starts;
    plan.models = models_of(arguments.models, std::move(plan.models));

    const Interrupt interrupt;
    std::signal(SIGPIPE, SIG_IGN);
    Run run{
        catalog(), plan,
        arguments.folder.empty() ? unused_run_folder(plan.problem) : std::filesystem::path{arguments.folder},
        going_on ? Run::Mode::resume : Run::Mode::start, Run::Use::host};
    std::cerr << printable(concat("Serving ", run.problem().name, "; the run is in ", run.folder().string()))
              << '\n';
    dsekit::mcp::serve(run, std::cout, {.version = version, .stop = interrupt.token()});
}

}  // namespace cli

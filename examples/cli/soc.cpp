// The soc domain, with dsekit trace.

#include <dsekit/catalog/run_plan.hpp>
#include <dsekit/catalog/soc_hardware.hpp>
#include <dsekit/io/design_json.hpp>
#include <dsekit/io/stored_run.hpp>

#include "catalog.hpp"
#include "hardware.hpp"
#include "module.hpp"

#include <iostream>

namespace cli {

using namespace dsekit;

void add_soc(Catalog& parts) {
    dsekit::add_soc(parts);
    add_soc_hardware(parts, [](const soc::ModelSource& source) {
        std::shared_ptr<soc::Runtime> runtime;
        from_openvino<decltype(dsekit_open_runtime)>("dsekit_open_runtime")(source, runtime);
        return runtime;
    });
}

void plan(const PlanArguments& arguments) {
    std::cout << soc::plan_file(soc::plan_of_run(arguments.folder, arguments.trial));
}

void trace(const TraceArguments& arguments) {
    const RunPlan plan = RunPlan::of_run(arguments.folder);
    const StoredRun run{arguments.folder};
    if (arguments.trial >= run.trials().size()) {
        throw InputError{"there is no trial ", arguments.trial, " among the run's ", run.trials().size(),
                         ", which count from 0"};
    }
    const StoredTrial& trial = run.trials()[arguments.trial];
    const Problem problem = catalog().problem(plan.problem, plan.settings);
    if (problem.reports.read) {
        std::cout << to_text(soc::stored_report(arguments.folder, arguments.trial)) << '\n';
        return;
    }
    if (!problem.reports.write || problem.external())
        throw InputError{plan.problem, " has no report that can be computed again"};
    const Outcome outcome = problem(design_from_json(problem.space.schema(), run.design(trial.id)), {});
    if (!outcome.report || outcome.metrics != trial.outcome.metrics) {
        throw InputError{"trial ", arguments.trial, " has no result that ", plan.problem, " now reproduces"};
    }
    std::cout << to_text(problem.reports.write(outcome.report)) << '\n';
}

}  // namespace cli

// dsekit run, resume, ask, tell, evaluate and export.

#include <dsekit/catalog/run.hpp>
#include <dsekit/io/line_reader.hpp>

#include "catalog.hpp"
#include "interrupt.hpp"
#include "print_result.hpp"
#include "progress.hpp"
#include "report.hpp"

#include <memory>

namespace cli {
namespace {

using namespace dsekit;

RunPlan amended(RunPlan plan, const SearchArguments& arguments) {
    plan.policy = arguments.policy.value_or(plan.policy);
    plan.budget = arguments.budget.value_or(plan.budget);
    plan.jobs = arguments.jobs.value_or(plan.jobs);
    plan.order = arguments.order.value_or(plan.order);
    plan.models = models_of(arguments.models, std::move(plan.models));
    plan.warm_starts = arguments.warm_starts;
    if (arguments.time_limit_s) plan.time_limit.emplace(*arguments.time_limit_s);
    return plan;
}

Run start(const SearchArguments& arguments, Run::Use use) {
    RunPlan plan{
        .problem = arguments.problem, .settings = settings_of(arguments), .converge = arguments.converge};

    plan.seed = arguments.seed.value_or(plan.seed);
    const auto folder = arguments.folder.empty() ? unused_run_folder(arguments.problem)
                                                 : std::filesystem::path{arguments.folder};
    return {catalog(), amended(std::move(plan), arguments), folder, Run::Mode::start, use};
}

Run reopen(const std::string& folder, const SearchArguments& arguments, Run::Use use,
           const std::string& moved_problem = "") {
    RunPlan plan = amended(RunPlan::of_run(folder), arguments);
    if (!moved_problem.empty()) plan.problem = moved_problem;
    return {catalog(), plan, folder, Run::Mode::resume, use};
}

/// The result has been printed by now, and stands whatever becomes of the report.
void leave_report(const Run& run, Result result, std::ostream& out) {
    std::cout.flush();
    std::vector notes = result.notes;
    if (result.stopped != StopReason::budget) notes.push_back(concat("stopped: ", name_of(result.stopped)));
    result = {};  // its trials may be most of the memory in use
    try {
        const auto file = report_on_search(run.folder(), run.problem(), std::move(notes));
        out << "Its report is " << printable(file.string()) << '\n';
    } catch (const std::exception& error) {
        std::cerr << "The run is safe, but has no new report: " << printable(error.what()) << '\n';
    }
}

void search(Run run, const Interrupt& interrupt, bool as_json) {
    const AnyPolicy& policy = run.study().policy();
    std::cerr << printable(concat("Searching ", run.problem().name, " with ", policy.name,
                                  policy.why.empty() ? "" : ", as ", policy.why))
              << '\n';
    if (!policy.why.empty() && as_json)
        run.study().note(concat("auto chose ", policy.name, ", as ", policy.why));

    std::optional<Progress> progress{std::in_place, run.study().context(), run.options().time_limit};
    run.study().set_on_trial(
        [&](const Trial& trial, const Context& context) { progress->update(trial, context); });
    Result result = run.search(interrupt.token());
    progress.reset();

    if (as_json) {
        print_result_json(result, run.problem(), policy.name, run.folder());
    } else {
        print_result(result, run.problem(), run.folder());
    }
    leave_report(run, std::move(result), as_json ? std::cerr : std::cout);
}

}  // namespace

void run(const SearchArguments& arguments, bool as_json) {
    const Interrupt interrupt;
    search(start(arguments, Run::Use::search), interrupt, as_json);
}

void resume(const SearchArguments& arguments, bool as_json) {
    const Interrupt interrupt;
    search(reopen(arguments.folder, arguments, Run::Use::search, arguments.problem), interrupt, as_json);
}

void ask(const AskArguments& arguments) {
    const bool going_on = std::filesystem::is_directory(arguments.problem);
    if (going_on && (arguments.policy || arguments.seed || arguments.converge || !arguments.folder.empty() ||
                     !arguments.settings.empty())) {
        throw InputError{"--policy, --seed, --set, --converge and --out are for starting a run, and ",
                         arguments.problem, " has started"};
    }
    Run run = going_on ? reopen(arguments.problem, arguments, Run::Use::batches)
                       : start(arguments, Run::Use::batches);
    const std::size_t pending = run.write_batch(arguments.count, std::cout);
    for (const std::string& note : run.study().context().notes())
        std::cerr << "Note: " << printable(note) << '\n';
    if (const auto reason = run.study().stopped()) {
        std::cerr << "The search is over; stopped: " << name_of(*reason) << '\n';
    } else {
        std::cerr << pending << " designs await results. Fill in their metrics, then: dsekit tell "
                  << run.folder().string() << " FILE\n";
    }
}

void tell(const TellArguments& arguments, bool as_json) {
    Run run = reopen(arguments.folder, {}, Run::Use::batches);
    const std::size_t told = run.read_batch(arguments.table);
    const std::size_t pending = run.study().context().pending().size();
    std::cout << (as_json ? to_text({{"told", told}, {"pending", pending}})
                          : concat("Took ", told, " results; ", pending, " designs are still pending."))
              << '\n';
}

void evaluate(const EvaluateArguments& arguments) {
    const Problem problem = catalog().problem(arguments.problem, settings_of(arguments));
    problem.check();
    for (const std::string& note : problem.notes) std::cerr << "Note: " << printable(note) << '\n';
    std::string first_fault;
    for (LineReader input{STDIN_FILENO}; !input.ended();) {
        const std::string line = input.next().value_or("");
        const std::size_t number = input.number();
        if (const auto text = trimmed(without_bom(line)); text.empty() || text.starts_with("//")) continue;
        Trial trial;
        try {
            const Point point = design_from_json(problem.space.schema(), parse_json(line));
            // A simulator must be stopped with us; anywhere else an interrupt can simply end the process.
            const auto interrupt = problem.external() ? std::make_unique<Interrupt>() : nullptr;
            trial =
                evaluate_design(problem, point, {number, interrupt ? interrupt->token() : std::stop_token{}});
        } catch (const InputError& error) {
            trial = {.status = Status::illegal, .reason = error.what()};
            const bool spread = trimmed(line) == "{" || trimmed(line) == "[";
            if (spread) trial.reason = "write each design as one JSON object on one line";
            if (first_fault.empty()) first_fault = concat("line ", number, ": ", trial.reason);
        }
        json::object answer = outcome_to_json(trial.status, trial.metrics, trial.reason);
        if (arguments.report)
            answer["report"] =
                trial.report && problem.reports.write ? problem.reports.write(trial.report) : nullptr;
        std::cout << to_text(std::move(answer)) << '\n' << std::flush;
    }
    if (!first_fault.empty()) throw InputError{first_fault};
}

void export_run(const ExportArguments& arguments) {
    const StoredRun run{arguments.folder};
    const auto ids = arguments.front ? run.front().ids() : run.ids();
    if (arguments.format == "csv") {
        export_csv(run, ids, std::cout);
    } else {
        export_jsonl(run, ids, std::cout);
    }
}

}  // namespace cli

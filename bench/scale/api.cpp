// One search in memory, with no journal: PROBLEM POLICY BUDGET JOBS. The problems and policies are the
// command's, and "millisecond" is ZDT1 with an evaluator that computes for that long.

#include <dsekit/search/search.hpp>

#include "../../examples/cli/catalog.hpp"

#include <ctime>
#include <iostream>

namespace {

double thread_seconds() {
    std::timespec now{};
    ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return static_cast<double>(now.tv_sec) + 1e-9 * static_cast<double>(now.tv_nsec);
}

dsekit::Problem problem_named(const std::string& name) {
    if (name != "millisecond") return cli::catalog().problem(name, {});
    dsekit::Problem problem = cli::catalog().problem("synthetic/zdt1", {});
    problem.evaluate = [quick = problem.evaluate](const dsekit::Point& point, const dsekit::Job& job) {
        for (const double began = thread_seconds(); thread_seconds() < began + 1e-3;) continue;
        return quick(point, job);
    };
    return problem;
}

}  // namespace

int main(int count, char** arguments) {
    if (count != 5) return 2;
    const dsekit::Problem problem = problem_named(arguments[1]);
    const std::size_t budget = std::stoul(arguments[3]);
    const auto result = search(problem.space, problem, cli::catalog().policy(arguments[2], problem, budget),
                               {.budget = budget,
                                .jobs = std::stoul(arguments[4]),
                                .objectives = problem.objectives,
                                .limits = problem.limits});
    std::cout << result.evaluations << '\n';
}

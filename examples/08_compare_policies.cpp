// Benchmarks a policy of your own against built-in ones, on a standard problem and on one of your own.
#include <dsekit/catalog/compare.hpp>
#include <dsekit/catalog/own.hpp>
#include <dsekit/catalog/synthetic.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/space/space.hpp>

#include <iostream>

/// Steps away from the best design so far.
struct Climb {
    static dsekit::Batch ask(dsekit::Context& context, std::size_t count) {
        return dsekit::Batch::of(count, [&] {
            if (context.front().empty()) return context.claim_random();
            const dsekit::Point& best = context.trials()[context.front().ids()[0]].point;
            return context.claim_near(context.space().neighbour(best, context.rng()));
        });
    }
};

struct Buffers {
    int input_kib;
    int output_kib;
};

dsekit::Problem buffer_problem() {
    const dsekit::Space<Buffers> space{field("input_kib", &Buffers::input_kib, dsekit::integer(1, 64)),
                                       field("output_kib", &Buffers::output_kib, dsekit::integer(1, 64))};
    dsekit::Problem problem = dsekit::Problem::of(space, [](const Buffers& b) {
        return 900.0 / b.input_kib + 200.0 / b.output_kib + b.input_kib + b.output_kib;
    });
    problem.name = "buffers";
    return problem;
}

int main() {
    dsekit::Catalog catalog;
    add_synthetic(catalog);
    add_problems(catalog, "mine", {buffer_problem()});
    add_policy(catalog, "random", dsekit::Random{});
    add_policy(catalog, "climb", Climb{});

    const dsekit::ComparisonPlan plan{.problems = {"synthetic/hartmann6", "mine/buffers"},
                                      .policies = {"random", "climb"},
                                      .seeds = 10,
                                      .budget = 60};
    const auto results = compare(catalog, plan, "climb-comparison");
    for (const auto& problem : results.problems)
        std::cout << problem.problem << ": " << digest_of(problem, results).verdict << '\n';

    std::filesystem::remove_all("climb-comparison");
    return results.unfinished == 0 ? 0 : 1;
}

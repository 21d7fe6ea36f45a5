// A program as the evaluator, on a suite of workloads with repeats. Run it in the folder that holds cache/.
#include <dsekit/dsekit.hpp>
#include <dsekit/evaluators/command.hpp>
#include <dsekit/evaluators/repeats.hpp>
#include <dsekit/evaluators/suite.hpp>

#include <iostream>

struct Cache {
    int kib;
    int ways;
};

int main() {
    const dsekit::Space<Cache> space{field("kib", &Cache::kib, dsekit::ordinal({16, 64, 256})),
                                     field("ways", &Cache::ways, dsekit::ordinal({1, 4, 16}))};

    const auto on = [&](const std::string& workload) {
        return dsekit::Command{space,
                               {.command = {"cache/simulate.py", "--kib={kib}", "--ways={ways}",
                                            "--workload=" + workload, "--seed={repeat}"},
                                .timeout_s = 60}};
    };
    dsekit::Repeats evaluate{dsekit::suite_of({"matrix", "lookup"}, on), 2};
    const auto result = search(space, evaluate, dsekit::Random{}, {.budget = 4, .jobs = 2});

    for (const auto& [trial, cache, metrics, report] : result.front) {
        std::cout << cache.kib << " KiB, " << cache.ways << " ways: " << metrics["access_ns"] << " +- "
                  << metrics["access_ns.stddev"] << " ns\n";
    }
    return result.front.empty() ? 1 : 0;
}

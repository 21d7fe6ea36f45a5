// A search that survives a crash: run the same program again, and it goes on exactly where it stopped.
#include <dsekit/analysis/report.hpp>
#include <dsekit/dsekit.hpp>
#include <dsekit/io/durable.hpp>

#include <filesystem>
#include <iostream>

struct Router {
    int channels;
    int buffer_flits;
};

int main() {
    const dsekit::Space<Router> space{field("channels", &Router::channels, dsekit::integer(1, 8)),
                                      field("buffer_flits", &Router::buffer_flits, dsekit::integer(2, 64))};
    int simulations = 0;
    const auto simulate = [&](const Router& router) {
        ++simulations;
        const double flits = router.channels * router.buffer_flits;
        return dsekit::Metrics{{"latency", 12 + 90.0 / flits + 8.0 / router.channels},
                               {"area", flits + 9.0 * router.channels}};
    };

    const dsekit::RunFolder folder{"router-run"};
    for (const std::size_t budget : {40U, 60U}) {
        const auto result = search(space, simulate, dsekit::Nsga2{}, {.budget = budget}, folder);
        std::cout << result.evaluations << " trials, " << simulations << " simulations so far\n";
    }

    const auto result = search(space, simulate, dsekit::Nsga2{}, {.budget = 60}, folder);
    const auto importance = parameter_importance(space.schema(), result.trials, "area");
    std::cout << "channels explain " << importance.shares[0] << " of the variance of area\n";
    std::cout << dsekit::write_report(folder.path, {.title = "Router"}) << '\n';
    std::filesystem::remove_all(folder.path);
}

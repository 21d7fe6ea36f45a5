// The host owns the loop: it asks for designs, measures them wherever it likes, and tells the results in any
// order.
#include <dsekit/dsekit.hpp>

#include <iostream>
#include <vector>

struct Core {
    int width;
    double vdd;
};

int main() {
    const dsekit::Space<Core> space{field("width", &Core::width, dsekit::integer(1, 8)),
                                    field("vdd", &Core::vdd, dsekit::real(0.6, 1.1))};
    dsekit::Study study{
        space,
        dsekit::Nsga2{},
        {.budget = 120, .objectives = {dsekit::maximize("gips")}, .limits = {dsekit::at_most("watts", 4)}}};

    while (!study.stopped()) {
        auto boards = study.ask(4);
        for (; !boards.empty(); boards.pop_back()) {
            const auto& [trial, core] = boards.back();
            const double ghz = 4 * (core.vdd - 0.35);
            if (core.width == 8 && core.vdd < 0.7) {
                study.fail(trial, "the board did not boot");
            } else {
                study.tell(trial, {{"gips", ghz * std::sqrt(core.width)},
                                   {"watts", 0.6 * core.width * ghz * core.vdd * core.vdd}});
            }
        }
    }
    const auto best = study.front().at(0);
    std::cout << best.design.width << "-wide at " << best.design.vdd << " V: " << best.metrics["gips"]
              << " GIPS\n";
}

// A policy is a plain struct. This one runs on every space, in parallel, and can be resumed.
#include <dsekit/dsekit.hpp>
#include <dsekit/optimizers/conformance.hpp>

#include <iostream>
#include <vector>

/// Steps away from a random design of the Pareto front.
struct FrontWalk {
    std::vector<dsekit::Point> front;

    dsekit::Batch ask(dsekit::Context& context, std::size_t count) {
        return dsekit::Batch::of(count, [&] {
            if (front.empty()) return context.claim_random();
            return context.claim_near(context.space().neighbour(context.rng().pick(front), context.rng()));
        });
    }

    void tell(dsekit::Context& context, std::span<const dsekit::Trial>) {
        front.clear();
        for (const std::size_t id : context.front().ids()) front.push_back(context.trials()[id].point);
    }
};

struct Pipeline {
    std::vector<int> fifo_depths;
};

int main() {
    const dsekit::Space<Pipeline> space{
        field("fifo_depths", &Pipeline::fifo_depths, list(2, 6, dsekit::ordinal({1, 2, 4, 8, 16})))};
    const auto simulate = [](const Pipeline& pipeline) {
        double stalls = 0;
        double entries = 0;
        for (const int depth : pipeline.fifo_depths) {
            stalls += 1.0 / depth;
            entries += depth;
        }
        const auto stages = static_cast<double>(pipeline.fifo_depths.size());
        return dsekit::Metrics{{"ns_per_item", (12 + stalls) / stages}, {"entries", entries}};
    };

    const auto result = search(space, simulate, FrontWalk{}, {.budget = 200, .jobs = 2});
    std::cout << result.front.size() << " designs on the front after " << result.evaluations
              << " evaluations\n";

    dsekit::require_conformance(FrontWalk{});
}

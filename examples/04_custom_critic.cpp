// The evaluator returns a typed report, and a critic turns it into edits, which any optimizer or a proposer
// of your own can try.
#include <dsekit/dsekit.hpp>

#include <algorithm>
#include <array>
#include <iostream>

struct Accelerator {
    std::array<int, 12> lanes;  // of each pipeline stage
};

struct StageTimes {
    std::array<double, 12> cycles;
};

dsekit::Evaluation<StageTimes> simulate(const Accelerator& accelerator) {
    StageTimes times{};
    double lanes = 0;
    for (std::size_t stage = 0; stage < times.cycles.size(); ++stage) {
        times.cycles[stage] = static_cast<double>(100 + 700 * (stage % 4)) / accelerator.lanes[stage];
        lanes += accelerator.lanes[stage];
    }
    return {{{"cycles", std::ranges::max(times.cycles)}, {"lanes", lanes}}, times};
}

/// Gives every stage just enough lanes to keep up with the slowest.
struct Balancer {
    using Report = StageTimes;
    dsekit::Space<Accelerator> space;

    dsekit::Critique critique(dsekit::Context&, std::span<const dsekit::Reported<StageTimes>> trials) const {
        dsekit::Critique critique;
        for (const auto& [trial, times] : trials) {
            const Accelerator design = space.decode(trial.point);
            dsekit::Revision revision{trial.id, {}, "some stages are faster than they need to be"};
            for (std::size_t stage = 0; stage < times.cycles.size(); ++stage) {
                const double enough =
                    std::ceil(design.lanes[stage] * times.cycles[stage] / trial.metrics["cycles"]);
                revision.edits.push_back({dsekit::concat("lanes[", stage, ']'), enough});
            }
            critique.revisions.push_back(revision);
        }
        return critique;
    }
};

/// Tries the critic's latest advice, and a random design if none of it is new.
struct Obedient {
    static dsekit::Batch propose(dsekit::Context& context, const dsekit::Critique& critique, std::size_t) {
        dsekit::Batch batch;
        for (const dsekit::Revision& revision : critique.revisions) {
            if (auto proposal = claim_revision(context, revision)) batch.proposals.push_back(*proposal);
        }
        return batch.proposals.empty() ? dsekit::Random::ask(context, 1) : batch;
    }
};

void print(const dsekit::Result<Accelerator>& result) {
    for (const auto& solution : result.front) {
        std::cout << solution.metrics["cycles"] << " cycles, " << solution.metrics["lanes"] << " lanes, from "
                  << result.trials[solution.trial].origin << '\n';
    }
    std::cout << '\n';
}

int main() {
    const dsekit::Space<Accelerator> space{
        field("lanes", &Accelerator::lanes, array(12, dsekit::integer(1, 32)))};
    print(search(space, simulate, dsekit::Loop{dsekit::Nsga2{}, Balancer{space}}, {.budget = 60}));
    print(search(space, simulate, dsekit::Loop{Obedient{}, Balancer{space}}, {.budget = 60}));
}

#pragma once

// One supervised study of the conformance suite.

#include <dsekit/optimizers/conformance/spaces.hpp>
#include <dsekit/search/study.hpp>

#include <functional>
#include <memory>
#include <stdexcept>
#include <vector>

namespace dsekit::detail::conformance {

struct Fault : std::runtime_error {
    template <Printable... Pieces>
    explicit Fault(const Pieces&... pieces) : std::runtime_error{concat(pieces...)} {}
};

/// Stands between a study and a policy of any type. It throws a Fault for the slips that a study forgives.
class Supervised {
public:
    template <Optimizer Policy>
    explicit Supervised(const std::shared_ptr<Policy>& policy)
        : ask_{[policy](Context& context, std::size_t count) -> Batch {
              return policy->ask(context, count);
          }},
          tell_{[policy](Context& context, std::span<const Trial> trials) {
              dsekit::tell(*policy, context, trials);
          }} {}

    static bool reads_reports() { return true; }

    Batch ask(Context& context, std::size_t count) {
        Batch batch = ask_(context, count);
        for (const Proposal& proposal : batch.proposals) {
            if (const auto fault = context.schema().fault(proposal.point))
                throw Fault{"it proposed a value that was not declared: ", *fault};
        }
        asked_at_ = context.trials().size();
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            // The host may take a design while the policy's proposal of it is still queued.
            const bool overtaken = trial.origin == host && trial.id >= asked_at_;
            if (trial.repeat && !overtaken)
                throw Fault{"it proposed the design of trial ", trial.id,
                            " again; Context::claim prevents that"};
        }
        tell_(context, trials);
    }

    static constexpr const char* host = "conformance suite";

private:
    std::function<Batch(Context&, std::size_t)> ask_;
    std::function<void(Context&, std::span<const Trial>)> tell_;
    std::size_t asked_at_ = 0;
};

struct Scenario {
    FlatSpace space = every_kind();
    std::function<Outcome(const Schema&, const Point&)> evaluate =
        [](const Schema& schema, const Point& point) { return outcome_of(bowl(schema, point)); };
    std::vector<Objective> objectives{};
    std::vector<Limit> limits{};
    std::size_t jobs = 1;     ///< Trials in flight. They finish in a random order.
    bool meddling = false;    ///< The host imports results and submits designs of its own.
    bool extended = false;    ///< The study begins with half of its budget.
    std::size_t designs = 0;  ///< The size of a space that is to be used up; else 0.
};

class Exercise {
public:
    Exercise(Supervised policy, const Scenario& scenario, std::size_t budget, std::uint64_t seed)
        : scenario_{scenario},
          budget_{scenario.designs > 0 ? 2 * scenario.designs + 1 : budget},
          rng_{~seed},
          study_{scenario.space,
                 std::move(policy),
                 {.budget = scenario.extended ? budget_ / 2 : budget_,
                  .seed = seed,
                  .objectives = scenario.objectives,
                  .limits = scenario.limits}} {}

    /// The designs of the trials, in order. Throws a Fault, or whatever the policy throws.
    std::vector<Point> run(bool may_stop_early) {
        for (int imported = 0; scenario_.meddling && imported < 12; ++imported) import_result();
        run_until_stopped();
        if (scenario_.extended) {
            study_.set_budget(budget_);
            run_until_stopped();
        }
        check_ending(may_stop_early);
        std::vector<Point> designs(study_.trials().size());
        std::ranges::transform(study_.trials(), designs.begin(), &Trial::point);
        return designs;
    }

private:
    void run_until_stopped() {
        constexpr std::size_t patience = 100'000;
        for (std::size_t idle = 0; !study_.stopped(); ++idle) {
            if (idle == patience) throw Fault{"it keeps waiting, though no trial is pending"};
            for (auto& task : study_.ask(scenario_.jobs - std::min(scenario_.jobs, in_flight_.size())))
                in_flight_.push_back(std::move(task));
            if (in_flight_.empty()) continue;
            if (scenario_.meddling) meddle();
            const std::size_t finishing = 1 + rng_.below(in_flight_.size());
            for (std::size_t i = 0; i < finishing; ++i) finish_one();
            idle = 0;
        }
    }

    void finish_one() {
        std::swap(rng_.pick(in_flight_), in_flight_.back());
        study_.tell(in_flight_.back().trial, evaluate(in_flight_.back().design));
        in_flight_.pop_back();
    }

    void meddle() {
        if (rng_.chance(0.3)) import_result();
        if (!rng_.chance(0.3) || study_.context().evaluations() == study_.context().budget()) return;
        if (auto task = study_.submit(scenario_.space.sample(rng_), Supervised::host))
            in_flight_.push_back(*std::move(task));
    }

    void import_result() {
        const Point point = scenario_.space.sample(rng_);
        study_.add_point(point, evaluate(point), Supervised::host);
    }

    Outcome evaluate(const Point& point) const { return scenario_.evaluate(scenario_.space.schema(), point); }

    void check_ending(bool may_stop_early) {
        const std::size_t evaluations = study_.context().evaluations();
        const std::size_t expected = scenario_.designs > 0 ? scenario_.designs : budget_;
        if (evaluations == 0) throw Fault{"it proposed nothing"};
        if (evaluations < expected && !may_stop_early)
            throw Fault{"it stopped after ", evaluations, " of ", expected, " designs"};
    }

    const Scenario& scenario_;
    std::size_t budget_;
    Rng rng_;
    Study<FlatSpace, Supervised> study_;
    std::vector<Task<Point>> in_flight_;
};

}  // namespace dsekit::detail::conformance

#pragma once

#include <dsekit/domains/soc/hardware/deployment_plan.hpp>
#include <dsekit/domains/soc/openvino/runtime.hpp>

namespace dsekit::soc {

/// A model that runs as a plan says: fill its inputs, run it, and read its outputs. For one thread at a time.
class Deployment {
public:
    /// Compiles every block. Throws InputError if the plan does not fit its model or this machine.
    explicit Deployment(const DeploymentPlan& plan) : runtime_{plan.model}, lanes_{runtime_} {
        const Queues queues = plan.queues(runtime_.workload());
        std::vector<Target> targets;
        for (const DeploymentPlan::Unit& unit : plan.units) {
            within(concat("unit '", unit.name, '\''), [&] {
                Target& target = targets.emplace_back(unit.target);
                target.device = find_device(runtime_, target.device).name;
                require_unchanged(target, runtime_.granted(target));
                lanes_.add(target.core);
            });
        }
        lanes_.load(targets, queues);
    }

    /// The whole model, for the names, types and shapes of its inputs and outputs.
    const ov::Model& model() const { return *runtime_.model().model(); }
    ov::Tensor input(std::size_t index) const { return runtime_.input(index); }
    /// Holds the result of the last run(), until the next.
    ov::Tensor output(std::size_t index) const { return runtime_.output(index); }

    /// Returns the latency in ms.
    double run() { return latency_of(lanes_.run()); }

private:
    OpenVinoRuntime runtime_;
    Lanes lanes_;
};

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/crosslayer/constants.hpp>
#include <dsekit/domains/crosslayer/cost.hpp>
#include <dsekit/domains/crosslayer/execution.hpp>
#include <dsekit/domains/crosslayer/stalls.hpp>

#include <memory>

namespace dsekit::crosslayer {

/// The model of the hardware: everything but the score. Safe to use from several threads.
class Hardware {
public:
    /// Throws InputError for a constant that is out of range.
    explicit Hardware(const Mends& mends = Mends::physical(), const Technology& technology = {})
        : mends_{mends}, technology_{(check(technology), technology)}, library_{technology} {}

    const Mends& mends() const { return mends_; }
    const Technology& technology() const { return technology_; }
    const DieLibrary& library() const { return library_; }

    Package package(const Design& design) const { return assemble(design, library_, technology_, mends_); }

    /// It refers to `plan` and `package`.
    Execution execute(const Plan& plan, const Design& design, const Package& package) const {
        Cycles cycles{};
        for (std::size_t die = 0; die < plan.work.size(); ++die) {
            cycles[die] = static_cast<double>(plan.work[die].cycles +
                                              (mends_.stall_free ? 0 : stalls(plan, package, die)));
        }
        return {plan, cycles, design, package, technology_, mends_};
    }

    Activity run(const Workload& workload, const Design& design, const Package& package) const {
        Activity activity = at_rest(package);
        for (const Layer& layer : workload) {
            const Plan plan = plan_of(layer.gemm, design, package.dies, mends_);
            execute(plan, design, package).add_to(activity, static_cast<double>(layer.repeats));
        }
        return activity;
    }

    CostParts cost(const Design& design, const PerChiplet<Die>& dies, double area_mm2) const {
        double dies_usd = 0;
        for (const Die& die : dies) dies_usd += die.usd;
        return cost_of(design, dies_usd, area_mm2, technology_, mends_);
    }

    /// All of the report but the score, for a design that obeys the rules.
    Report measure(const Workload& workload, const Design& design) const {
        const Package built = package(design);
        const Rectangle& outline = built.floorplan.outline();
        double covered = 0;
        for (const std::size_t die : built.floorplan.ground()) covered += built.floorplan[die].area();
        Report report{run(workload, design, built),
                      model_name(mends_),
                      design,
                      {},
                      0,
                      {},
                      cost(design, built.dies, outline.area()),
                      {covered, outline.area() - covered},
                      outline,
                      bond_yield(design, technology_, mends_)};
        report.totals = {report.latency.sum(), report.energy.sum(), outline.area(), report.cost.sum()};
        return report;
    }

private:
    Count stalls(const Plan& plan, const Package& package, std::size_t die) const {
        const Chiplet& chiplet = package.dies[die].chiplet;
        Count total = 0;
        for (std::size_t shape = 0; const Count tiles : plan.work[die].shapes) {
            if (tiles > 0) {
                total += tiles * (*stalls_)(plan.tiling.shape(shape), plan.dataflow, chiplet.array,
                                            buffer_bytes(chiplet.sram_kib, mends_),
                                            static_cast<Count>(package.ports[die].bytes_per_cycle));
            }
            ++shape;
        }
        return total;
    }

    Mends mends_;
    Technology technology_;
    DieLibrary library_;
    std::shared_ptr<StallTable> stalls_ = std::make_shared<StallTable>();
};

}  // namespace dsekit::crosslayer

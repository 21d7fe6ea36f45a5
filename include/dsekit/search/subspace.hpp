#pragma once

#include <dsekit/search/plan.hpp>
#include <dsekit/search/study.hpp>

#include <memory>

namespace dsekit {

/// Any optimizer as a field agent: it runs a study of its own on a plan's part of the space, which starts
/// from the trials already made there.
template <Optimizer Inner>
class SubspaceSearch {
public:
    SubspaceSearch(Context& context, Plan plan, Inner optimizer) : plan_{std::move(plan)} {
        SearchOptions options{.budget = plan_.evaluations, .seed = context.rng()()};
        options.objectives.assign(context.objectives().begin(), context.objectives().end());
        options.limits.assign(context.limits().begin(), context.limits().end());
        study_ = std::make_unique<Study<FlatSpace, Inner>>(subspace(context.space(), plan_),
                                                           std::move(optimizer), options);
        for (const Trial& trial : context.trials()) {
            if (trial.status != Status::pending && !study_->space().broken_rule(trial.point))
                study_->add_point(trial.point, result_of(trial));
        }
    }

    Batch ask(Context&, std::size_t count) {
        Batch batch;
        try {
            for (const Trial* trial : study_->ask_trials(count)) {
                batch.proposals.emplace_back(trial->point, trial->id, concat("field/", trial->origin),
                                             plan_.brief);
            }
            if (batch.proposals.empty()) return study_->stopped() ? Batch::done() : Batch::waiting();
        } catch (const InputError& empty_plan) {
            trouble_ = empty_plan.what();
            return Batch::done();
        }
        return batch;
    }

    void tell(Context& context, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            study_->tell(*trial.tag, result_of(trial));
            if (trial.ok() && (!best_ || trial.costs < context.trials()[*best_].costs)) {
                best_ = trial.id;
                best_text_ = listed(trial.metrics, [](const auto& metric) {
                    return concat(metric.first, ' ', rounded(metric.second));
                });
            }
        }
    }

    std::string findings() const {
        if (!trouble_.empty()) return concat(plan_.name, ": ", trouble_);
        return concat(plan_.name, ": ", study_->context().evaluations(), " designs tried; ",
                      best_ ? concat("the best is trial ", *best_, ", with ", best_text_) : "none was ok");
    }

private:
    static Outcome result_of(const Trial& trial) {
        return {trial.metrics, trial.report, trial.status, trial.reason};
    }

    Plan plan_;
    std::unique_ptr<Study<FlatSpace, Inner>> study_;
    std::optional<std::size_t> best_;
    std::string best_text_;
    std::string trouble_;
};

/// Gives each plan a copy of one optimizer.
template <Optimizer Inner>
    requires std::copy_constructible<Inner>
struct SubspaceCrew {
    using Report = ReportOf<Inner>;
    Inner optimizer;

    SubspaceSearch<Inner> assign(Context& context, const Plan& plan) const {
        return {context, plan, optimizer};
    }
};

}  // namespace dsekit

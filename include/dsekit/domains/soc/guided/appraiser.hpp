#pragma once

#include <dsekit/domains/soc/cost_model.hpp>
#include <dsekit/domains/soc/evaluation.hpp>
#include <dsekit/domains/soc/guided/blame.hpp>
#include <dsekit/domains/soc/guided/outlook.hpp>
#include <dsekit/domains/soc/space.hpp>
#include <dsekit/search/context.hpp>

#include <deque>

namespace dsekit::soc::detail {

/// What is expected of a design.
struct Appraisal {
    Prediction prediction{};
    Costs costs{};
    double violation = 0;  ///< Above 0 if it is likely to break a limit or to fail, or breaks a rule.
};

/// Judges designs by a study's objectives and limits, from what its trials have shown.
class Appraiser {
public:
    explicit Appraiser(const std::shared_ptr<const Scenario>& scenario)
        : space_{scenario}, model_{scenario}, blame_{*scenario} {}

    const MappingSpace& space() const { return space_; }
    const CostModel& model() const { return model_; }
    /// False if the latest result came without a trace, as from a table of measurements.
    bool gets_traces() const { return gets_traces_; }

    void learn(const Trial& trial) {
        const Design design = space_.decode(trial.point);
        blame_.record(design, !trial.costs.empty());
        if (trial.costs.empty()) return;
        if (sample_metrics_.empty() || trial.ok()) sample_metrics_ = trial.metrics;
        const auto* trace = trial.report.as<Trace>();
        if (trace) model_.learn(*trace);
        if (!trial.imported) gets_traces_ = trace != nullptr;
        if (recent_.size() == 8) recent_.pop_front();
        recent_.push_back({design,
                           {trial.metrics.find(latency_metric).value_or(0),
                            trial.metrics.find(energy_metric).value_or(0)}});
        latency_error_ = error(&Prediction::latency_ms);
        energy_error_ = error(&Prediction::energy_j);
    }

    /// Takes the study's objectives. Throws InputError for one that traces do not predict.
    void aim(const Context& context) {
        const bool has_energy = !space_.scenario()->priors.energy_j.empty();
        latency_weights_ = {context.objectives().empty() ? 1.0 : 0.0, 0};
        energy_weights_ = {0, context.objectives().empty() && has_energy ? 1.0 : 0.0};
        for (std::size_t axis = 0; const auto& [metric, sense] : context.objectives()) {
            if (metric != latency_metric && (metric != energy_metric || !has_energy)) {
                throw InputError{"guided cannot predict the objective '", metric, "'; choose another policy"};
            }
            (metric == latency_metric ? latency_weights_ : energy_weights_).at(axis++) =
                sense == Sense::minimize ? 1 : -1;
        }
    }

    /// `point` is the design's own. `luck` is as for CostModel::predict.
    Appraisal appraise(const Context& context, const Design& design, const Point& point,
                       std::span<const Luck> luck = {}) const {
        Prediction prediction = model_.predict(design, luck);
        prediction.latency_ms *= std::exp(latency_error_.mean);
        prediction.energy_j *= std::exp(energy_error_.mean);
        const auto broken = std::ranges::count_if(context.space().rules(),
                                                  [&](const Rule& rule) { return !rule.holds(point); });
        const double risk = std::max(0.0, 0.6 - blame_.chance_of_success(design));
        return {prediction, costs(prediction),
                risk + excess(context, prediction) + 1e3 * static_cast<double>(broken)};
    }

    Costs costs(const Prediction& prediction) const {
        return {latency_weights_[0] * prediction.latency_ms + energy_weights_[0] * prediction.energy_j,
                latency_weights_[1] * prediction.latency_ms + energy_weights_[1] * prediction.energy_j};
    }

private:
    /// The logarithm of measured over predicted, in the latest trials.
    Belief error(double Prediction::* figure) const {
        Eigen::ArrayXd logs(std::ssize(recent_));
        std::ranges::transform(recent_, logs.begin(), [&](const auto& trial) {
            const double ratio = share(trial.second.*figure, model_.predict(trial.first).*figure);
            return ratio > 0 ? std::log(ratio) : 0;
        });
        return {logs.mean(), std::sqrt((logs - logs.mean()).square().mean())};
    }

    /// How far beyond the limits the design would be, if it turned out as much worse as predictions usually
    /// err.
    double excess(const Context& context, const Prediction& prediction) const {
        if (context.limits().empty() || sample_metrics_.empty()) return 0;
        Metrics metrics = sample_metrics_;
        metrics.set(latency_metric, prediction.latency_ms * std::exp(latency_error_.deviation));
        metrics.set(energy_metric, prediction.energy_j * std::exp(energy_error_.deviation));
        double sum = 0;
        for (const Limit& limit : context.limits())
            sum += std::fmax(0, std::fmin(limit.excess(metrics), 1e3));
        return sum;
    }

    MappingSpace space_;
    CostModel model_;
    Blame blame_;
    std::deque<std::pair<Design, Prediction>> recent_;  ///< With what was measured.
    Metrics
        sample_metrics_;  ///< Of a trial. They stand in for any that a limit needs and traces do not predict.
    bool gets_traces_ = true;
    Belief latency_error_;
    Belief energy_error_;
    Costs latency_weights_{};
    Costs energy_weights_{};
};

}  // namespace dsekit::soc::detail

#pragma once

#include <dsekit/optimizers/bayes/evidence.hpp>
#include <dsekit/optimizers/bayes/gaussian_process.hpp>
#include <dsekit/optimizers/bayes/improvement.hpp>

#include <algorithm>
#include <optional>

namespace dsekit::detail::bayes {

/// How the recent course of a search bears on the next suggestion.
struct Stance {
    double boldness = 1;    ///< A factor on the uncertainty of the objectives.
    bool cautious = false;  ///< Whether designs that may well fail come after all others.
};

/// Models of the objectives, the limits and failure, and the worth of evaluating a design that follows from
/// them: the log of its expected improvement times its chance of being ok (Gardner and others, 2014).
class Acquisition {
public:
    /// The space must outlive it. `sample` is a few of its designs.
    Acquisition(const FlatSpace& space, std::span<const Point> sample)
        : encoding_{space, sample}, prior_{encoding_, space.similarity()} {}

    const Encoding& encoding() const { return encoding_; }

    /// `results` is how many there have been in all.
    void update(const Evidence& evidence, std::size_t results, const std::vector<const Point*>& pending,
                Stance stance, Rng& rng) {
        results_ = results;
        stance_ = stance;
        Trials measured = evidence.trials;
        std::erase_if(measured, [](const Trial* trial) { return trial->costs.empty(); });
        learn_failure(evidence.trials, pending);
        improvement_.reset();
        if (measured.empty()) {
            limits_.clear();
            return;
        }
        const Data data = data_of(measured, pending);
        learn_limits(measured, data);
        if (evidence.front.empty()) return;
        learn_objectives(measured, evidence.front, data);
        expect_improvement(evidence.front, encoding_(pending), rng);
    }

    ArrayXd operator()(const Inputs& inputs) {
        ArrayXd worth = log_chance_ok(inputs, stance_.cautious);
        if (!improvement_) return worth;
        const auto predictions = predict_objectives(inputs);
        Costs mean(predictions.size());
        Costs deviation(predictions.size());
        for (Index i = 0; i < inputs.size(); ++i) {
            for (std::size_t k = 0; k < predictions.size(); ++k) {
                mean[k] = predictions[k].mean[i];
                deviation[k] = predictions[k].deviation[i] * stance_.boldness;
            }
            worth[i] += improvement_->log_of(mean, deviation);
        }
        return worth;
    }

private:
    /// The chance of failure that a cautious suggestion may add.
    static constexpr double tolerated_risk = 0.15;

    struct Model {
        GaussianProcess process;
        std::size_t fit_at = 0;     ///< The number of results at which to fit it again,
        std::size_t afresh_at = 0;  ///< and to do so from the prior too.
    };

    struct Data {
        Inputs known;
        Inputs with_pending;
    };

    Data data_of(const Trials& trials, const std::vector<const Point*>& pending) const {
        std::vector<const Point*> points(trials.size());
        std::ranges::transform(trials, points.begin(), [](const Trial* trial) { return &trial->point; });
        points.insert(points.end(), pending.begin(), pending.end());
        Inputs all = encoding_(points);
        points.resize(trials.size());
        return {{std::move(points), all.values.topRows(std::ssize(trials))}, std::move(all)};
    }

    /// Differences between such values do not overflow.
    template <std::invocable<const Trial&> Read>
    static std::vector<double> values_of(const Trials& trials, Read read) {
        std::vector<double> values(trials.size());
        std::ranges::transform(trials, values.begin(),
                               [&](const Trial* trial) { return bounded(read(*trial)); });
        return values;
    }

    static double bounded(double value) { return std::clamp(value, -1e307, 1e307); }

    /// One more result among many changes a fit little, so fits grow rarer.
    void train(Model& model, const Data& data, std::span<const double> values,
               std::span<const Warp> warps) const {
        if (results_ >= model.fit_at) {
            const bool afresh = results_ >= model.afresh_at;
            model.process.fit(data.known, values, warps, afresh);
            model.fit_at = results_ + 1 + values.size() / 20;
            if (afresh) model.afresh_at = results_ + values.size() / 3;
        }
        model.process.condition(data.with_pending, values, warps);
    }

    void learn_objectives(const Trials& measured, const Trials& front, const Data& data) {
        const std::size_t count = front.front()->costs.size();
        objectives_.resize(count, {GaussianProcess{prior_}});
        least_.resize(count);
        for (std::size_t k = 0; k < count; ++k) {
            const auto cost = [k](const Trial& trial) { return trial.costs[k]; };
            const auto values = values_of(measured, cost);
            const double least = std::ranges::min(values_of(front, cost));
            auto warps = warps_for(values, least);
            // A cost that has come down to zero is taken to end there. Otherwise the hope of less would draw
            // the search to designs that are at zero in one objective and poor in the others.
            const bool at_zero = count > 1 && least >= 0 && least < 1e-9 * warps.front().ceiling;
            if (at_zero) warps.resize(1);
            train(objectives_[k], data, values, warps);
            least_[k] = at_zero ? objectives_[k].process.scaled(least) : -HUGE_VAL;
        }
    }

    void learn_limits(const Trials& measured, const Data& data) {
        limits_.resize(measured.front()->excesses.size());
        for (std::size_t k = 0; k < limits_.size(); ++k) {
            const auto values = values_of(measured, [k](const Trial& trial) { return trial.excesses[k]; });
            if (!limits_[k] && std::ranges::max(values) <= 0) continue;
            if (!limits_[k]) limits_[k] = {GaussianProcess{prior_}};
            train(*limits_[k], data, values, warps_for(values, 0));
        }
    }

    /// Regression on labels: 1 for a trial that was not ok and has no excess to say why, otherwise 0.
    void learn_failure(const Trials& trials, const std::vector<const Point*>& pending) {
        const auto labels =
            values_of(trials, [](const Trial& trial) { return std::isinf(trial.violation) ? 1.0 : 0.0; });
        if (std::ranges::max(labels) == 0) {
            failure_.reset();
            return;
        }
        if (!failure_) failure_ = {GaussianProcess{prior_}};
        const Warp plain{Warp::Shape::linear, 0, 1, 1};
        const Data data = data_of(trials, pending);
        train(*failure_, data, labels, {&plain, 1});
        if (!stance_.cautious) return;
        // Failures that strike at random cannot be avoided, so risk counts from that of the safest trial.
        const GaussianProcess& process = failure_->process;
        const double safest = std::max(process.predict(data.known).mean.minCoeff(), process.scaled(0));
        most_risk_ = safest + process.scaled(tolerated_risk) - process.scaled(0);
    }

    ArrayXd log_chance_ok(const Inputs& inputs, bool cautious) const {
        const auto log_chance = [](const ArrayXd& z) -> ArrayXd { return z.unaryExpr(&log_chance_below); };
        ArrayXd sum = ArrayXd::Zero(inputs.size());
        for (const auto& limit : limits_) {
            if (!limit) continue;
            const auto [mean, deviation] = limit->process.predict_result(inputs);
            sum += log_chance((limit->process.scaled(0) - mean) / deviation);
        }
        if (!failure_) return sum;
        const GaussianProcess& process = failure_->process;
        const auto [mean, deviation] = process.predict(inputs);
        sum += log_chance((process.scaled(0.5) - mean) / process.with_noise(deviation));
        if (cautious) sum -= 1e15 * (mean + deviation - most_risk_).max(0);
        return sum;
    }

    std::vector<Prediction> predict_objectives(const Inputs& inputs) const {
        std::vector<Prediction> predictions;
        predictions.reserve(objectives_.size());
        for (const Model& model : objectives_) predictions.push_back(model.process.predict_result(inputs));
        return predictions;
    }

    /// Pending designs that will probably be ok join the front at their predicted costs.
    void expect_improvement(const Trials& trials, const Inputs& pending, Rng& rng) {
        std::vector<Costs> front;
        for (const Trial* trial : trials) {
            Costs& costs = front.emplace_back(trial->costs);
            for (std::size_t k = 0; k < costs.size(); ++k)
                costs[k] = objectives_[k].process.scaled(bounded(costs[k]));
        }
        const Costs reference = reference_for(front);
        if (pending.size() > 0) {
            const auto predictions = predict_objectives(pending);
            const ArrayXd log_chances = log_chance_ok(pending, false);
            for (Index i = 0; i < pending.size(); ++i) {
                if (log_chances[i] < std::log(0.5)) continue;
                Costs& costs = front.emplace_back();
                for (const Prediction& prediction : predictions) costs.push_back(prediction.mean[i]);
            }
        }
        improvement_.emplace(std::move(front), least_, reference, rng);
    }

    /// Some way beyond the worst of the front, so that extending it counts, even if it is one point.
    static Costs reference_for(const std::vector<Costs>& front) {
        Costs reference(front.front().size());
        for (std::size_t k = 0; k < reference.size(); ++k) {
            const auto [best, worst] =
                std::ranges::minmax_element(front, {}, [k](const Costs& costs) { return costs[k]; });
            reference[k] = (*worst)[k] + ((*worst)[k] - (*best)[k]) / 2 + 0.2;
        }
        return reference;
    }

    Encoding encoding_;
    Kernel prior_;
    std::vector<Model> objectives_;
    Costs least_;                               ///< That each objective can be, on the scale of its model.
    std::vector<std::optional<Model>> limits_;  ///< Empty until the limit is first broken.
    std::optional<Model> failure_;
    std::optional<ExpectedImprovement> improvement_;  ///< Empty until a trial is ok.
    std::size_t results_ = 0;
    Stance stance_;
    double most_risk_ = 0;  ///< That caution allows, on the scale of the model of failure.
};

}  // namespace dsekit::detail::bayes

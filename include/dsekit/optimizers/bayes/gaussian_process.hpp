#pragma once

#include <dsekit/optimizers/bayes/kernel.hpp>
#include <dsekit/optimizers/bayes/lbfgs.hpp>
#include <dsekit/optimizers/bayes/warp.hpp>

#include <Eigen/Cholesky>

namespace dsekit::detail::bayes {

/// Independent normal beliefs about a metric, on the scale of its model.
struct Prediction {
    ArrayXd mean;
    ArrayXd deviation;
};

/// A Gaussian process (Rasmussen and Williams, 2006) for one metric. The overall variance is integrated out,
/// and the kernel's parameters and the warp are the most probable ones.
class GaussianProcess {
public:
    explicit GaussianProcess(Kernel kernel) : kernel_{std::move(kernel)} {}

    /// Fits the kernel to `values`, which belong to `inputs`. It goes on from the last fit, and if `afresh`
    /// also from the prior, in case early results led it astray.
    void fit(const Inputs& inputs, std::span<const double> values, std::span<const Warp> warps, bool afresh) {
        condition(inputs, values, warps);
        constexpr double tolerance = 0.02;
        const VectorXd targets = scale_.of(values);
        const auto cost = [&](const VectorXd& parameters, VectorXd& gradient) {
            return surprise(inputs, targets, parameters, gradient);
        };
        Descent best = descend(cost, VectorXd{kernel_.parameters()}, 10, tolerance);
        if (afresh) {
            Descent other = descend(cost, kernel_.expected_parameters(), 25, tolerance);
            if (other.value < best.value) best = std::move(other);
        }
        kernel_.set(best.position);
    }

    /// Takes `values` for the first of `inputs`, under the likeliest of `warps`. The other inputs are
    /// pending, and are believed to turn out as predicted (Ginsbourger, Le Riche and Carraro, 2010). Throws
    /// InputError if the domain's kernel is not positive definite.
    void condition(Inputs inputs, std::span<const double> values, std::span<const Warp> warps) {
        inputs_ = std::move(inputs);
        MatrixXd covariance = kernel_.among(inputs_).covariance;
        for (double jitter = 1e-7; factor_.compute(covariance).info() != Eigen::Success; jitter *= 10) {
            if (jitter > 1) throw InputError{"bayes: the space's kernel is not positive definite"};
            covariance.diagonal() *= 1 + jitter;
        }
        double least = HUGE_VAL;
        const Index known = std::ssize(values);
        for (const Warp& warp : warps) {
            const Scale scale{warp, values};
            VectorXd whitened = VectorXd::Zero(inputs_.size());
            whitened.head(known) = scale.of(values);
            whiten(whitened);
            whitened.tail(inputs_.size() - known).setZero();
            const double variance = variance_of(whitened.squaredNorm(), known);
            const double cost = static_cast<double>(known) / 2 * std::log(variance) -
                                scale.log_slope(values) - warp.log_prior;
            if (!(cost < least)) continue;
            least = cost;
            scale_ = scale;
            variance_ = variance;
            whitened_ = std::move(whitened);
        }
    }

    /// The deviation leaves out the noise.
    Prediction predict(const Inputs& inputs) const {
        MatrixXd projected = kernel_.between(inputs, inputs_);
        factor_.matrixU().solveInPlace<Eigen::OnTheRight>(projected);
        ArrayXd mean = ArrayXd::Zero(inputs.size());
        ArrayXd unexplained = kernel_.variances(inputs);
        for (Index j = 0; j < projected.cols(); ++j) {
            mean += whitened_[j] * projected.col(j).array();
            unexplained -= projected.col(j).array().square();
        }
        return {std::move(mean), (variance_ * unexplained.max(1e-12)).sqrt()};
    }

    /// With the noise. No design is evaluated twice, so its own quirks count like any other effect.
    Prediction predict_result(const Inputs& inputs) const {
        Prediction prediction = predict(inputs);
        prediction.deviation = with_noise(prediction.deviation);
        return prediction;
    }

    ArrayXd with_noise(const ArrayXd& deviation) const {
        return (deviation.square() + variance_ * kernel_.noise()).sqrt();
    }

    /// A value of the metric on the scale of the predictions.
    double scaled(double value) const { return scale_(value); }

    /// Minus the log posterior of `parameters`, up to a constant, and its gradient. The kernel keeps them.
    double surprise(const Inputs& inputs, VectorXd targets, const VectorXd& parameters, VectorXd& gradient) {
        kernel_.set(parameters);
        const Kernel::Gram gram = kernel_.among(inputs);
        if (factor_.compute(gram.covariance).info() != Eigen::Success) return HUGE_VAL;
        const Index size = inputs.size();
        whiten(targets);
        const double variance = variance_of(targets.squaredNorm(), size);
        MatrixXd root = MatrixXd::Identity(size, size);  // of the inverse covariance
        factor_.matrixU().solveInPlace<Eigen::OnTheRight>(root);
        const VectorXd weights = root * targets;
        MatrixXd sensitivity = (weights / -variance).lazyProduct(weights.transpose());
        sensitivity.selfadjointView<Eigen::Lower>().rankUpdate(root);
        sensitivity.diagonal() /= 2;
        gradient = kernel_.gradient(inputs, gram, sensitivity);
        return (static_cast<double>(size) + prior_trials) / 2 * std::log(variance) +
               factor_.matrixLLT().diagonal().array().log().sum() + kernel_.surprise(gradient);
    }

private:
    /// A warp, then a shift and a factor that give the training values a mean of 0 and a variance of 1.
    struct Scale {
        Scale() = default;
        Scale(const Warp& chosen, std::span<const double> values) : warp{chosen} {
            const ArrayXd warped = of(values);
            mean = warped.mean();
            const double spread = std::sqrt((warped - mean).square().mean());
            deviation = spread > 0 ? spread : 1;
        }

        double operator()(double value) const { return (warp(value) - mean) / deviation; }

        VectorXd of(std::span<const double> values) const {
            VectorXd scaled(std::ssize(values));
            std::ranges::transform(values, scaled.data(), *this);
            return scaled;
        }

        double log_slope(std::span<const double> values) const {
            double sum = 0;
            for (const double value : values) sum += warp.log_slope(value) - std::log(deviation);
            return sum;
        }

        Warp warp{};
        double mean = 0;
        double deviation = 1;
    };

    /// The prior on the overall variance counts as this many trials with a variance of 1.
    static constexpr double prior_trials = 1;

    static double variance_of(double squares, Index count) {
        return (squares + prior_trials) / (static_cast<double>(count) + prior_trials);
    }

    void whiten(VectorXd& values) const { factor_.matrixL().solveInPlace(values); }

    Kernel kernel_;
    Inputs inputs_;
    Eigen::LLT<MatrixXd> factor_{MatrixXd::Identity(1, 1)};
    Scale scale_;
    VectorXd whitened_;
    double variance_ = 1;
};

}  // namespace dsekit::detail::bayes

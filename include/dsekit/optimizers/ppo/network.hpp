#pragma once

#include <dsekit/support/rng.hpp>

#include <Eigen/Core>

#include <cmath>
#include <vector>

namespace dsekit::detail::ppo {

using Eigen::Index;
using Matrix = Eigen::MatrixXd;
using Vector = Eigen::VectorXd;

/// A perceptron with tanh between its layers. Samples are columns, and all parameters are one vector.
class Network {
public:
    /// What each layer was given, and lastly the output.
    using Activations = std::vector<Matrix>;

    /// `widths` run from the input to the output. The last layer starts small, so that outputs start near 0.
    Network(const std::vector<Index>& widths, Rng& rng) {
        Index size = 0;
        for (std::size_t i = 0; i + 1 < widths.size(); ++i) {
            layers_.push_back({widths[i], widths[i + 1], size});
            size += (widths[i] + 1) * widths[i + 1];
        }
        parameters_ = Vector::Zero(size);
        for (const Layer& layer : layers_) {
            const double deviation =
                (&layer == &layers_.back() ? 0.01 : 1) / std::sqrt(static_cast<double>(layer.inputs));
            for (Index i = layer.first; i < layer.first_bias(); ++i)
                parameters_[i] = deviation * rng.normal();
        }
    }

    Vector& parameters() { return parameters_; }

    Activations forward(Matrix inputs) const {
        Activations activations;
        activations.push_back(std::move(inputs));
        for (const Layer& layer : layers_) {
            Matrix outputs = weights(layer) * activations.back();
            outputs.colwise() += parameters_.segment(layer.first_bias(), layer.outputs);
            if (&layer != &layers_.back()) outputs = outputs.array().tanh();
            activations.push_back(std::move(outputs));
        }
        return activations;
    }

    /// The gradient of a loss by the parameters, from its gradient by the outputs.
    Vector backward(const Activations& activations, Matrix slopes) const {
        Vector gradient(parameters_.size());
        for (std::size_t i = layers_.size(); i-- > 0;) {
            const Layer& layer = layers_[i];
            Eigen::Map<Matrix>{&gradient[layer.first], layer.outputs, layer.inputs}.noalias() =
                slopes * activations[i].transpose();
            gradient.segment(layer.first_bias(), layer.outputs) = slopes.rowwise().sum();
            if (i == 0) break;
            const Matrix by_inputs = weights(layer).transpose() * slopes;
            slopes = by_inputs.array() * (1 - activations[i].array().square());
        }
        return gradient;
    }

private:
    struct Layer {
        Index inputs;
        Index outputs;
        Index first;  ///< Of its weights, among the parameters. Its biases follow them.

        Index first_bias() const { return first + inputs * outputs; }
    };

    Eigen::Map<const Matrix> weights(const Layer& layer) const {
        return {&parameters_[layer.first], layer.outputs, layer.inputs};
    }

    std::vector<Layer> layers_;
    Vector parameters_;
};

/// Adam (Kingma and Ba, 2015), with the paper's constants.
class Adam {
public:
    void descend(Vector& parameters, const Vector& gradient, double rate) {
        constexpr double mean_decay = 0.9;
        constexpr double square_decay = 0.999;
        if (steps_++ == 0) mean_ = square_ = Eigen::ArrayXd::Zero(gradient.size());
        mean_ = mean_decay * mean_ + (1 - mean_decay) * gradient.array();
        square_ = square_decay * square_ + (1 - square_decay) * gradient.array().square();
        const double mean_bias = 1 - std::pow(mean_decay, steps_);
        const double square_bias = 1 - std::pow(square_decay, steps_);
        parameters.array() -= rate / mean_bias * mean_ / ((square_ * (1 / square_bias)).sqrt() + 1e-8);
    }

private:
    Eigen::ArrayXd mean_;
    Eigen::ArrayXd square_;
    double steps_ = 0;
};

}  // namespace dsekit::detail::ppo

#pragma once

#include <Eigen/Core>

#include <algorithm>
#include <concepts>
#include <vector>

namespace dsekit::detail::bayes {

/// Where a descent ended.
struct Descent {
    Eigen::VectorXd position;
    double value;
};

/// The inverse Hessian that past steps imply (Nocedal, 1980).
class Curvature {
public:
    void learn(Eigen::VectorXd step, Eigen::VectorXd gradient_change) {
        const double product = step.dot(gradient_change);
        if (product > 1e-12) steps_.push_back({std::move(step), std::move(gradient_change), product});
    }

    Eigen::VectorXd downhill(const Eigen::VectorXd& gradient) const {
        Eigen::VectorXd direction = -gradient;
        std::vector<double> shares(steps_.size());
        for (std::size_t i = steps_.size(); i-- > 0;) {
            shares[i] = steps_[i].step.dot(direction) / steps_[i].product;
            direction -= shares[i] * steps_[i].change;
        }
        direction *= steps_.empty() ? 0.5 : steps_.back().product / steps_.back().change.squaredNorm();
        for (std::size_t i = 0; i < steps_.size(); ++i)
            direction += (shares[i] - steps_[i].change.dot(direction) / steps_[i].product) * steps_[i].step;
        return direction;
    }

private:
    struct Step {
        Eigen::VectorXd step;
        Eigen::VectorXd change;
        double product;
    };

    std::vector<Step> steps_;
};

/// Minimises `function(position, gradient)` by L-BFGS with backtracking. It stops after `calls` calls, or a
/// step that gains less than `tolerance`. No coordinate moves by more than 2 in a step. The function may
/// return infinity.
template <std::invocable<const Eigen::VectorXd&, Eigen::VectorXd&> Function>
Descent descend(Function function, const Eigen::VectorXd& start, int calls, double tolerance) {
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(start.size());
    Eigen::VectorXd next_gradient = gradient;
    Descent best{start, function(start, gradient)};
    Curvature curvature;
    Eigen::VectorXd step = curvature.downhill(gradient);
    while (--calls > 0 && -step.dot(gradient) > tolerance / 10) {
        step /= std::max(1.0, step.cwiseAbs().maxCoeff() / 2);
        const double value = function(best.position + step, next_gradient);
        const double gain = best.value - value;
        if (!(gain >= -1e-4 * step.dot(gradient))) {
            step *= 0.3;
            continue;
        }
        best = {best.position + step, value};
        if (gain < tolerance) break;
        curvature.learn(step, next_gradient - gradient);
        gradient = next_gradient;
        step = curvature.downhill(gradient);
    }
    return best;
}

}  // namespace dsekit::detail::bayes

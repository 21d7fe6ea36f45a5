#pragma once

#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/support/error.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit {

/// TraceDSE's stop rule (Yarramneni et al., MLCAD 2026, section 3.2): the front's hypervolume has gained less
/// than `gain` in each of `rounds` rounds in a row.
struct Convergence {
    double gain = 0.005;  ///< A fraction of the hypervolume before the round.
    std::size_t rounds = 5;
    std::size_t round_size = 8;  ///< Evaluations.
};

/// The worst value of each objective in either set, made worse by a tenth of its magnitude (by 0.1 if it is
/// 0).
inline std::vector<double> reference_point(const CostMatrix& a, const CostMatrix& b) {
    std::vector<double> worst(a.objectives(), -HUGE_VAL);
    for (const CostMatrix* points : {&a, &b}) {
        for (std::size_t row = 0; row < points->size(); ++row) {
            std::ranges::transform(worst, (*points)[row], worst.begin(),
                                   [](double x, double y) { return std::max(x, y); });
        }
    }
    for (double& value : worst) value += 0.1 * (value == 0 ? 1 : std::abs(value));
    return worst;
}

/// Applies a Convergence rule to the fronts at the ends of rounds. Rounds before the first ok trial do not
/// count.
class ConvergenceWatch {
public:
    explicit ConvergenceWatch(Convergence rule) : rule_{rule} {
        if (!(rule.gain > 0)) throw InputError{"the convergence gain must be above 0, not ", rule.gain};
        if (rule.rounds == 0 || rule.round_size == 0)
            throw InputError{"convergence needs rounds and round_size of 1 or more"};
    }

    /// Counts one evaluation, and says whether it ends a round.
    bool count_evaluation() { return ++evaluations_ % rule_.round_size == 0; }

    void end_round(CostMatrix front) {
        if (!front_.empty()) {
            const auto reference = reference_point(front_, front);
            const bool gained =
                hypervolume(front, reference) >= (1 + rule_.gain) * hypervolume(front_, reference);
            flat_rounds_ = gained ? 0 : flat_rounds_ + 1;
        }
        front_ = std::move(front);
    }

    bool converged() const { return flat_rounds_ >= rule_.rounds; }
    void restart() { flat_rounds_ = 0; }

private:
    Convergence rule_;
    CostMatrix front_{1};
    std::size_t evaluations_ = 0;
    std::size_t flat_rounds_ = 0;
};

}  // namespace dsekit

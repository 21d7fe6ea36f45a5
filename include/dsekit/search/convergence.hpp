#pragma once

#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/search/context.hpp>

#include <algorithm>
#include <cmath>
#include <vector>

namespace dsekit {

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

/// TraceDSE's stop rule (Yarramneni et al., MLCAD 2026, section 3.2), for SearchOptions::stop_when: the
/// front's hypervolume has gained little in several rounds in a row. Rounds before the first ok trial do not
/// count.
class Convergence {
public:
    struct Options {
        double gain = 0.005;  ///< What is little, as a fraction of the hypervolume before the round.
        std::size_t rounds = 5;
        std::size_t round_size = 8;  ///< Evaluations.
    };

    Convergence() = default;
    explicit Convergence(Options options) : options_{options} {
        if (!(options.gain > 0)) throw InputError{"the convergence gain must be above 0, not ", options.gain};
        if (options.rounds == 0 || options.round_size == 0)
            throw InputError{"convergence needs rounds and round_size of 1 or more"};
    }

    /// Having said yes, it counts afresh, in case the search is made to go on.
    bool operator()(const Context& context) {
        if (++evaluations_ % options_.round_size != 0) return false;
        const CostMatrix before = std::exchange(front_, context.front().costs());
        if (before.empty()) return false;
        const auto reference = reference_point(before, front_);
        const bool gained =
            hypervolume(front_, reference) >= (1 + options_.gain) * hypervolume(before, reference);
        flat_rounds_ = gained ? 0 : flat_rounds_ + 1;
        return flat_rounds_ > 0 && flat_rounds_ % options_.rounds == 0;
    }

private:
    Options options_;
    CostMatrix front_{1};
    std::size_t evaluations_ = 0;
    std::size_t flat_rounds_ = 0;
};

}  // namespace dsekit

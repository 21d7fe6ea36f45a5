// The largest share that any parameter with no effect gets, by policy and budget.

#include <dsekit/analysis/importance.hpp>
#include <dsekit/optimizers/anneal.hpp>
#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/optimizers/tpe.hpp>
#include <dsekit/search/search.hpp>

#include <iostream>
#include <numbers>

namespace {

using namespace dsekit;

constexpr std::size_t useful = 5;  ///< Of ten parameters.

double friedman(const Point& x) {
    return 10 * std::sin(std::numbers::pi * x[0] * x[1]) + 20 * std::pow(x[2] - 0.5, 2) + 10 * x[3] +
           5 * x[4];
}
double roofline(const Point& x) {
    return std::max({1 / (0.2 + x[0] * x[1]), 3 - 2 * x[2], 1 + x[3]}) * (1 + x[0] + x[1] + x[2] + x[4] / 2);
}
double terraces(const Point& x) {
    return std::floor(5 * x[0]) * (1 + x[1]) + (x[2] > 0.6 ? 3 : 0) + 4 * std::abs(x[3] - x[4]);
}

template <Optimizer Policy>
void measure(const Policy& policy, std::initializer_list<std::size_t> budgets) {
    std::vector<Parameter> parameters;
    for (std::size_t i = 0; i < 2 * useful; ++i)
        parameters.push_back(Parameter::scalar(concat('x', i), Range::real(0, 1)));
    const FlatSpace space{Schema{std::move(parameters)}};
    for (const std::size_t budget : budgets) {
        std::vector<double> idle;
        double found = 0;
        for (auto* const function : {friedman, roofline, terraces}) {
            for (std::uint64_t seed = 0; seed < 5; ++seed) {
                const auto result = search(space, function, policy, {.budget = budget, .seed = seed});
                const auto shares = parameter_importance(space.schema(), result.trials, "value").shares;
                idle.push_back(100 * std::ranges::max(std::span{shares}.subspan(useful)));
                found += 100 * std::reduce(shares.begin(), shares.begin() + useful);
            }
        }
        std::ranges::sort(idle);
        std::cout << Policy::name << ", " << budget << " trials: idle " << rounded(idle[idle.size() / 2], 2)
                  << "% in the median run, " << rounded(idle.back(), 2) << "% in the worst; useful "
                  << rounded(found / static_cast<double>(idle.size()), 2) << "% together\n";
    }
}

}  // namespace

int main() {
    measure(Random{}, {100, 1000});
    measure(Nsga2{}, {100, 1000});
    measure(Tpe{}, {100, 1000});
    measure(Anneal{}, {100, 1000});
    measure(Bayes{}, {100});
}

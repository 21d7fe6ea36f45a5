#pragma once

// Standard test functions with known optima: ZDT (Zitzler, Deb and Thiele, 2000), DTLZ2 (Deb, Thiele,
// Laumanns and Zitzler, 2002), and Branin and Hartmann-6 (Dixon and Szego, 1978). Every metric is minimised.

#include <dsekit/search/goal.hpp>
#include <dsekit/space/flat_space.hpp>
#include <dsekit/support/names.hpp>

#include <array>
#include <cmath>
#include <numbers>
#include <numeric>
#include <string_view>

namespace dsekit::synthetic {

enum class Function { zdt1, zdt2, zdt3, zdt4, zdt6, dtlz2, branin, hartmann6 };

inline constexpr std::array<std::string_view, 8> function_names{"zdt1", "zdt2",  "zdt3",   "zdt4",
                                                                "zdt6", "dtlz2", "branin", "hartmann6"};

/// Throws InputError that suggests the nearest name.
inline Function function_named(std::string_view name) {
    return enumerator<Function>("test function", name, function_names);
}

/// A test function of the reals x0, x1, ..., and its evaluator, whose metrics are f0, f1, ...
class Problem {
public:
    /// 0 stands for the usual number. Only ZDT and DTLZ2 take another number of variables, and only DTLZ2 of
    /// objectives.
    struct Options {
        std::size_t variables = 0;
        std::size_t objectives = 0;
    };

    explicit Problem(Function function) : Problem{function, Options{}} {}

    Problem(Function function, Options options) : function_{function} {
        const bool single = function == Function::branin || function == Function::hartmann6;
        objectives_ = single ? 1 : 2;
        if (function == Function::dtlz2)
            objectives_ = options.objectives == 0 ? 3 : std::max<std::size_t>(options.objectives, 2);
        variables_ = single || options.variables == 0 ? usual_variables() : options.variables;
        const std::string_view name = function_names.at(static_cast<std::size_t>(function));
        if (options.objectives != 0 && options.objectives != objectives_) {
            throw InputError{name, " cannot have ", options.objectives, " objectives"};
        }
        if ((options.variables != 0 && options.variables != variables_) || variables_ < objectives_ ||
            variables_ > 1'000'000) {
            throw InputError{name, " cannot have ", options.variables, " variables"};
        }
    }

    FlatSpace space() const {
        std::vector<Parameter> parameters;
        parameters.reserve(variables_);
        for (std::size_t i = 0; i < variables_; ++i)
            parameters.push_back(Parameter::scalar(concat('x', i), range(i)));
        return FlatSpace{Schema{std::move(parameters)}};
    }

    std::vector<Objective> objectives() const {
        std::vector<Objective> all;
        all.reserve(objectives_);
        for (std::size_t i = 0; i < objectives_; ++i) all.push_back(minimize(concat('f', i)));
        return all;
    }

    Metrics operator()(const Point& x) const {
        if (function_ == Function::branin) return {{"f0", branin(x)}};
        if (function_ == Function::hartmann6) return {{"f0", hartmann6(x)}};
        return function_ == Function::dtlz2 ? dtlz2(x) : zdt(x);
    }

    /// An optimal design, or a fine grid of the Pareto set. None where such a grid would be too large.
    std::vector<Point> pareto_set() const {
        const auto point_of = [](const std::vector<double>& values) {
            Point x(values.size());
            std::ranges::copy(values, x.begin());
            return x;
        };
        if (function_ == Function::branin) return {point_of({pi, 2.275})};
        if (function_ == Function::hartmann6)
            return {point_of({0.20168952, 0.15001069, 0.47687398, 0.27533243, 0.31165162, 0.65730054})};
        if (objectives_ > 3 || variables_ > 1'000) return {};
        constexpr std::size_t size = 10'000;
        const std::size_t side = objectives_ == 2 ? size : 100;
        std::vector set(size, point_of(std::vector(variables_, function_ == Function::dtlz2 ? 0.5 : 0.0)));
        for (std::size_t i = 0; i < size; ++i) {
            set[i][0] = static_cast<double>(i % side) / static_cast<double>(side - 1);
            const std::size_t row = i / side;
            if (objectives_ == 3) set[i][1] = static_cast<double>(row) / static_cast<double>(side - 1);
        }
        return set;
    }

private:
    static constexpr double pi = std::numbers::pi;

    static double square(double x) { return x * x; }

    std::size_t usual_variables() const {
        switch (function_) {
            case Function::branin: return 2;
            case Function::hartmann6: return 6;
            case Function::dtlz2: return objectives_ + 9;
            case Function::zdt4:
            case Function::zdt6: return 10;
            default: return 30;
        }
    }

    Range range(std::size_t variable) const {
        if (function_ == Function::branin) return variable == 0 ? Range::real(-5, 10) : Range::real(0, 15);
        return function_ == Function::zdt4 && variable > 0 ? Range::real(-5, 5) : Range::real(0, 1);
    }

    /// ZDT's g, which is 1 on the true front.
    double zdt_distance(const Point& x) const {
        if (function_ == Function::zdt4) {
            return std::accumulate(x.begin() + 1, x.end(), 1.0, [](double sum, double v) {
                return sum + 10 + v * v - 10 * std::cos(4 * pi * v);
            });
        }
        const double mean = std::accumulate(x.begin() + 1, x.end(), 0.0) / static_cast<double>(x.size() - 1);
        return 1 + 9 * (function_ == Function::zdt6 ? std::pow(mean, 0.25) : mean);
    }

    Metrics zdt(const Point& x) const {
        const double f0 = function_ == Function::zdt6
                              ? 1 - std::exp(-4 * x[0]) * std::pow(std::sin(6 * pi * x[0]), 6)
                              : x[0];
        const double g = zdt_distance(x);
        const bool concave = function_ == Function::zdt2 || function_ == Function::zdt6;
        const double ripple = function_ == Function::zdt3 ? f0 / g * std::sin(10 * pi * f0) : 0;
        return {{"f0", f0}, {"f1", g * (1 - (concave ? square(f0 / g) : std::sqrt(f0 / g)) - ripple)}};
    }

    Metrics dtlz2(const Point& x) const {
        double radius = 1;
        for (std::size_t i = objectives_ - 1; i < x.size(); ++i) radius += square(x[i] - 0.5);
        Metrics metrics;
        for (std::size_t objective = 0; objective < objectives_; ++objective) {
            const std::size_t angles = objectives_ - 1 - objective;
            double value = objective == 0 ? radius : radius * std::sin(x[angles] * pi / 2);
            for (std::size_t i = 0; i < angles; ++i) value *= std::cos(x[i] * pi / 2);
            metrics.set(concat('f', objective), value);
        }
        return metrics;
    }

    static double branin(const Point& x) {
        return square(x[1] - 5.1 * square(x[0] / (2 * pi)) + 5 * x[0] / pi - 6) +
               10 * (1 - 1 / (8 * pi)) * std::cos(x[0]) + 10;
    }

    static double hartmann6(const Point& x) {
        struct Well {
            double depth;
            std::array<double, 6> steepness;
            std::array<double, 6> centre;
        };
        static constexpr std::array<Well, 4> wells{{
            {1.0, {10, 3, 17, 3.5, 1.7, 8}, {0.1312, 0.1696, 0.5569, 0.0124, 0.8283, 0.5886}},
            {1.2, {0.05, 10, 17, 0.1, 8, 14}, {0.2329, 0.4135, 0.8307, 0.3736, 0.1004, 0.9991}},
            {3.0, {3, 3.5, 1.7, 10, 17, 8}, {0.2348, 0.1451, 0.3522, 0.2883, 0.3047, 0.6650}},
            {3.2, {17, 8, 0.05, 10, 0.1, 14}, {0.4047, 0.8828, 0.8732, 0.5743, 0.1091, 0.0381}},
        }};
        double value = 0;
        for (const Well& well : wells) {
            double distance = 0;
            for (std::size_t i = 0; i < 6; ++i) distance += well.steepness[i] * square(x[i] - well.centre[i]);
            value -= well.depth * std::exp(-distance);
        }
        return value;
    }

    Function function_;
    std::size_t objectives_;
    std::size_t variables_;
};

}  // namespace dsekit::synthetic

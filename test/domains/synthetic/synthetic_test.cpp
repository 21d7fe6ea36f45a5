#include <dsekit/domains/synthetic/synthetic.hpp>

#include "helpers/errors.hpp"

using namespace dsekit;
using synthetic::Function;
using synthetic::Problem;

TEST_CASE("the single-objective functions have their published minima") {
    CHECK(Problem{Function::branin}({std::numbers::pi, 2.275})["f0"] == doctest::Approx(0.397887));
    CHECK(Problem{Function::hartmann6}({0.20169, 0.150011, 0.476874, 0.275332, 0.311652, 0.6573})["f0"] ==
          doctest::Approx(-3.32237));
}

TEST_CASE("ZDT's fronts have their published shapes") {
    const auto f1 = [](Function function, double rest) {
        return Problem{function, {.variables = 3}}({0.25, rest, rest})["f1"];
    };
    CHECK(f1(Function::zdt1, 0) == 0.5);
    CHECK(f1(Function::zdt2, 0) == 0.9375);
    CHECK(f1(Function::zdt3, 0) == doctest::Approx(0.25));
    CHECK(f1(Function::zdt4, 0) == 0.5);
    CHECK(f1(Function::zdt6, 0) == doctest::Approx(1 - std::pow(1 - std::exp(-1), 2)));
    CHECK(f1(Function::zdt1, 1) == doctest::Approx(10 - std::sqrt(2.5)));
    CHECK(f1(Function::zdt4, 0.5) == doctest::Approx(1.5 - std::sqrt(0.375)));
}

TEST_CASE("DTLZ2's front is the unit sphere in any dimension") {
    double radius = 0;
    for (const auto& [name, value] :
         Problem{Function::dtlz2, {.variables = 5, .objectives = 4}}({0.1, 0.7, 0.4, 0.5, 0.5})) {
        radius += value * value;
    }
    CHECK(radius == doctest::Approx(1));
    CHECK(Problem{Function::dtlz2}.space().schema().size() == 12);
}

TEST_CASE("a size that a function does not have is refused") {
    CHECK_REFUSED((Problem{Function::branin, {.variables = 3}}), "branin cannot have 3 variables");
    CHECK_REFUSED((Problem{Function::zdt1, {.objectives = 3}}), "zdt1 cannot have 3 objectives");
}

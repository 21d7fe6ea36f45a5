#include <dsekit/domains/synthetic/synthetic.hpp>
#include <dsekit/optimizers/bayes.hpp>
#include <dsekit/optimizers/conformance.hpp>
#include <dsekit/pareto/dominance.hpp>
#include <dsekit/pareto/hypervolume.hpp>

#include "helpers/errors.hpp"
#include "helpers/searches.hpp"
#include "helpers/spaces.hpp"

namespace bayes_test {

using namespace dsekit;
using namespace detail::bayes;
using helpers::best_cost;
using helpers::cube;
using helpers::median_score;
using helpers::searched;
using helpers::sphere;

const Range unit = Range::real(0, 1);

double late_share(const Result<Point>& result, Status status) {
    const auto half = std::ssize(result.trials) / 2;
    const auto count = std::ranges::count(result.trials | std::views::drop(half), status, &Trial::status);
    return static_cast<double>(count) / static_cast<double>(half);
}

/// Minus the hypervolume, so that less is better.
double front_cost(const Result<Point>& result) {
    CostMatrix costs{result.objectives.size()};
    for (const auto& solution : result.front) costs.push_back(result.trials[solution.trial].costs);
    return -hypervolume(costs, std::vector(costs.objectives(), 1.1));
}

TEST_CASE("bayes conforms") {
    CHECK_NOTHROW(require_conformance(Bayes{}, {.budget = 24}));
    CHECK_NOTHROW(require_conformance(Bayes{{.capacity = 16}}, {.budget = 24, .seed = 1}));
    CHECK_REFUSED(Bayes{{.capacity = 3}}, "bayes: capacity must be from 16 to 4096, not 3");
}

TEST_CASE("the gradient of the posterior matches finite differences") {
    FlatSpace space{
        Schema{{Parameter::scalar("real", unit), Parameter::scalar("count", Range::integer(1, 12)),
                Parameter::scalar("kind", Range::choice({"a", "b", "c"}))}}};
    space.set_similarity(
        {.features = [](const Point& p) { return std::vector{p[0] * p[1]}; },
         .kernel = [](const Point& a, const Point& b) { return std::exp(-std::abs(a[0] - b[0])); }});
    Rng rng{1};
    std::vector<Point> points(15);
    std::vector<const Point*> addresses;
    addresses.reserve(points.size());
    for (Point& point : points) addresses.push_back(&(point = space.sample(rng)));
    const Encoding encoding{space, points};
    const Inputs inputs = encoding(addresses);
    const Kernel kernel{encoding, space.similarity()};
    VectorXd targets(inputs.size());
    for (double& target : targets) target = rng.normal();
    VectorXd parameters = kernel.parameters();
    for (double& parameter : parameters) parameter += rng.normal();

    GaussianProcess process{kernel};
    VectorXd gradient;
    VectorXd unused;
    process.surprise(inputs, targets, parameters, gradient);
    for (Index i = 0; i < parameters.size(); ++i) {
        const auto moved = [&](double step) {
            VectorXd other = parameters;
            other[i] += step;
            return process.surprise(inputs, targets, other, unused);
        };
        CHECK(gradient[i] == doctest::Approx((moved(1e-5) - moved(-1e-5)) / 2e-5).epsilon(1e-5));
    }
}

TEST_CASE("in a wide space, designs that are compared together have the covariances that each has alone") {
    const FlatSpace space{
        Schema{{Parameter::array("x", 150, Parameter::scalar("", Range::real(0, 1))),
                Parameter::array("c", 150, Parameter::scalar("", Range::choice({0, 1, 2})))}}};
    Rng rng{3};
    std::vector<Point> designs{space.draw(rng), space.draw(rng), space.draw(rng)};
    for (std::size_t i = 0; i < 30; ++i) designs.push_back(space.neighbour(designs[i], rng));
    std::vector<const Point*> points;
    for (const Point& design : designs) points.push_back(&design);
    const Encoding encoding{space, designs};
    const Kernel kernel{encoding, space.similarity()};
    const Inputs inputs = encoding(points);
    const MatrixXd difference = kernel.between(inputs, inputs) - kernel.among(inputs).covariance;
    CHECK(MatrixXd{difference.triangularView<Eigen::StrictlyLower>()}.cwiseAbs().maxCoeff() < 1e-12);
}

TEST_CASE("expected hypervolume improvement matches sampling, in 1 to 6 objectives") {
    Rng rng{2};
    for (std::size_t objectives = 1; objectives <= 6; ++objectives) {
        const Costs reference(objectives, 1.2);
        const Costs mean(objectives, 0.3);
        const Costs deviation(objectives, 0.2);
        std::vector<Costs> front(objectives == 6 ? 60 : 12, Costs(objectives));
        for (Costs& point : front) std::ranges::generate(point, [&] { return rng.uniform(0.1, 1); });
        // The gain is the volume of the places that the design dominates and the front does not.
        const int samples = 200'000;
        double gain = 0;
        Costs place(objectives);
        for (int sample = 0; sample < samples; ++sample) {
            double weight = 1.0 / samples;
            for (double& cost : place) {
                cost = rng.uniform(-0.3, 1.2);
                weight *= 1.5 * chance_below((cost - 0.3) / 0.2);
            }
            if (std::ranges::none_of(front, [&](const Costs& p) { return weakly_dominates(p, place); }))
                gain += weight;
        }
        const double expected = std::exp(
            ExpectedImprovement{front, Costs(objectives, -HUGE_VAL), reference, rng}.log_of(mean, deviation));
        CHECK(expected / gain == doctest::Approx(1).epsilon(0.04));
    }
}

TEST_CASE("hopeless designs are still ranked") {
    Rng rng{0};
    ExpectedImprovement gain{{{0, 1}, {1, 0}}, {-HUGE_VAL, -HUGE_VAL}, {2, 2}, rng};
    double previous = HUGE_VAL;
    for (double cost = 1; cost < 1e4; cost *= 1.2) {
        const double worth = gain.log_of(Costs{cost, cost}, Costs{0.1, 0.1});
        CHECK(std::isfinite(worth));
        CHECK(worth < previous);
        previous = worth;
    }
    CHECK(log_improvement(far_tail) == doctest::Approx(log_improvement(far_tail + 1e-9)).epsilon(1e-7));
    CHECK(log_chance_below(far_tail) == doctest::Approx(log_chance_below(far_tail + 1e-9)).epsilon(1e-7));
}

TEST_CASE("bayes solves Branin and ZDT1 in a few dozen evaluations") {
    const synthetic::Problem branin{synthetic::Function::branin};
    CHECK(median_score(branin.space(), branin, Bayes{}, {.budget = 40}) < 0.3989);
    const synthetic::Problem zdt1{synthetic::Function::zdt1, {.variables = 5}};
    CHECK(front_cost(searched(zdt1.space(), zdt1, Bayes{}, {.budget = 50})) < -0.8);
}

TEST_CASE("bayes does not chase costs below zero to the corners of DTLZ2") {
    const synthetic::Problem dtlz2{synthetic::Function::dtlz2};
    CHECK(median_score(dtlz2.space(), dtlz2, Bayes{}, {.budget = 100}, front_cost) < -0.1);
}

TEST_CASE("bayes is not thrown by the scale or the sign of an objective, or by huge penalties") {
    for (const auto& [factor, offset] :
         {std::pair{1e-200, 0.0}, {1e200, 0.0}, {1.0, 1e9}, {1.0, -1.0}, {1.0, -1e3}}) {
        const auto measure = [scale = factor, shift = offset](const Point& p) {
            return Metrics{{"value", shift + scale * sphere(0.3)(p)["value"]}};
        };
        CHECK((best_cost(searched(cube(3, unit), measure, Bayes{}, {.budget = 30})) - offset) / factor <
              2e-3);
    }
    const auto penalised = [](const Point& p) {
        return p[0] > 0.7 ? Metrics{{"value", 1e30}} : sphere(0.3)(p);
    };
    CHECK(best_cost(searched(cube(3, unit), penalised, Bayes{}, {.budget = 50})) < 5e-3);
}

TEST_CASE("bayes learns where evaluations fail, even with the optimum at the edge") {
    const auto measure = [](const Point& p) { return p[0] < 0.5 ? Metrics{{"value", NAN}} : sphere(0.3)(p); };
    const auto result = searched(cube(3, unit), measure, Bayes{}, {.budget = 100});
    CHECK(late_share(result, Status::failed) < 0.15);
    CHECK(best_cost(result) < 0.05);
}

TEST_CASE("bayes finds a small feasible region, and the best design on its limit") {
    const auto measure = [](const Point& p) {
        return Metrics{{"sum", helpers::sum_of(p)}, {"distance", sphere(0.7)(p)["value"]}};
    };
    const auto result =
        searched(cube(4, unit), measure, Bayes{},
                 {.budget = 50, .objectives = {minimize("sum")}, .limits = {at_most("distance", 0.04)}});
    CHECK(best_cost(result) < 2.45);  // The optimum is 2.4, and 0.8% of the space is feasible.
}

TEST_CASE("pending designs keep later ones away, and imported results replace the start") {
    const synthetic::Problem zdt1{synthetic::Function::zdt1, {.variables = 2}};
    Study study{zdt1.space(), Bayes{}};
    Rng rng{3};
    for (int i = 0; i < 30; ++i) {
        const Point point = zdt1.space().sample(rng);
        study.add(point, zdt1(point));
    }
    auto tasks = study.ask(4);
    for (int i = 0; i < 4; ++i) tasks.push_back(*study.ask());
    std::ranges::sort(tasks, {}, [](const auto& task) { return task.design[0]; });
    for (std::size_t i = 0; i < tasks.size(); ++i) {
        CHECK(tasks[i].design[1] < 0.05);  // The true front has x1 = 0.
        if (i > 0) CHECK(tasks[i].design[0] - tasks[i - 1].design[0] > 0.005);
    }
}

TEST_CASE("bayes goes on improving once it has more trials than its model holds") {
    const auto result = searched(cube(4, unit), sphere(0.3), Bayes{{.capacity = 32}}, {.budget = 120});
    CHECK(best_cost(result) < 1e-5);
}

TEST_CASE("bayes searches lists and conditional parameters") {
    const auto element = Parameter::record(
        "", {Parameter::scalar("on", Range::boolean()),
             Parameter::scalar("size", Range::integer(0, 20)).when(Condition::one_of("on", {true}))});
    const FlatSpace space{Schema{{Parameter::list("units", 1, 6, element)}}};
    const auto measure = [&](const Point& p) {
        double value = 300;
        for (const Slot& slot : space.schema()) {
            if (slot.path.ends_with("].size") && is_active(p[slot.index]))
                value -= 40 - std::abs(p[slot.index] - 13);
        }
        return Metrics{{"value", value}};
    };
    CHECK(best_cost(searched(space, measure, Bayes{}, {.budget = 60})) < 80);  // The optimum is 60.
}

TEST_CASE("bayes finds the best row of a table too long to score whole") {
    FlatSpace space = cube(3, Range::integer(0, 99));
    std::vector<Point> rows;
    for (int i = 0; i < 1'000'000; i += 97) {
        const std::array digits{i % 100, i / 100 % 100, i / 10'000};
        std::ranges::copy(digits, rows.emplace_back(3).begin());
    }
    const auto cost = [](const Point& row) { return sphere(40)(row)["value"]; };
    const double least = cost(std::ranges::min(rows, {}, cost));
    space.restrict_to(std::move(rows), "a row");
    CHECK(best_cost(searched(space, sphere(40), Bayes{}, {.budget = 30})) == least);
}

TEST_CASE("a domain's features or kernel reveal what its slots hide") {
    const auto hidden = [](const Point& p) { return std::fmod(37 * p[0] + 101 * p[1], 211) / 211; };
    const auto measure = [&](const Point& p) { return Metrics{{"value", std::abs(hidden(p) - 0.4)}}; };
    const auto score = [&](Similarity similarity) {
        FlatSpace space = cube(2, Range::integer(0, 29));
        space.set_similarity(std::move(similarity));
        return median_score(space, measure, Bayes{}, {.budget = 20});
    };
    CHECK(score({}) > 0.005);
    CHECK(score({.features = [&](const Point& p) { return std::vector{hidden(p)}; }}) < 0.003);
    const auto alike = [&](const Point& a, const Point& b) {
        return std::exp(-4 * std::pow(hidden(a) - hidden(b), 2));
    };
    CHECK(score({.kernel = alike}) < 0.003);

    CHECK_REFUSED(score({.features = [](const Point&) { return std::vector<double>{1, NAN}; }}),
                  "feature 2 of a design is");
    CHECK_REFUSED(score({.features = [](const Point& p) { return std::vector<double>(p.level(0)); }}),
                  "features for one design and");
    CHECK_REFUSED(score({.kernel = [](const Point&, const Point&) { return 2.0; }}),
                  "must be from -1 to 1, not 2");
}

}  // namespace bayes_test

// test/cli/test_compare.py checks the same functions against SciPy itself.

#include <dsekit/analysis/statistics.hpp>
#include <dsekit/support/rng.hpp>

#include <doctest/doctest.h>

namespace {

/// The share of 400 trials in which any pair of four samples is found to differ. The first is shifted, and
/// all are rounded, so there are ties.
double share_of_findings(std::size_t size, double shift) {
    dsekit::Rng rng{1};
    int findings = 0;
    for (int trial = 0; trial < 400; ++trial) {
        std::vector samples(4, std::vector<double>(size));
        std::vector<double> p;
        for (std::size_t i = 0; i < samples.size(); ++i) {
            for (double& value : samples[i]) value = std::round(3 * (rng.normal() + (i == 0 ? shift : 0)));
            for (std::size_t j = 0; j < i; ++j) p.push_back(dsekit::mann_whitney(samples[i], samples[j]).p);
        }
        findings += std::ranges::min(dsekit::holm(p)) < 0.05 ? 1 : 0;
    }
    return findings / 400.0;
}

}  // namespace

TEST_CASE("samples of one distribution seldom differ, and shifted ones mostly do") {
    for (const std::size_t size : {10U, 40U}) {
        // The level and two standard errors. Uncorrected, the six tests would find a difference in about 0.2.
        CHECK(share_of_findings(size, 0) <= 0.05 + 0.022);
        CHECK(share_of_findings(size, 2) >= 0.9);
    }
}

TEST_CASE("rank tests take equal and infinite values") {
    for (const std::size_t size : {1U, 5U, 50U}) {
        const std::vector<double> same(size, HUGE_VAL);
        CHECK(dsekit::mann_whitney(same, same).p == 1);
        CHECK(dsekit::mann_whitney(same, same).first_lower == 0.5);
    }
    const auto apart = dsekit::mann_whitney(std::vector{1.0, 2.0, 3.0}, std::vector{4.0, HUGE_VAL, HUGE_VAL});
    CHECK(apart.p == doctest::Approx(2.0 / 20));
    CHECK(apart.first_lower == 1);
    CHECK(dsekit::friedman(std::vector(3, std::vector{1.0, 1.0})).p == 1);
}

TEST_CASE("Holm's correction steps down, and keeps the order of the p-values") {
    CHECK(dsekit::holm({0.25, 0.0625, 0.75, 0.078125}) == std::vector{0.5, 0.25, 0.75, 0.25});
}

TEST_CASE("a quartile beside an infinity is infinite") {
    const auto [lower, median, upper] = dsekit::quartiles({HUGE_VAL, 1, 2, 5});
    CHECK(lower == 1.75);
    CHECK(median == 3.5);
    CHECK(upper == HUGE_VAL);
}

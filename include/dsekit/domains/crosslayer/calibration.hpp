#pragma once

// What the four metrics are divided by to make one score.

#include <dsekit/domains/crosslayer/benchmarks.hpp>
#include <dsekit/domains/crosslayer/hardware.hpp>
#include <dsekit/domains/crosslayer/sampling.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace dsekit::crosslayer {

/// Of each metric over random designs.
struct Calibration {
    Figures least;
    Figures most;
    Figures median;
};

/// The tables that CarbonPATH ships for `benchmarks`. Its sample counts logic energy in nJ instead of pJ.
inline constexpr std::array<Calibration, benchmarks.size()> stored_calibrations{{
    {{25687.21978021978, 1081569675.6577904, 0.378988, 70021.33e-6},
     {5013650.336597404, 19032178041.337673, 82.8099454189747, 8785929.02e-6},
     {250312.3338762215, 4277168434.6914997, 10.340583596910406, 1560971.21e-6}},
    {{298218.97831897833, 13572512595.994263, 0.378988, 70021.33e-6},
     {57716802.40964028, 233767603341.34723, 89.00176255626789, 9394403.04e-6},
     {3149236.036122376, 55721811122.423676, 10.069921873380508, 1552022.405e-6}},
    {{11825.5, 382390970.33227646, 0.378988, 70021.33e-6},
     {1980932.4161659984, 7234827376.718842, 82.8099454189747, 8484361.02e-6},
     {111200.78728606357, 1702790689.6974072, 10.079745385826076, 1560971.21e-6}},
    {{6518.405372405372, 219476006.4045609, 0.378988, 70021.33e-6},
     {943558.7240458975, 4051600228.5733776, 86.00084153623581, 8584372.6e-6},
     {62839.826459330056, 956902401.4788125, 9.626146455880761, 1522929.02e-6}},
    {{38482.10826210826, 1087981704.7829797, 0.378988, 70021.33e-6},
     {4436149.674827577, 16916334515.05102, 74.42999061579394, 9100366.2e-6},
     {408638.06522810337, 5229705605.298414, 10.399581965081527, 1579290.41e-6}},
    {{1336.8498168498168, 5414727.9032298485, 0.378988, 70021.33e-6},
     {63182.64784792925, 80707486.62894812, 77.43559527758146, 8865371.43e-6},
     {6685.474116752762, 26122408.738078274, 9.989871635575835, 1560971.21e-6}},
}};

constexpr Scope scope_of(const Mends& mends, bool interposers = false) {
    return {interposers, mends.data_sharing, mends.topologies};
}

/// Over 10,000 designs without interposers, drawn from a fixed seed.
inline Calibration sample_calibration(const Hardware& hardware, const Workload& workload) {
    Rng rng{0};
    std::vector<Figures> sample(10'000);
    for (Figures& values : sample) {
        const Report report =
            hardware.measure(workload, random_design(scope_of(hardware.mends()), hardware.library(), rng));
        values = report.totals;
        if (!hardware.mends().true_calibration)
            values.energy_pj -= 0.999 * (report.energy.compute + report.energy.idle);
    }
    Calibration calibration;
    const auto middle = sample.begin() + std::ssize(sample) / 2;
    for (const Figure& figure : figures) {
        std::ranges::nth_element(sample, middle, {}, figure.of);
        const auto [least, most] = std::ranges::minmax(sample, {}, figure.of);
        calibration.least.*figure.of = least.*figure.of;
        calibration.most.*figure.of = most.*figure.of;
        calibration.median.*figure.of = (*middle).*figure.of;
    }
    return calibration;
}

/// CarbonPATH's own where it has one for this model and workload, else a fresh sample.
inline Calibration calibration_of(const Hardware& hardware, const Workload& workload) {
    Mends unscored = hardware.mends();
    unscored.median_score = false;
    if (unscored == Mends::published() && hardware.technology() == Technology{}) {
        for (std::size_t i = 0; i < benchmarks.size(); ++i) {
            if (workload == Workload{{benchmarks[i].gemm}}) return stored_calibrations[i];
        }
    }
    return sample_calibration(hardware, workload);
}

/// Weight x value / median, as CHICO-Agent states, or CarbonPATH's weight x (most / least) x (value - least)
/// / median.
constexpr ScoreScale score_scale(const Figures& weights, const Calibration& calibration, const Mends& mends) {
    ScoreScale scale{.slope = {}, .origin = mends.median_score ? Figures{} : calibration.least};
    for (const Figure& figure : figures) {
        const double spread =
            mends.median_score ? 1 : calibration.most.*figure.of / calibration.least.*figure.of;
        scale.slope.*figure.of = weights.*figure.of * spread / calibration.median.*figure.of;
    }
    return scale;
}

}  // namespace dsekit::crosslayer

#pragma once

// A Gaussian process on what the forecaster gets wrong. It makes the forecast exact near good designs, and
// says where it is in doubt.

#include <dsekit/domains/array/guided/forecaster.hpp>
#include <dsekit/domains/array/similarity.hpp>

#include <span>
#include <vector>

namespace dsekit::chiplet_array::detail {

class Corrector {
public:
    struct Miss {
        const Design* design;
        Forecast error;  ///< Measured less forecast.
        double regret;   ///< How much worse it is than the best design, in logarithms.
    };

    struct Correction {
        Forecast shift;
        double doubt;
    };

    /// Errors on poor designs say little about good ones, so they count as noisy.
    explicit Corrector(std::span<const Miss> misses) : centre_{place_of(*misses.front().design)} {
        const Eigen::Index count = std::ssize(misses);
        Eigen::MatrixXd errors(count, 3);
        for (Eigen::Index i = 0; const Miss& miss : misses) {
            known_.push_back(features_of(*miss.design));
            errors.row(i++) = miss.error.matrix().transpose();
        }
        Eigen::MatrixXd covariance(count, count);
        for (Eigen::Index i = 0; const Miss& miss : misses) {
            const double noise = 0.012 + 0.05 * std::max(0.0, miss.regret);
            covariance.col(i) = covariances(known_[static_cast<std::size_t>(i)]);
            covariance(i, i) += noise * noise;
            ++i;
        }
        factor_.compute(covariance);
        weights_ = factor_.solve(errors);
    }

    Correction operator()(const Design& design) const {
        const Features features = features_of(design);
        const Eigen::VectorXd shared = covariances(features);
        const double variance = kernel(features, features) - factor_.matrixL().solve(shared).squaredNorm();
        return {weights_.transpose().lazyProduct(shared), std::sqrt(std::max(0.0, variance))};
    }

private:
    static constexpr int sizes = ladders::macs_k.level_of(ladders::macs_k.most) + 1;
    static constexpr int buffers = ladders::glb_mib.level_of(ladders::glb_mib.most) + 1;
    using Place = Eigen::Matrix<double, 15, 1>;
    /// For each kind of chiplet, the root of its share of the MACs.
    using Mix = Eigen::Matrix<double, 2 * sizes * buffers, 1>;

    struct Features {
        Place place;
        Mix mix;
        int tp;
    };

    Features features_of(const Design& design) const {
        Mix macs = Mix::Zero();
        for (const auto& [dataflow, macs_k, glb_mib] : design.chiplets) {
            const int kind = static_cast<int>(dataflow) * sizes + ladders::macs_k.level_of(macs_k);
            macs[kind * buffers + ladders::glb_mib.level_of(glb_mib)] += macs_k;
        }
        return {place_of(design) - centre_, macs.cwiseSqrt().normalized(), design.tp};
    }

    /// In doublings, or what weighs as much. In the means a chiplet counts by its MACs. The last two say how
    /// far from the middle row the OS chiplets and the large ones sit.
    static Place place_of(const Design& design) {
        const auto system = system_of(design);
        const auto [os, macs, glb] = trait_ranges(design);
        Eigen::Vector3d means = Eigen::Vector3d::Zero();
        Eigen::Vector2d outward = Eigen::Vector2d::Zero();
        const Lattice grid = design.grid();
        for (std::size_t i = 0; i < design.chiplets.size(); ++i) {
            const auto traits = traits_of(design.chiplets[i]);
            means += design.chiplets[i].macs_k * Eigen::Vector3d{traits.data()};
            outward += std::abs(2.0 * grid.row_of(i) + 1 - grid.rows) *
                       Eigen::Vector2d{traits[0] - os.mean, traits[1] - macs.mean};
        }
        means *= 2 / design.tops();
        outward *= 4.0 / (grid.rows * grid.rows * grid.columns);
        return {system[0],
                system[1],
                system[2],
                system[3],
                system[4],
                2 * means[0],
                (os.least + os.most) / 2,
                means[1],
                macs.least / 2,
                macs.most / 2,
                means[2],
                glb.least / 2,
                glb.most / 2,
                outward[0],
                outward[1]};
    }

    /// A constant, a trend, broad errors and local ones. How a shard of one width suits a kind of chiplet is
    /// an error of its own, which says nothing of other widths or kinds.
    static double kernel(const Features& a, const Features& b) {
        const double squares = (a.place - b.place).squaredNorm();
        const auto bump = [&](double deviation, double length) {
            return deviation * deviation * std::exp(-squares / (2 * length * length));
        };
        return 1 + 0.04 * 0.04 * a.place.dot(b.place) + bump(0.15, 2.5) + bump(0.03, 0.7) +
               (a.tp == b.tp ? 0.1 * 0.1 * a.mix.dot(b.mix) : 0);
    }

    Eigen::VectorXd covariances(const Features& features) const {
        Eigen::VectorXd all(std::ssize(known_));
        for (Eigen::Index i = 0; const Features& known : known_) all[i++] = kernel(known, features);
        return all;
    }

    Place centre_;
    std::vector<Features> known_;
    Eigen::LLT<Eigen::MatrixXd> factor_;
    Eigen::MatrixXd weights_;
};

}  // namespace dsekit::chiplet_array::detail

#pragma once

// A Gaussian process on what the forecaster gets wrong. It makes the forecast exact near good designs, and
// says where it is in doubt.

#include <dsekit/domains/array/guided/forecaster.hpp>
#include <dsekit/domains/array/similarity.hpp>

#include <span>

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
    explicit Corrector(std::span<const Miss> misses)
        : places_(dimensions, std::ssize(misses)), centre_{place_of(*misses.front().design)} {
        Eigen::MatrixXd errors(places_.cols(), 3);
        for (Eigen::Index i = 0; const Miss& miss : misses) {
            places_.col(i) = place_of(*miss.design) - centre_;
            errors.row(i++) = miss.error.matrix().transpose();
        }
        Eigen::MatrixXd covariance(places_.cols(), places_.cols());
        for (Eigen::Index i = 0; const Miss& miss : misses) {
            const double noise = 0.012 + 0.08 * std::max(0.0, miss.regret);
            covariance.col(i) = covariances(places_.col(i));
            covariance(i, i) += noise * noise;
            ++i;
        }
        factor_.compute(covariance);
        weights_ = factor_.solve(errors);
    }

    Correction operator()(const Design& design) const {
        const Place place = place_of(design) - centre_;
        const Eigen::VectorXd shared = covariances(place);
        const double variance = kernel(place, place) - factor_.matrixL().solve(shared).squaredNorm();
        return {weights_.transpose().lazyProduct(shared), std::sqrt(std::max(0.0, variance))};
    }

private:
    static constexpr int dimensions = 15;
    using Place = Eigen::Matrix<double, dimensions, 1>;

    /// In doublings, or what weighs as much. The last two say how far from the middle row the OS chiplets and
    /// the large ones sit.
    static Place place_of(const Design& design) {
        const auto system = system_of(design);
        const auto [os, macs, buffers] = trait_ranges(design);
        Eigen::Vector2d outward = Eigen::Vector2d::Zero();
        const Lattice grid = design.grid();
        for (std::size_t i = 0; i < design.chiplets.size(); ++i) {
            const auto traits = traits_of(design.chiplets[i]);
            outward += std::abs(2.0 * grid.row_of(i) + 1 - grid.rows) *
                       Eigen::Vector2d{traits[0] - os.mean, traits[1] - macs.mean};
        }
        outward *= 4.0 / (grid.rows * grid.rows * grid.columns);
        return {system[0],
                system[1],
                system[2],
                system[3],
                system[4],
                2 * os.mean,
                (os.least + os.most) / 2,
                macs.mean,
                macs.least / 2,
                macs.most / 2,
                buffers.mean,
                buffers.least / 2,
                buffers.most / 2,
                outward[0],
                outward[1]};
    }

    /// A constant, a trend, broad errors and local ones.
    static double kernel(const Place& a, const Place& b) {
        const double squares = (a - b).squaredNorm();
        const auto bump = [&](double deviation, double length) {
            return deviation * deviation * std::exp(-squares / (2 * length * length));
        };
        return 1 + 0.04 * 0.04 * a.dot(b) + bump(0.15, 2.5) + bump(0.03, 0.7);
    }

    Eigen::VectorXd covariances(const Place& place) const {
        Eigen::VectorXd all(places_.cols());
        for (Eigen::Index i = 0; i < all.size(); ++i) all[i] = kernel(places_.col(i), place);
        return all;
    }

    Eigen::Matrix<double, dimensions, Eigen::Dynamic> places_;
    Place centre_;
    Eigen::LLT<Eigen::MatrixXd> factor_;
    Eigen::MatrixXd weights_;
};

}  // namespace dsekit::chiplet_array::detail

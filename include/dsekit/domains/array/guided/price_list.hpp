#pragma once

// What a design would cost, from the cost parts of those evaluated. Chiplets are taken to cost in proportion
// to their buffers, MACs and link bandwidth, with a surcharge on large dies; IO to DRAM and link bandwidth.

#include <dsekit/domains/array/report.hpp>

#include <Eigen/Cholesky>

#include <cmath>
#include <vector>

namespace dsekit::chiplet_array::detail {

class PriceList {
public:
    void learn(const Report& report) {
        known_.emplace_back(report.design, report.price);
        chiplet_rates_ = fitted(&Price::chiplets, &PriceList::chiplet_amounts, {0.33, 0.33, 0.33, 0.01});
        io_rates_ = fitted(&Price::io, &PriceList::io_amounts, {0.8, 0.2, 0, 0});
    }

    /// It must have learnt from at least one report.
    double operator()(const Design& design) const {
        const double chiplets = chiplet_amounts(design).dot(chiplet_rates_);
        // The package follows the silicon, in steps, so the design with the most nearly equal amount is
        // asked.
        const Price& like =
            std::ranges::min_element(known_, {}, [&](const auto& known) {
                return std::max(known.second.chiplets / chiplets, chiplets / known.second.chiplets);
            })->second;
        const double io = io_amounts(design).dot(io_rates_);
        const auto silicon = [](double dies, double io_dies) { return dies + io_dies / 4; };
        return chiplets + io + like.package * silicon(chiplets, io) / silicon(like.chiplets, like.io);
    }

private:
    /// In units of the first design's, as are the next.
    Eigen::Vector4d chiplet_amounts(const Design& design) const {
        const Design& first = known_.front().first;
        const Chiplet& unit = first.chiplets.front();
        Eigen::Vector4d sum = Eigen::Vector4d::Zero();
        for (const Chiplet& chiplet : design.chiplets) {
            Eigen::Vector4d one{1.0 * chiplet.glb_mib / unit.glb_mib, 1.0 * chiplet.macs_k / unit.macs_k,
                                1.0 * design.nop_gbps / first.nop_gbps, 0};
            one[3] = one.sum() * one.sum() / 9;
            sum += one;
        }
        return sum / static_cast<double>(first.chiplets.size());
    }

    Eigen::Vector4d io_amounts(const Design& design) const {
        const auto amounts = [](const Design& of) {
            return Eigen::Array4d(of.dram_gbps * of.grid().dram_chips(), of.nop_gbps * of.grid().rows, 0, 0);
        };
        return amounts(design) / amounts(known_.front().first).max(1);
    }

    /// Least relative error, drawn towards these `shares` of the first design's price.
    Eigen::Vector4d fitted(double Price::* part, Eigen::Vector4d (PriceList::*amounts)(const Design&) const,
                           const Eigen::Vector4d& shares) const {
        constexpr double error = 0.02;
        const double scale = known_.front().second.*part;
        const Eigen::Vector4d firmness = (error / (0.5 * shares.array() + 0.04)).square();
        Eigen::MatrixXd normal = firmness.asDiagonal();
        Eigen::MatrixXd moments = firmness.cwiseProduct(shares);
        for (const auto& [design, price] : known_) {
            const Eigen::Vector4d row = scale / (price.*part) * std::invoke(amounts, this, design);
            normal += row.lazyProduct(row.transpose());
            moments += row;
        }
        const Eigen::MatrixXd solution = normal.llt().solve(moments);
        return scale * solution.col(0).cwiseMax(shares / 20);
    }

    std::vector<std::pair<Design, Price>> known_;
    Eigen::Vector4d chiplet_rates_ = Eigen::Vector4d::Zero();
    Eigen::Vector4d io_rates_ = Eigen::Vector4d::Zero();
};

}  // namespace dsekit::chiplet_array::detail

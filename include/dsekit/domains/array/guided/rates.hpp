#pragma once

// What a piece of work costs on a kind of chiplet, learnt from the runs in reports: a ridge regression on the
// logarithm of each cost over its ideal amount.

#include <dsekit/domains/array/guided/sketch.hpp>

#include <Eigen/Cholesky>
#include <boost/container/static_vector.hpp>

#include <cmath>
#include <map>

namespace dsekit::chiplet_array::detail {

/// Indexed by Cost. Link bytes are those on the busiest link.
using Costs = Eigen::Array<double, 1, 5>;
enum Cost : Eigen::Index { compute_cycles, compute_pj, buffer_pj, dram_bytes, link_bytes };

class Rates {
public:
    /// The costs if every rate were 1, with `weights` bytes of weights to fetch.
    static Costs ideal(const Piece& piece, const Chiplet& chiplet, double weights) {
        const double work = piece.multiplications + filling(piece, chiplet);
        const double bytes = piece.moved + weights;
        return {work / static_cast<double>(chiplet.macs()), work, bytes * std::sqrt(chiplet.glb_mib), bytes,
                bytes};
    }

    /// `rates` are measured costs over ideal ones. Call `fit` before the next prediction.
    void observe(const Piece& piece, const Chiplet& chiplet, const Costs& rates) {
        Mean& mean = seen_[{piece, chiplet}];
        const Costs change = (rates.log() - mean.logarithm) / ++mean.count;
        mean.logarithm += change;
        const Terms terms = terms_of(piece, chiplet);
        for (const auto& [row, value] : terms) {
            moments_.row(row) += value * change.matrix();
            if (mean.count > 1) continue;
            for (const auto& [column, other] : terms) normal_(row, column) += value * other;
        }
    }

    void fit() { effects_ = normal_.llt().solve(moments_); }

    Costs operator()(const Piece& piece, const Chiplet& chiplet) const {
        if (const auto found = seen_.find({piece, chiplet}); found != seen_.end())
            return found->second.logarithm.exp();
        Costs logarithm = Costs::Zero();
        for (const auto& [row, value] : terms_of(piece, chiplet))
            logarithm += value * effects_.row(row).array();
        return logarithm.exp();
    }

private:
    static constexpr double noise = 0.15;
    static constexpr Eigen::Index term_count = 11 + 2 * 91;

    struct Mean {
        Costs logarithm = Costs::Zero();
        double count = 0;
    };

    /// An effect's index, and its value times the deviation that is expected of the effect.
    using Terms = boost::container::static_vector<std::pair<Eigen::Index, double>, 24>;

    /// An array takes about as long to fill as to pass as many rows as its side.
    static double filling(const Piece& piece, const Chiplet& chiplet) {
        return piece.stationary * std::sqrt(static_cast<double>(chiplet.macs()));
    }

    static Terms terms_of(const Piece& piece, const Chiplet& chiplet) {
        Terms terms;
        Eigen::Index next = 0;
        const auto one_of = [&](Eigen::Index choices, Eigen::Index chosen, double value) {
            terms.emplace_back(std::exchange(next, next + choices) + chosen, value);
        };
        constexpr std::array<Eigen::Index, 6> kinds{0, 1, 2, 0, 0, 3};  // all weight matrices are alike
        const Eigen::Index kind = kinds.at(static_cast<std::size_t>(piece.group));
        const Eigen::Index flow = 2 * kind + static_cast<int>(chiplet.dataflow);
        const auto room = static_cast<double>(chiplet.glb_bytes());
        const double spills = piece.result > room && piece.group != Group::other ? 1 : 0;
        const double size = std::log(chiplet.macs_k / 32.0);
        one_of(1, 0, 10);
        one_of(1, 0, 0.3 * std::log(chiplet.glb_mib / 8.0));
        one_of(4, kind, 0.3 * std::log(std::max(1.0, piece.working_set / room)));
        one_of(1, 0, 2 * spills);
        one_of(4, kind, 0.7 * spills);
        // Work in bulk and work that is mostly filling have effects of their own.
        const double bulk = piece.multiplications / (piece.multiplications + filling(piece, chiplet));
        for (const double share : {bulk, 1 - bulk}) {
            one_of(4, kind, 2 * share);
            one_of(8, flow, 0.5 * share);
            one_of(1, 0, 0.4 * share * size);
            one_of(8, flow, 0.12 * share * size);
            one_of(64, 8 * flow + ladders::macs_k.level_of(chiplet.macs_k), 0.08 * share);
            one_of(4, kind,
                   0.5 * share * std::log1p(std::sqrt(static_cast<double>(chiplet.macs())) / piece.columns));
            one_of(2, flow % 2, 0.03 * share * std::log(piece.rows));
        }
        return terms;
    }

    std::map<std::pair<Piece, Chiplet>, Mean> seen_;
    Eigen::MatrixXd normal_ = Eigen::MatrixXd::Identity(term_count, term_count) * noise * noise;
    Eigen::MatrixXd moments_ = Eigen::MatrixXd::Zero(term_count, Costs::SizeAtCompileTime);
    Eigen::MatrixXd effects_;
};

}  // namespace dsekit::chiplet_array::detail

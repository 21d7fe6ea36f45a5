#pragma once

#include <dsekit/analysis/importance/tree.hpp>
#include <dsekit/analysis/importance/trend.hpp>
#include <dsekit/support/rng.hpp>

namespace dsekit::detail {

/// One model of a cross-validation: a smooth trend, and boosted trees for what that leaves. The response has
/// a variance of 1.
class Fold {
public:
    /// The first `fitted` of the `rows` are fitted, and the rest are held out. The columns and their terms,
    /// which are in the same order, must outlive it.
    Fold(std::span<const BinnedColumn> columns, std::span<const Term> terms, std::span<const double> response,
         std::vector<std::size_t> rows, std::size_t fitted)
        : columns_{columns}, terms_{terms}, residuals_(rows.size()) {
        weights_ = TrendFitter{terms, response, rows, fitted}.fit(residuals_);
        boost(std::span{rows}.first(fitted), std::span{rows}.subspan(fitted));
    }

    /// The sum of the squared errors on the rows held out.
    double error() const { return error_; }

    /// How much the sum of all squared errors rises when each row takes its value of `column` from another.
    /// Only rows that have the column give or take.
    double rise_without(std::size_t column, Rng& rng) const {
        const Part part = part_of(column);
        if (part.trees.empty() && part.terms.empty()) return 0;
        std::vector<std::size_t> rows;
        for (std::size_t row = 0; row < residuals_.size(); ++row) {
            if (columns_[column].bins[row] != BinnedColumn::absent) rows.push_back(row);
        }
        const std::size_t draws = std::clamp<std::size_t>(1000 / rows.size(), 1, 8);
        double rise = 0;
        for (const std::size_t row : rows) {
            const double wanted = residuals_[row] + predict(part, row, row);
            for (std::size_t draw = 0; draw < draws; ++draw)
                rise +=
                    std::pow(wanted - predict(part, row, rng.pick(rows)), 2) - std::pow(residuals_[row], 2);
        }
        return std::max(0.0, rise / static_cast<double>(draws));
    }

private:
    /// The part of the model that reads one column.
    struct Part {
        std::size_t column;
        std::vector<std::size_t> terms{};
        std::vector<const Tree*> trees{};
    };

    Part part_of(std::size_t column) const {
        Part part{column};
        for (const Term& its : std::ranges::equal_range(terms_, column, {}, &Term::column)) {
            const auto term = static_cast<std::size_t>(&its - terms_.data());
            if (weights_[term] != 0) part.terms.push_back(term);
        }
        for (const Tree& tree : trees_) {
            if (tree.reads(column)) part.trees.push_back(&tree);
        }
        return part;
    }

    /// For `row`, with the part's column as it is in `donor`.
    double predict(const Part& part, std::size_t row, std::size_t donor) const {
        const auto bin_of = [&](std::size_t column) {
            return columns_[column].bins[column == part.column ? donor : row];
        };
        double sum = 0;
        for (const std::size_t term : part.terms) sum += weights_[term] * terms_[term].values[donor];
        for (const Tree* tree : part.trees) sum += (*tree)(bin_of);
        return sum;
    }

    /// Keeps the trees up to the one after which the error was least.
    void boost(std::span<std::size_t> fitted, std::span<const std::size_t> held_out) {
        constexpr std::size_t most_trees = 100;
        constexpr std::size_t patience = 10;
        std::vector<bool> known(columns_.size());
        for (std::size_t term = 0; term < terms_.size(); ++term) {
            if (weights_[term] != 0) known[terms_[term].column] = true;
        }
        std::vector<double> latest = residuals_;
        const auto latest_error = [&] {
            double sum = 0;
            for (const std::size_t row : held_out) sum += latest[row] * latest[row];
            return sum;
        };
        error_ = latest_error();
        const double negligible = 1e-9 * static_cast<double>(held_out.size());
        std::size_t kept = 0;
        while (trees_.size() < std::min(most_trees, kept + patience) && error_ > negligible) {
            const Tree& tree = trees_.emplace_back(columns_, latest, fitted, known);
            for (std::size_t row = 0; row < latest.size(); ++row)
                latest[row] -= tree([&](std::size_t column) { return columns_[column].bins[row]; });
            if (latest_error() >= error_) continue;
            error_ = latest_error();
            residuals_ = latest;
            kept = trees_.size();
        }
        trees_.erase(trees_.begin() + static_cast<std::ptrdiff_t>(kept), trees_.end());
    }

    std::span<const BinnedColumn> columns_;
    std::span<const Term> terms_;
    std::vector<double> residuals_;
    std::vector<double> weights_;
    std::vector<Tree> trees_;
    double error_ = 0;
};

}  // namespace dsekit::detail

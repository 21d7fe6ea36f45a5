#pragma once

#include <dsekit/analysis/importance/bins.hpp>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

namespace dsekit::detail {

/// A function of one column, by row. It is 0 where the column is absent, and elsewhere has a mean of 0.
struct Term {
    std::size_t column;
    std::vector<double> values;
};

/// Appends the terms of a column: its first two powers if it is ordered, and otherwise one for each category.
inline void add_terms(std::vector<Term>& terms, std::size_t column, std::span<const double> values,
                      bool ordered) {
    const std::vector<double> sorted = sorted_without_nan(values);
    const std::vector<double> levels = distinct(sorted);
    const auto present = static_cast<double>(sorted.size());
    const auto add = [&](auto function) {
        double mean = 0;
        for (const double value : values) mean += std::isnan(value) ? 0 : function(value) / present;
        Term& term = terms.emplace_back(Term{column, {}});
        for (const double value : values)
            term.values.push_back(std::isnan(value) ? 0 : function(value) - mean);
    };
    if (levels.size() < 2) return;
    const auto centred = [&](double value) {
        return (value - levels[0]) / (levels.back() - levels[0]) - 0.5;
    };
    if (ordered || levels.size() == 2) add(centred);
    if (levels.size() == 2) return;
    if (ordered) {
        add([&](double value) { return centred(value) * centred(value); });
    } else if (levels.size() <= 16) {
        for (const double level : levels) add([=](double value) { return value == level ? 1.0 : 0.0; });
    }
}

/// Fits a sum of a few terms by forward selection. Unlike boosting, it fits them all again at each step, so a
/// term that only stood in for others loses its weight once they are in.
class TrendFitter {
public:
    /// The first `fitted` of the `rows` are fitted, and the rest are held out.
    TrendFitter(std::span<const Term> terms, std::span<const double> response,
                std::span<const std::size_t> rows, std::size_t fitted)
        : rows_{rows}, fitted_{fitted}, target_{gathered(response)} {
        for (const Term& term : terms) terms_.push_back(gathered(term.values));
        take_out({std::vector(rows.size(), 1.0)});
    }

    /// Returns each term's weight, with as many terms as suit the rows held out. Sets the `residuals`, by
    /// row.
    std::vector<double> fit(std::span<double> residuals) && {
        constexpr std::size_t most_terms = 64;
        constexpr std::size_t patience = 12;
        std::vector<std::size_t> chosen;
        Remainder best = target_;
        while (chosen.size() < std::min({fitted_ / 2, most_terms, best.weights.size() + patience})) {
            const auto next = most_useful();
            if (!next) break;
            chosen.push_back(*next);
            terms_[*next].weights.resize(chosen.size());
            terms_[*next].weights.back() = 1;
            take_out(Remainder{terms_[*next]});
            if (error(target_) < error(best)) best = target_;
        }
        std::vector<double> weights(terms_.size());
        for (std::size_t i = 0; i < best.weights.size(); ++i) weights[chosen[i]] = -best.weights[i];
        for (std::size_t i = 0; i < rows_.size(); ++i) residuals[rows_[i]] = best.values[i];
        return weights;
    }

private:
    /// What is left of a term or of the response, and the multiple of each chosen term that was added to it.
    struct Remainder {
        std::vector<double> values;
        std::vector<double> weights{};

        void subtract(const Remainder& other, double times) {
            weights.resize(other.weights.size());
            for (std::size_t i = 0; i < values.size(); ++i) values[i] -= times * other.values[i];
            for (std::size_t i = 0; i < weights.size(); ++i) weights[i] -= times * other.weights[i];
        }
    };

    Remainder gathered(std::span<const double> values) const {
        Remainder remainder;
        for (const std::size_t row : rows_) remainder.values.push_back(values[row]);
        return remainder;
    }

    double dot(const Remainder& a, const Remainder& b) const {
        return std::transform_reduce(a.values.data(), a.values.data() + fitted_, b.values.data(), 0.0);
    }

    double error(const Remainder& of) const {
        const auto held_out = std::span{of.values}.subspan(fitted_);
        return std::inner_product(held_out.begin(), held_out.end(), held_out.begin(), 0.0);
    }

    /// Nothing if no term gains more than chance would.
    std::optional<std::size_t> most_useful() const {
        std::optional<std::size_t> best;
        double most = dot(target_, target_) / static_cast<double>(fitted_);
        for (std::size_t term = 0; term < terms_.size(); ++term) {
            const double squares = dot(terms_[term], terms_[term]);
            const double gain = squares < 1e-9 ? 0 : std::pow(dot(terms_[term], target_), 2) / squares;
            if (gain <= most) continue;
            best = term;
            most = gain;
        }
        return best;
    }

    /// One step of Gram and Schmidt's method. `basis` must not be one of the terms.
    void take_out(const Remainder& basis) {
        const double squares = dot(basis, basis);
        for (Remainder& term : terms_) term.subtract(basis, dot(term, basis) / squares);
        target_.subtract(basis, dot(target_, basis) / squares);
    }

    std::span<const std::size_t> rows_;
    std::size_t fitted_;
    Remainder target_;
    std::vector<Remainder> terms_;
};

}  // namespace dsekit::detail

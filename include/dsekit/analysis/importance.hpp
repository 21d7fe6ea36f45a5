#pragma once

// Which parameters a metric depends on, judged from the trials of a search. docs/report.md gives the method.

#include <dsekit/analysis/importance/fold.hpp>
#include <dsekit/search/trial.hpp>
#include <dsekit/space/schema.hpp>

#include <deque>
#include <numeric>

namespace dsekit {

/// One parameter's value in each trial.
struct Factor {
    std::vector<double> values{};  ///< NaN where it does not apply.
    bool ordered = true;           ///< Otherwise each number only names a category.
};

struct Importance {
    /// For each parameter, its share of the metric's variance over these trials. Together they are at most
    /// `explained`: what the trials cannot pin on one parameter is given to none.
    std::vector<double> shares;
    double explained = 0;      ///< From 0 to 1: R squared, on trials that the model was not fitted to.
    bool logarithmic = false;  ///< The metric spans decades, so it is its logarithm that is explained.
};

/// With fewer trials than this, every share is 0.
inline constexpr std::size_t fewest_trials_for_importance = 12;

namespace detail {

/// Whether a few huge values would hide all else. Only the first trials count as typical, since a search that
/// closes in on zero makes any metric span decades.
inline bool spans_decades(std::span<const double> metric) {
    const auto first = metric.first(std::min<std::size_t>(metric.size(), 30));
    std::vector<double> early(first.begin(), first.end());
    std::ranges::sort(early);
    const auto [least, most] = std::ranges::minmax(metric);
    return least > 0 && most > 100 * least && most > 20 * early[early.size() / 2];
}

/// To a mean of 0 and a variance of 1. Returns false if the values are all the same.
inline bool standardise(std::span<double> values) {
    const auto [least, most] = std::ranges::minmax(values);
    if (least == most) return false;
    const auto count = static_cast<double>(values.size());
    for (double& value : values) value = (value - least) / (most - least);
    const double mean = std::reduce(values.begin(), values.end()) / count;
    for (double& value : values) value -= mean;
    const double deviation =
        std::sqrt(std::inner_product(values.begin(), values.end(), values.begin(), 0.0) / count);
    for (double& value : values) value /= deviation;
    return true;
}

}  // namespace detail

/// `metric` has a finite value for each trial, oldest first. The time grows with trials times parameters.
/// Throws InputError if a factor has another length.
inline Importance parameter_importance(std::span<const Factor> factors, std::vector<double> metric) {
    const std::size_t trials = metric.size();
    std::vector<detail::BinnedColumn> columns;
    std::vector<detail::Term> terms;
    for (const Factor& factor : factors) {
        if (factor.values.size() != trials)
            throw InputError{"a parameter has ", factor.values.size(), " values for ", trials, " trials"};
        add_terms(terms, columns.size(), factor.values, factor.ordered);
        columns.emplace_back(factor.values, factor.ordered);
    }
    Importance importance{std::vector<double>(factors.size())};
    if (trials < fewest_trials_for_importance) return importance;
    importance.logarithmic = detail::spans_decades(metric);
    if (importance.logarithmic)
        std::ranges::transform(metric, metric.begin(), [](double value) { return std::log(value); });
    if (!detail::standardise(metric)) return importance;

    // A policy moves useless parameters along with useful ones, so one model may lean on either. Each gets
    // only the least that any model gives it. Few trials mislead more easily, and afford more models.
    constexpr std::size_t folds = 4;
    const std::size_t models = folds * std::clamp<std::size_t>(6000 / (trials * (factors.size() + 1)), 1, 3);
    Rng rng{0};
    std::vector<std::size_t> rows(trials);
    std::iota(rows.begin(), rows.end(), 0);
    std::vector<double> least(factors.size(), HUGE_VAL);
    double total = 0;
    double error = 0;
    for (std::size_t model = 0; model < models; ++model) {
        if (model % folds == 0) rng.shuffle(rows);
        const std::size_t held_out = (trials + model % folds) / folds;
        std::ranges::rotate(rows, rows.begin() + static_cast<std::ptrdiff_t>(held_out));
        const detail::Fold fold{columns, terms, metric, rows, trials - held_out};
        error += fold.error();
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const double rise = fold.rise_without(column, rng);
            least[column] = std::min(least[column], rise);
            total += rise / static_cast<double>(models);
        }
    }
    if (total == 0) return importance;
    // The rows held out also chose each model's size, so their error is raised by its standard error.
    const auto count = static_cast<double>(trials);
    const double unexplained = error * folds / (count * static_cast<double>(models));
    importance.explained = std::max(0.0, 1 - unexplained * (1 + std::sqrt(2 / count)));
    std::ranges::transform(least, importance.shares.begin(),
                           [&](double rise) { return importance.explained * rise / total; });
    return importance;
}

/// By slot, from the trials that are ok. Throws InputError if one lacks the metric.
inline Importance parameter_importance(const Schema& schema, const std::deque<Trial>& trials,
                                       std::string_view metric) {
    std::vector<Factor> factors;
    for (const Slot& slot : schema) factors.push_back({.ordered = slot.ordered()});
    std::vector<double> values;
    for (const Trial& trial : trials) {
        if (!trial.ok()) continue;
        values.push_back(trial.metrics[metric]);
        for (const Slot& slot : schema) {
            const double coordinate = trial.point[slot.index];
            factors[slot.index].values.push_back(
                slot.scale() == Scale::log && !slot.discrete() ? std::log(coordinate) : coordinate);
        }
    }
    return parameter_importance(factors, std::move(values));
}

}  // namespace dsekit

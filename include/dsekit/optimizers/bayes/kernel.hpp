#pragma once

#include <dsekit/optimizers/bayes/encoding.hpp>

#include <deque>

namespace dsekit::detail::bayes {

/// The prior covariance of a metric: a constant, plus a sum of effects of single features, plus a Matern 5/2
/// function of the distance between designs, for what the features do together.
///
/// Its parameters are logarithms: each feature's weight in the squared distance (1 / length scale^2), each
/// feature's variance in the sum, then the weight of the domain's kernel, and the variance of the noise.
class Kernel {
public:
    /// What the covariance of a set of designs was made from. Only lower triangles are set.
    struct Gram {
        MatrixXd covariance;
        MatrixXd slope;  ///< Of the covariance, by the squared distance.
    };

    Kernel(const Encoding& encoding, const Similarity& similarity)
        : features_{encoding.features().begin(), encoding.features().end()},
          count_{std::ssize(features_)},
          domain_kernel_{similarity.kernel},
          expected_(2 * count_ + 2) {
        // Length scales grow as the root of the dimension (Hvarfner, Hellsten and Nardi, 2024).
        const double share = (domain_kernel_ ? 0.25 : 1) / encoding.slots();
        for (Index f = 0; f < count_; ++f) {
            expected_[f] = std::log(3 * share * feature(f).relevance);
            expected_[count_ + f] = std::log(share * feature(f).relevance);
        }
        expected_.tail(2) << 0, std::log(1e-3);
        set(expected_);
    }

    const VectorXd& parameters() const { return parameters_; }
    const VectorXd& expected_parameters() const { return expected_; }

    void set(const VectorXd& parameters) {
        parameters_ = parameters;
        weights_ = parameters.array().min(20).exp();
    }

    /// The floor keeps the covariance positive definite in spite of rounding.
    double noise() const { return 1e-8 + weights_[domain() + 1]; }

    /// Between each of `a`, in rows, and each of `b`.
    MatrixXd between(const Inputs& a, const Inputs& b) const {
        if (count_ > many_features) return between_wide(a, b);
        MatrixXd covariance(a.size(), b.size());
        Column column;
        for (Index j = 0; j < b.size(); ++j) {
            compare(a, 0, b, j, column);
            covariance.col(j) = column.covariance();
        }
        return covariance;
    }

    /// Without noise.
    ArrayXd variances(const Inputs& inputs) const {
        ArrayXd sum = ArrayXd::Zero(inputs.size());
        for (Index f = 0; f < count_; ++f) {
            if (feature(f).ordered) {
                sum += weights_[count_ + f] * inputs.values.col(f).array().square();
            } else {
                sum += weights_[count_ + f];
            }
        }
        return constant + sum + 1;
    }

    /// With noise.
    Gram among(const Inputs& inputs) const {
        const Index size = inputs.size();
        Gram gram{MatrixXd::Zero(size, size), MatrixXd(size, size)};
        Column column;
        for (Index j = 0; j < size; ++j) {
            compare(inputs, j, inputs, j, column);
            gram.covariance.col(j).tail(size - j) = column.covariance();
            gram.slope.col(j).tail(size - j) = column.slope();
            gram.covariance(j, j) += noise();
        }
        return gram;
    }

    /// The gradient, by the parameters, of a function whose derivatives by the lower triangle of the
    /// covariance are `sensitivity`.
    VectorXd gradient(const Inputs& inputs, const Gram& gram, const MatrixXd& sensitivity) const {
        ArrayXd total = ArrayXd::Zero(weights_.size());
        for (Index j = 0; j < inputs.size(); ++j) {
            const Index rows = inputs.size() - j;
            const auto by_sum = sensitivity.col(j).tail(rows).array();
            const ArrayXd by_distance = by_sum * gram.slope.col(j).tail(rows).array();
            for (Index f = 0; f < count_; ++f) {
                const auto values = inputs.values.col(f).tail(rows).array();
                const double value = inputs.values(j, f);
                if (feature(f).ordered) {
                    total[f] += (by_distance * (values - value).square()).sum();
                    total[count_ + f] += value * (by_sum * values).sum();
                } else {
                    total[f] += (by_distance * (values - value).abs().min(1)).sum();
                    total[count_ + f] += (by_sum * (1 - (values - value).abs().min(1))).sum();
                }
            }
            if (domain_kernel_)
                total[domain()] += (by_distance * domain_distances(inputs, j, inputs, j)).sum();
            total[domain() + 1] += sensitivity(j, j);
        }
        return total * weights_;
    }

    /// Minus the log density of the parameters, up to a constant. Adds its gradient to `gradient`.
    double surprise(VectorXd& gradient) const {
        // Normal. The weights of a group share a common factor, so that what most features show about the
        // metric carries over to the others.
        const auto group = [&](Index first, Index size, double own, double common) {
            const ArrayXd offset = (parameters_ - expected_).segment(first, size);
            const double shared =
                offset.sum() * common * common / (own * own + static_cast<double>(size) * common * common);
            const ArrayXd pull = (offset - shared) / (own * own);
            gradient.segment(first, size).array() += pull;
            return (offset * pull).sum() / 2;
        };
        return group(0, count_, 1, 1) + group(count_, count_, 1, 1.5) + group(domain(), 1, 1.5, 0) +
               group(domain() + 1, 1, 3, 0);
    }

private:
    static constexpr double constant = 1;
    static constexpr Index many_features = 128;

    /// One design against several.
    struct Column {
        ArrayXd
            distance;  ///< Squared until finish(); then times the root of 5, as the Matern function has it.
        ArrayXd decay;
        ArrayXd sum;

        ArrayXd covariance() const { return constant + sum + (1 + distance + distance.square() / 3) * decay; }
        ArrayXd slope() const { return -5.0 / 6 * (1 + distance) * decay; }
    };

    const Feature& feature(Index f) const { return features_[static_cast<std::size_t>(f)]; }
    /// The index of the weight of the domain's kernel. The noise follows it.
    Index domain() const { return 2 * count_; }

    /// Compares the designs of `a`, from `first` on, with design `j` of `b`.
    void compare(const Inputs& a, Index first, const Inputs& b, Index j, Column& column) const {
        const Index rows = a.size() - first;
        column.distance.setZero(rows);
        column.sum.setZero(rows);
        for (Index f = 0; f < count_; ++f) add_feature(f, a, b.values(j, f), 1, column);
        finish(a, first, b, j, column);
    }

    /// Adds `sign` times the part of one feature, for the last designs of `a` against `value`.
    void add_feature(Index f, const Inputs& a, double value, double sign, Column& column) const {
        const auto values = a.values.col(f).tail(column.sum.size()).array();
        if (feature(f).ordered) {
            column.distance += sign * weights_[f] * (values - value).square();
            column.sum += sign * weights_[count_ + f] * value * values;
        } else {
            column.distance += sign * weights_[f] * (values - value).abs().min(1);
            column.sum += sign * weights_[count_ + f] * (1 - (values - value).abs().min(1));
        }
    }

    /// Turns the sum of the features' squared distances into the distance.
    void finish(const Inputs& a, Index first, const Inputs& b, Index j, Column& column) const {
        if (domain_kernel_) column.distance += weights_[domain()] * domain_distances(a, first, b, j);
        column.distance = (5 * column.distance.max(0)).sqrt();
        column.decay = (-column.distance).exp();
    }

    /// Most candidates of a search are a few changes from one another. So each starts, where it can, from the
    /// sums of a recent one that was worked out in full, and redoes only the features in which they differ.
    MatrixXd between_wide(const Inputs& a, const Inputs& b) const {
        const MatrixXd designs = a.values.transpose();
        const auto is_close = [&](Index i, Index other) {
            Index differences = 0;
            for (Index f = 0; f < count_ && differences < count_ / 8; ++f)
                differences += designs(f, i) == designs(f, other) ? 0 : 1;
            return differences < count_ / 8;
        };
        std::deque<std::pair<Index, Column>> bases;
        MatrixXd covariance(a.size(), b.size());
        for (Index i = 0; i < a.size(); ++i) {
            const auto base =
                std::ranges::find_if(bases, [&](const auto& c) { return is_close(i, c.first); });
            const bool afresh = base == bases.end();
            Column column =
                afresh ? Column{ArrayXd::Zero(b.size()), {}, ArrayXd::Zero(b.size())} : base->second;
            for (Index f = 0; f < count_; ++f) {
                if (!afresh && designs(f, i) == designs(f, base->first)) continue;
                if (!afresh) add_feature(f, b, designs(f, base->first), -1, column);
                add_feature(f, b, designs(f, i), 1, column);
            }
            if (afresh) bases.emplace_front(i, column);
            if (bases.size() > 8) bases.pop_back();
            finish(b, 0, a, i, column);
            covariance.row(i) = column.covariance();
        }
        return covariance;
    }

    /// 1 - k is a squared distance for any positive definite k, so the Matern function of it is one too.
    ArrayXd domain_distances(const Inputs& a, Index first, const Inputs& b, Index j) const {
        ArrayXd distances(a.size() - first);
        const Point& other = *b.points[static_cast<std::size_t>(j)];
        for (Index i = 0; i < distances.size(); ++i) {
            const double alike = domain_kernel_(*a.points[static_cast<std::size_t>(first + i)], other);
            if (!(std::abs(alike) <= 1 + 1e-6))
                throw InputError{"bayes: the space's kernel must be from -1 to 1, not ", alike};
            distances[i] = std::max(1 - alike, 0.0);
        }
        return distances;
    }

    std::vector<Feature> features_;
    Index count_;
    std::function<double(const Point&, const Point&)> domain_kernel_;
    VectorXd expected_;
    VectorXd parameters_;
    ArrayXd weights_;
};

}  // namespace dsekit::detail::bayes

#pragma once

#include <dsekit/optimizers/bayes/acquisition.hpp>

#include <map>
#include <numeric>

namespace dsekit::detail::bayes {

/// Finds the design of most worth in a space whose designs are listed, by scoring them.
class ListedSearch {
public:
    /// In a longer list it scores this many: those nearest to a leader, and random ones.
    static constexpr std::size_t most_scored = 8192;

    ListedSearch(std::vector<Point> designs, const Encoding& encoding)
        : designs_{std::make_shared<const std::vector<Point>>(std::move(designs))}, open_(designs_->size()) {
        std::iota(open_.begin(), open_.end(), 0);
        if (!is_long()) inputs_ = encoding(points_of(open_));
    }

    /// Nothing if every design is taken.
    std::optional<Point> best(Context& context, Acquisition& acquisition, const Trials& leaders) {
        const auto rows = is_long() ? sample(context, leaders) : untried(context);
        const Point* best = nullptr;
        double most = -HUGE_VAL;
        for (std::size_t first = 0; first < rows.size(); first += block) {
            const auto some = std::span{rows}.subspan(first, std::min(block, rows.size() - first));
            const Inputs inputs = is_long() ? acquisition.encoding()(points_of(some)) : select(some);
            const ArrayXd worth = acquisition(inputs);
            for (Index i = 0; const Point* point : inputs.points) {
                if (const double value = worth[i++]; value > most && !context.taken(*point)) {
                    best = point;
                    most = value;
                }
            }
        }
        return best ? std::optional{*best} : std::nullopt;
    }

private:
    /// So many designs at a time keep the covariances in the cache.
    static constexpr std::size_t block = 128;

    bool is_long() const { return designs_->size() > most_scored; }
    const Point& design(std::size_t row) const { return (*designs_)[row]; }

    /// In random order, so that the order of a table's rows breaks no ties.
    std::vector<std::size_t> untried(Context& context) {
        if (context.trials().size() >= swept_at_ + 16) {
            std::erase_if(open_, [&](std::size_t row) { return context.find(design(row)) != nullptr; });
            swept_at_ = context.trials().size();
        }
        context.rng().shuffle(open_);
        return open_;
    }

    /// The list is read through only once for each leader.
    std::vector<std::size_t> sample(Context& context, const Trials& leaders) {
        std::erase_if(neighbours_, [&](const auto& known) {
            return std::ranges::find(leaders, known.first, &Trial::id) == leaders.end();
        });
        const Trial& leader = *context.rng().pick(leaders);
        std::vector<std::size_t>& near = neighbours_[leader.id];
        if (near.empty()) {
            std::vector<std::size_t> all = open_;
            keep_nearest(all, most_scored / 2, context.schema(), leader.point,
                         [&](std::size_t row) -> const Point& { return design(row); });
            near = std::move(all);
        }
        std::vector<std::size_t> rows = near;
        while (rows.size() < most_scored) rows.push_back(context.rng().pick(open_));
        context.rng().shuffle(rows);
        return rows;
    }

    std::vector<const Point*> points_of(std::span<const std::size_t> rows) const {
        std::vector<const Point*> points(rows.size());
        std::ranges::transform(rows, points.begin(), [&](std::size_t row) { return &design(row); });
        return points;
    }

    Inputs select(std::span<const std::size_t> rows) const {
        Inputs chosen{{}, MatrixXd(std::ssize(rows), inputs_.values.cols())};
        for (const std::size_t row : rows) {
            chosen.values.row(std::ssize(chosen.points)) = inputs_.values.row(static_cast<Index>(row));
            chosen.points.push_back(inputs_.points[row]);
        }
        return chosen;
    }

    std::shared_ptr<const std::vector<Point>> designs_;  ///< Shared, so that a copy's inputs stay valid.
    Inputs inputs_;                                      ///< Of every design, unless the list is long.
    std::vector<std::size_t> open_;                      ///< The rows that had no trial when last swept.
    std::size_t swept_at_ = 0;
    std::map<std::size_t, std::vector<std::size_t>> neighbours_;  ///< The rows nearest to each leader.
};

}  // namespace dsekit::detail::bayes

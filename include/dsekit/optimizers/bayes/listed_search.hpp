#pragma once

#include <dsekit/optimizers/bayes/acquisition.hpp>

#include <numeric>

namespace dsekit::detail::bayes {

/// Finds the design of most worth in a space whose designs are listed, by scoring them.
class ListedSearch {
public:
    /// In a longer list it scores this many: those nearest to a leader, and random ones.
    static constexpr std::size_t most_scored = 8192;

    ListedSearch(std::vector<Point> designs, const Encoding& encoding)
        : designs_{std::make_shared<const std::vector<Point>>(std::move(designs))}, open_(designs_->size()) {
        std::vector<const Point*> points(designs_->size());
        std::ranges::transform(*designs_, points.begin(), [](const Point& point) { return &point; });
        inputs_ = encoding(std::move(points));
        std::iota(open_.begin(), open_.end(), 0);
    }

    /// Nothing if every design is taken.
    std::optional<Point> best(Context& context, Acquisition& acquisition, const Trials& leaders) {
        const auto rows = shortlist(context, leaders);
        const Point* best = nullptr;
        double most = -HUGE_VAL;
        for (std::size_t first = 0; first < rows.size(); first += block) {
            const Inputs inputs =
                select(std::span{rows}.subspan(first, std::min(block, rows.size() - first)));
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

    /// In random order, so that the order of a table's rows breaks no ties.
    std::vector<std::size_t> shortlist(Context& context, const Trials& leaders) {
        const auto design = [&](std::size_t row) -> const Point& { return (*designs_)[row]; };
        if (context.trials().size() >= swept_at_ + 16) {
            std::erase_if(open_, [&](std::size_t row) { return context.find(design(row)) != nullptr; });
            swept_at_ = context.trials().size();
        }
        context.rng().shuffle(open_);
        if (open_.size() <= most_scored) return open_;
        const auto split = open_.begin() + most_scored / 2;
        std::vector<std::size_t> rows{split, open_.end()};
        keep_nearest(rows, most_scored / 2, context.schema(), context.rng().pick(leaders)->point, design);
        rows.insert(rows.end(), open_.begin(), split);
        return rows;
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
    Inputs inputs_;
    std::vector<std::size_t> open_;  ///< The rows that had no trial when last swept.
    std::size_t swept_at_ = 0;
};

}  // namespace dsekit::detail::bayes

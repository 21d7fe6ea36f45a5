#pragma once

#include <dsekit/optimizers/bayes/normal.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace dsekit::detail::bayes {

using Costs = std::vector<double>;

/// The hypervolume that a design with independent normal costs is expected to add to a front (Emmerich,
/// Giannakoglou and Naujoks, 2006). With one objective that is the expected improvement.
///
/// The region that the front leaves open is cut into boxes, over each of which the expectation is a product.
/// It is exact up to `most_boxes`; beyond, a weighted sample of the boxes keeps it unbiased and as cheap.
class ExpectedImprovement {
public:
    static constexpr std::size_t most_boxes = 512;

    /// `front` may hold dominated points. Only costs between `least`, which may be minus infinity, and
    /// `reference` count.
    ExpectedImprovement(std::vector<Costs> front, const Costs& least, const Costs& reference, Rng& rng)
        : edges_(reference.size()) {
        std::ranges::sort(front);  // which keeps the boxes few
        std::vector<Box> boxes{{least, reference}};
        Costs floor = reference;
        for (const Costs& point : front) {
            for (std::size_t k = 0; k < point.size(); ++k)
                floor[k] = std::min(floor[k], point[k] - (reference[k] - point[k]) / 10);
        }
        for (const Costs& point : front) {
            cut(boxes, point);
            if (boxes.size() > 4 * most_boxes) thin(boxes, 2 * most_boxes, floor, rng);
        }
        // If the front reaches `least`, only going beyond it is a gain.
        if (boxes.empty()) boxes.push_back({Costs(least.size(), -HUGE_VAL), least});
        if (boxes.size() > most_boxes) thin(boxes, most_boxes, floor, rng);
        index(boxes);
    }

    /// Its logarithm, which is finite however unlikely a gain is.
    double log_of(std::span<const double> mean, std::span<const double> deviation) {
        auto gain = gains_.begin();
        for (std::size_t k = 0; k < edges_.size(); ++k) {
            for (const double edge : edges_[k])
                *gain++ = deviation[k] * improvement((edge - mean[k]) / deviation[k]);
        }
        double sum = 0;
        auto side = sides_.begin();
        for (double product : weights_) {
            for (std::size_t k = 0; k < edges_.size(); ++k, ++side)
                product *= gains_[side->high] - gains_[side->low];
            sum += product;
        }
        return sum > 1e-130 ? std::log(sum) : log_of_likeliest_box(mean, deviation);
    }

private:
    struct Box {
        Costs low;
        Costs high;
        double weight = 1;
        double priority = 0;
    };

    /// A box in one objective, as indices into gains_.
    struct Side {
        std::uint32_t low;
        std::uint32_t high;
    };

    /// Takes what `point` dominates out of the boxes.
    static void cut(std::vector<Box>& boxes, const Costs& point) {
        const auto hit = std::ranges::partition(
            boxes, [&](const Box& box) { return !std::ranges::equal(point, box.high, std::less{}); });
        std::vector<Box> struck(hit.size());
        std::ranges::move(hit, struck.begin());
        boxes.erase(hit.begin(), hit.end());
        for (Box& rest : struck) {
            for (std::size_t k = 0; k < point.size(); ++k) {
                if (point[k] <= rest.low[k]) continue;
                boxes.emplace_back(rest).high[k] = point[k];
                rest.low[k] = point[k];
            }
        }
    }

    /// Priority sampling (Duffield, Lund and Thorup, 2007), by the volume above `floor`.
    static void thin(std::vector<Box>& boxes, std::size_t count, const Costs& floor, Rng& rng) {
        const auto volume = [&](const Box& box) {
            double product = 1;
            for (std::size_t k = 0; k < floor.size(); ++k)
                product *= box.high[k] - std::max(box.low[k], floor[k]);
            return std::max(product, 1e-200);
        };
        for (Box& box : boxes) box.priority = box.weight * volume(box) / (1 - rng.uniform());
        std::ranges::sort(boxes, std::greater{}, &Box::priority);
        const double threshold = boxes[count].priority;
        boxes.resize(count);
        for (Box& box : boxes) box.weight = std::max(box.weight, threshold / volume(box));
    }

    /// Boxes share most of their edges, and each needs only one evaluation of the normal distribution.
    void index(const std::vector<Box>& boxes) {
        sides_.resize(boxes.size() * edges_.size());
        for (std::size_t k = 0; k < edges_.size(); ++k) {
            Costs& edges = edges_[k];
            for (const Box& box : boxes) edges.insert(edges.end(), {box.low[k], box.high[k]});
            std::ranges::sort(edges);
            edges.erase(std::ranges::unique(edges).begin(), edges.end());
            const auto place = [&](double edge) {
                return static_cast<std::uint32_t>(std::ranges::lower_bound(edges, edge) - edges.begin() +
                                                  std::ssize(gains_));
            };
            for (std::size_t b = 0; b < boxes.size(); ++b)
                sides_[b * edges_.size() + k] = {place(boxes[b].low[k]), place(boxes[b].high[k])};
            gains_.resize(gains_.size() + edges.size());
        }
        for (const Box& box : boxes) weights_.push_back(box.weight);
    }

    /// So far out in the tails, one corner of one box gives nearly all of the sum.
    double log_of_likeliest_box(std::span<const double> mean, std::span<const double> deviation) {
        auto gain = gains_.begin();
        for (std::size_t k = 0; k < edges_.size(); ++k) {
            for (const double edge : edges_[k])
                *gain++ = std::log(deviation[k]) + log_improvement((edge - mean[k]) / deviation[k]);
        }
        double best = -HUGE_VAL;
        for (auto side = sides_.begin(); side != sides_.end();) {
            double sum = 0;
            for (std::size_t k = 0; k < edges_.size(); ++k, ++side) sum += gains_[side->high];
            best = std::max(best, sum);
        }
        return best;
    }

    std::vector<Costs> edges_;  ///< By objective, in order.
    std::vector<Side> sides_;   ///< By box, then objective.
    std::vector<double> weights_;
    std::vector<double> gains_;  ///< Scratch: the expected improvement on each edge.
};

}  // namespace dsekit::detail::bayes

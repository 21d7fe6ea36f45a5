#include <dsekit/io/json_view.hpp>
#include <dsekit/pareto/archive.hpp>
#include <dsekit/pareto/crowding.hpp>
#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/pareto/igd.hpp>
#include <dsekit/pareto/ranks.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"

namespace pareto_test {
namespace {

using namespace dsekit;
using Indices = std::vector<std::size_t>;
using Values = std::vector<double>;

constexpr double infinity = std::numeric_limits<double>::infinity();

/// Whole costs, which tie often if `levels` is small, at most `depth` behind a plane on which none dominates.
CostMatrix near_a_plane(Rng& rng, std::size_t count, std::size_t objectives, std::size_t levels,
                        std::size_t depth) {
    CostMatrix points{objectives};
    for (std::size_t row = 0; row < count; ++row) {
        Values costs(objectives, static_cast<double>(rng.below(depth)));
        for (std::size_t k = 1; k < objectives; ++k) {
            costs[k] = static_cast<double>(rng.below(levels));
            costs[0] -= costs[k];
        }
        points.push_back(costs);
    }
    return points;
}

Indices lexicographic_order(const CostMatrix& points) {
    Indices order(points.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, {}, [&](std::size_t row) {
        return std::pair{Values(points[row].begin(), points[row].end()), row};
    });
    return order;
}

Indices ranks_by_definition(const CostMatrix& points) {
    Indices ranks(points.size());
    for (const std::size_t row : lexicographic_order(points)) {
        for (std::size_t other = 0; other < points.size(); ++other) {
            if (dominates(points[other], points[row])) ranks[row] = std::max(ranks[row], ranks[other] + 1);
        }
    }
    return ranks;
}

/// Counts the dominated unit cells, for costs that are whole and at least 0 in all objectives but the first.
double volume_by_counting(const CostMatrix& points, const Values& reference) {
    Values cell(reference.size(), 0);
    for (double volume = 0;;) {
        cell[0] = reference[0];
        for (std::size_t row = 0; row < points.size(); ++row) {
            if (weakly_dominates(points[row], cell)) cell[0] = points[row][0];
        }
        volume += reference[0] - cell[0];
        std::size_t k = 1;
        while (k < cell.size() && ++cell[k] == reference[k]) cell[k++] = 0;
        if (k == cell.size()) return volume;
    }
}

Values numbers(const JsonView& list) {
    Values values;
    for (const JsonView& item : list.items()) values.push_back(item.number());
    return values;
}

TEST_CASE("a point dominates another if it is no worse, and better somewhere") {
    CHECK(dominates(Values{1, 2}, Values{1, 3}));
    CHECK_FALSE(dominates(Values{1, 2}, Values{1, 2}));
    CHECK_FALSE(dominates(Values{1, 3}, Values{2, 2}));
}

TEST_CASE("ranks and the archive follow the definition of dominance") {
    Rng rng{1};
    for (std::size_t objectives = 1; objectives <= 6; ++objectives) {
        for (const std::size_t levels : {3, 12, 100'000}) {
            for (const std::size_t depth : {std::size_t{1}, levels / 50 + 2, levels * 8}) {
                CAPTURE(concat(objectives, " objectives, ", levels, " levels, depth ", depth));
                const CostMatrix points = near_a_plane(rng, 700, objectives, levels, depth);
                const Indices ranks = ranks_by_definition(points);
                CHECK(pareto_ranks(points) == ranks);

                Indices front;
                CostMatrix front_costs{objectives};
                for (const std::size_t row : lexicographic_order(points)) {
                    if (ranks[row] > 0 ||
                        (!front.empty() && weakly_dominates(points[front.back()], points[row])))
                        continue;
                    front.push_back(row);
                    front_costs.push_back(points[row]);
                }
                Archive archive;
                for (std::size_t row = 0; row < points.size(); ++row) archive.insert(row, points[row]);
                CHECK(archive.size() == front.size());
                CHECK(archive.ids() == front);
                CHECK(archive.costs() == front_costs);
            }
        }
    }
}

TEST_CASE("one point can displace a long stretch of the archive") {
    for (const std::size_t objectives : {2, 3}) {
        Archive archive;
        const auto insert = [&](std::size_t id, double x, double y) {
            return archive.insert(id, std::span<const double>{std::array{x, y, 0.0}}.first(objectives));
        };
        for (int i = 0; i < 5000; ++i) insert(i, i, -i);
        CHECK(insert(5000, 2, -4997));
        CHECK_FALSE(insert(5001, 2, -4997));
        CHECK_FALSE(insert(5002, 3000, -3000));
        CHECK(archive.ids() == Indices{0, 1, 5000, 4998, 4999});
    }
}

TEST_CASE("infinite costs and both zeros are ordered like any others") {
    const CostMatrix points{{infinity, infinity}, {0.0, 1}, {-0.0, 1}, {-infinity, infinity}, {0.0, 2}};
    CHECK(pareto_ranks(points) == Indices{2, 0, 0, 0, 1});
    CHECK(pareto_ranks(CostMatrix{3}).empty());
    CHECK(hypervolume(CostMatrix{{0, 0}, {infinity, -1}}, Values{2, 3}) == 6);
}

TEST_CASE("hypervolume equals a count of dominated cells") {
    Rng rng{2};
    const Indices levels_for{1, 2000, 150, 16, 7, 5, 4};
    for (std::size_t objectives = 1; objectives <= levels_for.size(); ++objectives) {
        const std::size_t levels = levels_for[objectives - 1];
        for (const std::size_t count : {1, 2, 9, 60, 400}) {
            for (const std::size_t depth : {1, 3, 40}) {
                CAPTURE(concat(count, " points, ", objectives, " objectives, depth ", depth));
                const CostMatrix points = near_a_plane(rng, count, objectives, levels, depth);
                const Values reference(objectives, static_cast<double>(std::max<std::size_t>(levels - 1, 1)));
                CHECK(hypervolume(points, reference) == volume_by_counting(points, reference));
            }
        }
    }
}

TEST_CASE("ranks and hypervolume match the values on which moocore, pagmo, pymoo and Optuna agree") {
    const auto path = helpers::shared_file("reference/hypervolume-values.json");
    if (!path) return;
    const json::value document = read_json(*path);
    for (const JsonView& sample : JsonView{document}["cases"].items()) {
        CAPTURE(sample["name"].text());
        CostMatrix points{sample["objectives"].integer<std::size_t>()};
        for (const JsonView& point : sample["points"].items()) points.push_back(numbers(point));
        const double expected = sample["hypervolume"].number();
        CHECK(std::abs(hypervolume(points, numbers(sample["reference"])) - expected) <= 1e-10 * expected);
        const Indices ranks = pareto_ranks(points);
        CHECK(Values(ranks.begin(), ranks.end()) == numbers(sample["ranks"]));
    }
}

TEST_CASE("crowding distance is the gap between neighbours, as a share of the extent") {
    const CostMatrix points{{9, 9, 9}, {0, 80, 5}, {1, 40, 5}, {4, 0, 5}, {3, 20, 5}};
    CHECK(crowding_distances(points, Indices{4, 1, 2, 3}) == Values{1.25, infinity, 1.5, infinity});
    CHECK(crowding_distances(points, Indices{0}) == Values{infinity});
}

TEST_CASE("IGD+ counts only the objectives in which a point falls short") {
    const CostMatrix front{{0, 10}, {10, 0}};
    CHECK(igd_plus(front, front) == 0);
    CHECK(igd_plus(CostMatrix{{3, 14}, {11, -5}}, front) == (5.0 + 1.0) / 2);
    CHECK(igd_plus(CostMatrix{2}, front) == infinity);
}

TEST_CASE("costs that cannot be compared are refused") {
    const CostMatrix points{{1, 2}};
    CHECK_REFUSED((CostMatrix{{1, std::nan("")}}), "objective 2 of a point is NaN");
    CHECK_REFUSED((CostMatrix{{1, 2}, {3}}), "expected 2 costs for a point, found 1");
    CHECK_REFUSED(Archive{}.insert(0, Values{std::nan("")}), "NaN");
    CHECK_REFUSED(hypervolume(points, Values{3}), "has 1 values, but there are 2 objectives");
    CHECK_REFUSED(hypervolume(points, Values{3, std::nan("")}), "must be finite");
    CHECK_REFUSED(hypervolume(CostMatrix{{-infinity, 0}}, Values{1, 1}), "unbounded");
    CHECK_REFUSED(igd_plus(points, CostMatrix{2}), "at least one point");
    CHECK_REFUSED(igd_plus(points, CostMatrix{{1, 2, 3}}), "has 3 objectives");
}

}  // namespace
}  // namespace pareto_test

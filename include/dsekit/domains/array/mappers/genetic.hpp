#pragma once

// Compass's genetic search for a mapping, with the operators and rates that Beacon uses.

#include <dsekit/domains/array/model/simulator.hpp>
#include <dsekit/support/rng.hpp>

#include <algorithm>
#include <array>
#include <vector>

namespace dsekit::chiplet_array {

namespace detail {

class Breeder {
public:
    Breeder(std::size_t chiplets, std::uint64_t seed) : chiplets_{chiplets}, rng_{seed} {}

    void randomize(Mapping& mapping) {
        for (std::uint8_t& cut : mapping.cuts) cut = rng_.chance(0.5) ? 1 : 0;
        redraw(mapping.chiplets);
    }

    /// The best of five, drawn with replacement.
    std::size_t select(std::span<const double> scores) {
        std::size_t best = rng_.below(scores.size());
        for (int i = 1; i < 5; ++i) {
            if (const std::size_t rival = rng_.below(scores.size()); scores[rival] < scores[best])
                best = rival;
        }
        return best;
    }

    void cross(const Mapping& first, const Mapping& second, Mapping& child) {
        child = first;
        for (std::size_t i = 0; i < child.cuts.size(); ++i) {
            if (first.cuts[i] != second.cuts[i] && rng_.chance(0.5)) child.cuts[i] = second.cuts[i];
        }
        first.each_segment([&](std::size_t begin, std::size_t end) {
            if (rng_.chance(0.5)) return;
            for (std::size_t row = 0; row < child.chiplets.size(); row += child.layers())
                std::copy(&second.chiplets[row + begin], &second.chiplets[row + end - 1] + 1,
                          &child.chiplets[row + begin]);
        });
    }

    void mutate_cuts(std::span<std::uint8_t> cuts) {
        for (std::uint8_t& cut : cuts) cut ^= rng_.chance(0.05) ? 1U : 0U;
        for (std::size_t i = 0; i < cuts.size(); ++i) {
            if (cuts[i] == 0 || !rng_.chance(0.1)) continue;
            const std::size_t target = rng_.chance(0.5) ? i - 1 : i + 1;  // wraps below 0
            if (target < cuts.size() && cuts[target] == 0) std::swap(cuts[i], cuts[target]);
        }
    }

    /// `phase` is 0, 1 or 2: the coarse operators fade as the search goes on.
    void mutate_table(Mapping& mapping, std::size_t phase) {
        segments_.clear();
        mapping.each_segment(
            [&](std::size_t first, std::size_t end) { segments_.push_back({first, end - first}); });
        const auto tried = [&](std::array<double, 3> chances) { return rng_.chance(chances.at(phase)); };
        const auto any_row = [&] { return mapping.row(rng_.below(mapping.micro_batches())); };
        const auto any_part = [&] {
            const Segment segment = rng_.pick(segments_);
            return any_row().subspan(segment.first, segment.size);
        };
        const auto swap_rows = [&](std::size_t first, std::size_t size) {
            const auto one = any_row().subspan(first, size);
            std::ranges::swap_ranges(one, any_row().subspan(first, size));
        };
        if (tried({0.1, 0.1, 0.1})) redraw({&rng_.pick(mapping.chiplets), 1});
        if (tried({0.05, 0.05, 0.1})) {
            const std::size_t layer = rng_.below(mapping.layers() - 1);
            std::ranges::reverse(any_row().subspan(layer, 2));
        }
        if (tried({0.05, 0.05, 0.1})) swap_rows(rng_.below(mapping.layers()), 1);
        if (tried({0.1, 0.1, 0.03})) {
            auto part = any_part();
            rng_.shuffle(part);
        }
        if (tried({0.2, 0.1, 0.03})) redraw(any_part());
        if (tried({0.2, 0.1, 0.02})) swap_segments(mapping);
        if (tried({0.2, 0.1, 0.02})) swap_rows(0, mapping.layers());
    }

private:
    struct Segment {
        std::size_t first;
        std::size_t size;
    };

    void redraw(std::span<std::uint8_t> cells) {
        for (std::uint8_t& cell : cells) cell = static_cast<std::uint8_t>(rng_.below(chiplets_));
    }

    void swap_segments(Mapping& mapping) {
        const Segment one = rng_.pick(segments_);
        const Segment another = rng_.pick(segments_);
        for (std::size_t micro_batch = 0; micro_batch < mapping.micro_batches(); ++micro_batch) {
            const auto row = mapping.row(micro_batch);
            std::ranges::swap_ranges(row.subspan(one.first, one.size),
                                     row.subspan(another.first, another.size));
        }
    }

    std::size_t chiplets_;
    Rng rng_;
    std::vector<Segment> segments_;
};

}  // namespace detail

/// The best of 120 mappings x 100 generations.
inline Mapping genetic_mapping(Simulator& simulator, std::uint64_t seed = 0) {
    constexpr std::size_t size = 120;
    constexpr std::size_t generations = 100;
    detail::Breeder breeder{simulator.machine().chiplets(), seed};
    std::vector<Mapping> parents(size, pipeline_mapping(simulator.machine()));
    parents[1] = layerwise_mapping(simulator.machine());
    std::vector<double> scores;
    for (Mapping& mapping : parents) {
        if (scores.size() >= 2) breeder.randomize(mapping);
        scores.push_back(simulator.run(mapping).product());
    }
    const auto best = [&] {
        return static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
    };

    std::vector<Mapping> children = parents;
    std::vector<double> child_scores(size);
    for (std::size_t generation = 1; generation < generations; ++generation) {
        children[0] = parents[best()];
        child_scores[0] = scores[best()];
        for (std::size_t i = 1; i < size; ++i) {
            const Mapping& first = parents[breeder.select(scores)];
            breeder.cross(first, parents[breeder.select(scores)], children[i]);
            breeder.mutate_cuts(children[i].cuts);
            breeder.mutate_table(children[i], (generation >= 30 ? 1U : 0U) + (generation >= 70 ? 1U : 0U));
            child_scores[i] = simulator.run(children[i]).product();
        }
        std::swap(parents, children);
        std::swap(scores, child_scores);
    }
    return parents[best()];
}

}  // namespace dsekit::chiplet_array

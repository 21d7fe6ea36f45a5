#pragma once

// Which arrays are alike, for surrogate models.

#include <dsekit/domains/array/design.hpp>

#include <array>
#include <cmath>
#include <vector>

namespace dsekit::chiplet_array {

namespace detail {

inline double doublings(int value) { return std::countr_zero(static_cast<unsigned>(value)); }

/// Whether it is OS, and its MACs and buffer in doublings.
inline std::array<double, 3> traits_of(const Chiplet& chiplet) {
    return {chiplet.dataflow == Dataflow::output_stationary ? 1.0 : 0.0, doublings(chiplet.macs_k),
            doublings(chiplet.glb_mib)};
}

struct TraitRange {
    double mean = 0;
    double least = HUGE_VAL;
    double most = 0;
};

inline std::array<TraitRange, 3> trait_ranges(const Design& design) {
    std::array<TraitRange, 3> ranges{};
    for (const Chiplet& chiplet : design.chiplets) {
        for (std::size_t i = 0; const double value : traits_of(chiplet)) {
            auto& [mean, least, most] = ranges[i++];
            mean += value / static_cast<double>(design.chiplets.size());
            least = std::min(least, value);
            most = std::max(most, value);
        }
    }
    return ranges;
}

inline std::array<double, 5> system_of(const Design& design) {
    return {doublings(static_cast<int>(design.chiplets.size())), doublings(design.dram_gbps),
            doublings(design.nop_gbps), doublings(design.tp), doublings(design.micro_batch)};
}

/// The package as a 4 x 4 picture, whatever its number of chiplets: the mean traits of each patch.
using Picture = std::array<std::array<std::array<double, 3>, 4>, 4>;

inline void paint(const Design& design, double sign, Picture& picture) {
    const Lattice grid = design.grid();
    // Every patch gets equally many samples, and so does every chiplet.
    const auto rows = static_cast<std::size_t>(grid.rows);
    const auto columns = static_cast<std::size_t>(grid.columns);
    const int row_bits = std::max(2, std::countr_zero(rows));
    const int column_bits = std::max(2, std::countr_zero(columns));
    const double weight = sign * 16 / (1 << (row_bits + column_bits));
    for (std::size_t y = 0; y >> row_bits == 0; ++y) {
        for (std::size_t x = 0; x >> column_bits == 0; ++x) {
            const auto traits =
                traits_of(design.chiplets[(y * rows >> row_bits) * columns + (x * columns >> column_bits)]);
            auto& patch = picture[y >> (row_bits - 2)][x >> (column_bits - 2)];
            for (std::size_t i = 0; i < traits.size(); ++i) patch[i] += weight * traits[i];
        }
    }
}

/// The mean square of each trait over all windows of 2 x 2 patches and over the patches themselves. The
/// windows count for more, and in them a chiplet that has moved next door cancels out.
inline std::array<double, 3> blurred_squares(const Picture& picture) {
    std::array<double, 3> sums{};
    for (std::size_t y = 0; y < 4; ++y) {
        for (std::size_t x = 0; x < 4; ++x) {
            for (std::size_t i = 0; i < sums.size(); ++i) {
                const double here = picture[y][x][i];
                sums[i] += 0.2 * here * here / 16;
                if (x == 3 || y == 3) continue;
                const double window =
                    (here + picture[y + 1][x][i] + picture[y][x + 1][i] + picture[y + 1][x + 1][i]) / 4;
                sums[i] += 0.8 * window * window / 9;
            }
        }
    }
    return sums;
}

}  // namespace detail

/// A Gaussian kernel on the system's variables and on blurred pictures of the two packages. Arrays are alike
/// if they have like chiplets in nearby places, even where their numbers of chiplets differ.
inline double layout_kernel(const Design& a, const Design& b) {
    constexpr double doublings_scale = 3;
    constexpr double dataflow_scale = 1.5;
    detail::Picture difference{};
    detail::paint(a, 1, difference);
    detail::paint(b, -1, difference);
    auto [dataflow, macs, buffers] = detail::blurred_squares(difference);
    double squares = macs + buffers;
    const auto first = detail::system_of(a);
    const auto second = detail::system_of(b);
    for (std::size_t i = 0; i < first.size(); ++i) squares += (first[i] - second[i]) * (first[i] - second[i]);
    return std::exp(
        -(squares / (doublings_scale * doublings_scale) + dataflow / (dataflow_scale * dataflow_scale)) / 2);
}

/// The system's variables; the mean, least and greatest of each trait of the chiplets; and the TOPS, with
/// their distance from the target.
inline std::vector<double> summary_features(const Design& design, double target_tops) {
    const auto system = detail::system_of(design);
    std::vector<double> features(system.begin(), system.end());
    for (const auto& [mean, least, most] : detail::trait_ranges(design))
        features.insert(features.end(), {mean, least, most});
    features.insert(features.end(),
                    {std::log2(design.tops()), std::log2(tops_penalty(design.tops(), target_tops))});
    return features;
}

}  // namespace dsekit::chiplet_array

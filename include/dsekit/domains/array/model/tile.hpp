#pragma once

// The cycles and energy of one matrix tile on one chiplet. Compass asks ZigZag (KU Leuven) to search for a
// nest of up to four loops; this builds the nest that it usually finds, and prices that.

#include <dsekit/domains/array/design.hpp>
#include <dsekit/support/arithmetic.hpp>

#include <boost/container/static_vector.hpp>

#include <algorithm>
#include <array>
#include <cstdint>

namespace dsekit::chiplet_array {

/// An m x k matrix times a k x n one.
struct Tile {
    std::int64_t m;
    std::int64_t k;
    std::int64_t n;

    std::int64_t bytes() const { return m * k + k * n + m * n; }
};

struct TileCost {
    std::int64_t cycles;
    double energy_pj;
};

namespace detail {

class TilePricer {
public:
    TilePricer(const Chiplet& chiplet, const Tile& tile)
        : weights_stay_{chiplet.dataflow == Dataflow::weight_stationary}, size_{tile.m, tile.k, tile.n} {
        // Rows and columns of PEs, and of MACs in a PE, from 4 K MACs up.
        constexpr std::array<std::array<std::int64_t, 4>, 8> shapes{{{8, 8, 8, 8},
                                                                     {8, 8, 8, 16},
                                                                     {8, 8, 16, 16},
                                                                     {8, 16, 16, 16},
                                                                     {16, 16, 16, 16},
                                                                     {16, 16, 16, 32},
                                                                     {16, 16, 32, 32},
                                                                     {16, 32, 32, 32}}};
        const auto [pe_rows, pe_columns, mac_rows, mac_columns] =
            shapes.at(static_cast<std::size_t>(ladders::macs_k.level_of(chiplet.macs_k)));
        const Axis along_rows = weights_stay_ ? k : m;
        pes_ = pe_rows * pe_columns;
        macs_in_pe_ = mac_rows * mac_columns;
        pe_extent_[along_rows] = mac_rows;
        pe_extent_[n] = mac_columns;
        extent_[along_rows] = pe_rows * mac_rows;
        extent_[n] = pe_columns * mac_columns;
        // Compass pads every side to at least two trips.
        for (const Axis axis : {m, k, n}) size_[axis] = std::max(size_[axis], extent_[axis] + 1);
    }

    TileCost cost() const {
        const auto factors = loop_factors();
        const std::array order = weights_stay_ ? std::array{m, n, k} : std::array{k, n, m};
        Nest nest;
        for (const Axis axis : order) nest.push_back({axis, factors[axis].front()});
        const auto* split = std::ranges::find_if(order, [&](Axis axis) { return factors[axis].size() == 2; });
        if (split == order.end()) return price(nest);

        nest.push_back({*split, factors[*split].back()});
        const TileCost smaller_inside = price(nest);
        std::swap(nest[static_cast<std::size_t>(split - order.begin())], nest.back());
        return std::ranges::min(smaller_inside, price(nest), {}, [](const TileCost& option) {
            return static_cast<double>(option.cycles) * option.energy_pj;
        });
    }

private:
    enum Axis : std::size_t { m, k, n };
    struct Loop {
        Axis axis;
        std::int64_t trips;
    };
    using Nest = boost::container::static_vector<Loop, 4>;  ///< Innermost first.
    using Factors = boost::container::static_vector<std::int64_t, 32>;

    /// How one operand moves, in words.
    struct Stream {
        std::int64_t into_pe;
        std::int64_t at_glb;
        bool k_outside;  ///< A loop over K lies outside those that the PE's buffer spans.
    };

    static constexpr std::int64_t pe_buffer_bytes = 8192;
    static constexpr std::int64_t pe_word = 32;
    static constexpr std::int64_t glb_word = 128;

    static Factors primes_of(std::int64_t number) {
        Factors primes;
        for (std::int64_t prime = 2; prime * prime <= number; prime += prime == 2 ? 1 : 2) {
            for (; number % prime == 0; number /= prime) primes.push_back(prime);
        }
        if (number > 1) primes.push_back(number);
        return primes;
    }

    /// The trips along each axis as ascending factors, four at most in all.
    std::array<Factors, 3> loop_factors() const {
        std::array<Factors, 3> factors;
        for (const Axis axis : {m, k, n}) factors[axis] = primes_of(ceil_div(size_[axis], extent_[axis]));
        while (factors[m].size() + factors[k].size() + factors[n].size() > 4) {
            Factors& most = *std::ranges::max_element(factors, {}, [](const Factors& f) { return f.size(); });
            const std::int64_t product = most[0] * most[1];
            most.erase(most.begin(), most.begin() + 2);
            most.insert(std::ranges::lower_bound(most, product), product);
        }
        return factors;
    }

    Stream stream(const Nest& nest, Axis first, Axis second) const {
        const std::int64_t pe_bytes = pe_extent_[first] * pe_extent_[second];
        std::int64_t held = 1;
        auto loop = nest.begin();
        for (; loop != nest.end(); ++loop) {
            const std::int64_t grown = held * (loop->axis == first || loop->axis == second ? loop->trips : 1);
            if (grown * pe_bytes > pe_buffer_bytes) break;
            held = grown;
        }
        std::int64_t refills = 1;
        bool k_outside = false;
        for (; loop != nest.end(); ++loop) {
            refills *= loop->trips;
            k_outside = k_outside || loop->axis == k;
        }
        return {refills * ceil_div(held * pe_bytes, pe_word),
                refills * ceil_div(held * extent_[first] * extent_[second], glb_word), k_outside};
    }

    TileCost price(const Nest& nest) const {
        std::int64_t steps = 1;
        for (const Loop& loop : nest) steps *= loop.trips;
        const Stream input = stream(nest, m, k);
        const Stream weights = stream(nest, k, n);
        const Stream output = stream(nest, m, n);
        const std::int64_t reloads = steps / nest.front().trips;
        const std::int64_t reload_words = reloads * ceil_div(macs_in_pe_, pe_word);
        const std::int64_t reads = input.at_glb + weights.at_glb + ceil_div(size_[m] * size_[n], glb_word) +
                                   (output.k_outside ? output.at_glb : 0);
        const std::int64_t writes = output.at_glb + ceil_div(size_[k] * (size_[m] + size_[n]), glb_word);

        const auto pj = [](double each, std::int64_t count) { return each * static_cast<double>(count); };
        const double in_one_pe = pj(1.04, steps) + pj(0.67, input.into_pe + weights.into_pe) +
                                 pj(0.56, weights_stay_ ? reload_words : steps) +
                                 pj(1.23, (weights_stay_ ? steps : reload_words) + output.into_pe) +
                                 pj(0.018, macs_in_pe_ * (weights_stay_ ? reloads : steps));
        return {std::max({steps, reload_words, reads, writes}), pj(0.009, size_[m] * size_[k] * size_[n]) +
                                                                    pj(2.08, reads) + pj(2.25, writes) +
                                                                    pj(in_one_pe, pes_)};
    }

    bool weights_stay_;
    std::array<std::int64_t, 3> size_;
    std::array<std::int64_t, 3> extent_{1, 1, 1};
    std::array<std::int64_t, 3> pe_extent_{1, 1, 1};
    std::int64_t pes_;
    std::int64_t macs_in_pe_;
};

}  // namespace detail

inline TileCost tile_cost(const Chiplet& chiplet, const Tile& tile) {
    return detail::TilePricer{chiplet, tile}.cost();
}

}  // namespace dsekit::chiplet_array

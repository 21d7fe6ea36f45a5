#pragma once

#include <dsekit/domains/crosslayer/model.hpp>

#include "helpers/errors.hpp"

#include <sstream>
#include <string>

namespace fixtures {

using namespace dsekit::crosslayer;

/// From "64-7-256".
inline Chiplet chiplet(const std::string& text) {
    Chiplet parsed;
    char dash = 0;
    std::istringstream{text} >> parsed.array >> dash >> parsed.node >> dash >> parsed.sram_kib;
    return parsed;
}

/// Like chiplets on HBM3, the first `stacked` of them hybrid-bonded and the others on RDL.
inline Design uniform(std::size_t count, std::size_t stacked, Chiplet each = {}) {
    Design design{.chiplets = PerChiplet<Chiplet>(count, each),
                  .style = style_for(count, stacked),
                  .vertical = Vertical::hybrid_bond,
                  .memory = count == 1 ? Memory::ddr5 : Memory::hbm3};
    for (std::size_t die = 0; die < stacked; ++die) design.stack.push_back(die);
    return design;
}

inline Gemm random_gemm(dsekit::Rng& rng) {
    const auto side = [&] { return static_cast<Count>(std::exp2(12.5 * std::sqrt(rng.uniform()))); };
    return {side(), side(), side()};
}

inline doctest::Approx close_to(double value) { return doctest::Approx{value}.epsilon(1e-9).scale(1e-6); }

}  // namespace fixtures

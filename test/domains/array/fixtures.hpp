#pragma once

#include <dsekit/domains/array/evaluator.hpp>

#include <sstream>
#include <string>

namespace array_fixtures {

using namespace dsekit;
using namespace dsekit::chiplet_array;

/// From the notation of layout_text.
inline Design design_of(const std::string& layout, int dram = 16, int nop = 32, int tp = 8,
                        int micro_batch = 32) {
    Design design{{}, dram, nop, tp, micro_batch};
    std::istringstream words{layout};
    for (std::string word; words >> word;) {
        const std::size_t repeat = word.find('x');
        design.chiplets.insert(design.chiplets.end(),
                               repeat == std::string::npos ? 1 : std::stoul(word.substr(repeat + 1)),
                               {word[0] == 'w' ? Dataflow::weight_stationary : Dataflow::output_stationary,
                                std::stoi(word.substr(1)), std::stoi(word.substr(word.find('/') + 1))});
    }
    return design;
}

/// Beacon's best design for 512 TOPS.
inline Design beacon_512() { return design_of("w32/8x2 o32/8 w32/8x5"); }

/// Every variable uniform on its ladder. Half of the designs have only two kinds of chiplet.
inline Design random_design(Rng& rng, int most_chiplets, int least_micro_batch = 1,
                            int most_micro_batch = 128) {
    const auto any = [&](const Ladder& ladder) {
        const std::vector<int> values = ladder.values();
        return rng.pick(values);
    };
    Design design{{},
                  any(ladders::dram_gbps),
                  any(ladders::nop_gbps),
                  any(ladders::tp),
                  any({"", least_micro_batch, most_micro_batch})};
    const auto count = static_cast<std::size_t>(any({"", 1, most_chiplets}));
    const std::size_t kinds = rng.chance(0.5) ? 2 : count;
    while (design.chiplets.size() < count) {
        design.chiplets.push_back(
            design.chiplets.size() >= kinds
                ? design.chiplets[rng.below(kinds)]
                : Chiplet{static_cast<Dataflow>(rng.below(2)), any(ladders::macs_k), any(ladders::glb_mib)});
    }
    return design;
}

/// Ranges from random cells to whole layers on one chiplet, so that every kind of edge and reuse occurs.
inline Mapping random_mapping(const Machine& machine, Rng& rng) {
    Mapping mapping{machine.graph};
    const double cut = rng.uniform();
    const double repeat = rng.uniform();
    for (std::uint8_t& bit : mapping.cuts) bit = rng.chance(cut) ? 1 : 0;
    for (std::size_t cell = 0; cell < mapping.chiplets.size(); ++cell) {
        mapping.chiplets[cell] = cell >= mapping.layers() && rng.chance(repeat)
                                     ? mapping.chiplets[cell - mapping.layers()]
                                     : static_cast<std::uint8_t>(rng.below(machine.chiplets()));
    }
    return mapping;
}

}  // namespace array_fixtures

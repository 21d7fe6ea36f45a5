#include "fixtures.hpp"

#include <vector>

// Each mend alone, against the published model.
namespace mends_test {
namespace {

using namespace fixtures;

struct Pair {
    Report before;
    Report after;
};

Pair mended(const Mends& mends, const Design& design, const Gemm& gemm = {512, 768, 3072}) {
    return {Hardware{Mends::published()}.measure({{gemm}}, design),
            Hardware{mends}.measure({{gemm}}, design)};
}

Design splitting(Design design) {
    design.split_k = true;
    return design;
}

TEST_CASE("link energy counts bits") {
    const auto [before, after] = mended({.link_bits = true}, splitting(uniform(3, 0)));
    CHECK(before.energy.links > 0);
    CHECK(after.energy.links == close_to(8 * before.energy.links));
}

TEST_CASE("write energy follows the bytes written") {
    const auto [before, after] = mended({.write_energy = true}, uniform(2, 0));
    CHECK(before.energy.dram == close_to(16 * 3 * before.dram_read_bytes));
    CHECK(after.energy.dram == close_to(8 * 3 * (before.dram_read_bytes + 512 * 3072)));
}

TEST_CASE("thrashing is left out") {
    Design design = uniform(1, 0);
    design.memory = Memory::ddr4;
    const auto [before, after] = mended({.stall_free = true}, design, {127, 2048, 127});
    CHECK(after.latency.compute == 2 * 2 * (2 * 64 + 2048 - 2) - 1);
    CHECK(before.latency.compute > 2 * after.latency.compute);
}

TEST_CASE("transfers overlap computation") {
    const auto [before, after] = mended({.overlap = true}, uniform(1, 0));
    const DieReport& die = before.dies[0];
    CHECK(before.totals.latency_ns == close_to(die.compute_ns + die.transfer_ns));
    CHECK(after.totals.latency_ns ==
          close_to(std::max(die.compute_ns, die.transfer_ns) + 3.0 * 64 * 64 / 102));
}

TEST_CASE("dies share DRAM, whatever their clock, and the vertical links below them") {
    const auto [before, after] = mended({.shared_dram = true}, uniform(4, 0, {64, 14, 256}));
    const double bytes = before.dram_read_bytes + before.dram_write_bytes;
    CHECK(before.latency.memory == close_to(bytes / 4 / (204 * 0.6)));
    CHECK(after.latency.memory == close_to(bytes / 204.8));

    Design tower = uniform(4, 4);
    tower.vertical = Vertical::tsv;
    const Report stacked = mended({.shared_dram = true}, tower).after;
    CHECK(stacked.latency.links == close_to(0.75 * bytes / stacked.links[0].bytes_per_ns));
}

TEST_CASE("the buffers divide the SRAM") {
    Design design = uniform(1, 0, {64, 7, 768});
    design.memory = Memory::ddr4;
    const Gemm gemm{127, 2048, 127};
    const auto [before, after] = mended({.split_sram = true}, design, gemm);
    design.chiplets[0].sram_kib = 256;
    CHECK(after.latency.compute == mended({}, design, gemm).before.latency.compute);
    CHECK(after.latency.compute > before.latency.compute);
}

TEST_CASE("SRAM energy follows accesses, so the dataflow changes it") {
    Design design = uniform(1, 0);
    const auto [before, after] = mended({.sram_accesses = true}, design, {64, 640, 64});
    CHECK(after.energy.sram == close_to(8 * 0.03707998975 * 2 * (2 * 64 * 640 + 64 * 64)));
    design.dataflow = Dataflow::ws;
    const Pair other = mended({.sram_accesses = true}, design, {64, 640, 64});
    CHECK(other.before.energy.sram == before.energy.sram);
    CHECK(other.after.energy.sram == close_to(after.energy.sram + 8 * 0.03707998975 * 9 * 64 * 64));
}

TEST_CASE("resident operands are reused, so more SRAM saves traffic") {
    const auto [before, after] = mended({.reuse = true}, uniform(1, 0));
    CHECK(before.dram_read_bytes == 48 * 512 * 768 + 8 * 768 * 3072);
    CHECK(after.dram_read_bytes == 512 * 768 + 2 * 768 * 3072);  // 5 of the 8 input strips fit
    CHECK(mended({.reuse = true}, uniform(1, 0, {64, 7, 512})).after.dram_read_bytes ==
          512 * 768 + 768 * 3072);
}

TEST_CASE("shares follow the clock and the size of tiles") {
    const auto imbalance = [](const Report& report) {
        return report.dies[1].compute_ns / report.dies[0].compute_ns;
    };
    Design design = uniform(2, 0);
    const Pair ragged = mended({.balance = true}, design, {197, 768, 3072});
    CHECK(imbalance(ragged.before) > 1.6);
    CHECK(imbalance(ragged.after) == doctest::Approx{1}.epsilon(0.01));
    design.chiplets[1].node = 14;
    const Pair slow = mended({.balance = true}, design);
    CHECK(imbalance(slow.before) == close_to(1 / 0.6));
    CHECK(imbalance(slow.after) == doctest::Approx{1}.epsilon(0.01));
}

TEST_CASE("an idle die only leaks") {
    const auto [before, after] = mended({.idle_power = true}, uniform(3, 0), {64, 64, 64});
    CHECK(before.energy.idle > 2 * before.energy.compute);
    CHECK(after.energy.idle == close_to(0.1 * before.energy.idle));
}

TEST_CASE("partial sums are added locally, take four bytes, and load every link") {
    Design design = splitting(uniform(3, 3));
    design.vertical = Vertical::tsv;
    const auto [before, after] = mended({.partial_sums = true}, design, {64, 1920, 64});
    CHECK(before.dies[1].output_bytes == 10 * 64 * 64);
    CHECK(after.dies[1].output_bytes == 4 * 64 * 64);
    CHECK(after.links[0].bytes == 2 * after.links[1].bytes);
    CHECK(after.latency.gather == close_to(8 * 64 * 64 / after.links[0].bytes_per_ns));
    CHECK(after.latency.reduce == 3);
}

TEST_CASE("a lateral link has the bumps of the shared edge, and pays for its length") {
    const auto [before, after] = mended({.link_geometry = true}, splitting(uniform(2, 0)));
    CHECK(after.links[0].bytes_per_ns == close_to(after.outline.height / 0.1 * 32 * 0.8 / 8));
    CHECK(after.energy.links == close_to(before.energy.links * 0.51 / 0.5));
}

TEST_CASE("every bond can fail") {
    const auto [before, after] = mended({.bond_yield = true}, uniform(5, 3));
    CHECK(before.bond_yield == close_to((0.7 + 0.99) / 2));
    CHECK(after.bond_yield == close_to(0.7 * 0.7 * 0.99 * 0.99 * 0.99));
}

TEST_CASE("carriers and memories have their own prices") {
    Design design = uniform(1, 0, {96, 7, 512});
    const auto [before, after] = mended({.itemised_cost = true}, design);
    CHECK(after.cost.carrier == close_to(0.15 * before.cost.carrier));
    design.memory = Memory::ddr4;
    const Pair cheaper = mended({.itemised_cost = true}, design);
    CHECK(cheaper.before.totals.cost_usd == before.totals.cost_usd);
    CHECK(cheaper.after.totals.cost_usd == close_to(after.totals.cost_usd - 2 * 0.02));
}

TEST_CASE("a shared operand is read once for all dies") {
    Design design = uniform(4, 4);
    design.data_sharing = true;
    const auto [before, after] = mended({.data_sharing = true}, design, {256, 100, 64});
    CHECK(before.dram_read_bytes == 256 * 100 + 4 * 100 * 64);
    CHECK(after.dram_read_bytes == 256 * 100 + 100 * 64);
    for (const LinkReport& link : after.links) CHECK(link.bytes == 100 * 64);
}

TEST_CASE("a ring and a star are wired as named") {
    const auto degrees = [](const Report& report) {
        std::vector<int> counts(report.dies.size());
        for (const LinkReport& link : report.links) ++counts[link.from], ++counts[link.to];
        return counts;
    };
    Design design = uniform(6, 0);
    design.topology = Topology::ring;
    const auto [before, after] = mended({.topologies = true}, design);
    CHECK(degrees(before) == degrees(mended({}, uniform(6, 0)).before));
    CHECK(degrees(after) == std::vector{2, 2, 2, 2, 2, 2});
    design.topology = Topology::star;
    CHECK(degrees(mended({.topologies = true}, design).after) == std::vector{5, 1, 1, 1, 1, 1});
}

TEST_CASE("calibration counts all of the logic energy") {
    const Calibration calibration =
        calibration_of(Hardware{{.true_calibration = true}}, {{benchmarks[5].gemm}});
    CHECK(calibration.median.energy_pj / stored_calibrations[5].median.energy_pj ==
          doctest::Approx{4.6}.epsilon(0.05));
}

TEST_CASE("the score is the weighted sum of value over median") {
    const Model model{{{{benchmarks[0].gemm}}, {1, 2, 3, 4}, {.median_score = true}}};
    CHECK(model.scale()(stored_calibrations[0].median) == close_to(10));
    CHECK(model.scale()({}) == 0);
    CHECK(model.report(uniform(1, 0)).model == "partly mended");
}

}  // namespace
}  // namespace mends_test

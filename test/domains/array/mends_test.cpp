#include "fixtures.hpp"

#include <doctest/doctest.h>

namespace array_mends_test {

using namespace array_fixtures;

doctest::Approx near(double value, double tolerance = 1e-6) {
    return doctest::Approx{value}.epsilon(tolerance);
}

/// A design under the published model, and with one mend.
struct Mended {
    Mended(bool Mends::* mend, const Design& design, const Scenario& task = task_named("512tops"))
        : before{ArrayEvaluator{task, {Mends{}, Mapper::layerwise}}.report(design)}, after{before} {
        Mends mends;
        mends.*mend = true;
        after = ArrayEvaluator{task, {mends, Mapper::layerwise}}.report(design);
    }

    Report before;
    Report after;
};

const LayerRun& run_named(const Report& report, std::string_view layer, std::size_t micro_batch) {
    const auto found = std::ranges::find(report.layers, layer, &Layer::name);
    REQUIRE(found != report.layers.end());
    return report.run(micro_batch, static_cast<std::size_t>(found - report.layers.begin()));
}

TEST_CASE("array mend: decodes read their prompt's keys") {
    const auto [before, after] = Mended{&Mends::prompts, beacon_512()};
    CHECK(after.model == "partly mended");
    // 32 requests x 40 heads x 9,652 tokens, each with a key to read and a score to write.
    CHECK(static_cast<double>(run_named(after, "scores", 1).dram_bytes -
                              run_named(before, "scores", 1).dram_bytes) ==
          near(32 * 40 * 9652 * 129.0, 1e-4));
    CHECK(run_named(after, "ffn1.0", 1).busy_cycles == run_named(before, "ffn1.0", 1).busy_cycles);
}

TEST_CASE("array mend: tiling has no cliff") {
    const Mended fits{&Mends::tiling, beacon_512()};
    const Mended overflows{&Mends::tiling, design_of("w32/8x2 o32/8 w32/8x5", 16, 32, 4)};
    CHECK(overflows.before.latency_cycles > 50 * fits.before.latency_cycles);
    CHECK(overflows.after.latency_cycles < 2 * fits.after.latency_cycles);
}

TEST_CASE("array mend: weights that overflow the buffer are fetched again") {
    const auto [before, after] = Mended{&Mends::residency, beacon_512()};
    CHECK(run_named(before, "ffn1.0", 2).weight_bytes == 0);
    CHECK(run_named(after, "ffn1.0", 2).weight_bytes == 5120 * 2560);
    CHECK(run_named(after, "projection.0", 2).weight_bytes == 0);
}

TEST_CASE("array mend: concurrent work shares the DRAM") {
    const auto [before, after] = Mended{&Mends::contention, design_of("w32/8x64", 16, 512, 64, 128)};
    std::int64_t dram_cycles = 0;
    for (const LayerRun& run : before.runs) dram_cycles += run.dram_cycles;
    CHECK(before.latency_cycles < dram_cycles / 2);
    CHECK(after.latency_cycles >= dram_cycles);
    CHECK(after.energy.total() == before.energy.total());
    const Mended lone{&Mends::contention, design_of("w32/8")};
    CHECK(lone.after.latency_cycles == lone.before.latency_cycles);
}

TEST_CASE("array mend: transfers overlap computation") {
    const auto [before, after] = Mended{&Mends::overlap, beacon_512()};
    const LayerRun& serial = run_named(before, "ffn1.0", 0);
    const std::int64_t moving = std::max(serial.dram_cycles, serial.nop_cycles);
    CHECK(serial.busy_cycles == serial.compute_cycles + moving);
    CHECK(run_named(after, "ffn1.0", 0).busy_cycles == std::max(serial.compute_cycles, moving));
}

TEST_CASE("array mend: tiled work is counted in full") {
    const auto [before, after] = Mended{&Mends::full_work, beacon_512()};
    CHECK(run_named(before, "input", 0).compute_cycles == 2 * 546 * 5120 / 2048);
    CHECK(run_named(after, "input", 0).compute_cycles == 2 * 2079 * 5120 / 2048);
    CHECK(run_named(after, "ffn1.0", 0).energy.buffer ==
          near(8 * (1.0422 * 2079 * 2560 + 1.12332 * 5120 * (2079 + 2560))));
    CHECK(run_named(after, "ffn1.0", 0).compute_cycles < run_named(before, "ffn1.0", 0).compute_cycles);
}

TEST_CASE("array mend: a gated model has its gate matrix") {
    const auto [before, after] = Mended{&Mends::gated_ffn, beacon_512(), task_named("2048tops")};
    CHECK(after.layers.size() == before.layers.size() + 8);
    CHECK(run_named(after, "gate.7", 1).multiplications == 32 * 8192 * 3584);
    const Mended ungated{&Mends::gated_ffn, beacon_512()};
    CHECK(ungated.after.objective() == ungated.before.objective());
}

TEST_CASE("array mend: heads that share a KV cache read it once") {
    const auto [before, after] = Mended{&Mends::shared_kv, beacon_512(), task_named("2048tops")};
    CHECK(run_named(after, "scores", 3).multiplications == run_named(before, "scores", 3).multiplications);
    CHECK(run_named(after, "scores", 3).dram_bytes * 7 < run_named(before, "scores", 3).dram_bytes);
    const Mended unshared{&Mends::shared_kv, beacon_512()};
    CHECK(unshared.after.objective() == unshared.before.objective());
}

}  // namespace array_mends_test

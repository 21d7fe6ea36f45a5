#include <dsekit/domains/soc/meteor_lake.hpp>
#include <dsekit/domains/soc/openvino/import.hpp>
#include <dsekit/domains/soc/simulator.hpp>

#include <doctest/doctest.h>

namespace soc_import_test {
namespace {

using namespace dsekit;

TEST_CASE("import: a model with a profile simulates to the profile's total, unmatched time included") {
    const std::filesystem::path folder = DSEKIT_SOURCE_DIR "/test/domains/soc/openvino";
    const auto profiles = soc::read_profiles(folder / "forkjoin-openvino-counters.csv", "cpu");
    const soc::Imported imported = soc::import_onnx(folder / "forkjoin.onnx", {.blocks = 6}, profiles);
    const soc::Simulator simulator{imported.workload, soc::meteor_lake()};

    CHECK(imported.attachments.at(0).unmatched_ms == doctest::Approx(0.051));
    CHECK(imported.workload.nodes()[0].latency_ms.at("cpu") == doctest::Approx(0.301));
    CHECK(simulator.run(simulator.scenario()->all_on(0)).latency_ms == doctest::Approx(3.260));
}

}  // namespace
}  // namespace soc_import_test

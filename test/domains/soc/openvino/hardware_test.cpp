#include <dsekit/domains/soc/hardware.hpp>
#include <dsekit/domains/soc/openvino/runtime.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"

#include <Eigen/Core>

namespace openvino_hardware_test {
namespace {

using namespace dsekit;
using namespace dsekit::soc;

const std::filesystem::path forkjoin = DSEKIT_SOURCE_DIR "/test/domains/soc/openvino/forkjoin.onnx";

const char* const other_model = std::getenv("DSEKIT_MODEL");  // NOLINT(concurrency-mt-unsafe): never set

std::span<float> floats_of(ov::Tensor tensor) { return {tensor.data<float>(), tensor.get_size()}; }

/// Two units of one thread, which any machine has, and one with every setting.
std::vector<DeviceUnit> cpu_units() {
    return {{.name = "a", .device = "CPU", .knobs = {"cores"}, .settings = {{1}}},
            {.name = "b", .device = "CPU", .knobs = {"cores"}, .settings = {{1}}},
            {.name = "wide", .device = "CPU"}};
}

/// The largest difference from the whole model's outputs, as a share of the largest of those, over random
/// designs. Each has new inputs, so that a stale tensor shows.
double worst_difference(const ModelSource& source, int designs) {
    const helpers::Scratch scratch;
    const auto runtime = std::make_shared<OpenVinoRuntime>(source);
    Hardware hardware{
        runtime, cpu_units(), {.runs = 1, .warmups = 0, .energy = false, .lock = scratch / "lock"}};
    const auto scenario = hardware.scenario();
    const auto model = runtime->model().model();
    ov::Core core;
    auto whole = core.compile_model(model, "CPU", ov::hint::inference_precision(ov::element::f32))
                     .create_infer_request();
    Rng rng{1};
    double worst = 0;
    while (designs-- > 0) {
        for (std::size_t i = 0; i < model->inputs().size(); ++i) {
            std::ranges::generate(floats_of(runtime->input(i)), [&, scale = rng.uniform(0.5, 2)] {
                return static_cast<float>(scale * rng.normal());
            });
            whole.set_input_tensor(i, runtime->input(i));
        }
        Design design = scenario->all_on(0);
        for (std::size_t& unit : design.units) unit = rng.below(3);
        design.settings[2] = rng.below(scenario->platform.units[2].settings.size());
        hardware.run(design);
        whole.infer();
        for (std::size_t i = 0; i < model->outputs().size(); ++i) {
            const auto as_array = [](std::span<float> floats) {
                return Eigen::ArrayXf::Map(floats.data(), std::ssize(floats));
            };
            const auto expected = as_array(floats_of(whole.get_output_tensor(i)));
            const auto found = as_array(floats_of(runtime->output(i)));
            REQUIRE(found.size() == expected.size());
            REQUIRE(found.allFinite());
            worst = std::max<double>(worst, (found - expected).abs().maxCoeff() / expected.abs().maxCoeff());
        }
    }
    return worst;
}

TEST_CASE("a split model gives the outputs of the whole, for random mappings") {
    for (const std::size_t blocks : {1, 3, 6, 19}) {
        CAPTURE(blocks);
        CHECK(worst_difference({forkjoin, {.blocks = blocks}}, 10) < 1e-4);
    }
}

TEST_CASE("so does the model that DSEKIT_MODEL names" * doctest::skip(other_model == nullptr)) {
    const double worst = worst_difference({other_model, {.dimensions = {{"batch", 1}}}}, 5);
    MESSAGE("the largest relative difference is ", worst);
    CHECK(worst < 1e-4);
}

TEST_CASE("a block is compiled once for each setting, whatever its core") {
    OpenVinoRuntime runtime{{forkjoin, {.blocks = 3}}};
    const auto load = [&](const Target& target) { runtime.load(std::vector(3, target)); };
    load({"CPU", {{"INFERENCE_NUM_THREADS", "1"}}, 0});
    load({"CPU"});
    load({"CPU", {{"INFERENCE_NUM_THREADS", "1"}}, 1});
    CHECK(runtime.compilations() == 6);
    CHECK_REFUSED(load({"CPU", {{"INFERENCE_NUM_THREADS", "5000"}}}),
                  "the runtime changed INFERENCE_NUM_THREADS from 5000 to ");
}

TEST_CASE("a pinned unit does its work on its own core") {
    struct Watched : Runtime {
        std::string version() const override { return inner.version(); }
        const std::vector<Device>& devices() const override { return inner.devices(); }
        Properties granted(const Target& target) override { return inner.granted(target); }
        const ModelSource& source() const override { return inner.source(); }
        const Workload& workload() const override { return inner.workload(); }
        void compile(std::size_t block, const Target& target) override { inner.compile(block, target); }
        void load(std::span<const Target> by_block) override { inner.load(by_block); }
        void run(std::size_t block) override {
            inner.run(block);
            cores[block] = ::sched_getcpu();
        }

        OpenVinoRuntime inner{{forkjoin, {.blocks = 6}}};
        std::vector<int> cores = std::vector(6, -1);
    };
    const auto runtime = std::make_shared<Watched>();
    if (const soc::detail::CpuCores cpu{*runtime}; cpu.all < 2 || cpu.efficient > 0) {
        MESSAGE("skipped: units cannot be pinned on this processor");
        return;
    }
    const helpers::Scratch scratch;
    Hardware hardware{runtime,
                      {{"zero", "CPU", 0}, {"one", "CPU", 1}},
                      {.runs = 2, .energy = false, .lock = scratch / "lock"}};
    hardware.run({{1, 0, 1, 0, 0, 1}, {0, 0}});
    CHECK(runtime->cores == std::vector{1, 0, 1, 0, 0, 1});
    CHECK_REFUSED(Hardware(runtime, {{"far", "CPU", 5000}}), "unit 'far': this machine has no core 5000");
}

}  // namespace
}  // namespace openvino_hardware_test

// Searches an ONNX model's mappings onto this machine's devices, and writes the fastest as a deployment plan.
// Run again on the same folder, it measures nothing twice.

#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/hardware.hpp>
#include <dsekit/domains/soc/openvino/deployment.hpp>
#include <dsekit/io/durable.hpp>

#include <fmt/core.h>

using namespace dsekit;

int main(int argc, char** argv) try {
    if (argc != 3) throw InputError{"usage: search_model MODEL.onnx FOLDER"};
    const soc::ModelSource model{argv[1], {.blocks = 6}};
    const std::filesystem::path folder = argv[2];

    soc::Hardware hardware{std::make_shared<soc::OpenVinoRuntime>(model)};
    hardware.keep_profile(folder / "profile.json");
    const auto scenario = hardware.scenario();
    const auto result =
        search(soc::MappingSpace{scenario}, hardware, soc::guided(scenario), {.budget = 4}, {folder});
    const soc::Trace& fastest = *result.front.at(0).report.as<soc::Trace>();
    write_file(folder / "plan.json", soc::plan_file(soc::plan_of(hardware.profile(), fastest)));

    fmt::print("{} ms with {}\n", fastest.latency_ms, scenario->platform.summarize(fastest.design));
} catch (const std::exception& error) {
    fmt::print(stderr, "search_model: {}\n", error.what());
    return 1;
}

// Runs a model from the plan that `dsekit plan` printed, on inputs of all ones.

#include <dsekit/domains/soc/openvino/deployment.hpp>

#include <fmt/ranges.h>

#include <algorithm>
#include <span>

namespace soc = dsekit::soc;

std::span<float> floats_of(ov::Tensor tensor) {
    if (tensor.get_element_type() != ov::element::f32) return {};
    return {tensor.data<float>(), tensor.get_size()};
}

int main(int argc, char** argv) try {
    if (argc != 2) throw dsekit::InputError{"usage: run_plan PLAN.json"};

    soc::Deployment deployment{soc::read_plan(argv[1])};
    for (std::size_t i = 0; i < deployment.model().inputs().size(); ++i)
        std::ranges::fill(floats_of(deployment.input(i)), 1.0F);
    std::vector<double> latencies_ms(51);
    for (double& ms : latencies_ms) ms = deployment.run();
    const std::span<float> output = floats_of(deployment.output(0));

    std::ranges::sort(latencies_ms);
    fmt::print("median latency: {:.3f} ms\n", latencies_ms[latencies_ms.size() / 2]);
    fmt::print("first outputs: {:.4f}\n",
               fmt::join(output.first(std::min<std::size_t>(output.size(), 3)), " "));
} catch (const std::exception& error) {
    fmt::print(stderr, "run_plan: {}\n", error.what());
    return 1;
}

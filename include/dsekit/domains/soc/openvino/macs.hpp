#pragma once

#include <dsekit/support/error.hpp>

#include <openvino/core/model.hpp>
#include <openvino/op/einsum.hpp>
#include <openvino/op/matmul.hpp>
#include <openvino/op/util/sub_graph_base.hpp>

#include <limits>
#include <map>

namespace dsekit::soc::detail {

/// For a size that depends on the data and has no bound. It spreads through sums and products.
inline constexpr double unbounded = std::numeric_limits<double>::quiet_NaN();

/// The largest size of an axis. A negative axis counts from the end.
inline double extent(const ov::PartialShape& shape, std::ptrdiff_t axis) {
    if (shape.rank().is_dynamic() || shape[axis].get_max_length() < 0) return unbounded;
    return static_cast<double>(shape[axis].get_max_length());
}

/// The product of the extents, from the axis `first` on.
inline double elements(const ov::PartialShape& shape, std::ptrdiff_t first = 0) {
    if (shape.rank().is_dynamic()) return unbounded;
    double product = 1;
    for (auto axis = first; axis < shape.rank().get_length(); ++axis) product *= extent(shape, axis);
    return product;
}

/// One MAC for each combination of the indices, if there is more than one operand.
inline double einsum_macs(const ov::op::v7::Einsum& einsum) {
    std::vector<std::string> operands;
    std::string result;
    ov::op::v7::Einsum::parse_equation(einsum.get_equation(), operands, result);
    if (operands.size() < 2) return 0;
    std::map<std::string, double> sizes;
    for (std::size_t operand = 0; operand < operands.size(); ++operand) {
        const auto& shape = einsum.get_input_partial_shape(operand);
        if (std::isnan(elements(shape))) return unbounded;
        const auto labels = ov::op::v7::Einsum::extract_labels(operands[operand]);
        std::ptrdiff_t axis = 0;
        for (const std::string& label : labels) {
            double size = 1;
            const std::size_t axes = label == "..." ? shape.size() + 1 - labels.size() : 1;
            for (std::size_t count = 0; count < axes; ++count) size *= extent(shape, axis++);
            sizes[label] = std::max(sizes[label], size);
        }
    }
    double product = 1;
    for (const auto& index : sizes) product *= index.second;
    return product;
}

/// The multiply-accumulates of convolutions, matrix products, attention and recurrent layers, without
/// biases. A loop counts every iteration, and a choice its heavier branch. May be `unbounded`.
inline double macs_of(const ov::Node& node) {
    const std::string_view type = node.get_type_name();
    const auto input = [&](std::size_t port) -> auto& { return node.get_input_partial_shape(port); };
    const auto outputs = [&] { return elements(node.get_output_partial_shape(0)); };

    if (type == "Convolution") return outputs() * elements(input(1), 1);
    if (type == "GroupConvolution") return outputs() * elements(input(1), 2);
    if (type == "DeformableConvolution") return outputs() * elements(input(2), 1);
    if (type == "ConvolutionBackpropData") return elements(input(0)) * elements(input(1), 1);
    if (type == "GroupConvolutionBackpropData") return elements(input(0)) * elements(input(1), 2);
    if (const auto* product = ov::as_type<const ov::op::v0::MatMul>(&node)) {
        const bool transposed = product->get_transpose_a() && input(0).rank() != 1;
        return outputs() * extent(input(0), transposed ? -2 : -1);
    }
    if (const auto* einsum = ov::as_type<const ov::op::v7::Einsum>(&node)) return einsum_macs(*einsum);
    if (type == "ScaledDotProductAttention") {
        const double value_width = extent(input(2), -1);
        return outputs() / value_width * extent(input(1), -2) * (extent(input(0), -1) + value_width);
    }
    if (type == "GroupQueryAttention") return 2 * outputs() * extent(node.get_output_partial_shape(1), -2);
    if (type == "LSTMSequence" || type == "GRUSequence" || type == "RNNSequence") {
        const std::size_t weights = type == "LSTMSequence" ? 4 : 3;
        const double steps = extent(input(0), 0) * extent(input(0), 1);
        return steps * (elements(input(weights)) + elements(input(weights + 1)));
    }

    const auto* control = ov::as_type<const ov::op::util::MultiSubGraphOp>(&node);
    if (control == nullptr) return 0;
    double heaviest = 0;
    for (const auto& body : control->get_functions()) {
        double sum = 0;
        for (const auto& step : body->get_ops()) sum += macs_of(*step);
        if (std::isnan(sum)) return unbounded;
        heaviest = std::max(heaviest, sum);
    }
    const auto* loop = ov::as_type<const ov::op::util::SubGraphOp>(&node);
    if (loop == nullptr || heaviest == 0) return heaviest;
    const auto iterations = loop->get_num_iterations();
    return iterations < 0 ? unbounded : heaviest * static_cast<double>(iterations);
}

}  // namespace dsekit::soc::detail

#include "onnx.hpp"

#include <dsekit/domains/soc/openvino/model.hpp>

void dsekit_read_operators(const std::filesystem::path& path, const dsekit::soc::ImportOptions& options,
                           dsekit::soc::OperatorGraph& result) {
    result = dsekit::soc::read_operators(path, options);
}

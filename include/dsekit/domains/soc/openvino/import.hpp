#pragma once

#include <dsekit/domains/soc/import.hpp>
#include <dsekit/domains/soc/import/profile_files.hpp>
#include <dsekit/domains/soc/openvino/model.hpp>

namespace dsekit::soc {

/// What `dsekit import` does. Throws InputError that names the file at fault and the cause.
inline Imported import_onnx(const std::filesystem::path& path, const ImportOptions& options = {},
                            std::span<const KernelProfile> profiles = {}) {
    return import_operators(read_operators(path, options), options.blocks, profiles);
}

}  // namespace dsekit::soc

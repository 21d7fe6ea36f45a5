#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>

namespace dsekit::soc {
struct ModelSource;
class Runtime;
}  // namespace dsekit::soc

/// In the OpenVINO module; see module.hpp.
extern "C" void dsekit_open_runtime(const dsekit::soc::ModelSource&,
                                    std::shared_ptr<dsekit::soc::Runtime>& opened);

namespace cli {

struct PlanArguments {
    std::string folder;
    std::optional<std::size_t> trial;
};

void plan(const PlanArguments&);

}  // namespace cli

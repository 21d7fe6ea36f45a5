#pragma once

#include <optional>
#include <string>
#include <vector>

namespace dsekit::soc {

/// What one kernel took in one inference.
struct KernelTime {
    std::string name;
    double ms = 0;
    std::optional<double> energy_j{};
    std::string type{};                ///< As the runtime calls it; empty if unknown.
    std::optional<double> elements{};  ///< Of its first output.
};

/// A model's measurements on one unit.
struct KernelProfile {
    std::string unit;
    std::vector<KernelTime> measurements;
    std::string source = "the profile";  ///< For messages.
    /// Lists every kernel that ran, so an operator that it lacks was fused or removed.
    bool whole = false;
    bool ordered = false;              ///< Lists kernels in the order that they ran.
    std::vector<std::string> notes{};  ///< What the reader assumed or passed over.
};

}  // namespace dsekit::soc

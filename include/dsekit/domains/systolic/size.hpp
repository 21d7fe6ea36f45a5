#pragma once

// What a topology or a configuration may give as a size.

#include <dsekit/domains/systolic/folding.hpp>

#include <cmath>
#include <optional>
#include <string_view>

namespace dsekit::systolic::detail {

inline constexpr std::string_view size_description = "a whole number from 1 to 1e12";

inline std::optional<Count> to_size(std::optional<double> number) {
    if (number >= 1 && number <= 1e12 && *number == std::floor(*number)) return static_cast<Count>(*number);
    return std::nullopt;
}

}  // namespace dsekit::systolic::detail

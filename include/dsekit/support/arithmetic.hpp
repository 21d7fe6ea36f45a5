#pragma once

#include <cstdint>

namespace dsekit {

/// The quotient rounded up, for a dividend of 0 or more and a divisor above 0.
constexpr std::int64_t ceil_div(std::int64_t dividend, std::int64_t divisor) {
    return (dividend + divisor - 1) / divisor;
}

}  // namespace dsekit

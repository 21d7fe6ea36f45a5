#pragma once

#include <dsekit/support/rng.hpp>

#include <cmath>

namespace dsekit {

/// A factor from 0.5 to 2, uniform in its logarithm. Scaling an evaluator's constants by such factors shows
/// whether a policy has learned them, or knew them.
inline double perturbation(Rng& rng) { return std::exp2(rng.uniform(-1, 1)); }

}  // namespace dsekit

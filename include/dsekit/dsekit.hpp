#pragma once

// What most programs need: typed spaces, search() and Study, critics, and the two lightest policies.
// It needs only Boost's headers. Other policies, files and the domains each have their own header.

#include <dsekit/optimizers/nsga2.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/chain.hpp>
#include <dsekit/search/loop.hpp>
#include <dsekit/search/search.hpp>
#include <dsekit/space/space.hpp>

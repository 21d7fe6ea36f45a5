#pragma once

#include <dsekit/search/optimizer.hpp>

namespace dsekit {

/// Random legal designs, none twice.
struct Random {
    static constexpr std::string_view name = "random";

    static Batch ask(Context& context, std::size_t count) {
        return Batch::of(count, [&] { return context.claim_random(); });
    }
};

}  // namespace dsekit

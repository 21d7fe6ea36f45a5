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

/// One random step from each design to the next, by the space's moves if it has any, and whatever the
/// results. It sets out from the latest trial, such as the space's starting design. By name it is
/// `random:walk=true`.
class RandomWalk {
public:
    static constexpr std::string_view name = "random";

    Batch ask(Context& context, std::size_t count) {
        if (!position_ && !context.trials().empty()) position_ = context.trials().back().point;
        // From a design that is taken, claim_near steps to one that is not.
        return Batch::of(count, [&] {
            return position_ = position_ ? context.claim_near(*position_) : context.claim_random();
        });
    }

private:
    std::optional<Point> position_;
};

}  // namespace dsekit

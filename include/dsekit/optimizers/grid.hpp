#pragma once

#include <dsekit/search/optimizer.hpp>
#include <dsekit/space/enumeration.hpp>

#include <algorithm>
#include <optional>
#include <vector>

namespace dsekit {

/// Lists the legal designs in order, the last parameter changing fastest.
///
/// A space that the budget cannot cover is swept from coarse to fine instead, with 2, 3, 5, 9, ... values of
/// each ordered parameter, so that the budget is not spent in one corner.
class Grid {
public:
    static constexpr std::string_view name = "grid";

    struct Options {
        /// Makes one sweep only, with this many values (2 or more) of each real parameter and every value of
        /// the others.
        std::optional<std::size_t> resolution{};
    };

    Grid() = default;
    explicit Grid(Options options) : options_{options} {
        require_between("grid: resolution", static_cast<double>(options.resolution.value_or(2)), 2, HUGE_VAL);
    }

    Batch ask(Context& context, std::size_t count) {
        if (!listed_ && !sweep_) plan(context);
        return Batch::of(count, [&] { return listed_ ? next_listed(context) : next_swept(context); });
    }

private:
    static constexpr const char* incomplete = "grid: the budget does not cover every design";

    void plan(Context& context) {
        listed_ = all_designs(context.space(), context.budget() + context.trials().size());
        if (listed_ && listed_->empty()) throw context.space().unsatisfiable();
        if (listed_) return;
        resolution_ = options_.resolution.value_or(2);
        start_sweep(context);
        if (!options_.resolution) context.note(incomplete);
    }

    void start_sweep(const Context& context) {
        sweep_.emplace(context.space(), resolution_, options_.resolution ? SIZE_MAX : resolution_);
    }

    std::optional<Point> next_listed(Context& context) {
        while (position_ < listed_->size()) {
            if (auto point = context.claim(std::move((*listed_)[position_++]))) return point;
        }
        return std::nullopt;
    }

    std::optional<Point> next_swept(Context& context) {
        // About a second's work, beyond passing over the designs already tried.
        std::size_t steps_left = 30'000'000 / (context.schema().size() + 4) +
                                 4 * context.trials().size() * context.schema().size();
        while (!lost_) {
            const std::size_t steps_before = sweep_->steps();
            auto point = sweep_->next(steps_before + steps_left);
            steps_left -= sweep_->steps() - steps_before;
            if (point) {
                any_legal_ = true;
                if (auto claimed = context.claim(*std::move(point))) return claimed;
            } else if (!sweep_->finished()) {
                lost_ = true;
                context.note("grid: legal designs are too rare to find in order, so it drew them at random");
            } else if (!refine(context)) {
                if (!any_legal_) throw context.space().unsatisfiable();
                context.retract(incomplete);
                return std::nullopt;
            }
        }
        return context.claim_random();
    }

    /// Starts a finer sweep, unless the last left nothing out.
    bool refine(const Context& context) {
        const auto thinned = [&](const Slot& slot) {
            return slot.ordered() && (!slot.discrete() || slot.levels() > resolution_);
        };
        constexpr std::size_t finest = std::size_t{1} << 52;  // a real that never applies is always thinned
        if (options_.resolution || context.space().listing() || resolution_ > finest ||
            std::ranges::none_of(context.schema(), thinned)) {
            return false;
        }
        resolution_ = 2 * resolution_ - 1;
        start_sweep(context);
        return true;
    }

    Options options_;
    std::optional<std::vector<Point>> listed_;
    std::size_t position_ = 0;
    std::optional<Enumeration> sweep_;
    std::size_t resolution_ = 0;
    bool any_legal_ = false;
    bool lost_ = false;
};

}  // namespace dsekit

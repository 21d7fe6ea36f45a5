#pragma once

#include <dsekit/search/context.hpp>

#include <concepts>
#include <span>
#include <string_view>
#include <vector>

namespace dsekit {

/// A policy's answer to `ask`. It may hold more or fewer proposals than were asked for; extra ones are
/// queued.
struct Batch {
    enum class State {
        open,
        waiting,  ///< Ask again after a result, or soon. Saying so must not change the policy.
        done,     ///< It will propose nothing more.
        proved,   ///< Done, and no design is better than those proposed.
    };

    Batch() = default;
    Batch(Point point) { proposals.emplace_back(std::move(point)); }
    Batch(std::vector<Proposal> designs, State then = State::open)
        : proposals{std::move(designs)}, state{then} {}

    static Batch waiting() { return {{}, State::waiting}; }
    static Batch done() { return {{}, State::done}; }

    /// Calls `next` up to `count` times. If it gives nothing, as a claim does in a used-up space, the policy
    /// is done.
    template <std::invocable Next>
    static Batch of(std::size_t count, Next next) {
        Batch batch;
        while (batch.proposals.size() < count && batch.state == State::open) {
            if (auto proposal = next()) {
                batch.proposals.emplace_back(*std::move(proposal));
            } else {
                batch.state = State::done;
            }
        }
        return batch;
    }

    std::vector<Proposal> proposals;
    State state = State::open;
};

/// The only role that a study talks to.
///
/// `ask(context, n)` proposes about `n` designs. `tell(context, trials)` is optional: it hears once about
/// every proposal, under its tag, and also about trials that the policy never asked for, late and in any
/// order. Also optional: `name`, and `using Report = ...` for a policy that reads reports.
template <class Policy>
concept Optimizer =
    std::move_constructible<Policy> && requires(Policy& policy, Context& context, std::size_t n) {
        { policy.ask(context, n) } -> std::convertible_to<Batch>;
    };

namespace detail {

template <std::move_constructible Part>
struct DeclaredReport : std::type_identity<NoReport> {};

template <std::move_constructible Part>
    requires requires { typename Part::Report; }
struct DeclaredReport<Part> : std::type_identity<typename Part::Report> {};

}  // namespace detail

/// The type of report that a policy or a critic reads.
template <std::move_constructible Part>
using ReportOf = typename detail::DeclaredReport<Part>::type;

/// A policy that knows only at run time says so with a member `reads_reports()`.
template <std::move_constructible Part>
bool reads_reports([[maybe_unused]] const Part& part) {
    if constexpr (requires { part.reads_reports(); }) {
        return part.reads_reports();
    } else {
        return !std::same_as<ReportOf<Part>, NoReport>;
    }
}

template <std::move_constructible Part>
std::string_view name_of([[maybe_unused]] const Part& part, std::string_view otherwise) {
    if constexpr (requires { std::string_view{part.name}; }) {
        return part.name;
    } else {
        return otherwise;
    }
}

/// Calls `part.tell`, if it has one.
template <std::move_constructible Part>
void tell([[maybe_unused]] Part& part, [[maybe_unused]] Context& context,
          [[maybe_unused]] std::span<const Trial> trials) {
    if constexpr (requires { part.tell(context, trials); }) {
        part.tell(context, trials);
    } else {
        static_assert(
            !requires { &Part::tell; }, "tell must take (dsekit::Context&, std::span<const dsekit::Trial>)");
    }
}

}  // namespace dsekit

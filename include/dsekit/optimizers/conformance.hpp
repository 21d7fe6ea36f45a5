#pragma once

// The checks that every built-in policy passes, for use on your own, in any test framework or none:
//
//     dsekit::require_conformance(MyPolicy{});

#include <dsekit/optimizers/conformance/checks.hpp>

#include <concepts>
#include <stdexcept>
#include <string>
#include <vector>

namespace dsekit {

struct ConformanceOptions {
    std::size_t budget = 60;  ///< Of each study; 2 or more. It should reach past the policy's random start.
    std::uint64_t seed = 0;
    bool may_stop_early = false;  ///< Lets it finish while there is budget left and designs to try.
};

struct ConformanceFailure {
    std::string check;
    std::string reason;
};

/// Makes a new policy on each call, for policies that cannot be copied.
template <class Make>
concept OptimizerFactory = std::invocable<const Make&> && Optimizer<std::invoke_result_t<const Make&>>;

/// Runs a new policy through each check, and returns those that it failed. In all of them it must propose
/// only declared values and no design twice, throw nothing, and go on until the budget or the space is used
/// up. How good its designs are is not judged.
template <OptimizerFactory Make>
std::vector<ConformanceFailure> check_conformance(const Make& make, const ConformanceOptions& options = {}) {
    using namespace detail::conformance;
    require_between("conformance: budget", static_cast<double>(options.budget), 2, HUGE_VAL);
    const auto run = [&](const Scenario& scenario) {
        Supervised policy{std::make_shared<std::invoke_result_t<const Make&>>(make())};
        return Exercise{std::move(policy), scenario, options.budget, options.seed}.run(
            options.may_stop_early);
    };
    std::vector<ConformanceFailure> failures;
    for (const Check& check : all_checks()) {
        try {
            const auto designs = run(check.scenario);
            if (!check.twin) continue;
            if (const auto again = run(*check.twin); again != designs)
                throw Fault{"the runs part at trial ",
                            std::ranges::mismatch(designs, again).in1 - designs.begin()};
        } catch (const Fault& fault) {
            failures.push_back({std::string{check.name}, fault.what()});
        } catch (const std::exception& error) {
            failures.push_back({std::string{check.name}, concat("it threw: ", error.what())});
        }
    }
    return failures;
}

/// The same, on copies of a policy that has not been used.
template <Optimizer Policy>
    requires std::copy_constructible<Policy>
std::vector<ConformanceFailure> check_conformance(const Policy& policy,
                                                  const ConformanceOptions& options = {}) {
    return check_conformance([&] { return policy; }, options);
}

/// Throws std::logic_error, with a line for each check that the policy fails.
template <class Policy>
    requires Optimizer<Policy> || OptimizerFactory<Policy>
void require_conformance(const Policy& policy, const ConformanceOptions& options = {}) {
    std::string lines;
    for (const auto& [check, reason] : check_conformance(policy, options))
        lines += concat("\n  ", check, ": ", reason);
    if (!lines.empty()) throw std::logic_error{"the policy fails these conformance checks:" + lines};
}

}  // namespace dsekit

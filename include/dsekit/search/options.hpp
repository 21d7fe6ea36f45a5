#pragma once

#include <dsekit/search/context.hpp>
#include <dsekit/search/goal.hpp>

#include <chrono>
#include <cstdint>
#include <functional>
#include <optional>
#include <stop_token>
#include <vector>

namespace dsekit {

/// The order in which the policy hears the results of parallel jobs.
enum class Order {
    automatic,  ///< `finished` for an external evaluator, else `asked`.
    asked,      ///< The same seed and jobs give the same run, but a slow job holds up new ones.
    finished,   ///< No worker waits for another.
};

struct SearchOptions {
    /// Designs to evaluate. Repeats, illegal designs and imported results are free.
    std::size_t budget = 100;
    std::size_t jobs = 1;  ///< Evaluations at a time.
    std::uint64_t seed = 0;
    std::vector<Objective> objectives{};  ///< If empty: the evaluator's own, or else every metric, minimised.
    std::vector<Limit> limits{};
    /// Asked after each evaluation whether the search has converged. Convergence is one such rule.
    std::function<bool(const Context&)> stop_when{};
    std::optional<std::chrono::duration<double>> time_limit{};  ///< Wall time of this call.
    Order order = Order::automatic;
    std::stop_token stop{};  ///< Interrupts the search, which then returns what it has.
    /// Called after each evaluation, on the thread that runs the search.
    std::function<void(const Trial&, const Context&)> on_trial{};
    /// Set by a durable run. Job::folder is trials/NUMBER in it.
    std::string run_folder{};

    /// Throws InputError for a value out of range.
    void check() const {
        constexpr std::size_t most_jobs = 4096;  // each is a thread
        if (jobs < 1 || jobs > most_jobs)
            throw InputError{"jobs must be from 1 to ", most_jobs, ", not ", jobs};
        if (time_limit && !(time_limit->count() > 0)) {
            throw InputError{"the time limit must be above 0 s, not ", time_limit->count()};
        }
    }
};

}  // namespace dsekit

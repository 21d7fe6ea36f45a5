#pragma once

#include <dsekit/search/evaluation.hpp>

#include <concepts>
#include <exception>
#include <functional>
#include <stdexcept>
#include <stop_token>

namespace dsekit {

/// The optional second argument of an evaluator.
struct Job {
    std::size_t trial = 0;
    /// Requested when the run is interrupted or out of time. A slow evaluator then throws Cancelled.
    std::stop_token stop{};
    /// Where this evaluation may keep files, and finds them again after a resume. It may not exist yet. Empty
    /// unless the run is durable.
    std::string folder{};
    std::size_t repeat = 1;  ///< Which of a design's Repeats this is, from 1.
};

/// Thrown by an evaluator that gave up because Job::stop was requested. The trial stays pending, and a
/// resumed run evaluates it again.
struct Cancelled : std::exception {
    const char* what() const noexcept override { return "the evaluation was cancelled"; }
};

/// Thrown by an evaluator for a fault that is not the design's, such as a full disk. Unlike any other
/// exception it ends the run, and the trial stays pending.
struct EvaluatorFault : std::runtime_error {
    using std::runtime_error::runtime_error;
};

namespace detail {

template <class Evaluate, class Design>
    requires std::invocable<Evaluate&, const Design&, const Job&> || std::invocable<Evaluate&, const Design&>
auto call_evaluator(Evaluate& evaluate, const Design& design, [[maybe_unused]] const Job& job) {
    if constexpr (std::invocable<Evaluate&, const Design&, const Job&>) {
        return std::invoke(evaluate, design, job);
    } else {
        return std::invoke(evaluate, design);
    }
}

}  // namespace detail

/// A function of a design, and optionally of a Job. With several jobs it is called from several threads at
/// once. It may have three more members: `objectives()`, the default objectives; `external()`, true if the
/// work is done by other processes; and `check()`, which throws InputError if it cannot work on this machine.
template <class Evaluate, class Design>
concept Evaluator = requires(Evaluate& evaluate, const Design& design, const Job& job) {
    { detail::call_evaluator(evaluate, design, job) } -> EvaluatorResult;
};

template <class Evaluate, class Design>
    requires Evaluator<Evaluate, Design>
using ResultOf =
    decltype(detail::call_evaluator(std::declval<Evaluate&>(), std::declval<const Design&>(), Job{}));

/// What can hold an evaluator: an object or a plain function.
template <class T>
concept ObjectOrFunction = std::is_object_v<T> || std::is_function_v<T>;

template <ObjectOrFunction Evaluate>
bool is_external([[maybe_unused]] Evaluate& evaluate) {
    if constexpr (requires { evaluate.external(); }) {
        return evaluate.external();
    } else {
        return false;
    }
}

template <ObjectOrFunction Evaluate>
void check_evaluator([[maybe_unused]] Evaluate& evaluate) {
    if constexpr (requires { evaluate.check(); }) evaluate.check();
}

/// Evaluates one design. An exception becomes a failed outcome, except for Cancelled and EvaluatorFault.
template <std::move_constructible Design, Evaluator<Design> Evaluate>
Outcome evaluate_safely(Evaluate& evaluate, const Design& design, const Job& job = {}) {
    try {
        return outcome_of(detail::call_evaluator(evaluate, design, job));
    } catch (const Cancelled&) {
        throw;
    } catch (const EvaluatorFault&) {
        throw;
    } catch (const std::exception& error) {
        return Outcome::failed(error.what());
    } catch (...) {
        return Outcome::failed("the evaluator threw something that is not a std::exception");
    }
}

}  // namespace dsekit

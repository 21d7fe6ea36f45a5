#pragma once

#include <dsekit/search/evaluator.hpp>
#include <dsekit/search/study.hpp>
#include <dsekit/search/workers.hpp>

#include <cctype>
#include <chrono>
#include <exception>
#include <stop_token>

namespace dsekit {

namespace detail {

/// Throws EvaluatorFault once the first few trials have all failed for one reason, numbers aside. For a
/// command that is a wrong path or a missing licence far more often than a run of bad designs.
[[gnu::cold]] inline void require_working_evaluator(const Context& context) {
    constexpr std::size_t enough = 8;
    if (context.evaluations() - context.pending().size() != enough) return;
    const auto without_digits = [](std::string text) {
        std::erase_if(text, [](unsigned char c) { return std::isdigit(c) != 0; });
        return text;
    };
    const Trial* first = nullptr;
    for (const Trial& trial : context.trials()) {
        if (trial.imported || trial.status == Status::pending) continue;
        if (!first) first = &trial;
        if (trial.status != Status::failed || without_digits(trial.reason) != without_digits(first->reason))
            return;
    }
    throw EvaluatorFault{concat("the first ", enough, " trials all failed in the same way: ", first->reason)};
}

/// Keeps `jobs` evaluations of a study in flight.
template <DesignSpace Space, Optimizer Policy, Evaluator<typename Space::Design> Evaluate>
class Driver {
public:
    Driver(Study<Space, Policy>& study, Evaluate& evaluate, const SearchOptions& options)
        : study_{study},
          evaluate_{evaluate},
          options_{options},
          external_{is_external(evaluate)},
          in_asked_order_{options.order == Order::asked || (options.order == Order::automatic && !external_)},
          threaded_{options.jobs > 1 || external_} {}

    StopReason run() {
        const std::stop_callback forward{options_.stop, [this] { cancel_.request_stop(); }};
        try {
            for (const std::size_t trial : study_.unfinished()) launch(trial);
            while (!halted()) {
                if (const std::size_t pending = study_.context().pending().size(); pending < options_.jobs) {
                    for (const Trial* trial : study_.ask_trials(options_.jobs - pending)) launch(trial->id);
                }
                if (const auto reason = study_.stopped()) return *reason;
                await_news();
            }
        } catch (const Cancelled&) {
            if (!halted()) fault_ = std::current_exception();
        } catch (...) {
            fault_ = std::current_exception();
        }
        wind_down();
        if (fault_) std::rethrow_exception(fault_);
        study_.collect_answers();
        return study_.stopped().value_or(options_.stop.stop_requested() ? StopReason::interrupted
                                                                        : StopReason::time);
    }

private:
    using Clock = std::chrono::steady_clock;
    /// How soon a time limit, an interrupt or a waiting policy is noticed.
    static constexpr std::chrono::milliseconds poll_interval{5};

    bool halted() const {
        return cancel_.stop_requested() ||
               (options_.time_limit && Clock::now() - began_ >= *options_.time_limit);
    }

    void launch(std::size_t trial) {
        // A trial's point neither moves nor changes, so the worker can decode it.
        // While errands are out this thread must stay free, to record their answers as they arrive.
        workers_.launch(trial, threaded_ || study_.context().has_errands(),
                        [this, started = &study_.trials()[trial]] {
                            Job job{started->id, cancel_.get_token()};
                            if (job.stop.stop_requested()) throw Cancelled{};
                            if (!options_.run_folder.empty())
                                job.folder = concat(options_.run_folder, "/trials/", job.trial);
                            return evaluate_safely(evaluate_, study_.space().decode(started->point), job);
                        });
    }

    /// Returns once the policy has heard one result. Asking at no other moment is what makes a run
    /// repeatable.
    void await_news() {
        const auto& pending = study_.context().pending();
        while (!halted()) {
            if (!pending.empty() && study_.release(pending.front())) return;
            const bool only_errands = pending.empty() && study_.context().has_errands();
            study_.attend_errands(only_errands ? poll_interval : std::chrono::milliseconds{});
            if (only_errands) return;
            auto finished = workers_.take(poll_interval);
            if (finished ? record(*std::move(finished)) : study_.waiting() || pending.empty()) return;
        }
    }

    /// Whether the policy heard it.
    bool record(Workers::Work finished) {
        if (finished.error) std::rethrow_exception(finished.error);
        if (in_asked_order_ && finished.trial != study_.context().pending().front()) {
            study_.hold(finished.trial, std::move(finished.outcome));
            return false;
        }
        study_.tell(finished.trial, std::move(finished.outcome));
        if (external_) require_working_evaluator(study_.context());
        return true;
    }

    /// Cancels the jobs in flight, and keeps every result that still arrives.
    [[gnu::cold]] void wind_down() {
        cancel_.request_stop();
        while (workers_.busy() > 0) {
            try {
                if (auto finished = workers_.take(poll_interval)) record(*std::move(finished));
            } catch (const Cancelled&) {  // NOLINT(bugprone-empty-catch): the trial stays pending
            } catch (...) {
                if (!fault_) fault_ = std::current_exception();
            }
        }
    }

    Study<Space, Policy>& study_;
    Evaluate& evaluate_;
    const SearchOptions& options_;
    bool external_;
    bool in_asked_order_;
    bool threaded_;
    Clock::time_point began_ = Clock::now();
    std::stop_source cancel_;
    std::exception_ptr fault_;
    Workers workers_;
};

}  // namespace detail

/// Evaluates the designs of a study until it is over, out of time or interrupted, and says which.
/// Of the options it uses `jobs`, `order`, `time_limit`, `stop` and `run_folder`.
template <DesignSpace Space, Optimizer Policy, Evaluator<typename Space::Design> Evaluate>
StopReason drive(Study<Space, Policy>& study, Evaluate& evaluate, const SearchOptions& options) {
    static_assert(
        Carries<ResultOf<Evaluate, typename Space::Design>, ReportOf<Policy>>,
        "the policy's critic needs a report that the evaluator lacks: return a dsekit::Evaluation<Report>");
    options.check();
    check_evaluator(evaluate);
    return detail::Driver<Space, Policy, Evaluate>{study, evaluate, options}.run();
}

}  // namespace dsekit

#pragma once

#include <dsekit/analysis/comparison/run_record.hpp>
#include <dsekit/catalog/problem.hpp>

#include <atomic>
#include <chrono>
#include <ctime>

namespace dsekit::comparison {

/// Times the policy and the evaluator of one run. It must outlive what it wraps, and serves one thread, apart
/// from evaluations.
class Stopwatch {
public:
    /// Counts on from `before`, and forgets what was timed so far, such as a replay.
    void restart(const Effort& before) {
        policy_s_ = before.policy_s;
        evaluator_s_ = before.evaluator_s;
        cpu_origin_s_ = thread_cpu_s() - before.cpu_s;
        waiting_since_.reset();
    }

    Effort effort() const { return {policy_s_, evaluator_s_, thread_cpu_s() - cpu_origin_s_}; }

    AnyPolicy wrap(AnyPolicy policy) {
        std::string name = policy.name;
        return {std::move(name), TimedPolicy{std::move(policy), this}};
    }

    Problem wrap(Problem problem) {
        problem.evaluate = [this, evaluate = std::move(problem.evaluate)](const Point& point,
                                                                          const Job& job) {
            const auto began = Clock::now();
            Outcome outcome = evaluate_safely(evaluate, point, job);
            evaluator_s_ += since(began);
            return outcome;
        };
        return problem;
    }

private:
    using Clock = std::chrono::steady_clock;

    struct TimedPolicy {
        AnyPolicy policy;
        Stopwatch* watch;

        Batch ask(Context& context, std::size_t count) {
            const auto began = watch->waiting_since_.value_or(Clock::now());
            watch->waiting_since_.reset();
            Batch batch = policy.ask(context, count);
            watch->policy_s_ += since(began);
            // With nothing to evaluate, the search waits for the policy until it is asked again.
            if (batch.proposals.empty() && context.pending().empty()) watch->waiting_since_ = Clock::now();
            return batch;
        }

        void tell(Context& context, std::span<const Trial> trials) {
            const auto began = Clock::now();
            policy.tell(context, trials);
            watch->policy_s_ += since(began);
        }

        bool reads_reports() const { return policy.reads_reports(); }
    };

    static double since(Clock::time_point moment) {
        return std::chrono::duration<double>{Clock::now() - moment}.count();
    }

    static double thread_cpu_s() {
        timespec time{};
        ::clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
        return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
    }

    double policy_s_ = 0;
    std::atomic<double> evaluator_s_ = 0;
    double cpu_origin_s_ = 0;
    std::optional<Clock::time_point> waiting_since_;
};

}  // namespace dsekit::comparison

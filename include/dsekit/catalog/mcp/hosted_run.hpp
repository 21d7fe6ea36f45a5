#pragma once

#include <dsekit/catalog/run.hpp>

#include <set>

namespace dsekit::mcp {

/// Evaluates a run's pending trials in the background, whoever started them, so that its host stays free to
/// answer while a simulator takes hours. Use it from one thread.
class HostedRun {
public:
    using Seconds = std::chrono::duration<double>;

    /// `run` must outlive it. `stop` ends every wait.
    HostedRun(Run& run, std::stop_token stop) : run_{run}, stop_{std::move(stop)} {
        for (const std::size_t trial : std::vector{context().pending()}) run_.study().release(trial);
    }
    HostedRun(const HostedRun&) = delete;
    HostedRun& operator=(const HostedRun&) = delete;
    ~HostedRun() { cancel_.request_stop(); }

    Study<FlatSpace, AnyPolicy>& study() { return run_.study(); }
    const Context& context() { return study().context(); }
    const Problem& problem() const { return run_.problem(); }
    std::size_t jobs() const { return run_.options().jobs; }
    bool stopping() const { return stop_.stop_requested(); }

    /// Starts what it can, and records the results that arrive within `patience`, or until none is pending.
    void work(Seconds patience) {
        const auto began = std::chrono::steady_clock::now();
        bool changed = false;
        while (!context().pending().empty() && !stopping()) {
            launch_pending();
            const bool late = std::chrono::steady_clock::now() - began >= patience;
            auto finished = workers_.take(late ? std::chrono::milliseconds{} : poll_interval);
            if (!finished && late) break;
            changed = changed || finished.has_value();
            if (finished) record(*std::move(finished));
        }
        if (changed) run_.flush();
    }

    /// Cancels the evaluations in flight, which stay pending, and keeps every result that still arrives.
    void close() {
        cancel_.request_stop();
        while (workers_.busy() > 0) {
            auto finished = workers_.take(poll_interval);
            if (finished && !finished->error) record(*std::move(finished));
        }
        run_.flush();
    }

private:
    static constexpr std::chrono::milliseconds poll_interval{20};

    void launch_pending() {
        for (const std::size_t id : context().pending()) {
            if (workers_.busy() == jobs()) return;
            if (!launched_.insert(id).second) continue;
            const Job job{id, cancel_.get_token(),
                          (trials_path(run_.options().run_folder) / concat(id)).string()};
            workers_.launch(id, true, [this, job, point = context().trials()[id].point] {
                return evaluate_safely(problem(), point, job);
            });
        }
    }

    void record(Workers::Work finished) {
        if (finished.error) std::rethrow_exception(finished.error);
        study().tell(finished.trial, std::move(finished.outcome));
    }

    Run& run_;
    std::stop_token stop_;
    std::stop_source cancel_;
    std::set<std::size_t> launched_;
    Workers workers_;
};

}  // namespace dsekit::mcp

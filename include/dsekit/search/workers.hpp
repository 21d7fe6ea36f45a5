#pragma once

#include <dsekit/search/evaluation.hpp>

#include <boost/asio/execution/executor.hpp>
#include <boost/asio/thread_pool.hpp>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>

namespace dsekit {

/// Runs evaluations on a pool of threads, and hands their results back to the one thread that uses it.
class Workers {
public:
    struct Finished {
        std::size_t trial;
        Outcome outcome{};
        std::exception_ptr error{};  ///< What the work threw instead of giving an outcome.
    };

    /// With no threads, launch() does the work itself.
    explicit Workers(std::size_t threads) {
        if (threads > 0) pool_.emplace(threads);
    }

    /// How many launched jobs have not been taken yet.
    std::size_t busy() const { return busy_; }

    template <std::invocable Work>
    void launch(std::size_t trial, Work work) {
        ++busy_;
        auto job = [this, trial, work = std::move(work)]() mutable {
            Finished finished{trial};
            try {
                finished.outcome = work();
            } catch (...) {
                finished.error = std::current_exception();
            }
            const std::scoped_lock lock{mutex_};
            finished_.push_back(std::move(finished));
            arrival_.notify_one();
        };
        if (pool_) {
            pool_->executor().execute(std::move(job));
        } else {
            job();
        }
    }

    /// The earliest result not yet taken. Nothing if none arrives within `patience`.
    std::optional<Finished> take(std::chrono::milliseconds patience) {
        std::unique_lock lock{mutex_};
        const auto arrived = [&] { return !finished_.empty(); };
        if (!arrived() && !arrival_.wait_for(lock, patience, arrived)) return std::nullopt;
        std::optional finished{std::move(finished_.front())};
        finished_.pop_front();
        --busy_;
        return finished;
    }

private:
    std::mutex mutex_;
    std::condition_variable arrival_;
    std::deque<Finished> finished_;
    std::size_t busy_ = 0;
    std::optional<boost::asio::thread_pool>
        pool_;  // last, so that its threads end before the rest is destroyed
};

}  // namespace dsekit

#pragma once

#include <dsekit/search/evaluation.hpp>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <functional>
#include <list>
#include <mutex>
#include <optional>
#include <thread>

namespace dsekit {

/// Runs evaluations on a pool of threads, and hands their results back to the one thread that uses it.
/// (Asio's pool would add a sixth to the compile time of a small program.)
class Workers {
public:
    struct Work {
        std::size_t trial;
        std::function<Outcome()> evaluate;
        Outcome outcome{};
        std::exception_ptr error{};  ///< What `evaluate` threw instead of giving an outcome.
    };

    Workers() = default;
    Workers(const Workers&) = delete;
    Workers& operator=(const Workers&) = delete;

    ~Workers() {
        std::unique_lock lock{mutex_};
        closing_ = true;
        lock.unlock();
        launched_.notify_all();
        for (std::thread& thread : threads_) thread.join();
    }

    /// How many launched jobs have not been taken yet.
    std::size_t busy() const { return busy_; }

    /// Without `threaded`, it does the work itself. There are as many threads as were ever needed at once.
    void launch(std::size_t trial, bool threaded, std::function<Outcome()> evaluate) {
        if (threaded && threads_.size() <= busy_) threads_.emplace_back([this] { serve(); });
        std::unique_lock lock{mutex_};
        waiting_.push_back({trial, std::move(evaluate)});
        ++busy_;
        if (!threaded) do_next(lock);
        lock.unlock();
        if (threaded) launched_.notify_one();
    }

    /// The earliest result not yet taken. Nothing if none arrives within `patience`.
    std::optional<Work> take(std::chrono::milliseconds patience) {
        std::unique_lock lock{mutex_};
        if (finished_.empty()) arrived_.wait_for(lock, patience);
        if (finished_.empty()) return std::nullopt;
        std::optional work{std::move(finished_.front())};
        finished_.pop_front();
        --busy_;
        return work;
    }

private:
    void serve() {
        for (std::unique_lock lock{mutex_}; !closing_;) {
            if (waiting_.empty()) {
                launched_.wait(lock);
            } else {
                do_next(lock);
                arrived_.notify_one();
            }
        }
    }

    void do_next(std::unique_lock<std::mutex>& lock) {
        std::list<Work> mine;
        mine.splice(mine.end(), waiting_, waiting_.begin());
        lock.unlock();
        try {
            mine.front().outcome = mine.front().evaluate();
        } catch (...) {
            mine.front().error = std::current_exception();
        }
        lock.lock();
        finished_.splice(finished_.end(), mine);
    }

    bool closing_ = false;
    std::size_t busy_ = 0;
    std::mutex mutex_;
    std::condition_variable launched_;
    std::condition_variable arrived_;
    std::list<Work> waiting_;
    std::list<Work> finished_;
    std::list<std::thread> threads_;
};

}  // namespace dsekit

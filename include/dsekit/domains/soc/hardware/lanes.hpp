#pragma once

#include <dsekit/domains/soc/hardware/runtime.hpp>
#include <dsekit/domains/soc/trace.hpp>

#include <pthread.h>
#include <sched.h>

#include <chrono>
#include <condition_variable>
#include <deque>
#include <exception>
#include <mutex>
#include <thread>

namespace dsekit::soc {

/// For each unit, its blocks in the order they run.
using Queues = std::vector<std::vector<std::size_t>>;

/// From the start of an inference until its last block ended.
inline double latency_of(const std::vector<Interval>& runs) {
    return std::ranges::max(runs, {}, &Interval::end_ms).end_ms;
}

/// Runs a split model with a thread for each unit. A thread takes its blocks in turn, each once its inputs
/// are computed, and sleeps while it waits so as to draw no power.
class Lanes {
public:
    /// `runtime` must outlive the lanes.
    explicit Lanes(Runtime& runtime) : runtime_{runtime} {}
    Lanes(const Lanes&) = delete;
    Lanes& operator=(const Lanes&) = delete;

    ~Lanes() {
        const std::lock_guard lock{mutex_};
        closing_ = true;
        for (Lane& lane : lanes_) lane.wake.notify_one();
    }

    /// Adds a unit. Throws InputError if its thread cannot be pinned to `core`.
    void add(std::optional<unsigned> core) {
        Lane& lane = lanes_.emplace_back();
        lane.thread = std::jthread{[this, &lane] { serve(lane); }};
        if (!core) return;
        cpu_set_t cores{};
        CPU_SET(*core, &cores);
        if (::pthread_setaffinity_np(lane.thread.native_handle(), sizeof cores, &cores) != 0)
            throw InputError{"this machine has no core ", *core, " that may be used; cores count from 0"};
    }

    /// Compiles and connects the blocks. There is a target and a queue for each unit, and the queues must not
    /// wait for each other in a circle.
    void load(std::span<const Target> targets, const Queues& queues) {
        std::vector<Target> by_block(runtime_.workload().size());
        owners_.resize(by_block.size());
        runs_.resize(by_block.size());
        for (std::size_t unit = 0; unit < lanes_.size(); ++unit) {
            lanes_[unit].queue = queues[unit];
            for (const std::size_t block : queues[unit]) {
                by_block[block] = targets[unit];
                owners_[block] = &lanes_[unit];
            }
        }
        runtime_.load(by_block);
    }

    /// Runs one inference, and returns when each block ran, counted from this call. Rethrows a block's
    /// failure.
    const std::vector<Interval>& run() {
        std::unique_lock lock{mutex_};
        missing_.assign(runs_.size(), 0);
        for (const Edge& edge : runtime_.workload().edges()) ++missing_[edge.to];
        started_ = Clock::now();
        for (Lane& lane : lanes_) {
            lane.working = !lane.queue.empty();
            if (lane.working) lane.wake.notify_one();
        }
        finished_.wait(lock, [&] { return all_idle(); });
        if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
        return runs_;
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Lane {
        std::vector<std::size_t> queue;
        bool working = false;
        std::condition_variable wake;
        std::jthread thread;
    };

    bool all_idle() const { return std::ranges::none_of(lanes_, &Lane::working); }
    double now_ms() const {
        return std::chrono::duration<double, std::milli>{Clock::now() - started_}.count();
    }

    void serve(Lane& lane) {
        for (std::unique_lock lock{mutex_};;) {
            lane.wake.wait(lock, [&] { return lane.working || closing_; });
            if (closing_) return;
            for (const std::size_t block : lane.queue) {
                lane.wake.wait(lock, [&] { return missing_[block] == 0 || failure_; });
                if (!failure_) run_block(block, lock);
            }
            lane.working = false;
            if (all_idle()) finished_.notify_one();
        }
    }

    void run_block(std::size_t block, std::unique_lock<std::mutex>& lock) {
        lock.unlock();
        try {
            runs_[block].start_ms = now_ms();
            runtime_.run(block);
            runs_[block].end_ms = now_ms();
        } catch (...) {
            lock.lock();
            failure_ = std::current_exception();
            for (Lane& lane : lanes_) lane.wake.notify_one();
            return;
        }
        lock.lock();
        const Workload& workload = runtime_.workload();
        for (const auto edge : workload.outputs(block)) {
            const std::size_t reader = workload.edges()[edge.idx].to;
            if (--missing_[reader] == 0) owners_[reader]->wake.notify_one();
        }
    }

    Runtime& runtime_;
    std::mutex mutex_;
    std::condition_variable finished_;
    bool closing_ = false;
    std::exception_ptr failure_;
    Clock::time_point started_;
    std::vector<Lane*> owners_;         ///< For each block.
    std::vector<std::size_t> missing_;  ///< For each block, how many of its inputs are yet to come.
    std::vector<Interval> runs_;
    std::deque<Lane> lanes_;  ///< Last, so that the threads end before the rest does.
};

}  // namespace dsekit::soc

#pragma once

#include <concepts>
#include <coroutine>
#include <exception>
#include <functional>
#include <optional>
#include <utility>

namespace dsekit::agents {

/// A coroutine that gives a T, so that a conversation reads from top to bottom although it waits for replies
/// and results. It runs only on the study's thread: when awaited or started, and when what it waits for is
/// delivered.
///
/// g++ 12.2 destroys a braced temporary in a co_await expression twice, so name such arguments first.
template <std::movable T>
class [[nodiscard]] Step {
public:
    struct promise_type {  // NOLINT(readability-identifier-naming)
        std::optional<T> value{};
        std::exception_ptr error{};
        std::coroutine_handle<> awaiting = std::noop_coroutine();

        promise_type() = default;
        Step get_return_object() { return Step{Handle::from_promise(*this)}; }
        std::suspend_always initial_suspend() const { return {}; }
        void return_value(T result) { value = std::move(result); }
        void unhandled_exception() { error = std::current_exception(); }

        struct ResumeAwaiting : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> ended) const noexcept {
                return ended.promise().awaiting;
            }
        };
        ResumeAwaiting final_suspend() const noexcept { return {}; }
    };

    Step(Step&& other) noexcept : handle_{std::exchange(other.handle_, {})} {}
    Step& operator=(Step&& other) noexcept {
        std::swap(handle_, other.handle_);
        return *this;
    }
    ~Step() {
        if (handle_) handle_.destroy();
    }

    /// Runs it until it first has to wait.
    void start() { handle_.resume(); }
    bool done() const { return handle_.done(); }

    bool await_ready() const { return false; }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiting) {
        handle_.promise().awaiting = awaiting;
        return handle_;
    }
    /// Its result, once it is done.
    T await_resume() {
        if (handle_.promise().error) std::rethrow_exception(handle_.promise().error);
        return *std::move(handle_.promise().value);
    }

private:
    using Handle = std::coroutine_handle<promise_type>;
    explicit Step(Handle handle) : handle_{handle} {}

    Handle handle_;
};

/// Lets a plain function, such as `ask`, run a Step over many calls.
template <std::movable T>
class Background {
public:
    bool running() const { return step_.has_value(); }

    /// Starts `begin()` unless a step is running. Gives the step's result once it is done.
    template <std::invocable Begin>
    std::optional<T> poll(Begin begin) {
        if (!step_) step_.emplace(begin()).start();
        if (!step_->done()) return std::nullopt;
        return std::exchange(step_, std::nullopt)->await_resume();
    }

private:
    std::optional<Step<T>> step_;
};

}  // namespace dsekit::agents

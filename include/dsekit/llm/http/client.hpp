#pragma once

#include <dsekit/llm/http/connection.hpp>
#include <dsekit/llm/http/setback.hpp>
#include <dsekit/support/rng.hpp>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

#include <list>
#include <random>

namespace dsekit::llm::http {

/// Sends posts to one destination, a limited number at a time, and retries them. All the work and every
/// callback is on a thread of its own.
class Client {
public:
    struct Call {
        Post post;
        /// Takes the result out of a response, or says why there is none.
        std::function<std::optional<Setback>(const Response&)> accept;
        /// Called once: with nothing if a response was accepted.
        std::function<void(std::optional<Failure>)> done;
        std::stop_token stop;
    };

    /// Throws InputError.
    explicit Client(Endpoint endpoint) : to_{std::move(endpoint)}, trust_{to_} {}
    Client(const Client&) = delete;
    Client& operator=(const Client&) = delete;

    /// Cancels every call, and waits for their callbacks.
    ~Client() {
        asio::post(thread_, [this] {
            closing_ = true;
            for (const auto& task : tasks_) task->cancel();
        });
        thread_.join();
    }

    const Destination& destination() const { return to_; }

    void notify(std::string_view words) const {
        if (to_.endpoint.on_notice) to_.endpoint.on_notice(concat(to_.description(), ": ", words));
    }

    /// Safe to call from any thread.
    void send(Call call) {
        asio::post(thread_, [this, task = std::make_shared<Task>(std::move(call), thread_.get_executor())] {
            task->cancelled = closing_;
            task->on_stop.emplace(task->call.stop, [this, weak = std::weak_ptr{task}] {
                asio::post(thread_, [weak] {
                    if (const auto alive = weak.lock()) alive->cancel();
                });
            });
            tasks_.push_back(task);
            asio::co_spawn(thread_.get_executor(), perform(*task),
                           [this, task](const std::exception_ptr& error) { finish(task, error); });
        });
    }

private:
    struct Task {
        Task(Call given, const asio::any_io_executor& executor) : call{std::move(given)}, alarm{executor} {}

        bool wanted() const { return !cancelled && !call.stop.stop_requested(); }
        void cancel() {
            cancelled = true;
            alarm.cancel();
            if (const auto open = connection.lock()) open->abort("cancelled");
        }

        Call call;
        asio::steady_timer alarm;  ///< What it waits on, for its turn or a retry.
        std::weak_ptr<Connection> connection;
        std::optional<std::stop_callback<std::function<void()>>> on_stop;
        std::optional<Failure> failure;
        bool cancelled = false;
        bool queued = false;
    };

    static asio::awaitable<void> sleep(Task& task, Clock::time_point until) {
        task.alarm.expires_at(until);
        ErrorCode woken;
        co_await task.alarm.async_wait(asio::redirect_error(asio::use_awaitable, woken));
    }

    /// The oldest tasks have the turn, and keep it while they wait to retry, which eases a rate limit.
    bool has_turn(const Task& task) const {
        const auto place = std::ranges::find(tasks_, &task, &std::shared_ptr<Task>::get);
        return std::cmp_less(std::distance(tasks_.begin(), place), to_.endpoint.concurrency);
    }

    asio::awaitable<void> perform(Task& task) {
        task.queued = true;
        while (task.wanted() && !has_turn(task)) co_await sleep(task, Clock::time_point::max());
        task.queued = false;
        for (std::size_t retries = 0; task.wanted(); ++retries) {
            const auto connection = std::make_shared<Connection>(thread_.get_executor(), to_, trust_);
            task.connection = connection;
            const Response response = co_await connection->exchange(task.call.post);
            std::optional<Setback> setback = task.call.accept(response);
            if (!setback) co_return;
            if (!task.wanted()) break;
            const std::optional<double> wait_s = wait_after(*setback, retries);
            if (!wait_s) {
                task.failure = std::move(setback->failure);
                co_return;
            }
            notify(concat(setback->failure.message, "; trying again in ", rounded(*wait_s, 3), " s"));
            co_await sleep(task, in_seconds(*wait_s));
        }
        task.failure = Failure{Failure::Kind::cancelled, "the call was cancelled"};
    }

    /// Nothing if it is time to give up, and then the setback's message says why.
    std::optional<double> wait_after(Setback& setback, std::size_t retries) {
        std::string& message = setback.failure.message;
        if (setback.retry && setback.wait_s > longest_wait_s) {
            message += concat("; it asks for a wait of ", std::ceil(*setback.wait_s), " s");
        } else if (setback.retry && retries < to_.endpoint.retries) {
            return setback.wait_s.value_or(backoff_s(retries, jitter_.uniform()));
        } else if (retries > 0) {
            message += concat(" (after ", retries + 1, " attempts)");
        }
        return std::nullopt;
    }

    void finish(const std::shared_ptr<Task>& task, const std::exception_ptr& error) {
        try {
            if (error) std::rethrow_exception(error);
        } catch (const std::exception& thrown) {
            task->failure = Failure{Failure::Kind::unavailable, quoted(thrown.what(), to_.key)};
        }
        task->on_stop.reset();
        tasks_.remove(task);
        for (const auto& next : tasks_ | std::views::take(to_.endpoint.concurrency)) {
            if (next->queued) next->alarm.cancel();
        }
        if (task->failure) task->failure->message.insert(0, to_.description() + ": ");
        task->call.done(std::move(task->failure));
    }

    Destination to_;
    Trust trust_;
    Rng jitter_{std::random_device{}()};
    asio::thread_pool thread_{1};
    std::list<std::shared_ptr<Task>> tasks_;  ///< Unfinished, oldest first.
    bool closing_ = false;
};

}  // namespace dsekit::llm::http

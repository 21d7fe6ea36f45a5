#pragma once

#include <dsekit/io/log_reader.hpp>
#include <dsekit/search/context.hpp>

#include <condition_variable>
#include <coroutine>
#include <deque>
#include <functional>
#include <memory>
#include <mutex>
#include <stop_token>
#include <variant>

namespace dsekit::agents {

/// Runs a study's errands. Answers reach the policy in the order the errands were made, whenever they arrive,
/// so with one job the same answers give the same run.
class Mailbox final : public Errands {
public:
    /// JSON text, or an error that ends the run and leaves the errand to be tried again on resuming.
    using Answer = std::variant<std::string, std::exception_ptr>;
    /// May be called on any thread, once.
    using Post = std::function<void(Answer)>;
    /// Starts the work, or returns false to halt the run. It is never called during a replay.
    using Launch = std::function<bool(Post, std::stop_token)>;

    static Mailbox& of(Context& context) {
        if (!context.errands()) context.set_errands(std::make_unique<Mailbox>());
        return dynamic_cast<Mailbox&>(*context.errands());
    }

    ~Mailbox() override { stop_.request_stop(); }

    /// Awaiting it gives the errand's answer.
    class Receipt {
    public:
        Receipt(Mailbox& mailbox, std::size_t id) : mailbox_{&mailbox}, id_{id} {}
        static bool await_ready() { return false; }
        void await_suspend(std::coroutine_handle<> waiting) const { mailbox_->find(id_)->waiting = waiting; }
        std::string await_resume() const { return std::move(mailbox_->delivered_); }

    private:
        Mailbox* mailbox_;
        std::size_t id_;
    };

    /// `question` says what is asked, so that a replay can tell whether a recorded answer still fits.
    Receipt send(std::string_view question, Launch launch) {
        errands_.push_back({checksum(question), std::move(launch)});
        return {*this, first_id_ + errands_.size() - 1};
    }

    void launch() override {
        for (std::size_t i = 0; i < errands_.size() && !refused_ && !failure_; ++i) {
            Errand& errand = errands_[i];
            if (errand.answer || !errand.launch) continue;
            const auto post = [inbox = inbox_, id = first_id_ + i](Answer answer) {
                const std::scoped_lock lock{inbox->mutex};
                inbox->answers.emplace_back(id, std::move(answer));
                inbox->arrival.notify_one();
            };
            refused_ = !errand.launch(post, stop_.get_token());
            if (refused_) break;
            errand.launch = nullptr;
            ++under_way_;
        }
    }

    void collect(EventSink* sink, std::chrono::milliseconds patience) override {
        std::unique_lock lock{inbox_->mutex};
        if (patience.count() > 0)
            inbox_->arrival.wait_for(lock, patience, [&] { return !inbox_->answers.empty(); });
        auto arrived = std::exchange(inbox_->answers, {});
        lock.unlock();
        for (auto& [id, answer] : arrived) {
            --under_way_;
            if (auto* text = std::get_if<std::string>(&answer)) {
                if (sink) sink->exchanged({id, find(id)->question, *text});
                find(id)->answer = std::move(*text);
            } else if (!failure_) {
                failure_ = std::get<std::exception_ptr>(answer);
            }
        }
    }

    void restore(const Exchange& recorded) override {
        if (Errand* errand = find(recorded.errand); errand && errand->question == recorded.question)
            errand->answer = recorded.answer;
    }

    bool deliver() override {
        if (!deliverable()) return false;
        delivered_ = *std::move(errands_.front().answer);
        const auto waiting = errands_.front().waiting;
        errands_.pop_front();
        ++first_id_;
        waiting.resume();
        return true;
    }

    bool outstanding() const override { return !errands_.empty(); }

    bool halted() const override {
        if (under_way_ > 0 || deliverable()) return false;
        if (failure_) std::rethrow_exception(failure_);
        return refused_;
    }

private:
    struct Errand {
        std::string question;  ///< Its checksum.
        Launch launch;         ///< Empty once it is launched.
        std::coroutine_handle<> waiting{};
        std::optional<std::string> answer{};
    };

    /// Shared with the errands under way, which may outlive the mailbox.
    struct Inbox {
        std::mutex mutex;
        std::condition_variable arrival;
        std::vector<std::pair<std::size_t, Answer>> answers;
    };

    Errand* find(std::size_t id) {
        return id - first_id_ < errands_.size() ? &errands_[id - first_id_] : nullptr;
    }
    bool deliverable() const { return !errands_.empty() && errands_.front().answer; }

    std::deque<Errand> errands_;
    std::size_t first_id_ = 0;
    std::size_t under_way_ = 0;
    std::string delivered_;
    bool refused_ = false;
    std::exception_ptr failure_;
    std::shared_ptr<Inbox> inbox_ = std::make_shared<Inbox>();
    std::stop_source stop_;
};

}  // namespace dsekit::agents

#pragma once

// What agents know of a model. http_model.hpp reaches real ones; a test or a host may supply its own.

#include <dsekit/llm/conversation.hpp>

#include <concepts>
#include <functional>
#include <future>
#include <memory>
#include <stdexcept>
#include <stop_token>
#include <variant>

namespace dsekit::llm {

/// Why a call gave no reply, after any retries. Its message never holds a key.
struct Failure {
    enum class Kind {
        denied,       ///< The key was refused, or the credit is used up.
        rejected,     ///< The server does not take such a request: an unknown model, a wrong option or URL.
        unavailable,  ///< The server is dead, overloaded, too slow or not trusted.
        too_long,     ///< This conversation exceeds the model's context.
        unusable,     ///< The server could not read its own model's output, or a filter stopped this prompt.
        cancelled,
    };

    Kind kind;
    std::string message;

    /// Whether any other request would fail too, so that the run must stop.
    bool fatal() const { return kind == Kind::denied || kind == Kind::rejected || kind == Kind::unavailable; }

    bool operator==(const Failure&) const = default;
};

/// A Failure as an exception.
class ModelError : public std::runtime_error {
public:
    explicit ModelError(const Failure& failure) : std::runtime_error{failure.message}, kind{failure.kind} {}

    Failure failure() const { return {kind, what()}; }

    Failure::Kind kind;
};

template <std::movable Value>
using Answer = std::variant<Value, Failure>;

/// Called exactly once, on any thread, perhaps before the call that took it returns. It must not throw, block
/// or destroy the service.
template <std::movable Value>
using Completion = std::function<void(Answer<Value>)>;

/// Answers questions, many at a time. Destroying it cancels those in flight and waits for their completions.
template <std::movable Question, std::movable Value>
class Service {
public:
    Service() = default;
    Service(const Service&) = delete;
    Service& operator=(const Service&) = delete;
    virtual ~Service() = default;

    /// The model's name, for results.
    virtual std::string name() const = 0;
    /// Whether Usage::cost_usd means anything.
    virtual bool priced() const { return false; }
    /// Returns at once. Safe to call from several threads, and from a completion.
    virtual void send(const Question& question, Completion<Value> done, std::stop_token stop) = 0;

    /// Sends and waits. Throws ModelError.
    Value call(const Question& question, std::stop_token stop = {}) {
        const auto promise = std::make_shared<std::promise<Answer<Value>>>();
        auto future = promise->get_future();
        send(
            question, [promise](Answer<Value> answer) { promise->set_value(std::move(answer)); },
            std::move(stop));
        Answer<Value> answer = future.get();
        if (const auto* failure = std::get_if<Failure>(&answer)) throw ModelError{*failure};
        return std::get<Value>(std::move(answer));
    }
};

using Model = Service<Request, Reply>;
/// Takes texts, none of them empty.
using Embedder = Service<std::vector<std::string>, Embeddings>;

/// The models that the user named. Either may be null.
struct Models {
    std::shared_ptr<Model> chat{};
    std::shared_ptr<Embedder> embedder{};
};

}  // namespace dsekit::llm

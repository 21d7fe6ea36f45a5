#pragma once

#include <dsekit/search/trial.hpp>

#include <span>

namespace dsekit {

/// The answer to one of a policy's Errands.
struct Exchange {
    std::size_t errand;    ///< Errands are numbered in the order they are made.
    std::string question;  ///< A checksum of what was asked.
    std::string answer;    ///< JSON text.
};

/// Hears every call that changes a study, before the policy does. Making the same calls on a fresh study
/// reproduces it, which is how a journal resumes a run.
class EventSink {
public:
    EventSink() = default;
    EventSink(const EventSink&) = delete;
    EventSink& operator=(const EventSink&) = delete;
    virtual ~EventSink() = default;

    /// `ask(wanted)` consulted the policy or its queue, and started these trials.
    virtual void asked(std::size_t wanted, std::span<const Trial* const> started) = 0;
    /// The host started a trial of its own.
    virtual void submitted(const Trial&) = 0;
    /// A result arrived that the policy must not hear yet.
    virtual void held(std::size_t trial, const Outcome&) = 0;
    /// A trial was judged. If it is `imported`, this is the first event about it.
    virtual void finished(const Trial&) = 0;
    virtual void budget_changed(std::size_t budget) = 0;
    virtual void exchanged(const Exchange&) = 0;
};

}  // namespace dsekit

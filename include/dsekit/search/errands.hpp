#pragma once

#include <dsekit/search/events.hpp>

#include <chrono>
#include <string>

namespace dsekit {

/// A study's view of the slow outside work, such as model calls, that its policy is waiting for. Answers are
/// events of the study, so a journal keeps them and a replay pays for none again. agents::Mailbox implements
/// it.
class Errands {
public:
    Errands() = default;
    Errands(const Errands&) = delete;
    Errands& operator=(const Errands&) = delete;
    virtual ~Errands() = default;

    /// Starts those that have no answer and are not under way.
    virtual void launch() = 0;
    /// Takes in the answers that have arrived, waiting up to `patience` for one, and reports each to `sink`.
    virtual void collect(EventSink* sink, std::chrono::milliseconds patience) = 0;
    /// Takes in a recorded answer, unless the errand now asks something else.
    virtual void restore(const Exchange& recorded) = 0;
    /// Hands the oldest errand's answer to the policy. False if it has none yet.
    virtual bool deliver() = 0;
    /// Whether any errand is still to be delivered.
    virtual bool outstanding() const = 0;
    /// Whether none can go on, because one was refused a launch. If one failed instead, throws its error.
    virtual bool halted() const = 0;
};

}  // namespace dsekit

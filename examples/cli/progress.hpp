#pragma once

#include <dsekit/search/context.hpp>

#include "terminal.hpp"
#include "text_table.hpp"

#include <chrono>
#include <condition_variable>
#include <iostream>
#include <mutex>
#include <thread>

namespace cli {

/// Shows how a search is going on standard error, also while an evaluation is slow: one line that is
/// rewritten on a terminal, and elsewhere a plain line every ten seconds, or every minute while nothing
/// finishes.
class Progress {
public:
    using Seconds = std::chrono::duration<double>;

    /// `context` has the trials of earlier sittings.
    Progress(const dsekit::Context& context, std::optional<Seconds> time_limit) : time_limit_{time_limit} {
        for (const dsekit::Trial& trial : context.trials()) count(trial);
        take_stock(context);
        done_before_ = done_;
        ticker_ = std::jthread{[this](const std::stop_token& stop) { tick_until(stop); }};
    }

    void update(const dsekit::Trial& trial, const dsekit::Context& context) {
        const std::scoped_lock lock{mutex_};
        count(trial);
        take_stock(context);
    }

private:
    using Clock = std::chrono::steady_clock;

    void count(const dsekit::Trial& trial) {
        if (!trial.ok()) {
            not_ok_ += trial.status == dsekit::Status::pending ? 0 : 1;
            return;
        }
        best_costs_.resize(trial.costs.size(), HUGE_VAL);
        std::ranges::transform(best_costs_, trial.costs, best_costs_.begin(), std::ranges::min);
    }

    void take_stock(const dsekit::Context& context) {
        if (objectives_.empty()) objectives_.assign(context.objectives().begin(), context.objectives().end());
        done_ = context.evaluations() - context.pending().size();
        budget_ = context.budget();
        front_ = context.front().size();
        last_result_ = Clock::now();
    }

    void tick_until(const std::stop_token& stop) {
        using namespace std::chrono_literals;
        const bool terminal = terminal_width(STDERR_FILENO).has_value();
        std::condition_variable_any alarm;
        std::unique_lock lock{mutex_};
        auto shown = began_;
        while (!alarm.wait_for(lock, stop, terminal ? 100ms : 10s, [&] { return stop.stop_requested(); })) {
            if (!terminal && last_result_ < shown && Clock::now() - shown < 60s) continue;
            shown = Clock::now();
            const std::string text = line(terminal_width(STDERR_FILENO));
            lock.unlock();
            // Wrapping is turned off meanwhile, or a line that was too wide after all would never be erased.
            std::cerr << (terminal ? "\r\x1B[?7l" + text + "\x1B[?7h\x1B[K" : text + '\n');
            lock.lock();
        }
        if (terminal) std::cerr << "\r\x1B[K";
    }

    /// The parts come in order of need. Those that do not fit are left out, and a bar takes any room left.
    std::string line(std::optional<std::size_t> width) const {
        using dsekit::concat;
        std::vector parts{concat(done_, '/', budget_, width ? "" : " evaluations", " in ",
                                 duration(Clock::now() - began_))};
        if (const auto left = time_left()) parts.push_back(duration(*left) + " left");
        for (std::size_t k = 0; k < best_costs_.size(); ++k) {
            const double best =
                objectives_[k].sense == dsekit::Sense::minimize ? best_costs_[k] : -best_costs_[k];
            parts.push_back(
                concat(k == 0 ? "best " : "", objectives_[k].metric, ' ', dsekit::rounded(best, 5)));
        }
        if (not_ok_ > 0) parts.push_back(concat(not_ok_, " not ok"));
        if (best_costs_.size() > 1) parts.push_back(concat(front_, " on the front"));

        std::string text = parts[0];
        for (const std::string& part : std::span{parts}.subspan(1)) {
            if (!width || text.size() + part.size() + 2 < *width) text += ", " + printable(part);
        }
        constexpr std::size_t bar_cells = 20;
        if (!width || text.size() + 2 * bar_cells > *width) return text;
        std::string bar;
        for (std::size_t cell = 1; cell <= bar_cells; ++cell)
            bar += cell * budget_ <= done_ * bar_cells ? "█" : "░";
        return concat(bar, ' ', text);
    }

    /// At this sitting's pace, which slows once a result is overdue.
    std::optional<Seconds> time_left() const {
        const Seconds spent = Clock::now() - began_;
        std::optional<Seconds> left;
        if (done_ > done_before_ && done_ < budget_) {
            const auto done = static_cast<double>(done_ - done_before_);
            const Seconds each = std::max(Seconds{last_result_ - began_} / done, spent / (done + 1));
            left = each * static_cast<double>(budget_ - done_before_) - spent;
        }
        if (time_limit_) left = std::min(left.value_or(*time_limit_), *time_limit_ - spent);
        return left;
    }

    static std::string duration(Seconds time) {
        const double seconds = std::max(0.0, time.count());
        if (seconds < 100) return dsekit::concat(std::lround(seconds), " s");
        return seconds < 6000 ? dsekit::concat(std::lround(seconds / 60), " min")
                              : dsekit::rounded(seconds / 3600, 3) + " h";
    }

    std::optional<Seconds> time_limit_;
    Clock::time_point began_ = Clock::now();
    std::size_t done_before_ = 0;
    std::mutex mutex_;  ///< Guards all that follows.
    Clock::time_point last_result_;
    std::vector<dsekit::Objective> objectives_;
    std::vector<double> best_costs_;
    std::size_t done_ = 0;
    std::size_t budget_ = 0;
    std::size_t front_ = 0;
    std::size_t not_ok_ = 0;
    std::jthread ticker_;  // last, so that it ends before the rest is destroyed
};

}  // namespace cli

#pragma once

#include <dsekit/search/context.hpp>

#include "text_table.hpp"

#include <unistd.h>

#include <chrono>
#include <iostream>

namespace cli {

/// Shows how a search is going on standard error: one line that is rewritten on a terminal, and elsewhere a
/// plain line every ten seconds.
class Progress {
public:
    Progress() = default;
    Progress(const Progress&) = delete;
    Progress& operator=(const Progress&) = delete;
    ~Progress() {
        if (terminal_) std::cerr << erase_line;
    }

    void update(const dsekit::Trial& trial, const dsekit::Context& context) {
        ++seen_;
        not_ok_ += trial.ok() ? 0 : 1;
        const auto now = Clock::now();
        if (now - shown_ < (terminal_ ? std::chrono::milliseconds{100} : std::chrono::seconds{10})) return;
        shown_ = now;

        const std::size_t done = context.evaluations() - context.pending().size();
        const double each_s =
            std::chrono::duration<double>{now - began_}.count() / static_cast<double>(seen_);
        const std::string line =
            dsekit::concat(done, '/', context.budget(), " evaluations, ",
                           not_ok_ > 0 ? dsekit::concat(not_ok_, " not ok, ") : "", standing(context), ", ",
                           duration(each_s * static_cast<double>(context.budget() - done)), " left");
        std::cerr << (terminal_ ? erase_line + printable(line) : printable(line) + '\n') << std::flush;
    }

private:
    using Clock = std::chrono::steady_clock;
    static constexpr const char* erase_line = "\r\x1B[K";

    static std::string standing(const dsekit::Context& context) {
        if (context.objectives().size() != 1 || context.front().size() == 0)
            return dsekit::concat(context.front().size(), " on the front");
        const std::string& metric = context.objectives()[0].metric;
        return dsekit::concat("best ", metric, ' ',
                              dsekit::rounded(context.trials()[context.front().ids()[0]].metrics[metric], 6));
    }

    static std::string duration(double seconds) {
        if (seconds < 100) return dsekit::concat(std::ceil(seconds), " s");
        return seconds < 6000 ? dsekit::concat(std::round(seconds / 60), " min")
                              : dsekit::rounded(seconds / 3600, 3) + " h";
    }

    bool terminal_ = ::isatty(STDERR_FILENO) != 0;
    Clock::time_point began_ = Clock::now();
    Clock::time_point shown_ = began_;
    std::size_t seen_ = 0;
    std::size_t not_ok_ = 0;
};

}  // namespace cli

#pragma once

#include <dsekit/support/error.hpp>

#include <poll.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <optional>
#include <string>

namespace dsekit {

inline constexpr std::size_t max_line_mib = 64;

/// The lines of a file descriptor, as they arrive.
class LineReader {
public:
    explicit LineReader(int file) : file_{file} {}

    bool ended() const { return closed_ && start_ >= text_.size(); }
    /// Of the line last given, from 1.
    std::size_t number() const { return number_; }

    /// Nothing if no line is whole after one wait of at most `patience`. Throws InputError for one that is
    /// too long.
    std::optional<std::string> next(std::chrono::milliseconds patience = std::chrono::minutes{1}) {
        if (!find_end() && !closed_) read_more(patience);
        const bool whole = find_end();
        if (end_ - start_ > max_line_mib << 20)
            throw InputError{"line ", number_ + 1, " is longer than ", max_line_mib, " MiB"};
        if (!whole && (!closed_ || ended())) return std::nullopt;
        std::string line = text_.substr(start_, end_ - start_);
        start_ = end_ += whole ? 1 : 0;
        ++number_;
        return line;
    }

private:
    bool find_end() {
        end_ = std::min(text_.find('\n', end_), text_.size());
        return end_ < text_.size();
    }

    void read_more(std::chrono::milliseconds patience) {
        if (pollfd ready{file_, POLLIN, 0}; ::poll(&ready, 1, static_cast<int>(patience.count())) <= 0)
            return;
        text_.erase(0, start_);
        end_ -= std::exchange(start_, 0);
        std::array<char, 65536> block;
        const ssize_t count = ::read(file_, block.data(), block.size());
        if (count > 0) text_.append(block.data(), static_cast<std::size_t>(count));
        closed_ = count == 0 || (count < 0 && errno != EINTR && errno != EAGAIN);
    }

    int file_;
    std::string text_;
    std::size_t start_ = 0;  ///< Of the next line.
    std::size_t end_ = 0;    ///< Of as much of it as is known.
    std::size_t number_ = 0;
    bool closed_ = false;
};

}  // namespace dsekit

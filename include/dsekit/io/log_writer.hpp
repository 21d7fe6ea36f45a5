#pragma once

#include <dsekit/io/locked_file.hpp>
#include <dsekit/io/log_reader.hpp>

#include <chrono>
#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace dsekit {

/// Appends to a log (see log_reader.hpp). A line reaches the disk at the next flush(), or by itself soon
/// after it is written, however long the caller is then busy. After a write fails, nothing more is written,
/// so the file stays readable, and every later call throws that failure.
class LogWriter {
public:
    /// How long lines are gathered before they are written.
    static constexpr std::chrono::milliseconds gathering_time{40};

    /// Drops whatever follows `end` in the file, which must outlive the writer.
    LogWriter(const LockedFile& file, LogEnd end)
        : file_{&file}, crc_{std::move(end.crc)}, gathered_{end.lacks_newline ? "\n" : ""} {
        file.truncate(end.bytes);
        flusher_ = std::jthread{[this](const std::stop_token& stop) { flush_until(stop); }};
    }

    /// `object` must not be empty.
    void write(const json::value& object) {
        line_.clear();
        append_json(line_, object);
        line_.pop_back();
        crc_ = checksum(line_, crc_);
        std::unique_lock lock{gathered_mutex_};
        if (failure_) std::rethrow_exception(failure_);
        gathered_.append(line_).append(log_crc_key).append(crc_).append("\"}\n");
        if (gathered_.size() < most_gathered_bytes) return;
        lock.unlock();
        flush();
    }

    /// Returns once every line is on the disk.
    void flush() {
        write_gathered();
        const std::scoped_lock lock{gathered_mutex_};
        if (failure_) std::rethrow_exception(failure_);
    }

private:
    /// Beyond this the caller waits for a slow disk, so that neither memory nor what a crash loses can grow.
    static constexpr std::size_t most_gathered_bytes = 32 << 20;

    void flush_until(const std::stop_token& stop) {
        std::mutex mutex;
        std::condition_variable_any alarm;
        std::unique_lock lock{mutex};
        for (bool stopped = false; !stopped; write_gathered()) {
            stopped = alarm.wait_for(lock, stop, gathering_time, [&] { return stop.stop_requested(); });
        }
    }

    void write_gathered() {
        const std::scoped_lock writing{file_mutex_};
        std::unique_lock lock{gathered_mutex_};
        if (failure_ || gathered_.empty()) return;
        const std::string lines = std::exchange(gathered_, {});
        lock.unlock();
        try {
            file_->append(lines);
        } catch (const std::system_error&) {
            lock.lock();
            failure_ = std::current_exception();
        }
    }

    const LockedFile* file_;
    std::string line_;
    std::string crc_;
    std::mutex file_mutex_;
    std::mutex gathered_mutex_;  ///< Also guards failure_.
    std::string gathered_;
    std::exception_ptr failure_;
    std::jthread flusher_;  // last, so that its final write comes before the rest is destroyed
};

}  // namespace dsekit

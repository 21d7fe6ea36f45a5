#pragma once

#include <dsekit/search/evaluator.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <stop_token>
#include <system_error>
#include <thread>

namespace dsekit::soc {

/// The sole right to measure, among all the threads, processes and users that name the same file. The lock is
/// the kernel's, so it ends with its process.
class MachineLock {
public:
    /// Waits for its turn. Throws Cancelled if `stop` is requested first, and EvaluatorFault if the file
    /// cannot be locked.
    explicit MachineLock(const std::filesystem::path& path, const std::stop_token& stop = {})
        : descriptor_{open(path)} {
        while (descriptor_ < 0 || ::flock(descriptor_, LOCK_EX | LOCK_NB) != 0) {
            const int cause = errno;
            if (cause == EWOULDBLOCK && !stop.stop_requested()) {
                std::this_thread::sleep_for(std::chrono::milliseconds{50});
                continue;
            }
            ::close(descriptor_);
            if (cause == EWOULDBLOCK) throw Cancelled{};
            throw EvaluatorFault{
                concat("cannot lock ", path.string(), ": ", std::generic_category().message(cause))};
        }
    }

    MachineLock(const MachineLock&) = delete;
    MachineLock& operator=(const MachineLock&) = delete;
    ~MachineLock() { ::close(descriptor_); }

private:
    /// In /tmp, Linux refuses O_CREAT on another user's file, though it may be read.
    static int open(const std::filesystem::path& path) {
        constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
        const int created = ::open(path.c_str(), flags | O_CREAT | O_EXCL, 0444);
        if (created >= 0) ::fchmod(created, 0444);
        return created < 0 && errno == EEXIST ? ::open(path.c_str(), flags) : created;
    }

    int descriptor_;
};

}  // namespace dsekit::soc

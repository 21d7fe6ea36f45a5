#pragma once

#include <dsekit/support/error.hpp>

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <filesystem>
#include <string_view>
#include <system_error>

namespace dsekit {

/// A file that one writer at a time appends to. The lock is the kernel's, so it ends with its process.
/// Failures throw std::system_error, with the path.
class LockedFile {
public:
    /// Creates the file if need be. Throws InputError if another writer has it.
    explicit LockedFile(std::filesystem::path path)
        : path_{std::move(path)}, file_{open(path_, O_WRONLY | O_CREAT | O_APPEND)} {
        if (::flock(file_.descriptor, LOCK_EX | LOCK_NB) != 0) {
            if (errno == EWOULDBLOCK) throw InputError{path_.string(), " is in use by another search"};
            fail("lock");
        }
        // The file's name must last too. Some file systems cannot sync a folder, and need not.
        ::fsync(open(absolute(path_).parent_path(), O_RDONLY).descriptor);
    }

    const std::filesystem::path& path() const { return path_; }

    void truncate(std::uintmax_t bytes) const {
        if (::ftruncate(file_.descriptor, static_cast<off_t>(bytes)) != 0) fail("truncate");
    }

    /// Returns once the bytes are on the disk.
    void append(std::string_view bytes) const {
        while (!bytes.empty()) {
            const auto written = ::write(file_.descriptor, bytes.data(), bytes.size());
            if (written < 0 && errno != EINTR) fail("write");
            if (written > 0) bytes.remove_prefix(static_cast<std::size_t>(written));
        }
        if (::fsync(file_.descriptor) != 0) fail("write");
    }

private:
    struct Descriptor {
        explicit Descriptor(int opened) : descriptor{opened} {}
        Descriptor(const Descriptor&) = delete;
        Descriptor& operator=(const Descriptor&) = delete;
        ~Descriptor() { ::close(descriptor); }

        int descriptor;
    };

    Descriptor open(const std::filesystem::path& path, int flags) const {
        const int descriptor = ::open(path.c_str(), flags | O_CLOEXEC, 0666);
        if (descriptor < 0) fail("open");
        return Descriptor{descriptor};
    }

    [[noreturn]] void fail(std::string_view action) const {
        const int cause = errno;
        throw std::system_error{cause, std::generic_category(),
                                concat("cannot ", action, ' ', path_.string())};
    }

    std::filesystem::path path_;
    Descriptor file_;
};

}  // namespace dsekit

#pragma once

#include <dsekit/support/text.hpp>

#include <boost/interprocess/file_mapping.hpp>
#include <boost/interprocess/mapped_region.hpp>
#include <boost/locale/encoding_utf.hpp>
#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <string>
#include <string_view>

namespace dsekit::detail {

/// Writes a log that never outgrows `most_bytes`: when it gets there, its middle is dropped. It lives as long
/// as its process, and reports a failure by returning false with errno set.
class BoundedLog {
public:
    static constexpr off_t most_bytes = off_t{32} << 20;
    static constexpr std::string_view gap = "\n[dsekit dropped some output here]\n";

    bool open(const char* path) {
        file_ = ::open(path, O_RDWR | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0666);
        return file_ >= 0;
    }

    bool append(std::string_view text) {
        return (size_ + std::ssize(text) <= most_bytes || drop_middle()) && write(text);
    }

private:
    bool write(std::string_view text) {
        while (!text.empty()) {
            const ssize_t written = ::write(file_, text.data(), text.size());
            if (written < 0) return false;
            text.remove_prefix(static_cast<std::size_t>(written));
            size_ += written;
        }
        return true;
    }

    bool drop_middle() {
        constexpr off_t kept = most_bytes / 4;
        std::string end(kept, '\0');
        if (::pread(file_, end.data(), end.size(), size_ - kept) < 0 || ::ftruncate(file_, kept) < 0)
            return false;
        size_ = kept;
        return write(gap) && write(end);
    }

    int file_ = -1;
    off_t size_ = 0;
};

/// The text of a finished program's file, of any size, without reading it into memory. Empty if it is
/// missing.
class MappedText {
public:
    explicit MappedText(const std::filesystem::path& path) {
        namespace mapping = boost::interprocess;
        if (!is_regular_file(path) || file_size(path) == 0) return;
        region_ = mapping::mapped_region{mapping::file_mapping{path.c_str(), mapping::read_only},
                                         mapping::read_only};
    }

    std::string_view text() const& {
        return {static_cast<const char*>(region_.get_address()), region_.get_size()};
    }
    void text() && = delete;

private:
    boost::interprocess::mapped_region region_;
};

/// The end of a program's output, fit for a journal and a terminal: UTF-8 with no control characters but line
/// ends and tabs.
inline std::string printable_end(std::string_view text, std::size_t most_bytes = 1000) {
    const bool cut = text.size() > most_bytes;
    text = trimmed(cut ? text.substr(text.size() - most_bytes) : text);
    std::string end = boost::locale::conv::utf_to_utf<char>(text.data(), text.data() + text.size());
    std::erase_if(end, [](unsigned char c) { return c < ' ' && c != '\n' && c != '\t'; });
    return cut ? "..." + end : end;
}

/// Such as "; stderr.log ends: out of licences", or nothing if the log is empty.
inline std::string how_log_ends(const std::filesystem::path& log) {
    const MappedText file{log};
    const std::string end = printable_end(file.text());
    return end.empty() ? end : "; " + log.filename().string() + " ends: " + end;
}

}  // namespace dsekit::detail

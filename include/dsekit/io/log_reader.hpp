#pragma once

// A log is JSON Lines in which every object ends with a "crc" member: the CRC-32 of the previous line's "crc"
// value and of this line up to that member. So a changed, missing or misplaced line is always noticed.

#include <dsekit/io/json.hpp>

#include <boost/crc.hpp>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>

namespace dsekit {

/// The CRC-32 of some bytes, in hexadecimal. It tells whether a file that a run depends on has changed.
inline std::string checksum(std::string_view bytes, std::string_view before = {}) {
    boost::crc_32_type crc;
    crc.process_bytes(before.data(), before.size());
    crc.process_bytes(bytes.data(), bytes.size());
    std::array<char, 8> digits{};
    return {digits.data(),
            std::to_chars(digits.data(), digits.data() + digits.size(), crc.checksum(), 16).ptr};
}

/// Where a log's intact lines end.
struct LogEnd {
    std::uintmax_t bytes = 0;
    std::string crc{};
    bool lacks_newline = false;
};

inline constexpr std::string_view log_crc_key = R"(,"crc":")";

/// Reads a log line by line, also while another process appends to it.
class LogReader {
public:
    explicit LogReader(std::filesystem::path path) : path_{std::move(path)}, file_{path_, std::ios::binary} {
        if (!file_)
            throw InputError{"cannot read ", path_.string(), ": ", std::generic_category().message(errno)};
    }

    /// The next line, until the next call. Nothing at the end, or at a last line that was cut short.
    /// Throws InputError, with the line number, for any other damage.
    std::optional<std::string_view> next() { return read_line() ? verified() : std::nullopt; }

    /// The next line that is `wanted`. The others are taken on trust, and end() is then of no use.
    template <std::predicate<std::string_view> Wanted>
    std::optional<std::string_view> next(const Wanted& wanted) {
        while (read_line()) {
            if (wanted(text_)) return verified();
            const std::size_t digits = std::min(crc_key_position() + log_crc_key.size(), text_.size());
            end_.crc = text_.substr(digits, text_.find('"', digits) - digits);
        }
        return std::nullopt;
    }

    /// The file and the line last read, for messages.
    std::string where() const { return concat(path_.string(), ", line ", line_); }
    const LogEnd& end() const { return end_; }
    /// Whether it met a last line that was cut short.
    bool torn() const { return torn_; }

private:
    /// Passes over what an editor may add: blank lines and a byte-order mark.
    bool read_line() {
        do {
            ++line_;
            std::getline(file_, text_);
            bytes_read_ += text_.size() + (file_.eof() ? 0 : 1);
            if (line_ == 1) text_ = std::string{within(where(), [&] { return without_bom(text_); })};
        } while (file_ && trimmed(text_).empty());
        if (file_.bad())
            throw std::system_error{errno, std::generic_category(), "cannot read " + path_.string()};
        return !file_.fail();
    }

    std::size_t crc_key_position() const { return std::min(text_.rfind(log_crc_key), text_.size()); }

    std::optional<std::string_view> verified() {
        const std::size_t key = crc_key_position();
        std::string crc = checksum(std::string_view{text_}.substr(0, key), end_.crc);
        const std::string_view ending = std::string_view{text_}.substr(key);
        const std::string expected = concat(log_crc_key, crc, "\"}");
        if (ending != expected && ending != expected + '\r') {
            torn_ = file_.eof();
            if (torn_) return std::nullopt;
            throw InputError{where(),
                             " is damaged, or the line before it is missing: its checksum does not match"};
        }
        end_ = {bytes_read_, std::move(crc), file_.eof()};
        return text_;
    }

    std::filesystem::path path_;
    std::ifstream file_;
    std::string text_;
    std::size_t line_ = 0;
    std::uintmax_t bytes_read_ = 0;
    LogEnd end_;
    bool torn_ = false;
};

}  // namespace dsekit

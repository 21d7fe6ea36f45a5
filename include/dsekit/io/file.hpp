#pragma once

#include <dsekit/support/error.hpp>

#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <string>
#include <system_error>

namespace dsekit {

inline constexpr std::size_t max_file_mib = 2048;
/// From a pipe or a device, whose size shows only by reading it.
inline constexpr std::size_t max_stream_mib = 256;

/// The bytes of a file. Throws InputError, with the path and the cause, if it cannot be read or is too large.
inline std::string read_file(const std::filesystem::path& path) {
    const auto unreadable = [&] {
        return InputError{"cannot read ", path.string(), ": ", std::generic_category().message(errno)};
    };
    std::ifstream file{path, std::ios::binary};
    if (!file) throw unreadable();
    if (is_directory(path)) throw InputError{path.string(), " is a folder, not a file"};
    const bool regular = is_regular_file(path);
    const auto require_room = [&, most_mib = regular ? max_file_mib : max_stream_mib](std::uintmax_t size) {
        if (size <= most_mib << 20) return;
        throw InputError{path.string(), " has more than ", most_mib, " MiB, the limit for ",
                         regular ? "a file" : "a pipe or a device"};
    };
    const std::uintmax_t expected = regular ? file_size(path) : 0;
    require_room(expected);
    std::string bytes;
    bytes.reserve(expected);
    for (std::array<char, 65536> block; file;) {
        const auto count = static_cast<std::size_t>(file.read(block.data(), block.size()).gcount());
        require_room(bytes.size() + count);
        bytes.append(block.data(), count);
    }
    if (file.bad()) throw unreadable();
    return bytes;
}

/// `text` without the byte-order mark that Windows editors put first. Throws InputError if it marks UTF-16.
inline std::string_view without_bom(std::string_view text) {
    if (text.starts_with("\xFF\xFE") || text.starts_with("\xFE\xFF")) {
        throw InputError{"the text is UTF-16; save it as UTF-8"};
    }
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
}

/// Creates or replaces a file. Throws std::system_error, with the path, if not all of it is written.
inline void write_file(const std::filesystem::path& path, std::string_view contents) {
    std::ofstream file{path, std::ios::binary};
    file << contents;
    file.close();
    if (!file) throw std::system_error{errno, std::generic_category(), "cannot write " + path.string()};
}

}  // namespace dsekit

#pragma once

#include <dsekit/support/error.hpp>

#include <cerrno>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>
#include <system_error>

namespace dsekit {

/// The bytes of a file. Throws InputError, with the path and the cause, if it cannot be read.
inline std::string read_file(const std::filesystem::path& path) {
    if (is_directory(path)) throw InputError{path.string(), " is a folder, not a file"};
    const std::ifstream file{path, std::ios::binary};
    if (!file) throw InputError{"cannot read ", path.string(), ": ", std::generic_category().message(errno)};
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return std::move(bytes).str();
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

#pragma once

#include <sys/ioctl.h>
#include <unistd.h>

#include <cstdlib>
#include <optional>
#include <string_view>

namespace cli {

/// The columns of the terminal that a stream goes to. Nothing if it goes elsewhere, or to one without a
/// cursor.
inline std::optional<std::size_t> terminal_width(int descriptor) {
    const char* kind = std::getenv("TERM");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    winsize size{};
    if (::ioctl(descriptor, TIOCGWINSZ, &size) != 0 || (kind && std::string_view{kind} == "dumb"))
        return std::nullopt;
    return size.ws_col > 0 ? size.ws_col : 80;
}

}  // namespace cli

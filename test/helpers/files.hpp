#pragma once

#include <doctest/doctest.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>

namespace helpers {

/// A file of the shared reference material, or nothing, with a reported skip, where it is absent.
inline std::optional<std::filesystem::path> shared_file(std::string_view name) {
    const char* folder = std::getenv("DSEKIT_SHARED");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    auto path = std::filesystem::absolute(folder ? folder : "../shared") / name;
    if (exists(path)) return path;
    MESSAGE("skipped: no ", path.string());
    return std::nullopt;
}

/// An empty folder that is removed with its contents at the end of the scope.
class Scratch {
public:
    Scratch() {
        std::string pattern = std::filesystem::temp_directory_path() / "dsekit-XXXXXX";
        REQUIRE(::mkdtemp(pattern.data()) != nullptr);
        path_ = pattern;
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() {
        std::error_code ignored;
        remove_all(path_, ignored);
    }

    const std::filesystem::path& path() const { return path_; }
    std::filesystem::path operator/(std::string_view name) const { return path_ / name; }

    std::filesystem::path write(std::string_view name, std::string_view contents) const {
        std::ofstream{path_ / name, std::ios::binary} << contents;
        return path_ / name;
    }

private:
    std::filesystem::path path_;
};

}  // namespace helpers

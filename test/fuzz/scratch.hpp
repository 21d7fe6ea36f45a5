#pragma once

#include <dsekit/io/file.hpp>

#include <unistd.h>

#include <filesystem>

namespace fuzz {

/// Writes `text` to a file in a folder of this process's own, for readers that take only a path.
inline std::filesystem::path scratch_file(std::string_view name, std::string_view text) {
    static const struct Folder {
        std::filesystem::path path =
            std::filesystem::temp_directory_path() / dsekit::concat("dsekit-fuzz-", ::getpid());
        ~Folder() { remove_all(path); }
    } folder;
    create_directories(folder.path);
    remove(folder.path / name);  // some file systems write a file out when it is overwritten
    dsekit::write_file(folder.path / name, text);
    return folder.path / name;
}

}  // namespace fuzz

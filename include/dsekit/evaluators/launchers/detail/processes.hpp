#pragma once

// What Linux's /proc says about processes. A process may end at any moment, so nothing here reports errors.

#include <dsekit/support/text.hpp>

#include <dirent.h>
#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dsekit::detail {

/// Empty if it cannot be read. It uses no stream, whose locks a forked child may find taken.
inline std::string contents_or_nothing(const std::string& path) {
    std::string text;
    const int file = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
    if (file < 0) return text;
    std::array<char, 4096> block;
    for (ssize_t size = 0; (size = ::read(file, block.data(), block.size())) > 0;) {
        text.append(block.data(), static_cast<std::size_t>(size));
    }
    ::close(file);
    return text;
}

/// The whole numbers at the start of `text`, between blanks.
template <std::integral Integer = int>
std::vector<Integer> leading_integers(std::string_view text) {
    std::vector<Integer> numbers;
    for (std::size_t next = 0; (next = text.find_first_not_of(" \t\n", next)) != std::string_view::npos;) {
        Integer number = 0;
        const auto [end, error] = std::from_chars(text.data() + next, text.data() + text.size(), number);
        if (error != std::errc{}) break;
        numbers.push_back(number);
        next = static_cast<std::size_t>(end - text.data());
    }
    return numbers;
}

/// The entries of a folder whose names are numbers.
inline std::vector<int> numbered_entries(const std::string& folder) {
    std::vector<int> numbers;
    DIR* entries = ::opendir(folder.c_str());
    if (!entries) return numbers;
    while (const dirent* entry =
               ::readdir(entries)) {  // NOLINT(concurrency-mt-unsafe): the stream is not shared
        for (const int number : leading_integers(entry->d_name)) numbers.push_back(number);
    }
    ::closedir(entries);
    return numbers;
}

/// Parents come before their children.
inline std::vector<pid_t> descendants_of(pid_t root) {
    std::vector<pid_t> found{root};
    for (std::size_t i = 0; i < found.size(); ++i) {
        const std::string threads = concat("/proc/", found[i], "/task/");
        for (const int thread : numbered_entries(threads)) {
            const auto children = leading_integers(contents_or_nothing(concat(threads, thread, "/children")));
            found.insert(found.end(), children.begin(), children.end());
        }
    }
    found.erase(found.begin());
    return found;
}

/// The processes that were started with `variable`, given as NAME=value, in their environment.
inline std::vector<pid_t> processes_with(const std::string& variable) {
    std::vector<pid_t> found = numbered_entries("/proc");
    std::erase_if(found, [entry = concat('\0', variable, '\0')](pid_t process) {
        return ('\0' + contents_or_nothing(concat("/proc/", process, "/environ"))).find(entry) ==
               std::string::npos;
    });
    return found;
}

/// Whether the processes hold more physical memory than this between them.
inline bool hold_more_than(const std::vector<pid_t>& processes, double mib) {
    const auto exceeds = [&](std::string_view file, std::string_view field) {
        double kib = 0;
        for (const pid_t process : processes) {
            const std::string text = contents_or_nothing(concat("/proc/", process, '/', file));
            const std::size_t place = text.find(field);
            if (place == std::string::npos) continue;
            for (const auto size : leading_integers<std::int64_t>(text.substr(place + field.size())))
                kib += static_cast<double>(size);
        }
        return kib > mib * 1024;
    };
    // The resident size is quick to read but counts a shared page in every process; Pss counts it once.
    return exceeds("status", "\nVmRSS:") && exceeds("smaps_rollup", "\nPss:");
}

}  // namespace dsekit::detail

#pragma once

// Intel's running energy counters, as Linux's powercap framework shows them.

#include <dsekit/io/file.hpp>

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <cstdint>
#include <filesystem>
#include <thread>
#include <vector>

namespace dsekit::soc {

/// A package includes its cores and its uncore, which is taken to be the integrated GPU.
enum class Zone : std::uint8_t { package, core, uncore };

/// The energy drawn over some time, summed over the packages.
struct Draw {
    double seconds = 0;
    std::array<double, 3> joules{};  ///< By Zone.

    double in(Zone zone) const { return joules.at(static_cast<std::size_t>(zone)); }
    /// What was drawn beyond the power of `idle`.
    double above(const Draw& idle, Zone zone) const {
        return in(zone)-idle.in(zone) / idle.seconds * seconds;
    }
};

class Rapl {
public:
    /// Throws InputError, with the reason, unless the folder has a package's counter that can be read and
    /// advances.
    explicit Rapl(const std::filesystem::path& powercap) {
        std::error_code absent;
        for (const auto& entry : std::filesystem::directory_iterator{powercap, absent}) add(entry.path());
        if (!has(Zone::package)) throw InputError{"there are no RAPL counters in ", powercap.string()};
        restart();
        for (int waits = 0; drawn().in(Zone::package) == 0; ++waits) {
            if (waits == 100) throw InputError{"the RAPL counters in ", powercap.string(), " do not advance"};
            std::this_thread::sleep_for(std::chrono::milliseconds{5});
        }
    }

    bool has(Zone zone) const { return std::ranges::count(counters_, zone, &Counter::zone) > 0; }

    void restart() {
        for (Counter& counter : counters_) counter.last_uj = microjoules(counter.file);
        started_ = Clock::now();
        drawn_ = {};
    }

    /// Since restart(). A counter may wrap once between two calls, which takes minutes at full power.
    const Draw& drawn() {
        for (auto& [zone, file, range_uj, last_uj] : counters_) {
            const std::uint64_t now_uj = microjoules(file);
            const std::uint64_t added_uj = now_uj - last_uj + (now_uj < last_uj ? range_uj : 0);
            drawn_.joules.at(static_cast<std::size_t>(zone)) += static_cast<double>(added_uj) / 1e6;
            last_uj = now_uj;
        }
        drawn_.seconds = std::chrono::duration<double>{Clock::now() - started_}.count();
        return drawn_;
    }

private:
    using Clock = std::chrono::steady_clock;

    struct Counter {
        Zone zone;
        std::filesystem::path file;
        std::uint64_t range_uj;
        std::uint64_t last_uj = 0;
    };

    /// Zones are known by their names. `psys` and those of intel-rapl-mmio overlap the packages.
    void add(const std::filesystem::path& folder) {
        if (!folder.filename().string().starts_with("intel-rapl:")) return;
        const std::string name{trimmed(read_file(folder / "name"))};
        const auto count_as = [&](Zone zone) {
            counters_.push_back({zone, folder / "energy_uj", microjoules(folder / "max_energy_range_uj")});
        };
        if (name.starts_with("package-")) count_as(Zone::package);
        if (name == "core") count_as(Zone::core);
        if (name == "uncore") count_as(Zone::uncore);
    }

    static std::uint64_t microjoules(const std::filesystem::path& file) {
        const std::string text = read_file(file);
        std::uint64_t count = 0;
        if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc{})
            throw InputError{file.string(), " holds no number"};
        return count;
    }

    std::vector<Counter> counters_;
    Clock::time_point started_;
    Draw drawn_;
};

}  // namespace dsekit::soc

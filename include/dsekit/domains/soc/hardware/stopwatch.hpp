#pragma once

// TraceDSE's method of measuring (section 4): the median of repeated inferences after a few to warm up, and
// the energy above idle power over the same time.

#include <dsekit/domains/soc/hardware/lanes.hpp>
#include <dsekit/domains/soc/hardware/rapl.hpp>
#include <dsekit/search/evaluator.hpp>

#include <stop_token>

namespace dsekit::soc {

struct MeasuringOptions {
    std::size_t runs = 50;
    std::size_t warmups = 5;
    bool energy = true;  ///< Whether to measure it where it can be.
    std::string powercap = "/sys/class/powercap";
    /// The least time over which energy and idle power are read, since the counters step each millisecond.
    double energy_window_s = 1;
    std::string lock = "/tmp/dsekit-measuring.lock";  ///< See MachineLock.
};

struct Measurement {
    std::vector<std::vector<Interval>> inferences;  ///< When each block ran, in each.
    std::map<Zone, double> energy_j{};  ///< Of one inference, above idle, in the zones that exist.
};

class Stopwatch {
public:
    explicit Stopwatch(MeasuringOptions options) : options_{std::move(options)} {
        require_between("runs", static_cast<double>(options_.runs), 1, 100'000);
        require_between("warmups", static_cast<double>(options_.warmups), 0, 100'000);
        require_between("energy_window_s", options_.energy_window_s, 0.01, 60);
        if (!options_.energy) return;
        try {
            rapl_.emplace(options_.powercap);
            why_no_energy_.clear();
        } catch (const InputError& error) {
            why_no_energy_ = error.what();
        }
    }

    const MeasuringOptions& options() const { return options_; }
    /// Empty if energy is measured.
    const std::string& why_no_energy() const { return why_no_energy_; }

    void forgo_energy(std::string why) {
        rapl_.reset();
        why_no_energy_ = std::move(why);
    }

    /// Of what the lanes have loaded. Throws Cancelled if `stop` is requested.
    Measurement measure(Lanes& lanes, const std::stop_token& stop) {
        for (int attempt = 0; attempt < 2; ++attempt) {
            if (rapl_ && (!idle_ || Clock::now() - idle_read_ > idle_life)) read_idle();
            Measurement measurement = repeat(lanes, stop);
            if (!rapl_ || measurement.energy_j[Zone::package] > 0) return measurement;
            idle_.reset();
        }
        throw std::runtime_error{"the processor drew no more than when idle; is another program running?"};
    }

private:
    using Clock = std::chrono::steady_clock;
    using Seconds = std::chrono::duration<double>;
    /// Idle power drifts with temperature.
    static constexpr Seconds idle_life{60};
    /// Reading the counters costs energy too, and they need it only before they wrap twice.
    static constexpr Seconds reading_interval{5};

    void read_idle() {
        const Seconds window{options_.energy_window_s};
        std::this_thread::sleep_for(window / 2);  // for the runtime's threads and the clocks to wind down
        rapl_->restart();
        std::this_thread::sleep_for(window);
        idle_ = rapl_->drawn();
        idle_read_ = Clock::now();
    }

    /// Inferences beyond `runs` only fill the window for energy.
    Measurement repeat(Lanes& lanes, const std::stop_token& stop) {
        const auto infer = [&]() -> const std::vector<Interval>& {
            if (stop.stop_requested()) throw Cancelled{};
            return lanes.run();
        };
        for (std::size_t i = 0; i < options_.warmups; ++i) infer();
        if (rapl_) rapl_->restart();
        Measurement measurement;
        const auto end = Clock::now() + Seconds{rapl_ ? options_.energy_window_s : 0};
        std::size_t count = 0;
        for (auto last_read = Clock::now(); count < options_.runs || Clock::now() < end; ++count) {
            const auto& runs = infer();
            if (count < options_.runs) measurement.inferences.push_back(runs);
            if (!rapl_ || Clock::now() - last_read < reading_interval) continue;
            rapl_->drawn();
            last_read = Clock::now();
        }
        if (!rapl_) return measurement;
        const Draw drawn = rapl_->drawn();
        for (const Zone zone : {Zone::package, Zone::core, Zone::uncore}) {
            if (rapl_->has(zone))
                measurement.energy_j[zone] = drawn.above(*idle_, zone) / static_cast<double>(count);
        }
        return measurement;
    }

    MeasuringOptions options_;
    std::optional<Rapl> rapl_;
    std::string why_no_energy_ = "measuring it is turned off";
    std::optional<Draw> idle_;
    Clock::time_point idle_read_;
};

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/soc/platform.hpp>

#include <boost/describe/class.hpp>

#include <optional>
#include <vector>

namespace dsekit::soc {

struct Interval {
    double start_ms = 0;
    double end_ms = 0;

    double length_ms() const { return end_ms - start_ms; }
    bool operator==(const Interval&) const = default;
};

/// One inference as it ran. It holds only what can be observed on a board.
struct Trace {
    Design design;
    std::vector<Interval> runs{};       ///< For each node.
    std::vector<double> transfer_ms{};  ///< For each edge, from the end of its source; 0 within a unit.
    double latency_ms = 0;
    std::optional<double> energy_j{};  ///< Above idle. Absent where it cannot be measured.
    /// The part of energy_j that each unit drew; the rest is shared. Empty where the meter cannot tell.
    std::vector<double> unit_energy_j{};

    bool operator==(const Trace&) const = default;
};

// So that a journal can store a trace: a measured one cannot be computed again.
BOOST_DESCRIBE_STRUCT(Design, (), (units, settings))
BOOST_DESCRIBE_STRUCT(Interval, (), (start_ms, end_ms))
BOOST_DESCRIBE_STRUCT(Trace, (), (design, runs, transfer_ms, latency_ms, energy_j, unit_energy_j))

}  // namespace dsekit::soc

#pragma once

#include <array>
#include <string_view>

namespace dsekit::crosslayer {

/// A number for each metric: its value, its weight, or its part of a score.
struct Figures {
    double latency_ns = 0;
    double energy_pj = 0;
    double area_mm2 = 0;
    double cost_usd = 0;

    constexpr double sum() const { return latency_ns + energy_pj + area_mm2 + cost_usd; }
    bool operator==(const Figures&) const = default;
};

struct Figure {
    std::string_view metric;
    std::string_view quantity;
    double Figures::* of;
};

inline constexpr std::array<Figure, 4> figures{{{"latency_ns", "latency", &Figures::latency_ns},
                                                {"energy_pj", "energy", &Figures::energy_pj},
                                                {"area_mm2", "area", &Figures::area_mm2},
                                                {"cost_usd", "cost", &Figures::cost_usd}}};

}  // namespace dsekit::crosslayer

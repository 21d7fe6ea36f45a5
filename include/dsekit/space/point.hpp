#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <vector>

#if defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__
#error "dsekit must be able to see NaN: add -fno-finite-math-only after -ffast-math or -Ofast"
#endif

namespace dsekit {

/// The coordinate of a slot that does not apply: its condition is false, or it lies past the end of its list.
/// In a proposal it also means "any value", and the driver draws one.
inline constexpr double inactive = std::numeric_limits<double>::quiet_NaN();

inline bool is_active(double coordinate) { return !std::isnan(coordinate); }

/// Equality of coordinates, under which `inactive` equals itself.
inline bool same_coordinate(double a, double b) { return a == b || (!is_active(a) && !is_active(b)); }

/// A design as optimizers see it, with one coordinate for each slot of its schema: the index of a discrete
/// slot's level, the value of a real one, or `inactive`.
class Point {
public:
    Point() = default;
    /// With every slot inactive.
    explicit Point(std::size_t slots) : coordinates_(slots, inactive) {}
    Point(std::initializer_list<double> coordinates) : coordinates_{coordinates} {}

    std::size_t size() const { return coordinates_.size(); }
    double& operator[](std::size_t slot) { return coordinates_[slot]; }
    double operator[](std::size_t slot) const { return coordinates_[slot]; }
    /// The level of an active, discrete slot.
    std::size_t level(std::size_t slot) const { return static_cast<std::size_t>(coordinates_[slot]); }

    auto begin() { return coordinates_.begin(); }
    auto end() { return coordinates_.end(); }
    auto begin() const { return coordinates_.begin(); }
    auto end() const { return coordinates_.end(); }

    friend bool operator==(const Point& a, const Point& b) {
        return std::ranges::equal(a.coordinates_, b.coordinates_, same_coordinate);
    }

    /// Found by boost::hash. It is the same in every build, so it may seed a design's noise.
    friend std::uint64_t hash_value(const Point& point) {
        std::uint64_t hash = 0;
        std::uint64_t position = 0;
        for (const double coordinate : point) {
            // Slots are mixed independently, so that their multiplications overlap. Adding 0 makes -0
            // positive.
            position += 0x9E3779B97F4A7C15;
            if (is_active(coordinate))
                hash += mixed(std::bit_cast<std::uint64_t>(coordinate + 0.0) + position);
        }
        return hash;
    }

private:
    /// The output function of SplitMix64 (Steele, Lea and Flood, 2014).
    static std::uint64_t mixed(std::uint64_t bits) {
        bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
        bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
        return bits ^ (bits >> 31);
    }

    std::vector<double> coordinates_;
};

struct PointHash {
    std::size_t operator()(const Point& point) const { return hash_value(point); }
};

}  // namespace dsekit

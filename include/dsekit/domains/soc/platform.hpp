#pragma once

// What anyone may know of a platform: its units and the settings that they offer, but not what those cost.

#include <dsekit/space/value.hpp>
#include <dsekit/support/error.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

namespace dsekit::soc {

/// A value for each knob of a unit.
using Setting = std::vector<Value>;

/// A processing unit, which runs one node at a time.
struct Unit {
    std::string name;
    std::vector<std::string> knobs{};
    /// The valid combinations of the knobs. The first is the maximum, at which priors are measured.
    std::vector<Setting> settings{Setting{}};

    /// Such as "turbo=true tiles=2".
    std::string describe(const Setting& setting) const {
        std::string text;
        for (std::size_t knob = 0; knob < knobs.size(); ++knob) {
            text += concat(knob == 0 ? "" : " ", knobs[knob], '=', setting[knob].text());
        }
        return text;
    }

    /// Such as "npu (turbo=true tiles=2)".
    std::string label(std::size_t setting) const {
        return knobs.empty() ? name : concat(name, " (", describe(settings[setting]), ')');
    }
};

/// The most units that a platform may have.
inline constexpr std::size_t max_units = 64;

/// Where each node runs, and how each unit is set. Both are given by position.
struct Design {
    std::vector<std::size_t> units;     ///< For each node.
    std::vector<std::size_t> settings;  ///< For each unit.

    bool uses(std::size_t unit) const { return std::ranges::find(units, unit) != units.end(); }
    bool operator==(const Design&) const = default;
};

/// Returns each unit that runs nothing to its first setting, since its setting then changes nothing.
inline void canonicalize(Design& design) {
    for (std::size_t unit = 0; unit < design.settings.size(); ++unit) {
        if (design.settings[unit] != 0 && !design.uses(unit)) design.settings[unit] = 0;
    }
}

struct Platform {
    std::string name;
    std::vector<Unit> units;

    /// The position of the unit with this name, in any letter case. Throws InputError if there is none.
    std::size_t find(std::string_view unit_name) const {
        const auto found = std::ranges::find_if(
            units, [&](const Unit& unit) { return boost::iequals(unit.name, unit_name); });
        if (found == units.end()) throw unknown("unit", unit_name, units, &Unit::name);
        return static_cast<std::size_t>(found - units.begin());
    }

    /// Such as "12 on gpu, 16 on npu (turbo=true tiles=2)".
    std::string summarize(const Design& design) const {
        std::string text;
        for (std::size_t unit = 0; unit < units.size(); ++unit) {
            if (!design.uses(unit)) continue;
            text += concat(text.empty() ? "" : ", ", std::ranges::count(design.units, unit), " on ",
                           units[unit].label(design.settings[unit]));
        }
        return text;
    }
};

}  // namespace dsekit::soc

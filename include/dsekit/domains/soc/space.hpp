#pragma once

#include <dsekit/domains/soc/scenario.hpp>
#include <dsekit/space/flat_space.hpp>

#include <algorithm>
#include <memory>
#include <span>
#include <vector>

namespace dsekit::soc {

namespace detail {

/// The values that a knob takes in any of a unit's settings.
inline Range knob_range(const Unit& unit, std::size_t knob) {
    std::vector<Value> values;
    for (const Setting& setting : unit.settings) {
        if (std::ranges::find(values, setting[knob]) == values.end()) values.push_back(setting[knob]);
    }
    const auto is_truth = [](const Value& value) { return std::holds_alternative<bool>(value.variant()); };
    if (values.size() == 2 && std::ranges::all_of(values, is_truth)) return Range::boolean();
    if (!std::ranges::all_of(values, [](const Value& value) { return value.number().has_value(); }))
        return Range::choice(values);
    std::ranges::sort(values, {}, &Value::number);
    return Range::ordinal(values);
}

inline Schema schema_of(const Scenario& scenario) {
    std::vector<Value> names;
    std::vector<Parameter> settings;
    for (const Unit& unit : scenario.platform.units) {
        names.emplace_back(unit.name);
        std::vector<Parameter> knobs;
        knobs.reserve(unit.knobs.size());
        for (std::size_t knob = 0; knob < unit.knobs.size(); ++knob) {
            knobs.push_back(Parameter::scalar(unit.knobs[knob], knob_range(unit, knob)));
        }
        if (!knobs.empty()) settings.push_back(Parameter::record(unit.name, std::move(knobs)));
    }
    const Range units = Range::choice(names);
    std::vector<Parameter> mapping;
    for (const Node& node : scenario.workload.nodes()) mapping.push_back(Parameter::scalar(node.name, units));
    std::vector<Parameter> parts{Parameter::record("mapping", std::move(mapping))};
    if (!settings.empty()) parts.push_back(Parameter::record("settings", std::move(settings)));
    return Schema{std::move(parts)};
}

/// Where one unit's knobs lie in a point, and their coordinates in each of its settings.
struct KnobSlots {
    std::size_t first;
    std::vector<std::vector<double>> settings{};

    std::span<const double> in(const Point& point) const {
        return std::span{point}.subspan(first, settings.front().size());
    }
    void write(std::size_t setting, Point& point) const {
        std::ranges::copy(settings[setting], point.begin() + static_cast<std::ptrdiff_t>(first));
    }

    std::optional<std::size_t> read(const Point& point) const {
        for (std::size_t setting = 0; setting < settings.size(); ++setting) {
            if (std::ranges::equal(settings[setting], in(point))) return setting;
        }
        return std::nullopt;
    }

    /// One of the settings that agree with most of the point's knobs.
    std::size_t nearest(const Point& point, Rng& rng) const {
        std::vector<double> scores;
        scores.reserve(settings.size());
        for (const auto& setting : settings) {
            scores.push_back(std::inner_product(setting.begin(), setting.end(), in(point).begin(),
                                                rng.uniform(), std::plus{}, std::equal_to{}));
        }
        return static_cast<std::size_t>(std::ranges::max_element(scores) - scores.begin());
    }
};

}  // namespace detail

/// Designs as `{"mapping": {NODE: UNIT}, "settings": {UNIT: {KNOB: value}}}`. Only a unit's listed settings
/// are legal, those of an unused unit make no difference, and a search starts from each single-unit design.
class MappingSpace : public FlatSpace {
public:
    using Design = soc::Design;

    explicit MappingSpace(std::shared_ptr<const Scenario> scenario)
        : FlatSpace{detail::schema_of(*scenario)}, scenario_{std::move(scenario)} {
        std::size_t first = scenario_->workload.size();
        for (const Unit& unit : scenario_->platform.units) {
            add_unit(unit, std::exchange(first, first + unit.knobs.size()));
        }
        set_canonical_form([knobs = knobs_](Point& point) {
            const auto mapping = std::span{point}.first(knobs.front().first);
            for (std::size_t unit = 0; unit < knobs.size(); ++unit) {
                if (std::ranges::find(mapping, static_cast<double>(unit)) == mapping.end())
                    knobs[unit].write(0, point);
            }
        });
        set_solver({.near = [knobs = knobs_](Point point, Rng& rng) {
            for (const auto& unit : knobs) unit.write(unit.nearest(point, rng), point);
            for (double& unit : std::span{point}.first(knobs.front().first)) {
                if (!is_active(unit)) unit = static_cast<double>(rng.below(knobs.size()));
            }
            return point;
        }});
        for (std::size_t unit = 0; unit < knobs_.size(); ++unit) add_start(encode(scenario_->all_on(unit)));
    }

    const std::shared_ptr<const Scenario>& scenario() const { return scenario_; }

    Point encode(const Design& design) const {
        scenario_->check(design);
        Point point(schema().size());
        std::ranges::transform(design.units, point.begin(),
                               [](std::size_t unit) { return static_cast<double>(unit); });
        for (std::size_t unit = 0; unit < knobs_.size(); ++unit)
            knobs_[unit].write(design.settings[unit], point);
        return point;
    }

    /// Throws InputError if a unit's knobs are in a combination that it does not offer.
    Design decode(const Point& point) const {
        Design design = scenario_->all_on(0);
        for (std::size_t node = 0; node < design.units.size(); ++node) design.units[node] = point.level(node);
        for (std::size_t unit = 0; unit < knobs_.size(); ++unit) {
            const auto setting = knobs_[unit].read(point);
            if (!setting)
                throw InputError{"'", scenario_->platform.units[unit].name, "' has no such setting"};
            design.settings[unit] = *setting;
        }
        return design;
    }

private:
    void add_unit(const Unit& unit, std::size_t first) {
        detail::KnobSlots slots{first};
        for (const Setting& setting : unit.settings) {
            auto& coordinates = slots.settings.emplace_back();
            for (const Value& value : setting)
                coordinates.push_back(schema()[first + coordinates.size()].coordinate(value));
        }
        double combinations = 1;
        for (std::size_t knob = 0; knob < unit.knobs.size(); ++knob)
            combinations *= static_cast<double>(schema()[first + knob].levels());
        if (combinations > static_cast<double>(unit.settings.size())) {
            add_rule({concat(listed(unit.knobs), " are one of the ", unit.settings.size(),
                             " combinations that ", unit.name, " offers"),
                      [slots](const Point& point) { return slots.read(point).has_value(); },
                      first + unit.knobs.size() - 1});
        }
        knobs_.push_back(std::move(slots));
    }

    std::shared_ptr<const Scenario> scenario_;
    std::vector<detail::KnobSlots> knobs_;
};

}  // namespace dsekit::soc

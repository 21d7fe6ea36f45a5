#pragma once

// Units as users write them, and a profile as a run keeps it.

#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/hardware/profile.hpp>
#include <dsekit/io/design_json.hpp>

#include <boost/json/value_from.hpp>

namespace dsekit::soc {

namespace detail {

inline Properties read_properties(const JsonView& owner) {
    Properties properties;
    if (const auto given = owner.find("properties")) {
        for (const auto& [key, value] : given->members()) {
            const Value read = read_knob(value);
            properties[key] = value.value().is_bool() ? switch_property(key, read) : read.text();
        }
    }
    return properties;
}

inline Target read_target(const JsonView& object) {
    const auto core = object.find("core");
    return {object["device"].text(), read_properties(object),
            core ? std::optional{core->integer<unsigned>()} : std::nullopt};
}

inline json::object to_json(const Target& target) {
    json::object object{{"device", target.device}};
    if (target.core) object["core"] = *target.core;
    object["properties"] = json::value_from(target.properties);
    return object;
}

/// The first setting names the knobs, and the others must have the same.
inline Setting read_setting(const JsonView& setting, std::vector<std::string>& knobs, bool first) {
    if (first) {
        for (const auto& knob : setting.members()) knobs.push_back(knob.first);
    }
    setting.only(std::vector<std::string_view>(knobs.begin(), knobs.end()));
    Setting values;
    for (const std::string& knob : knobs) values.push_back(read_knob(setting[knob]));
    return values;
}

/// A relative path starts from `folder`.
inline ModelSource read_source(const JsonView& object, const std::filesystem::path& folder = {}) {
    object.only({"path", "blocks", "dimensions", "shapes"});
    return {folder / object["path"].text(), read_import_options(object)};
}

inline json::object to_json(const ModelSource& source) {
    const auto& [dimensions, shapes, blocks] = source.options;
    json::object object{{"path", absolute(source.path).lexically_normal().string()}};
    if (blocks) object["blocks"] = *blocks;
    if (!dimensions.empty()) object["dimensions"] = json::value_from(dimensions);
    if (!shapes.empty()) object["shapes"] = json::value_from(shapes);
    return object;
}

inline json::object to_json(const BoundUnit& bound) {
    json::array settings;
    for (const Setting& setting : bound.unit.settings) {
        json::object knobs;
        for (const Value& value : setting)
            knobs.emplace(bound.unit.knobs[knobs.size()], dsekit::to_json(value));
        json::object item = to_json(bound.targets[settings.size()]);
        item["knobs"] = std::move(knobs);
        settings.push_back(std::move(item));
    }
    return {{"settings", std::move(settings)}};
}

inline json::array column_of(const CostTable& table, std::size_t unit) {
    json::array column;
    for (std::size_t node = 0; node < table.nodes(); ++node) column.emplace_back(table(node, unit));
    return column;
}

inline CostTable read_columns(const JsonView& units, std::string_view key, std::size_t nodes) {
    CostTable table{nodes, units.object().size()};
    for (std::size_t unit = 0; const auto& member : units.members()) {
        const auto column = member.second[key].items();
        if (column.size() != nodes)
            throw member.second[key].error("expected a figure for each of ", nodes, " blocks");
        for (std::size_t node = 0; node < nodes; ++node) table(node, unit) = column[node].non_negative();
        ++unit;
    }
    return table;
}

}  // namespace detail

/// Reads `{NAME: DEVICE}`, where a device is its name or an object; see docs/hardware.md.
inline std::vector<DeviceUnit> read_device_units(const JsonView& object) {
    std::vector<DeviceUnit> units;
    for (const auto& [name, unit] : object.members()) {
        if (unit.value().is_string()) {
            units.push_back({name, unit.text()});
            continue;
        }
        auto [device, properties, core] =
            detail::read_target(unit.only({"device", "core", "properties", "settings"}));
        DeviceUnit& added =
            units.emplace_back(DeviceUnit{name, std::move(device), core, std::move(properties)});
        const auto settings = unit.find("settings");
        if (!settings) continue;
        for (const JsonView& setting : settings->items())
            added.settings.push_back(detail::read_setting(setting, added.knobs, added.settings.empty()));
        if (added.settings.empty()) throw settings->error("list one or more, or leave the key out");
    }
    if (units.empty()) throw object.error("name one or more, or leave the key out");
    return units;
}

inline json::object to_json(const Profile& profile) {
    json::object units;
    for (const BoundUnit& bound : profile.units) {
        json::object unit = detail::to_json(bound);
        const auto& [latency_ms, energy_j] = profile.priors;
        if (!latency_ms.empty()) unit["latency_ms"] = detail::column_of(latency_ms, units.size());
        if (!energy_j.empty()) unit["energy_j"] = detail::column_of(energy_j, units.size());
        units[bound.unit.name] = std::move(unit);
    }
    return {{"machine", profile.machine},
            {"model", detail::to_json(profile.model)},
            {"workload", parse_json(workload_file(profile.workload))},
            {"units", std::move(units)},
            {"why_no_energy", profile.why_no_energy}};
}

/// Reads a profile that has its priors. Throws InputError that names the key at fault.
inline Profile read_profile(const JsonView& object) {
    Profile profile{object["machine"].text(),
                    detail::read_source(object["model"]),
                    read_workload(object["workload"]),
                    {},
                    object["why_no_energy"].text()};
    const JsonView units = object["units"];
    for (const auto& [name, unit] : units.members()) {
        auto& [described, targets] = profile.units.emplace_back(BoundUnit{{name, {}, {}}, {}});
        for (const JsonView& setting : unit["settings"].items()) {
            described.settings.push_back(
                detail::read_setting(setting["knobs"], described.knobs, targets.empty()));
            targets.push_back(detail::read_target(setting));
        }
        if (targets.empty()) throw unit.error("it has no settings");
    }
    require_between("the number of units", static_cast<double>(profile.units.size()), 1, max_units);
    profile.priors.latency_ms = detail::read_columns(units, "latency_ms", profile.workload.size());
    if (profile.has_energy())
        profile.priors.energy_j = detail::read_columns(units, "energy_j", profile.workload.size());
    return profile;
}

}  // namespace dsekit::soc

#pragma once

// Turns a machine's devices into units, and TraceDSE's five knobs into the runtime's properties.

#include <dsekit/domains/soc/hardware/runtime.hpp>
#include <dsekit/domains/soc/platform.hpp>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/erase.hpp>

#include <array>

namespace dsekit::soc {

/// A unit as its user asks for it.
struct DeviceUnit {
    std::string name;
    std::string device;
    std::optional<unsigned> core{};  ///< Makes a CPU unit one thread, pinned to this logical processor.
    Properties properties{};         ///< Further ones, for every setting.
    std::vector<std::string> knobs{};
    std::vector<Setting> settings{};  ///< The maximum first. If empty, all that the device offers.
};

/// A unit, with what each of its settings asks of the runtime.
struct BoundUnit {
    Unit unit;
    std::vector<Target> targets;
};

namespace detail {

inline constexpr std::array<std::string_view, 3> cpu_knobs{"cores", "core_type", "hyperthreading"};
inline constexpr std::array<std::string_view, 2> npu_knobs{"turbo", "tiles"};

inline std::string core_type_property(const Value& type) {
    if (type == "any") return "ANY_CORE";
    if (type == "P" || type == "E") return type.text() + "CORE_ONLY";
    throw InputError{"core_type must be 'P', 'E' or 'any', not ", type.quoted()};
}

inline std::string switch_property(std::string_view knob, const Value& value) {
    const bool* on = std::get_if<bool>(&value.variant());
    if (on == nullptr) throw InputError{knob, " must be true or false, not ", value.quoted()};
    return *on ? "YES" : "NO";
}

inline int count_of(std::string_view knob, const Value& value) {
    const auto* count = std::get_if<std::int64_t>(&value.variant());
    if (count == nullptr || *count < 1 || *count > 1'000'000)
        throw InputError{knob, " must be a whole number above 0, not ", value.quoted()};
    return static_cast<int>(*count);
}

/// The cores that the runtime will use, found by asking it for too many.
struct CpuCores {
    explicit CpuCores(Runtime& runtime) {
        const auto most = [&](const Value& type, const char* hyperthreading) {
            const Properties granted = runtime.granted({"CPU",
                                                        {{"INFERENCE_NUM_THREADS", "65536"},
                                                         {"SCHEDULING_CORE_TYPE", core_type_property(type)},
                                                         {"ENABLE_HYPER_THREADING", hyperthreading},
                                                         {"PERFORMANCE_HINT", "LATENCY"}}});
            const bool exists = granted.at("SCHEDULING_CORE_TYPE") == core_type_property(type);
            return exists ? std::stoi(granted.at("INFERENCE_NUM_THREADS")) : 0;
        };
        all = most("any", "NO");
        second_threads = most("any", "YES") - all;
        efficient = most("E", "NO");
        performance = efficient > 0 ? most("P", "NO") : 0;
    }

    /// Each distinct set of cores once. The runtime takes a second thread of a core only when every core has
    /// one, so hyper-threading comes only with all the cores of a type.
    std::vector<Setting> settings() const {
        std::vector<Setting> offered;
        for (int cores = all; cores >= 1; --cores) {
            const char* type = cores > performance ? "any" : "P";
            if (second_threads > 0 && (cores == all || cores == performance))
                offered.push_back({cores, type, true});
            offered.push_back({cores, type, false});
            if (cores <= efficient) offered.push_back({cores, "E", false});
        }
        return offered;
    }

    int all = 0;
    int performance = 0;  ///< 0 unless the processor has both types.
    int efficient = 0;
    int second_threads = 0;
};

class UnitBinder {
public:
    UnitBinder(Runtime& runtime, DeviceUnit asked)
        : runtime_{runtime}, asked_{std::move(asked)}, device_{find_device(runtime, asked_.device)} {
        if (device_.name == "CPU") cpu_.emplace(runtime);
        if (asked_.core) check_core();
    }

    /// A listed setting must be granted as it is. Of those that are only offered, any other is left out.
    BoundUnit bind() && {
        const bool listed = !asked_.settings.empty();
        if (!listed) offer_settings();
        BoundUnit bound{{asked_.name, asked_.knobs, {}}, {}};
        for (const Setting& setting : asked_.settings) {
            if (setting.size() != asked_.knobs.size())
                throw InputError{"a setting has ", setting.size(), " values for ", asked_.knobs.size(),
                                 " knobs"};
            const std::string name = concat("the setting '", bound.unit.describe(setting), '\'');
            if (std::ranges::count(bound.unit.settings, setting) > 0)
                throw InputError{name, " is listed twice"};
            const Target target = target_of(setting);
            const Properties granted = runtime_.granted(target);
            if (listed) within(name, [&] { require_unchanged(target, granted); });
            if (bound.targets.empty() && &setting == &asked_.settings.back())
                require_unchanged(target, granted);
            if (!changes_to(target, granted).empty()) continue;
            bound.unit.settings.push_back(setting);
            bound.targets.push_back(target);
        }
        return bound;
    }

private:
    void check_core() const {
        if (!cpu_) throw InputError{"only a CPU unit can have a core"};
        if (!asked_.settings.empty()) throw InputError{"a unit pinned to a core has no settings"};
        if (cpu_->efficient > 0) {
            throw InputError{
                "on a processor with P- and E-cores the runtime moves threads itself, so a unit "
                "cannot be pinned; give it settings with a core_type"};
        }
    }

    void offer_settings() {
        asked_.knobs.clear();
        if (cpu_ && !asked_.core) {
            asked_.knobs.assign(cpu_knobs.begin(), cpu_knobs.end());
            asked_.settings = cpu_->settings();
            return;
        }
        if (device_.has_turbo) asked_.knobs.emplace_back("turbo");
        if (device_.tiles > 0) asked_.knobs.emplace_back("tiles");
        for (unsigned tiles = std::max(device_.tiles, 1U); tiles >= 1; --tiles) {
            for (const bool turbo : {true, false}) {
                if (turbo && !device_.has_turbo) continue;
                Setting& setting = asked_.settings.emplace_back();
                if (device_.has_turbo) setting.emplace_back(turbo);
                if (device_.tiles > 0) setting.emplace_back(tiles);
            }
        }
    }

    Target target_of(const Setting& setting) const {
        Target target{device_.name, asked_.properties, asked_.core};
        Properties& properties = target.properties;
        const auto set = [&](const std::string& key, std::string value) {
            if (asked_.properties.contains(key))
                throw InputError{"the property ", key, " is set by the unit itself"};
            properties[key] = std::move(value);
        };
        std::map<std::string_view, Value> knobs;
        for (std::size_t knob = 0; knob < setting.size(); ++knob) {
            const std::string& name = asked_.knobs[knob];
            if (std::ranges::count(known_knobs(), name) == 0) throw unknown("knob", name, known_knobs());
            knobs.emplace(name, setting[knob]);
        }
        const bool doubled = knobs.contains("hyperthreading") && knobs.at("hyperthreading") == true;
        for (const auto& [knob, value] : knobs) {
            if (knob == "cores") {
                const int cores = count_of(knob, value);
                set("INFERENCE_NUM_THREADS",
                    concat(cores + (doubled ? std::min(cores, cpu_->second_threads) : 0)));
            }
            if (knob == "core_type") set("SCHEDULING_CORE_TYPE", core_type_property(value));
            if (knob == "hyperthreading") set("ENABLE_HYPER_THREADING", switch_property(knob, value));
            if (knob == "turbo") set("NPU_TURBO", switch_property(knob, value));
            if (knob == "tiles") set("NPU_TILES", concat(count_of(knob, value)));
        }
        if (asked_.core) set("INFERENCE_NUM_THREADS", "1");
        properties.emplace("PERFORMANCE_HINT", "LATENCY");
        // The runtime's own pinning would put every CPU unit on the same cores, and its own choice of
        // precision is bfloat16 on some processors.
        if (cpu_) properties.insert({{"ENABLE_CPU_PINNING", "NO"}, {"INFERENCE_PRECISION_HINT", "f32"}});
        return target;
    }

    std::span<const std::string_view> known_knobs() const {
        if (cpu_) return cpu_knobs;
        return std::span{npu_knobs}.first(device_.name.starts_with("NPU") ? npu_knobs.size() : 0);
    }

    Runtime& runtime_;
    DeviceUnit asked_;
    const Device& device_;
    std::optional<CpuCores> cpu_;
};

}  // namespace detail

/// Checks the units against the machine; with none, there is one for each of its devices. Throws InputError
/// for a missing device, or a listed setting that the runtime changes.
inline std::vector<BoundUnit> bind_units(Runtime& runtime, std::vector<DeviceUnit> units) {
    if (units.empty()) {
        for (const Device& device : runtime.devices())
            units.push_back({boost::to_lower_copy(boost::erase_all_copy(device.name, ".")), device.name});
    }
    if (units.empty()) throw InputError{"the runtime finds no device on this machine"};
    if (units.size() > max_units) throw InputError{"there may be ", max_units, " units, not ", units.size()};
    std::vector<BoundUnit> bound;
    for (const DeviceUnit& unit : units) {
        within(concat("unit '", unit.name, '\''), [&] {
            if (unit.name.empty()) throw InputError{"the name is empty"};
            for (const DeviceUnit& earlier : std::span{units}.first(bound.size())) {
                if (boost::iequals(earlier.name, unit.name)) throw InputError{"the name is used twice"};
                if (unit.core && earlier.core == unit.core)
                    throw InputError{"core ", *unit.core, " is also that of '", earlier.name, '\''};
            }
            bound.push_back(detail::UnitBinder{runtime, unit}.bind());
        });
    }
    return bound;
}

}  // namespace dsekit::soc

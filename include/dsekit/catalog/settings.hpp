#pragma once

// Options by name, as `--set KEY=VALUE` and `POLICY:KEY=VALUE,...` give them.

#include <dsekit/io/json_view.hpp>
#include <dsekit/support/names.hpp>

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace dsekit {

struct OptionInfo {
    std::string name;
    std::string help;
    std::string default_text{};
};

/// Adds "KEY=VALUE" to `settings`. A value is read as JSON if it is JSON, such as 16 or true, and else as
/// text.
inline void add_setting(json::object& settings, std::string_view assignment) {
    const std::size_t equals = assignment.find('=');
    if (equals == 0 || equals == std::string_view::npos)
        throw InputError{"expected KEY=VALUE, found '", assignment, "'"};
    const std::string_view key = assignment.substr(0, equals);
    const std::string_view text = assignment.substr(equals + 1);
    if (settings.contains(key)) throw InputError{"the option '", key, "' is given twice"};
    try {
        settings[key] = parse_json(text);
    } catch (const InputError&) {
        settings[key] = text;
    }
}

/// Throws InputError, with the nearest name, for a setting that is not among the options.
inline void require_known(const JsonView& settings, const std::vector<OptionInfo>& options) {
    for (const auto& setting : settings.object())
        find_named("option", setting.key(), options, &OptionInfo::name);
}

/// A type that a setting can be read as.
template <class T>
concept SettingValue = std::is_arithmetic_v<T> || std::same_as<T, std::string>;

template <SettingValue T>
void read_setting(const JsonView& setting, T& target) {
    if constexpr (std::same_as<T, bool>) {
        target = setting.boolean();
    } else if constexpr (std::integral<T>) {
        target = setting.integer<T>();
    } else if constexpr (std::floating_point<T>) {
        target = setting.number();
    } else {
        target = setting.text();
    }
}

template <SettingValue T>
void read_setting(const JsonView& setting, std::optional<T>& target) {
    read_setting(setting, target.emplace());
}

/// Ties settings to the members of an options struct.
template <std::default_initializable Options>
class OptionTable {
public:
    template <class Member>
        requires requires(const JsonView& setting, Member& member) { read_setting(setting, member); }
    OptionTable& add(std::string name, Member Options::* member, std::string help) {
        std::string default_text;
        if constexpr (SettingValue<Member>) default_text = to_text(json::value(Options{}.*member));
        infos_.push_back({std::move(name), std::move(help), std::move(default_text)});
        readers_.push_back(
            [member](const JsonView& setting, Options& options) { read_setting(setting, options.*member); });
        return *this;
    }

    const std::vector<OptionInfo>& infos() const { return infos_; }

    /// The defaults, changed by those of the settings that the table has.
    Options read(const JsonView& settings) const {
        Options options{};
        for (std::size_t i = 0; i < infos_.size(); ++i) {
            if (const auto setting = settings.find(infos_[i].name)) readers_[i](*setting, options);
        }
        return options;
    }

private:
    std::vector<OptionInfo> infos_;
    std::vector<std::function<void(const JsonView&, Options&)>> readers_;
};

}  // namespace dsekit

#pragma once

// SCALE-Sim's configuration files, of versions 1 to 3: INI, with ':' or '=' and keys in any case.

#include <dsekit/domains/systolic/simulate.hpp>
#include <dsekit/domains/systolic/size.hpp>
#include <dsekit/io/table.hpp>

#include <algorithm>
#include <array>
#include <sstream>
#include <string>
#include <vector>

namespace dsekit::systolic {

inline constexpr std::array<std::string_view, 3> dataflow_names{"os", "ws", "is"};

namespace detail {

class ConfigFile {
public:
    explicit ConfigFile(std::string_view text) {
        std::string lines{without_bom(text)};
        if (lines.find('\n') == std::string::npos) std::ranges::replace(lines, '\r', '\n');
        std::istringstream stream{lines};
        std::size_t number = 0;
        for (std::string line; std::getline(stream, line);) {
            ++number;
            line.erase(std::min(line.size(), line.find_first_of("#;")));
            const std::size_t mark = line.find_first_of(":=");
            if (mark == std::string::npos) continue;
            settings_.push_back(
                {folded_name(bare(line.substr(0, mark))), bare(line.substr(mark + 1)), number});
        }
    }

    bool has(std::string_view key) const {
        return std::ranges::count(settings_, folded_name(key), &Setting::key) > 0;
    }

    /// A whole number, or the first of a list if `is_list`.
    Count count(std::string_view key, bool is_list = false) const {
        const Setting& setting = at(key);
        const std::string text =
            bare(setting.value.substr(0, is_list ? setting.value.find(',') : std::string::npos));
        if (const auto size = to_size(dsekit::detail::plain_number(text))) return *size;
        throw mismatch(key, size_description);
    }

    /// The place of the value among `words`, in any case.
    template <std::size_t Size>
    std::size_t choice(std::string_view key, const std::array<std::string_view, Size>& words) const {
        const auto word = std::ranges::find(words, folded_name(at(key).value), folded_name);
        if (word == words.end()) throw mismatch(key, "one of " + listed(words));
        return static_cast<std::size_t>(word - words.begin());
    }

    void require_off(std::string_view key) const {
        if (has(key) &&
            std::ranges::count(std::array{"false", "no", "off", "0"}, folded_name(at(key).value)) == 0) {
            throw mismatch(
                key, "false, since only dense layers in the default layout and plain DRAM are modelled");
        }
    }

private:
    struct Setting {
        std::string key;
        std::string value;
        std::size_t line;
    };

    /// Without blanks, no-break spaces or quotes around it.
    static std::string bare(std::string_view text) { return std::string{trimmed(text, " \t\r\"'\xC2\xA0")}; }

    const Setting& at(std::string_view key) const {
        const auto first = std::ranges::find(settings_, folded_name(key), &Setting::key);
        if (first == settings_.end()) throw InputError{key, " is missing"};
        for (const Setting& other : settings_) {
            if (other.key == first->key && other.value != first->value) {
                throw InputError{"lines ", first->line,        " and ", other.line, " give ",
                                 key,      " different values"};
            }
        }
        return *first;
    }

    InputError mismatch(std::string_view key, std::string_view expected) const {
        return InputError{"line ",  at(key).line, ": ",          key, ": expected ",
                          expected, ", found '",  at(key).value, "'"};
    }

    std::vector<Setting> settings_;
};

}  // namespace detail

/// Reads the keys that the counts depend on, and ignores the rest. Throws InputError with the line or the
/// key.
inline Config parse_config(std::string_view text) {
    const detail::ConfigFile file{text};
    for (const char* feature :
         {"SparsitySupport", "IfmapCustomLayout", "FilterCustomLayout", "UseRamulatorTrace"})
        file.require_off(feature);
    const auto words = [&](const std::string& old_key) {
        return 1024 * file.count(file.has(old_key) ? old_key : old_key + "kB");
    };
    Config config{.rows = file.count("ArrayHeight"),
                  .columns = file.count("ArrayWidth"),
                  .ifmap_words = words("IfmapSramSz"),
                  .filter_words = words("FilterSramSz"),
                  .ofmap_words = words("OfmapSramSz"),
                  .dataflow = static_cast<Dataflow>(file.choice("Dataflow", dataflow_names))};
    constexpr std::array<std::string_view, 2> modes{"USER", "CALC"};
    if ((file.has("InterfaceBandwidth") || file.has("Bandwidth")) &&
        file.choice("InterfaceBandwidth", modes) == 0) {
        config.bandwidth = file.count("Bandwidth", true);
    }
    check(config);
    return config;
}

/// Errors name the file.
inline Config read_config(const std::filesystem::path& path) {
    const std::string text = read_file(path);
    return within(path.string(), [&] { return parse_config(text); });
}

}  // namespace dsekit::systolic

#pragma once

#include <dsekit/domains/soc/import/profile_table.hpp>
#include <dsekit/domains/soc/import/runtime_profiles.hpp>

namespace dsekit::soc {

/// Reads ONNX Runtime's profile, OpenVINO's counters or a table, as measured on `unit`. Only a table that
/// names its units can do without one, and gives a profile for each. Errors name the file.
inline std::vector<KernelProfile> read_profiles(const std::filesystem::path& path,
                                                const std::string& unit = {}) {
    std::string text = read_file(path);
    const auto body = trimmed(within(path.string(), [&] { return without_bom(text); }));
    KernelProfile profile;
    if (path.extension() == ".json" || body.starts_with('[') || body.starts_with('{')) {
        profile = within(path.string(), [&] {
            const json::value file = parse_json(text);
            return file.is_array() ? read_onnx_runtime_profile(JsonView{file})
                                   : read_openvino_counters(JsonView{file});
        });
    } else {
        if (body.starts_with("Command line parameters"))
            throw InputError{path.string(), ": ", detail::summary_instead_of_counters};
        const Table table{std::move(text), path.string()};
        if (!table.find_column("execStatus")) return read_profile_table(table, unit);
        profile = read_openvino_counters(table);
    }
    if (unit.empty()) throw InputError{"say which unit this was measured on, as in cpu=", path.string()};
    profile.unit = unit;
    profile.source = path.string();
    return {std::move(profile)};
}

}  // namespace dsekit::soc

#include "import.hpp"

#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/import.hpp>
#include <dsekit/domains/soc/import/profile_files.hpp>

#include "module.hpp"
#include "openvino/onnx.hpp"

#include <iostream>

namespace cli {

using namespace dsekit;

namespace {

/// Reads "NAME=1x3x224x224" or "NAME=1,3,224,224". The name may itself hold a '='.
std::pair<std::string, std::vector<std::int64_t>> named_sizes(std::string_view text, std::string_view form) {
    const std::size_t equals = text.rfind('=');
    if (equals == std::string_view::npos) throw InputError{"expected ", form, ", found '", text, '\''};
    std::vector<std::int64_t> sizes;
    for (std::string_view rest = trimmed(text.substr(equals + 1), "[] "); !rest.empty();) {
        const auto size = trimmed(rest.substr(0, rest.find_first_of("x,")));
        const auto [end, error] = std::from_chars(size.begin(), size.end(), sizes.emplace_back());
        if (error != std::errc{} || end != size.end())
            throw InputError{"expected ", form, ", found '", text, '\''};
        rest.remove_prefix(std::min(rest.find_first_of("x,"), rest.size() - 1) + 1);
    }
    return {std::string{text.substr(0, equals)}, sizes};
}

soc::ImportOptions options_of(const ImportArguments& arguments) {
    soc::ImportOptions options{.blocks = arguments.blocks};
    for (const std::string& text : arguments.dimensions) {
        const auto [name, sizes] = named_sizes(text, "--dim NAME=SIZE");
        if (sizes.size() != 1) throw InputError{"expected --dim NAME=SIZE, found '", text, '\''};
        options.dimensions[name] = sizes[0];
    }
    for (const std::string& text : arguments.shapes) {
        const auto [input, sizes] = named_sizes(text, "--shape INPUT=1x3x224x224");
        options.shapes[input] = sizes;
    }
    return options;
}

std::vector<soc::KernelProfile> profiles_of(const ImportArguments& arguments) {
    std::vector<soc::KernelProfile> profiles;
    for (const std::string& text : arguments.profiles) {
        const std::size_t equals = std::filesystem::exists(text) ? std::string::npos : text.find('=');
        std::ranges::move(equals == std::string::npos
                              ? soc::read_profiles(text)
                              : soc::read_profiles(text.substr(equals + 1), text.substr(0, equals)),
                          std::back_inserter(profiles));
    }
    return profiles;
}

soc::Imported import_onnx(const ImportArguments& arguments) {
    if (arguments.unit) throw InputError{"--unit is for task graphs; give times with --profile UNIT=FILE"};
    soc::OperatorGraph graph;
    from_openvino<decltype(dsekit_read_operators)>("dsekit_read_operators")(arguments.model,
                                                                            options_of(arguments), graph);
    return soc::import_operators(graph, arguments.blocks, profiles_of(arguments));
}

soc::Imported import_json(const ImportArguments& arguments) {
    const soc::Workload workload = soc::import_workload(arguments.model, arguments.unit.value_or("cpu"));
    if (arguments.blocks || !arguments.dimensions.empty() || !arguments.shapes.empty())
        throw InputError{"--blocks, --dim and --shape are for ONNX models"};
    return soc::with_profiles(workload, profiles_of(arguments));
}

}  // namespace

void import_model(const ImportArguments& arguments) {
    const soc::Imported imported =
        boost::iends_with(arguments.model, ".onnx") ? import_onnx(arguments) : import_json(arguments);
    std::cout << soc::workload_file(imported.workload) << std::flush;
    std::cerr << soc::summary_of(imported);
}

}  // namespace cli

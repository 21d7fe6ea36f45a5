// libFuzzer's entry. The variable DSEKIT_FUZZ names the property; its seeds are in seeds/NAME.

#include <dsekit/catalog/command_study.hpp>

#include "fuzz/commands.hpp"
#include "fuzz/declarations.hpp"
#include "fuzz/journals.hpp"
#include "fuzz/replies.hpp"
#include "fuzz/soc_files.hpp"
#include "fuzz/systolic_files.hpp"
#include "fuzz/tables.hpp"

#include <cstdint>
#include <cstdlib>
#include <map>

namespace {

/// Reads a study file, and evaluates nothing. Its paths may name only the seeds of tables.
void study(std::string_view bytes) {
    using namespace dsekit;
    const json::value document = parse_json(bytes);
    if (const auto evaluator = JsonView{document}.find("evaluator");
        evaluator && to_text(evaluator->value()).find('/') != std::string::npos)
        return;
    const std::vector kinds{command_evaluator_kind()};
    const ProblemRequest request{"", JsonView{document}, DSEKIT_SOURCE_DIR "/test/fuzz/seeds/table"};
    fuzz::expect_designs_read_back(detail::StudyReader{request, kinds}.read(Catalog{}).space);
}

fuzz::Property chosen_property() {
    const std::map<std::string_view, fuzz::Property> properties{{"command_output", fuzz::command_output},
                                                                {"config", fuzz::config},
                                                                {"journal", fuzz::journal},
                                                                {"json", fuzz::json_text},
                                                                {"limit", fuzz::limit},
                                                                {"parameters", fuzz::parameters},
                                                                {"profile", fuzz::profile},
                                                                {"reply", fuzz::reply},
                                                                {"rule", fuzz::rule},
                                                                {"soc_file", fuzz::soc_file},
                                                                {"study", study},
                                                                {"table", fuzz::table},
                                                                {"topology", fuzz::topology}};
    const char* name = std::getenv("DSEKIT_FUZZ");  // NOLINT(concurrency-mt-unsafe): nothing sets it
    const auto found = properties.find(name ? name : "");
    if (found != properties.end()) return found->second;
    throw dsekit::unknown("DSEKIT_FUZZ", name ? name : "", std::views::keys(properties));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const fuzz::Property property = chosen_property();
    fuzz::check(property, {reinterpret_cast<const char*>(data), size});
    return 0;
}

#pragma once

#include <dsekit/domains/soc/files.hpp>
#include <dsekit/domains/soc/import.hpp>
#include <dsekit/domains/soc/import/profile_files.hpp>

#include "fuzz/property.hpp"
#include "fuzz/scratch.hpp"

namespace fuzz {

inline void expect_workload_reads_back(const dsekit::soc::Workload& workload) {
    const std::string text = workload_file(workload);
    const auto rewritten = [&] {
        const auto file = dsekit::parse_json(text);
        return workload_file(dsekit::soc::read_workload(dsekit::JsonView{file}));
    };
    expect(accepted(rewritten) == text, "a written workload reads back");
}

/// Takes a workload file or a platform file.
inline void soc_file(std::string_view bytes) {
    const auto document = dsekit::parse_json(bytes);
    const dsekit::JsonView file{document};
    if (file.find("units")) {
        expect(!dsekit::soc::read_platform(file).units.empty(), "a platform has a unit");
    } else {
        expect_workload_reads_back(dsekit::soc::read_workload(file));
    }
}

/// A stem, two branches and their sum.
inline dsekit::soc::OperatorGraph forked_graph() {
    return {{{.name = "stem", .type = "Conv", .macs = 100, .inputs = {0}, .elements = 16},
             {.name = "act", .type = "Relu", .inputs = {1}, .aliases = {"stem_out"}},
             {.name = "side", .type = "MatMul", .macs = 50, .inputs = {1}},
             {.name = "sum", .type = "Add", .inputs = {2, 3}, .parts = {"Eltwise"}}},
            {{std::nullopt, 64}, {0, 64}, {1, 64}, {2, 64}, {3, 64, true}}};
}

/// Takes a profile of forked_graph(), in any format.
inline void profile(std::string_view bytes) {
    using namespace dsekit::soc;
    static const OperatorGraph graph = forked_graph();
    const Imported imported =
        import_operators(graph, 3, read_profiles(scratch_file("profile", bytes), "cpu"));
    const Attachment& attached = imported.attachments.at(0);
    double placed_ms = attached.unmatched_ms + attached.partial_ms;
    for (const Node& node : imported.workload.nodes())
        placed_ms += node.latency_ms.contains("cpu") ? node.latency_ms.at("cpu") : 0;
    expect(
        placed_ms == attached.total_ms || std::abs(placed_ms - attached.total_ms) <= 1e-8 * attached.total_ms,
        "all of a profile's time is accounted for");
    expect_workload_reads_back(imported.workload);
}

}  // namespace fuzz

#pragma once

// Makes a workload of a model's operators and measured profiles. openvino/import.hpp starts from an ONNX
// file.

#include <dsekit/domains/soc/import/attach.hpp>

#include <numeric>
#include <span>

namespace dsekit::soc {

struct Imported {
    Workload workload;
    std::vector<Attachment> attachments{};  ///< One for each profile.
    std::vector<std::string> notes{};       ///< What reading the model had to assume.
};

namespace detail {

inline Imported attach_all(const OperatorGraph& graph, const Grouping& grouping, const Workload& workload,
                           std::span<const KernelProfile> profiles) {
    Attacher attacher{graph, grouping, workload};
    std::vector<Attachment> attachments;
    for (const KernelProfile& profile : profiles) {
        for (const Attachment& earlier : attachments) {
            if (!boost::iequals(earlier.unit, profile.unit)) continue;
            throw InputError{
                "unit '", profile.unit, "' has two profiles: ", earlier.source, " and ", profile.source};
        }
        attachments.push_back(within(profile.source, [&] { return attacher.attach(profile); }));
    }
    return {attacher.workload(), std::move(attachments), graph.notes};
}

inline std::string summary_of(const Attachment& attachment, std::size_t nodes) {
    const auto& [unit, source, total_ms, unmatched_ms, unmatched, unmeasured, partial_ms, notes] = attachment;
    std::string text = concat(unit, ": ", rounded(total_ms), " ms from ", source, ", on ",
                              nodes - unmeasured.size(), " of ", nodes, " nodes\n");
    if (!unmatched.empty()) {
        const auto timed = [](const KernelTime& kernel) {
            return concat(kernel.name, ' ', rounded(kernel.ms));
        };
        text +=
            concat("  unmatched: ", rounded(unmatched_ms), " ms (", rounded(100 * unmatched_ms / total_ms, 2),
                   "%), ", unmeasured.empty() ? "kept as unmatched_ms" : "not counted", ": ",
                   listed(unmatched, timed, 5), '\n');
    }
    if (!unmeasured.empty()) text += concat("  not measured: ", listed(unmeasured, {}, 8), '\n');
    if (partial_ms > 0)
        text += concat("  not counted: ", rounded(partial_ms), " ms that cover only a part of those nodes\n");
    for (const std::string& note : notes) text += concat("  ", note, '\n');
    return text;
}

}  // namespace detail

/// Groups the operators as group_operators() does, and gives each block its time and energy in each profile.
/// Throws InputError for a profile of another model.
inline Imported import_operators(const OperatorGraph& graph, std::optional<std::size_t> blocks = {},
                                 std::span<const KernelProfile> profiles = {}) {
    const Grouping grouping = group_operators(graph, blocks);
    return detail::attach_all(graph, grouping, workload_of(graph, grouping), profiles);
}

/// Adds profiles whose kernels are named after the nodes of a workload.
inline Imported with_profiles(const Workload& workload, std::span<const KernelProfile> profiles) {
    OperatorGraph graph;
    for (std::size_t id = 0; id < workload.size(); ++id) {
        const Node& node = workload.nodes()[id];
        if (!node.operators.empty() && std::ranges::any_of(profiles, &KernelProfile::whole))
            throw InputError{
                "a runtime's profile times operators, not blocks; import it with the ONNX model"};
        graph.operators.push_back({.name = node.name, .macs = node.macs.value_or(1)});
        graph.tensors.push_back({.producer = id});
    }
    for (const Edge& edge : workload.edges()) graph.operators[edge.to].inputs.push_back(edge.from);
    Grouping grouping(workload.size());
    std::iota(grouping.begin(), grouping.end(), 0);
    return detail::attach_all(graph, grouping, workload, profiles);
}

/// A few lines for people: the workload's size, and where the time of each profile went.
inline std::string summary_of(const Imported& imported) {
    const Workload& workload = imported.workload;
    std::size_t operators = 0;
    double macs = 0;
    for (const Node& node : workload.nodes()) {
        operators += node.operators.size();
        macs += node.macs.value_or(0);
    }
    std::string text = concat(
        workload.size(), " nodes", operators > 0 ? concat(" of ", operators, " operators") : "", ", ",
        workload.edges().size(), " edges", macs > 0 ? concat(", ", rounded(macs, 17), " MACs\n") : "\n");
    for (const std::string& note : imported.notes) text += concat("  ", note, '\n');
    for (const Attachment& attachment : imported.attachments)
        text += detail::summary_of(attachment, workload.size());
    return text;
}

}  // namespace dsekit::soc

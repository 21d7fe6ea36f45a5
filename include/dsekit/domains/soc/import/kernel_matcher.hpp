#pragma once

#include <dsekit/domains/soc/import/operator_graph.hpp>
#include <dsekit/domains/soc/import/profile.hpp>
#include <dsekit/support/text.hpp>

#include <boost/algorithm/string/predicate.hpp>

#include <algorithm>
#include <array>
#include <cctype>
#include <unordered_map>
#include <unordered_set>

namespace dsekit::soc::detail {

/// The operators that each name stands for.
using OperatorNames = std::unordered_map<std::string_view, std::vector<std::size_t>>;

/// Such a kernel is the runtime's own, though its name may be made of its neighbours'.
inline bool only_moves_data(const KernelTime& kernel) {
    return kernel.type.starts_with("Reorder") || kernel.type.starts_with("Memcpy");
}

/// Finds the operators that each kernel of a profile ran: by its name, then by its place among its
/// neighbours, and last by giving each heavy operator that is left to the kernel that it was fused into.
class KernelMatcher {
public:
    KernelMatcher(const OperatorGraph& graph, const OperatorNames& names, const KernelProfile& profile)
        : graph_{graph},
          names_{names},
          kernels_{profile.measurements},
          matches_(kernels_.size()),
          timed_(graph.operators.size()),
          producers_(timed_.size()),
          readers_(timed_.size()) {
        for (std::size_t id = 0; id < timed_.size(); ++id) {
            for (const std::size_t input : graph.operators[id].inputs) {
                const auto producer = graph.tensors[input].producer;
                if (!producer) continue;
                producers_[id].push_back(*producer);
                readers_[*producer].push_back(id);
            }
        }
        for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) match_by_name(kernel);
        for (std::size_t kernel = kernels_.size(); profile.ordered && kernel-- > 0;) match_by_place(kernel);
        match_fused();
    }

    /// Empty if the kernel matches nothing.
    const std::vector<std::size_t>& operators_of(std::size_t kernel) const { return matches_[kernel]; }
    bool is_timed(std::size_t id) const { return timed_[id]; }

private:
    using Neighbours = std::vector<std::vector<std::size_t>>;

    bool may_hold_macs(std::size_t kernel) const {
        const KernelTime& measured = kernels_[kernel];
        if (measured.type.empty()) return !names_.contains(measured.name);  // a runtime renamed it
        constexpr std::array words{"convolution", "matmul", "gemm", "fullyconnected", "attention", "subgraph",
                                   "einsum",      "rnn",    "mlp",  "projection"};
        const auto has = [&](std::string_view word) { return boost::icontains(measured.type, word); };
        return std::ranges::any_of(words, has) || (has("conv") && !has("convert"));
    }

    /// The longest known name that `name` starts with, as in "stem/WithoutBiases" and "stem_act_nchwc". A
    /// number after it would make another node's name, so "relu_7" does not start with "relu".
    const std::vector<std::size_t>* find(std::string_view name) const {
        if (name.starts_with("fused ") && !names_.contains(name)) name.remove_prefix(6);
        for (auto end = name.size(); end > 0 && end != name.npos; end = name.find_last_of("/_: ", end - 1)) {
            if (end + 1 < name.size() && std::isdigit(static_cast<unsigned char>(name[end + 1])) != 0)
                continue;
            if (const auto found = names_.find(name.substr(0, end)); found != names_.end())
                return &found->second;
        }
        return nullptr;
    }

    void assign(std::size_t kernel, std::size_t id) {
        matches_[kernel].push_back(id);
        timed_[id] = true;
    }

    /// A name may also join several, as in "conv1 + relu1".
    void match_by_name(std::size_t kernel) {
        if (only_moves_data(kernels_[kernel])) return;
        for (std::string_view rest = kernels_[kernel].name; !rest.empty();) {
            const std::size_t end =
                names_.contains(rest) ? rest.size() : std::min(rest.find('+'), rest.size());
            if (const auto* operators = find(trimmed(rest.substr(0, end)))) {
                for (const std::size_t id : *operators) assign(kernel, id);
            }
            rest.remove_prefix(std::min(end + 1, rest.size()));
        }
    }

    /// The operators that `start` reaches through those with no time, nearest first, and `start` before them.
    std::vector<std::size_t> reach(std::size_t start, const Neighbours& neighbours) const {
        constexpr std::size_t largest_fusion = 256;
        std::vector reached{start};
        std::unordered_set<std::size_t> seen{start};
        for (std::size_t next = 0; next < std::min(reached.size(), largest_fusion); ++next) {
            if (next > 0 && timed_[reached[next]]) continue;
            for (const std::size_t id : neighbours[reached[next]]) {
                if (seen.insert(id).second) reached.push_back(id);
            }
        }
        return reached;
    }

    /// A kernel that a runtime names after its type alone, as "BiasGelu_token_3" and "MVN_1685", is a part of
    /// the operator that runs next, or else an operator without time just before that or after the last.
    void match_by_place(std::size_t kernel) {
        const KernelTime& measured = kernels_[kernel];
        const bool generated = !measured.type.empty() && measured.name.starts_with(measured.type);
        if (!matches_[kernel].empty() || !generated || only_moves_data(measured)) return;
        std::vector<std::size_t> candidates;
        const auto gather = [&](std::size_t neighbour, const Neighbours& towards) {
            if (matches_[neighbour].empty()) return false;
            std::ranges::copy(reach(matches_[neighbour].front(), towards), std::back_inserter(candidates));
            return true;
        };
        for (std::size_t next = kernel + 1; next < kernels_.size() && !gather(next, producers_);) ++next;
        for (std::size_t last = kernel; last > 0 && !gather(last - 1, readers_);) --last;

        const auto resembles = [&](std::size_t id) {
            const Operator& step = graph_.operators[id];
            return std::ranges::count(step.parts, measured.type) > 0 ||
                   (!timed_[id] && !step.type.empty() && measured.type.ends_with(step.type));
        };
        auto found = std::ranges::find_if(candidates, resembles);
        if (found == candidates.end())
            found = std::ranges::find_if(candidates, [&](std::size_t id) { return !timed_[id]; });
        if (found != candidates.end()) assign(kernel, *found);
    }

    /// A fused kernel has the name of one of its last operators, or of their output.
    void match_fused() {
        std::unordered_map<std::size_t, std::size_t> hosts;  // kernels, by operator
        for (std::size_t kernel = 0; kernel < kernels_.size(); ++kernel) {
            if (!may_hold_macs(kernel)) continue;
            for (const std::size_t id : matches_[kernel]) {
                const auto host = hosts.emplace(id, kernel).first;
                if (kernels_[kernel].ms > kernels_[host->second].ms) host->second = kernel;
            }
        }
        for (std::size_t id = 0; id < timed_.size(); ++id) {
            if (timed_[id] || graph_.operators[id].macs == 0) continue;
            const auto later = reach(id, readers_);
            const auto host =
                std::ranges::find_if(later, [&](std::size_t other) { return hosts.contains(other); });
            if (host != later.end()) assign(hosts[*host], id);
        }
    }

    const OperatorGraph& graph_;
    const OperatorNames& names_;
    const std::vector<KernelTime>& kernels_;
    std::vector<std::vector<std::size_t>> matches_;  ///< For each kernel.
    std::vector<bool> timed_;                        ///< For each operator, as are the neighbours.
    Neighbours producers_, readers_;
};

}  // namespace dsekit::soc::detail

#pragma once

#include <dsekit/domains/soc/import/blocks.hpp>
#include <dsekit/domains/soc/import/kernel_matcher.hpp>

namespace dsekit::soc {

/// Where the time of one profile went.
struct Attachment {
    std::string unit;
    std::string source;
    double total_ms = 0;
    double unmatched_ms = 0;
    std::vector<KernelTime> unmatched{};    ///< Kernels that match no operator, the longest first.
    std::vector<std::string> unmeasured{};  ///< Nodes that are left for the platform's model to estimate.
    double partial_ms = 0;                  ///< Of the kernels that cover only a part of those nodes.
    std::vector<std::string> notes{};
};

namespace detail {

/// Adds profiles to the nodes of a workload.
class Attacher {
public:
    Attacher(const OperatorGraph& graph, const Grouping& grouping, const Workload& workload)
        : graph_{graph}, grouping_{grouping}, workload_{workload} {
        for (std::size_t id = 0; id < grouping.size(); ++id)
            names_[workload.nodes()[grouping[id]].name].push_back(id);
        for (std::size_t id = 0; id < grouping.size(); ++id) names_.insert({graph.operators[id].name, {id}});
        for (std::size_t id = 0; id < grouping.size(); ++id) {
            for (const std::string& alias : graph.operators[id].aliases) names_.insert({alias, {id}});
        }
    }

    /// Replaces what the nodes had for the profile's unit.
    Attachment attach(const KernelProfile& profile) {
        const KernelMatcher matcher{graph_, names_, profile};
        Attachment result{.unit = profile.unit, .source = profile.source, .notes = profile.notes};
        const std::vector<Sum> sums = add_up(profile, matcher, result);
        check_model(profile, matcher, result);
        check_shapes(profile, matcher);

        const auto forget = [&](std::map<std::string, double>& figures) {
            std::erase_if(figures,
                          [&](const auto& entry) { return boost::iequals(entry.first, profile.unit); });
        };
        for (std::size_t block = 0; block < nodes_.size(); ++block) {
            Node& node = nodes_[block];
            const Sum& sum = sums[block];
            if (sum.lacks_macs || (sum.kernels == 0 && !profile.whole)) {
                result.unmeasured.push_back(node.name);
                result.partial_ms += sum.ms;
                continue;
            }
            forget(node.latency_ms);
            forget(node.energy_j);
            node.latency_ms[profile.unit] = tidy(sum.ms);
            if (sum.kernels > 0 && sum.energies == sum.kernels)
                node.energy_j[profile.unit] = tidy(sum.energy_j);
            if (sum.energies > 0 && sum.energies < sum.kernels)
                result.notes.push_back(
                    concat("only some rows of ", node.name, " have energy, so it is estimated"));
        }
        // The time of a node that is estimated may be among the unmatched, and would then count twice.
        if (result.unmeasured.empty()) {
            forget(unmatched_ms_);
            if (result.unmatched_ms > 0) unmatched_ms_[profile.unit] = tidy(result.unmatched_ms);
        }
        return result;
    }

    Workload workload() const { return {nodes_, workload_.edges(), unmatched_ms_}; }

private:
    /// Of one node.
    struct Sum {
        double ms = 0, energy_j = 0;
        std::size_t kernels = 0, energies = 0;
        bool lacks_macs = false;  ///< Some operator with MACs has no kernel.
    };

    /// Without the noise that sums leave in the last digits.
    static double tidy(double figure) {
        const std::string digits = rounded(figure, 10);
        std::from_chars(digits.data(), digits.data() + digits.size(), figure);
        return figure;
    }

    /// A kernel of several operators is shared among them by their MACs.
    std::vector<Sum> add_up(const KernelProfile& profile, const KernelMatcher& matcher,
                            Attachment& result) const {
        std::vector<Sum> sums(nodes_.size());
        for (std::size_t index = 0; index < profile.measurements.size(); ++index) {
            const KernelTime& kernel = profile.measurements[index];
            const auto& operators = matcher.operators_of(index);
            result.total_ms += kernel.ms;
            if (operators.empty() && kernel.ms > 0) {
                result.unmatched_ms += kernel.ms;
                result.unmatched.push_back(kernel);
            }
            double macs = 0;
            for (const std::size_t id : operators) macs += graph_.operators[id].macs;
            for (const std::size_t id : operators) {
                const double share =
                    macs > 0 ? graph_.operators[id].macs / macs : 1 / static_cast<double>(operators.size());
                Sum& sum = sums[grouping_[id]];
                sum.ms += share * kernel.ms;
                sum.energy_j += share * kernel.energy_j.value_or(0);
                sum.kernels += 1;
                sum.energies += kernel.energy_j ? 1 : 0;
            }
        }
        for (std::size_t id = 0; id < grouping_.size(); ++id)
            sums[grouping_[id]].lacks_macs |= graph_.operators[id].macs > 0 && !matcher.is_timed(id);
        ranges::stable_sort(result.unmatched, std::greater{}, &KernelTime::ms);
        return sums;
    }

    /// Refuses a profile of another model. Exporters number their nodes, so some names match even then.
    void check_model(const KernelProfile& profile, const KernelMatcher& matcher,
                     const Attachment& result) const {
        if (result.total_ms == 0) throw InputError{"it holds no time; was profiling turned on?"};
        constexpr std::string_view cause =
            "; it is of another model, or of a runtime that does not time each layer";
        double foreign_ms = 0;
        for (const KernelTime& kernel : result.unmatched)
            foreign_ms += only_moves_data(kernel) ? 0 : kernel.ms;
        if (foreign_ms > result.total_ms / 2) {
            throw InputError{rounded(100 * result.unmatched_ms / result.total_ms, 3),
                             "% of its time matches no node (",
                             listed(result.unmatched, &KernelTime::name, 5), ')', cause};
        }
        double macs = 0;
        double untimed_macs = 0;
        for (std::size_t id = 0; id < grouping_.size(); ++id) {
            macs += graph_.operators[id].macs;
            if (!matcher.is_timed(id)) untimed_macs += graph_.operators[id].macs;
        }
        if (profile.whole && untimed_macs > macs / 2)
            throw InputError{"it has no time for ", rounded(100 * untimed_macs / macs, 3), "% of the MACs",
                             cause};
    }

    void check_shapes(const KernelProfile& profile, const KernelMatcher& matcher) const {
        std::size_t alike = 0;
        std::vector<std::string> unlike;
        for (std::size_t index = 0; index < profile.measurements.size(); ++index) {
            const auto elements = profile.measurements[index].elements;
            if (!elements || matcher.operators_of(index).empty()) continue;
            const Operator& step = graph_.operators[matcher.operators_of(index).front()];
            if (step.elements == elements) {
                ++alike;
            } else if (step.elements) {
                unlike.push_back(concat('\'', step.name, "' gave ", std::llround(*elements), " values, not ",
                                        std::llround(*step.elements)));
            }
        }
        if (unlike.size() > alike)
            throw InputError{"it was measured with other shapes, or on another model: ", unlike.front()};
    }

    const OperatorGraph& graph_;
    const Grouping& grouping_;
    const Workload& workload_;
    std::vector<Node> nodes_ = workload_.nodes();
    std::map<std::string, double> unmatched_ms_ = workload_.unmatched_ms();
    OperatorNames names_;
};

}  // namespace detail

}  // namespace dsekit::soc

#pragma once

#include <dsekit/domains/soc/import/profile.hpp>

#include <algorithm>
#include <unordered_map>

namespace dsekit::soc::detail {

/// Gathers the repeated measurements of each kernel.
class Repeats {
public:
    /// `key` tells apart kernels of one name.
    void add(KernelTime measurement, std::string key = {}) {
        key += '\n' + measurement.name;
        const auto [entry, is_new] = positions_.emplace(std::move(key), kernels_.size());
        if (is_new) kernels_.push_back({.first = measurement});
        Kernel& kernel = kernels_[entry->second];
        kernel.times.push_back(measurement.ms);
        if (measurement.energy_j) kernel.energies.push_back(*measurement.energy_j);
    }

    bool has_repeats() const {
        return std::ranges::any_of(kernels_, [](const Kernel& kernel) { return kernel.times.size() > 1; });
    }

    /// Leaves out each kernel's first time, unless it has no other.
    void drop_warm_up() {
        for (Kernel& kernel : kernels_) {
            if (kernel.times.size() > 1) kernel.times.erase(kernel.times.begin());
        }
    }

    /// In the order that the kernels first came.
    std::vector<KernelTime> medians() const {
        std::vector<KernelTime> measurements;
        for (const Kernel& kernel : kernels_) {
            measurements.push_back(kernel.first);
            measurements.back().ms = median(kernel.times);
            if (!kernel.energies.empty()) measurements.back().energy_j = median(kernel.energies);
        }
        return measurements;
    }

private:
    struct Kernel {
        KernelTime first;
        std::vector<double> times{}, energies{};
    };

    static double median(std::vector<double> values) {
        std::ranges::sort(values);
        return (values[values.size() / 2] + values[(values.size() - 1) / 2]) / 2;
    }

    std::vector<Kernel> kernels_;
    std::unordered_map<std::string, std::size_t> positions_;
};

}  // namespace dsekit::soc::detail

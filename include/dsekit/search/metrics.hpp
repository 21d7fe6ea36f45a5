#pragma once

#include <dsekit/support/error.hpp>

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dsekit {

/// Named numbers that an evaluation measured, in the order they were given.
class Metrics {
public:
    using Entry = std::pair<std::string, double>;

    Metrics() = default;
    Metrics(std::initializer_list<Entry> entries) : entries_{entries} {}

    /// Adds a metric, or replaces the one of that name.
    void set(std::string_view name, double value) {
        if (const auto entry = std::ranges::find(entries_, name, &Entry::first); entry != entries_.end()) {
            entry->second = value;
        } else {
            entries_.emplace_back(name, value);
        }
    }

    std::optional<double> find(std::string_view name) const {
        const auto entry = std::ranges::find(entries_, name, &Entry::first);
        return entry == entries_.end() ? std::nullopt : std::optional{entry->second};
    }

    /// Throws InputError that suggests the nearest name.
    double operator[](std::string_view name) const {
        if (const auto value = find(name)) return *value;
        throw unknown("metric", name, entries_, &Entry::first);
    }

    std::size_t size() const { return entries_.size(); }
    bool empty() const { return entries_.empty(); }
    auto begin() const { return entries_.begin(); }
    auto end() const { return entries_.end(); }

    friend bool operator==(const Metrics&, const Metrics&) = default;

private:
    std::vector<Entry> entries_;
};

}  // namespace dsekit

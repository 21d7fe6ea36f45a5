#pragma once

// The choices in a design by name, for blacklists and for comparing trials.

#include <dsekit/domains/crosslayer/design.hpp>
#include <dsekit/space/value.hpp>

#include <array>
#include <span>
#include <vector>

namespace dsekit::crosslayer {

/// How much of a design is decided, in the order that the exact solver decides it.
enum class Stage { cores, mapping, packaging, complete };

/// Something to say about a design, or about one chiplet of it.
struct Attribute {
    std::string_view name;
    Stage stage;
    std::vector<Value> values;
    /// The place of its value among `values`, or their number if it does not apply.
    std::size_t (*level)(const Design&, const Chiplet&);
    bool of_chiplet = false;
};

namespace detail {

template <std::convertible_to<Value> T, std::size_t Size>
std::vector<Value> as_values(const std::array<T, Size>& items) {
    return {items.begin(), items.end()};
}

template <NamedEnum Enum>
constexpr std::size_t level_if(bool applies, Enum value) {
    return applies ? index(value) : every<Enum>.size();
}

}  // namespace detail

inline std::span<const Attribute> attributes() {
    using detail::as_values, detail::level_if;
    using enum Stage;
    using Level = std::size_t;
    using D = const Design&;
    using C = const Chiplet&;
    static const std::vector<Attribute> all{
        {"chiplets", cores, {1, 2, 3, 4, 5, 6}, [](D design, C) { return design.chiplets.size() - 1; }},
        {"array", cores, as_values(array_sides),
         [](D, C chiplet) { return place_in(array_sides, chiplet.array); }, true},
        {"node", cores, as_values(nodes_nm), [](D, C chiplet) { return place_in(nodes_nm, chiplet.node); },
         true},
        {"sram_kib", complete, as_values(sram_sizes_kib),
         [](D, C chiplet) { return place_in(sram_sizes_kib, chiplet.sram_kib); }, true},
        {"stacked", packaging, {0, 1, 2, 3, 4, 5, 6}, [](D design, C) { return design.stack.size(); }},
        {"order", mapping, {0, 1}, [](D design, C) { return static_cast<Level>(design.order); }},
        {"dataflow", mapping, as_values(names(Dataflow{})),
         [](D design, C) { return index(design.dataflow); }},
        {"split_k", mapping, {false, true}, [](D design, C) { return static_cast<Level>(design.split_k); }},
        {"data_sharing",
         mapping,
         {false, true},
         [](D design, C) { return static_cast<Level>(design.data_sharing); }},
        {"memory", mapping, as_values(names(Memory{})), [](D design, C) { return index(design.memory); }},
        {"style", packaging, as_values(names(Style{})), [](D design, C) { return index(design.style); }},
        {"vertical", packaging, as_values(names(Vertical{})),
         [](D design, C) { return level_if(design.has_vertical(), design.vertical); }},
        {"lateral", packaging, as_values(names(Lateral{})),
         [](D design, C) { return level_if(design.has_lateral(), design.lateral); }},
        {"protocol", complete, as_values(names(Protocol{})),
         [](D design, C) { return level_if(design.has_lateral(), design.protocol); }},
        {"topology", complete, as_values(names(Topology{})),
         [](D design, C) { return level_if(design.has_lateral(), design.topology); }}};
    return all;
}

}  // namespace dsekit::crosslayer

#pragma once

#include <dsekit/domains/crosslayer/model.hpp>
#include <dsekit/domains/crosslayer/moves.hpp>
#include <dsekit/space/space.hpp>

#include <functional>
#include <memory>
#include <vector>

namespace dsekit::crosslayer {

namespace detail {

template <NamedEnum Enum>
LevelsKind<Enum> choice_of(std::size_t first_few = every<Enum>.size()) {
    LevelsKind<Enum> levels{Kind::choice};
    for (const Enum value : every<Enum> | std::views::take(first_few)) {
        levels.names.emplace_back(name(value));
        levels.levels.push_back(value);
    }
    return levels;
}

template <std::size_t Size>
LevelsKind<int> ordinal_of(const std::array<int, Size>& values) {
    return ordinal(std::vector<int>{values.begin(), values.end()});
}

inline Space<Design> declare_parameters(const Scope& scope) {
    const std::vector<Value> stacked{"3D", "2.5D+3D"};
    const std::vector<Value> side_by_side{"2.5D", "2.5D+3D"};
    const auto chiplet = record(field("array", &Chiplet::array, ordinal_of(array_sides)),
                                field("node", &Chiplet::node, ordinal_of(nodes_nm)),
                                field("sram_kib", &Chiplet::sram_kib, ordinal_of(sram_sizes_kib)));
    std::vector fields{
        field("chiplets", &Design::chiplets, list(1, max_chiplets, chiplet)),
        field("order", &Design::order, choice({0, 1})),
        field("dataflow", &Design::dataflow, choice_of<Dataflow>()),
        field("split_k", &Design::split_k, boolean()),
        field("style", &Design::style, choice_of<Style>()),
        field("stack", &Design::stack, list(2, max_chiplets, integer(0, max_chiplets - 1)))
            .when("style", stacked),
        field("vertical", &Design::vertical, choice_of<Vertical>()).when("style", stacked),
        field("lateral", &Design::lateral, choice_of<Lateral>(scope.interposers ? 4 : 2))
            .when("style", side_by_side),
        field("protocol", &Design::protocol, choice_of<Protocol>()).when("style", side_by_side),
        field("memory", &Design::memory, choice_of<Memory>())};
    if (scope.data_sharing) fields.push_back(field("data_sharing", &Design::data_sharing, boolean()));
    if (scope.topologies)
        fields.push_back(
            field("topology", &Design::topology, choice_of<Topology>()).when("style", side_by_side));
    return Space<Design>{fields};
}

/// CarbonPATH draws a mapping move half of the time, and else one of seven hardware moves.
inline void add_moves(Space<Design>& space, const std::shared_ptr<const Moves>& moves, const Scope& scope) {
    space.move("mapping", std::bind_front(&Moves::change_mapping, moves), 7)
        .move("count", std::bind_front(&Moves::change_count, moves))
        .move("array", std::bind_front(&Moves::change_array, moves))
        .move("node", std::bind_front(&Moves::change_node, moves))
        .move("SRAM", std::bind_front(&Moves::change_sram, moves))
        .move("memory", &Moves::change_memory)
        .move("link", std::bind_front(&Moves::change_link, moves))
        .move("protocol", &Moves::change_protocol);
    if (scope.topologies) space.move("topology", &Moves::change_topology);
}

/// Takes random moves that hit the blacklist no more often, until none hits it.
inline Point clear_of(const Blacklist& blacklist, const Space<Design>& space, Point point, Rng& rng) {
    const auto hits = [&](const Point& each) {
        std::ptrdiff_t count = 0;
        for (const Design design = space.decode(each); const Ban& ban : blacklist) count += ban.hits(design);
        return count;
    };
    std::ptrdiff_t least = blacklist.empty() ? 0 : hits(point);
    for (int step = 0; least > 0 && step < 300; ++step) {
        Point next = space.neighbour(point, rng);
        if (const auto count = hits(next); count <= least)
            std::tie(point, least) = std::pair{std::move(next), count};
    }
    return point;
}

/// For surrogate models: the same for any order of the chiplets, and each from 0 to 1.
inline std::vector<double> features_of(const Design& design) {
    const auto count = static_cast<double>(design.chiplets.size());
    double cells = 0;
    double node = 0;
    double sram = 0;
    for (const Chiplet& chiplet : design.chiplets) {
        cells += chiplet.array * chiplet.array / 4096.0;
        node += (chiplet.node - 7) / 7.0;
        sram += (chiplet.sram_kib / static_cast<double>(sram_choices(chiplet.array).front()) - 1) / 3;
    }
    std::vector<double> features{(count - 1) / 5,
                                 static_cast<double>(design.ground_dies() - 1) / 5,
                                 std::log(cells) / std::log(54),
                                 (design.largest_array() - 64) / 128.0,
                                 (std::ranges::max(design.chiplets).array - 64) / 128.0,
                                 node / count,
                                 sram / count};
    for (const Attribute& attribute : attributes()) {
        if (attribute.of_chiplet || attribute.values.size() > 4) continue;
        const std::size_t chosen = attribute.level(design, {});
        for (std::size_t level = attribute.values.size() == 2 ? 1 : 0; level < attribute.values.size();
             ++level) {
            features.push_back(level == chosen ? 1 : 0);
        }
    }
    return features;
}

/// Of the canonical designs that obey the rules.
constexpr std::size_t count_designs(const Scope& scope) {
    constexpr std::size_t kinds = array_sides.size() * nodes_nm.size() * 4;
    std::array<std::size_t, max_chiplets + 1> multisets{1};
    for (std::size_t size = 1; size <= max_chiplets; ++size)
        multisets[size] = multisets[size - 1] * (kinds + size - 1) / size;
    const auto wirings = [&](std::size_t ground_dies) -> std::size_t {
        if (ground_dies == 1) return 1;
        return (scope.interposers ? 10 : 4) *
               (scope.topologies && ground_dies > 2 ? every<Topology>.size() : 1);
    };
    std::size_t packages = 0;
    for (std::size_t count = 2; count <= max_chiplets; ++count) {
        packages += multisets[count] * wirings(count);
        for (std::size_t height = 2; height <= count; ++height) {
            packages += multisets[height] * multisets[count - height] * every<Vertical>.size() *
                        wirings(count - height + 1);
        }
    }
    constexpr std::size_t mappings = 2 * every<Dataflow>.size() * 2;
    return mappings * (kinds * 2 + packages * every<Memory>.size() * (scope.data_sharing ? 2 : 1));
}

}  // namespace detail

/// The designs of a problem, with its rules and blacklist. The moves are CarbonPATH's.
inline Space<Design> space_of(const Problem& problem) {
    const Scope scope = problem.scope();
    const auto library = std::make_shared<const DieLibrary>(problem.technology);
    const auto moves = std::make_shared<const Moves>(scope, *library);
    Space<Design> space = detail::declare_parameters(scope);
    space.canonical_form([library](Design& design) { canonicalize(design, *library); });
    detail::add_moves(space, moves, scope);

    const auto bare = std::make_shared<const Space<Design>>(space);
    space.set_similarity(
        {.features = [bare](const Point& point) { return detail::features_of(bare->decode(point)); }});
    space.set_solver(
        {.near = [=, blacklist = problem.blacklist](Point hint, Rng& rng) -> std::optional<Point> {
            Design design;
            if (std::ranges::none_of(hint, is_active)) {
                design = random_design(scope, *library, rng, Stacking::sorted);
            } else {
                bare->schema().complete(hint, rng);
                design = bare->decode(hint);
                moves->repair(design, rng);
            }
            return detail::clear_of(blacklist, *bare, bare->encode(design), rng);
        }});

    for (const DesignRule& rule : design_rules) {
        space.require(std::string{rule.description}, [library, holds = rule.holds](const Design& design) {
            return holds(design, *library);
        });
    }
    space.declare_size(detail::count_designs(scope));
    for (const Ban& ban : problem.blacklist)
        space.require(ban.description(), [ban](const Design& design) { return !ban.covers(design); });
    return space;
}

}  // namespace dsekit::crosslayer

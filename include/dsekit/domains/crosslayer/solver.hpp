#pragma once

// Branch and bound over all canonical designs. It reads the model, so it is a solver and not a search policy.

#include <dsekit/domains/crosslayer/bounds.hpp>
#include <dsekit/domains/crosslayer/solution.hpp>

#include <algorithm>
#include <bit>
#include <cmath>
#include <queue>
#include <vector>

namespace dsekit::crosslayer {

/// Decides arrays and nodes, then mapping and memory, best bound first; then packaging, SRAM sizes and
/// wiring, depth first. It keeps to the problem's rules and blacklist.
class Solver {
public:
    /// `model` must outlive it.
    explicit Solver(const Model& model, SolverOptions options = {})
        : model_{model},
          options_{std::move(options)},
          bounds_{model},
          objective_{options_.objective.value_or(model.scale())},
          scope_{model.problem().scope()} {
        list_cores();
    }

    /// Goes on for about so many bounds and evaluations, or until the proof is complete.
    const Solution& advance(std::size_t steps = SIZE_MAX) {
        steps_ = 0;
        // Packages of one kind of core are few, and give a good design to prune the rest with.
        for (Queue* open : {&uniform_, &mixed_}) {
            while (steps_ < steps && improves(least_bound(*open))) explore(*open);
        }
        const double unexplored = std::min(least_bound(uniform_), least_bound(mixed_));
        solution_.proved = !improves(unexplored);
        solution_.lower_bound = solution_.proved ? solution_.value : unexplored;
        return solution_;
    }

private:
    struct Node {
        double bound;
        Design design;
        Stage stage;
        Figures least{};

        bool operator<(const Node& other) const { return bound > other.bound; }
    };
    using Queue = std::priority_queue<Node>;

    double value_of(const Figures& least) const {
        const auto too_high = [&](const Figure& figure) {
            return least.*figure.of > options_.ceilings.*figure.of * (1 + 1e-12);
        };
        return std::ranges::any_of(figures, too_high) ? HUGE_VAL : objective_(least);
    }
    bool improves(double value) const {
        return value < HUGE_VAL && value + 1e-12 * std::abs(value) < solution_.value;
    }
    bool promising(const Figures& least) const { return improves(value_of(least)); }

    bool banned(Stage stage) const {
        return std::ranges::any_of(model_.problem().blacklist, [&](const Ban& ban) {
            return ban.stage() == stage && ban.covers(design_);
        });
    }

    void list_cores() {
        for (const int array : array_sides) {
            for (const int node : nodes_nm) {
                const Chiplet core{array, node, sram_choices(array).front()};
                if (!design_.chiplets.empty() && core < design_.chiplets.back()) continue;
                design_.chiplets.push_back(core);
                dies_.push_back(bounds_.ideal_die(core));
                if (const Figures least = bounds_.roofline(dies_); !banned(Stage::cores)) {
                    (core == design_.chiplets.front() ? uniform_ : mixed_)
                        .push({value_of(least), design_, Stage::cores, least});
                }
                if (dies_.size() < max_chiplets) list_cores();
                design_.chiplets.pop_back();
                dies_.pop_back();
            }
        }
    }

    static double least_bound(const Queue& open) { return open.empty() ? HUGE_VAL : open.top().bound; }

    void explore(Queue& open) {
        const Node node = open.top();
        open.pop();
        design_ = node.design;
        dies_.clear();
        for (const Chiplet& core : design_.chiplets) dies_.push_back(bounds_.ideal_die(core));
        if (node.stage == Stage::cores) {
            branch_on_mapping(node, open);
        } else {
            plans_ = bounds_.plans(design_, dies_);
            branch_on_stack(node.least);
        }
    }

    /// Calls `visit` with each choice of links for the design's style.
    template <std::invocable Visit>
    void for_each_link(const Visit& visit) {
        for (const Vertical vertical : every<Vertical>) {
            for (const Lateral lateral : every<Lateral>) {
                const bool repeats = (!design_.has_vertical() && vertical != Vertical{}) ||
                                     (!design_.has_lateral() && lateral != Lateral{});
                if (repeats || !offers(scope_, lateral)) continue;
                std::tie(design_.vertical, design_.lateral) = std::pair{vertical, lateral};
                if (suits(design_.style, design_.memory)) visit();
            }
        }
    }

    /// The least that area and cost add to the objective. For each height, stacking the largest dies is best.
    double least_manufacture() {
        const Indices by_area =
            sorted(first_indices(dies_.size()), [&](std::size_t die) { return -dies_[die].area_mm2; });
        double least = HUGE_VAL;
        for (std::size_t height = 0; height <= dies_.size(); height += height == 0 ? 2 : 1) {
            design_.stack.assign(by_area.begin(), by_area.begin() + static_cast<std::ptrdiff_t>(height));
            design_.style = style_for(dies_.size(), height);
            for_each_link([&] {
                ++steps_;
                Figures made;
                bounds_.bound_manufacture(design_, dies_, made);
                least = std::min(least, value_of(made) - objective_({}));
            });
        }
        return least;
    }

    void branch_on_mapping(const Node& cores, Queue& open) {
        std::array<double, every<Memory>.size()> manufacture{};
        for (const Memory memory : every<Memory>) {
            design_.memory = memory;
            manufacture[index(memory)] = least_manufacture();
        }
        if (!improves(value_of({cores.least.latency_ns, cores.least.energy_pj}) +
                      std::ranges::min(manufacture)))
            return;
        for (const Dataflow dataflow : every<Dataflow>) {
            for (const bool split_k : {false, true}) {
                for (const int order : {0, 1}) {
                    std::tie(design_.dataflow, design_.split_k, design_.order) =
                        std::tuple{dataflow, split_k, order};
                    plans_ = bounds_.plans(design_, dies_);
                    for (const Memory memory : every<Memory>)
                        queue_mapping(memory, manufacture[index(memory)], open);
                }
            }
        }
    }

    void queue_mapping(Memory memory, double manufacture, Queue& open) {
        design_.memory = memory;
        const Package package = bounds_.unpackaged(design_, dies_);
        for (const bool sharing : {false, true}) {
            design_.data_sharing = sharing;
            if ((sharing && (!scope_.data_sharing || dies_.size() == 1)) || banned(Stage::mapping)) continue;
            steps_ += plans_.size();
            Figures least;
            bounds_.bound_execution(plans_, design_, package, least);
            if (const double bound = value_of(least) + manufacture; improves(bound))
                open.push({bound, design_, Stage::mapping, least});
        }
    }

    void branch_on_stack(Figures least) {
        for (unsigned members = 0; members < 1U << dies_.size(); ++members) {
            if (std::popcount(members) == 1) continue;
            design_.stack.clear();
            for (std::size_t die = 0; die < dies_.size(); ++die) {
                if ((members >> die & 1U) != 0) design_.stack.push_back(die);
            }
            design_.style = style_for(dies_.size(), design_.stack.size());
            for_each_link([&] {
                bounds_.bound_manufacture(design_, dies_, least);
                if (promising(least) && !banned(Stage::packaging)) branch_on_base();
            });
        }
    }

    void branch_on_base() {
        for (std::size_t turn = 0; turn < std::max<std::size_t>(1, design_.stack.size()); ++turn) {
            package_ = bounds_.packaged(design_, dies_);
            branch_on_sram(0);
            if (!design_.stack.empty()) std::ranges::rotate(design_.stack, design_.stack.begin() + 1);
        }
    }

    /// Whether the dies before `decided` leave the base the first of the largest in the stack.
    bool base_can_carry(std::size_t decided) const {
        if (design_.stack.empty()) return true;
        const std::size_t base = design_.stack.front();
        double room = package_.dies[base].area_mm2;
        for (Chiplet chiplet = design_.chiplets[base]; const int kib : sram_choices(chiplet.array)) {
            chiplet.sram_kib = kib;
            if (base >= decided) room = std::max(room, model_.hardware().library()[chiplet].area_mm2);
        }
        return std::ranges::all_of(design_.stack, [&](std::size_t die) {
            return die < base ? package_.dies[die].area_mm2 < room : package_.dies[die].area_mm2 <= room;
        });
    }

    bool in_canonical_order(std::size_t die) const {
        const auto rank = [&](std::size_t i) { return std::pair{design_.chiplets[i], !design_.in_stack(i)}; };
        return die == 0 || rank(die - 1) <= rank(die);
    }

    void branch_on_sram(std::size_t die) {
        steps_ += plans_.size();
        if (!base_can_carry(die)) return;
        Figures least;
        bounds_.bound_manufacture(design_, package_.dies, least);
        bounds_.bound_execution(plans_, design_, package_, least);
        if (!promising(least)) return;
        if (die == dies_.size()) {
            try_wirings(least);
            return;
        }
        Chiplet& chiplet = design_.chiplets[die];
        for (const int kib : sram_choices(chiplet.array)) {
            chiplet.sram_kib = kib;
            if (!in_canonical_order(die)) continue;
            package_.dies[die] = model_.hardware().library()[chiplet];
            branch_on_sram(die + 1);
        }
        package_.dies[die] = dies_[die];
    }

    void try_wirings(Figures least) {
        Design design = design_;
        sort_stack(design, model_.hardware().library());
        for (const Protocol protocol : every<Protocol>) {
            if (!speaks(design.lateral, protocol)) continue;
            for (const Topology topology : every<Topology>) {
                if (topology != Topology{} && (!scope_.topologies || design.ground_dies() < 3)) continue;
                std::tie(design.protocol, design.topology) = std::pair{protocol, topology};
                if (promising(least)) try_design(design, least);
            }
        }
    }

    /// Raises the area and cost in `least` to the true ones, which no wiring changes.
    void try_design(const Design& design, Figures& least) {
        if (std::ranges::any_of(model_.problem().blacklist,
                                [&](const Ban& ban) { return ban.covers(design); }))
            return;
        const Hardware& hardware = model_.hardware();
        const Package package = hardware.package(design);
        least.area_mm2 = package.floorplan.outline().area();
        least.cost_usd = hardware.cost(design, package.dies, least.area_mm2).sum();
        if (!promising(least)) return;

        ++solution_.evaluations;
        steps_ += plans_.size();
        Figures totals{.area_mm2 = least.area_mm2, .cost_usd = least.cost_usd};
        for (std::size_t layer = 0; layer < plans_.size(); ++layer) {
            accumulate(hardware.execute(plans_[layer], design, package), model_.problem().workload[layer],
                       totals);
        }
        if (!promising(totals) || (options_.accepts && !options_.accepts(design, totals))) return;
        solution_.best = design;
        solution_.value = objective_(totals);
    }

    const Model& model_;
    SolverOptions options_;
    Bounds bounds_;
    ScoreScale objective_;
    Scope scope_;
    Queue uniform_;
    Queue mixed_;

    Design design_;         ///< As far as it is decided.
    PerChiplet<Die> dies_;  ///< Its cores, with ideal SRAM.
    std::vector<Plan> plans_;
    Package package_;

    Solution solution_;
    std::size_t steps_ = 0;
};

/// The best design, to a relative 1e-12.
inline Solution solve(const Model& model, SolverOptions options = {}) {
    return Solver{model, std::move(options)}.advance();
}

}  // namespace dsekit::crosslayer

#pragma once

// A first-order estimate of a design that has not been evaluated: stage after stage, each spread over the
// chiplets by their speed. Every rate in it comes from reports, and so does whether transfers overlap,
// whether bandwidth is shared and whether large weights stay resident.

#include <dsekit/domains/array/guided/price_list.hpp>
#include <dsekit/domains/array/guided/rates.hpp>

#include <map>
#include <optional>
#include <tuple>

namespace dsekit::chiplet_array::detail {

/// The logarithms of latency, energy and cost.
using Forecast = Eigen::Array3d;

/// A ratio of two sums, which starts as a guess.
struct Ratio {
    double guess;
    double above = 0;
    double below = 0;

    void add(double to_above, double to_below) {
        above += to_above;
        below += to_below;
    }
    double value() const { return below > 0 ? above / below : guess; }
};

class Forecaster {
public:
    explicit Forecaster(Transformer model) : model_{std::move(model)} {}

    /// Call `fit` before the next forecast.
    void learn(const Report& report) {
        if (!sketch_) sketch_.emplace(model_, report);
        prices_.learn(report);
        learn_package(report);
        learn_rates(report);
    }

    void fit() {
        rates_.fit();
        predicted_.clear();
    }

    Forecast operator()(const Design& design) {
        std::map<Chiplet, double> counts;
        for (const Chiplet& chiplet : design.chiplets) ++counts[chiplet];
        std::vector<Kind> kinds;
        kinds.reserve(counts.size());
        for (const auto& [chiplet, count] : counts) kinds.push_back({count, &predicted(design, chiplet)});
        const auto& stages = *kinds.front().stages;
        double cycles = 0;
        double pj = 0;
        for (std::size_t stage = 0; stage < stages.size(); ++stage) {
            if (stages[stage].group == Group::values) continue;
            const Effort effort = stages[stage].group == Group::scores ? attention(design, kinds, stage)
                                                                       : sharded(design, kinds, stage);
            cycles += shared_ ? soft_max(effort.cycles, soft_max(effort.dram_cycles, effort.link_cycles))
                              : effort.cycles;
            pj += effort.pj;
        }
        return Forecast{cycles, pj, prices_(design)}.log();
    }

private:
    struct PredictedStage {
        Group group;
        double shards;
        Costs first;
        Costs later;  ///< Of one micro-batch.
    };

    /// The chiplets of one kind.
    struct Kind {
        double count;
        const std::vector<PredictedStage>* stages;
    };

    struct Effort {
        double cycles = 0;
        double pj = 0;
        double dram_cycles = 0;
        double link_cycles = 0;  ///< On a central link of the mesh.

        /// Adds all but the cycles.
        void charge(const Effort& more, double times) {
            pj += times * more.pj;
            dram_cycles += times * more.dram_cycles;
            link_cycles += times * more.link_cycles;
        }
    };

    struct Queue {
        Effort one;
        double count;
        double next_end;
    };

    static double soft_max(double a, double b) { return std::sqrt(std::sqrt(a * a * a * a + b * b * b * b)); }
    static double total_dram_gbps(const Design& design) {
        return design.dram_gbps * design.grid().dram_chips();
    }

    /// From an edge of the package to a chiplet.
    static double mean_hops(const Lattice& grid) {
        return (grid.columns - 1) / 2.0 + (grid.rows * grid.rows - 1) / (3.0 * grid.rows);
    }

    Ratio& reloads(const Piece& piece, const Chiplet& chiplet) {
        return piece.weights < static_cast<double>(chiplet.glb_bytes()) ? small_reloads_ : large_reloads_;
    }

    void learn_package(const Report& report) {
        const auto latency = static_cast<double>(report.latency_cycles);
        const Design& design = report.design;
        for (std::size_t i = 0; const LayerRun& run : report.runs) {
            const auto bytes = static_cast<double>(run.dram_bytes) / latency;  // so that reports weigh alike
            const auto on_link = static_cast<double>(run.nop_cycles) * design.nop_gbps / latency;
            dram_pj_.add(run.energy.dram / latency, bytes);
            dram_slowness_.add(static_cast<double>(run.dram_cycles) * total_dram_gbps(design) / latency,
                               bytes);
            hop_pj_.add(run.energy.nop / latency, on_link * mean_hops(design.grid()));
            if (!has_weights(report.layer_of(i++).group) || design.tp == 1) continue;
            const std::int64_t moving = std::max(run.dram_cycles, run.nop_cycles);
            hidden_.add(static_cast<double>(run.compute_cycles + moving - run.busy_cycles),
                        static_cast<double>(std::min(run.compute_cycles, moving)));
            shared_ = shared_ || run.end - run.start > run.busy_cycles + 1;
        }
    }

    /// A lone chiplet has no link, and is taken for one of two.
    static Costs costs_of(const Design& design, const LayerRun& run) {
        const auto bytes = static_cast<double>(run.dram_bytes);
        return {
            static_cast<double>(run.compute_cycles), run.energy.compute, run.energy.buffer, bytes,
            design.chiplets.size() > 1 ? static_cast<double>(run.nop_cycles) * design.nop_gbps : bytes / 2};
    }

    void learn_rates(const Report& report) {
        const Design& design = report.design;
        const auto stages = Sketch{model_, report}.stages(design.tp, design.micro_batch);
        const double weight = 1 / static_cast<double>(report.runs.size());
        std::map<std::pair<const Piece*, Chiplet>, std::pair<Costs, Costs>> sums;  // measured and ideal
        for (std::size_t i = 0; i < report.runs.size(); ++i) {
            const LayerRun& run = report.runs[i];
            const bool first = i < report.layers.size();
            const SketchedStage& stage = stages[report.layer_of(i).stage];
            const Piece& piece = first ? stage.first : stage.later;
            const Chiplet& chiplet = design.chiplets[run.chiplet];
            const double size = run.multiplications > 0
                                    ? static_cast<double>(run.multiplications) / piece.multiplications
                                    : 1;
            const double loaded = run.weight_bytes > 0 ? 1 : 0;
            if (!first && piece.weights > 0) reloads(piece, chiplet).add(loaded * weight, weight);
            auto& [measured, ideal] =
                sums.try_emplace({&piece, chiplet}, Costs::Zero(), Costs::Zero()).first->second;
            ideal += size * Rates::ideal(piece, chiplet, loaded * piece.weights);
            measured += costs_of(design, run);
        }
        // A result that was handed over on its chiplet moves nothing.
        const Costs least{0, 0, 0, 0.2, 0.1};
        for (const auto& [subject, sum] : sums)
            rates_.observe(*subject.first, subject.second, (sum.first / sum.second).max(least));
    }

    const std::vector<PredictedStage>& predicted(const Design& design, const Chiplet& chiplet) {
        auto& stages = predicted_[{design.tp, design.micro_batch, chiplet}];
        if (!stages.empty()) return stages;
        auto& sketched = sketched_[{design.tp, design.micro_batch}];
        if (sketched.empty()) sketched = sketch_->stages(design.tp, design.micro_batch);
        const auto costs = [&](const Piece& piece, double loaded) -> Costs {
            return rates_(piece, chiplet) * Rates::ideal(piece, chiplet, loaded * piece.weights);
        };
        for (const auto& [shards, first, later] : sketched)
            stages.push_back(
                {first.group, shards, costs(first, 1), costs(later, reloads(later, chiplet).value())});
        return stages;
    }

    Effort effort_of(const Design& design, const Costs& costs) const {
        const Lattice grid = design.grid();
        const double dram = costs[dram_bytes] * dram_slowness_.value() / total_dram_gbps(design);
        const double link = design.chiplets.size() > 1 ? costs[link_bytes] / design.nop_gbps : 0;
        const double moving = std::max(dram, link);
        return {costs[compute_cycles] + moving - hidden_.value() * std::min(costs[compute_cycles], moving),
                costs[compute_pj] + costs[buffer_pj] + dram_pj_.value() * costs[dram_bytes] +
                    hop_pj_.value() * costs[link_bytes] * mean_hops(grid),
                dram, link / (2 * grid.columns)};
    }

    /// A stage of all micro-batches but the first, shared out over the chiplets by their speed.
    Effort spread(const Design& design, std::span<const Kind> kinds, std::size_t stage) const {
        const double pieces =
            (*kinds.front().stages)[stage].shards * sketch_->later_batches(design.micro_batch);
        Effort by_speed;
        double speed = 0;
        double fastest = HUGE_VAL;
        for (const Kind& kind : kinds) {
            const Effort one = effort_of(design, (*kind.stages)[stage].later);
            by_speed.charge(one, kind.count / one.cycles);
            speed += kind.count / one.cycles;
            fastest = std::min(fastest, one.cycles);
        }
        Effort all{pieces > 0 ? std::max(pieces / speed, fastest) : 0};
        all.charge(by_speed, pieces / speed);
        return all;
    }

    /// The first micro-batch's shards go one by one to where they end soonest, and the other micro-batches
    /// follow.
    Effort sharded(const Design& design, std::span<const Kind> kinds, std::size_t stage) {
        Effort all = spread(design, kinds, stage);
        queues_.clear();
        for (const Kind& kind : kinds) {
            const Effort one = effort_of(design, (*kind.stages)[stage].first);
            queues_.push_back({one, kind.count, one.cycles});
        }
        double end = 0;
        for (double left = (*kinds.front().stages)[stage].shards; left > 0;) {
            Queue& soonest = *std::ranges::min_element(queues_, {}, &Queue::next_end);
            all.charge(soonest.one, std::min(left, soonest.count));
            left -= soonest.count;
            end = std::exchange(soonest.next_end, soonest.next_end + soonest.one.cycles);
        }
        all.cycles += end;
        return all;
    }

    /// The first micro-batch's scores and values overlap on the best two chiplets, and the rest fill the
    /// gaps.
    Effort attention(const Design& design, std::span<const Kind> kinds, std::size_t stage) const {
        Effort best{HUGE_VAL};
        double busy = 0;
        for (const Kind& one : kinds) {
            const Effort scores = effort_of(design, (*one.stages)[stage].first);
            for (const Kind& another : kinds) {
                const Effort values = effort_of(design, (*another.stages)[stage + 1].first);
                const bool apart = &one != &another || one.count > 1;
                const double cycles =
                    apart ? std::max(scores.cycles, values.cycles) : scores.cycles + values.cycles;
                if (cycles >= best.cycles) continue;
                best = {cycles};
                best.charge(scores, 1);
                best.charge(values, 1);
                busy = (scores.cycles + values.cycles) / static_cast<double>(design.chiplets.size());
            }
        }
        const Effort scores = spread(design, kinds, stage);
        const Effort values = spread(design, kinds, stage + 1);
        best.charge(scores, 1);
        best.charge(values, 1);
        const bool side_by_side =
            2 * sketch_->later_batches(design.micro_batch) < static_cast<double>(design.chiplets.size());
        best.cycles = std::max(best.cycles, side_by_side ? std::max(scores.cycles, values.cycles)
                                                         : busy + scores.cycles + values.cycles);
        return best;
    }

    Transformer model_;
    std::optional<Sketch> sketch_;
    Rates rates_;
    PriceList prices_;
    Ratio dram_pj_{0};
    Ratio hop_pj_{0};
    Ratio dram_slowness_{1};
    Ratio hidden_{0};         ///< How much of the shorter of computing and moving is overlapped.
    Ratio small_reloads_{0};  ///< How often a later micro-batch fetches weights that fit the buffer.
    Ratio large_reloads_{1};
    bool shared_ = false;
    std::map<std::pair<int, int>, std::vector<SketchedStage>> sketched_;
    std::map<std::tuple<int, int, Chiplet>, std::vector<PredictedStage>> predicted_;
    std::vector<Queue> queues_;
};

}  // namespace dsekit::chiplet_array::detail

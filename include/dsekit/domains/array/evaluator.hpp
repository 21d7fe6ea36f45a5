#pragma once

// The evaluator of Beacon's design space: it finds a mapping for a design, and reports on that mapping.

#include <dsekit/domains/array/mappers/genetic.hpp>
#include <dsekit/domains/array/mappers/refined.hpp>
#include <dsekit/domains/array/model/price.hpp>
#include <dsekit/search/evaluation.hpp>
#include <dsekit/search/goal.hpp>
#include <dsekit/support/names.hpp>

#include <array>
#include <optional>

namespace dsekit::chiplet_array {

enum class Mapper { refined, genetic, pipeline, layerwise };

inline constexpr std::array<std::string_view, 4> mapper_names{"refined", "genetic", "pipeline", "layerwise"};

inline std::string_view name_of(Mapper mapper) { return mapper_names.at(static_cast<std::size_t>(mapper)); }

/// Throws InputError that suggests the nearest name.
inline Mapper mapper_named(std::string_view name) { return enumerator<Mapper>("mapper", name, mapper_names); }

/// The searching mappers have fixed seeds, so a mapping depends on the machine alone.
inline Mapping find_mapping(Simulator& simulator, Mapper mapper) {
    if (mapper == Mapper::refined) return refined_mapping(simulator);
    if (mapper == Mapper::genetic) return genetic_mapping(simulator);
    return mapper == Mapper::pipeline ? pipeline_mapping(simulator.machine())
                                      : layerwise_mapping(simulator.machine());
}

namespace detail {

inline LayerRun run_of(const Machine& machine, const Cell& cell, const MicroBatch& batch, std::size_t layer) {
    const Work& work = cell.work;
    LayerRun run{cell.chiplet,
                 cell.start,
                 cell.end,
                 work.cycles,
                 work.compute_cycles,
                 work.dram_cycles,
                 work.nop_cycles,
                 machine.energy_of(work),
                 (work.read + work.written) << machine.dram_chip_bits,
                 0,
                 0,
                 0,
                 0,
                 0};
    const Graph& graph = machine.graph;
    const Group group = graph.layers[layer].group;
    const auto add = [&](std::size_t shape, std::int64_t times) {
        const OperationCost& cost = machine.cost(cell.chiplet, shape);
        if (has_weights(group) && !cell.resident)
            run.weight_bytes += cost.tiling.weight_fetches * cost.shape.weights();
        run.multiplications += times * cost.shape.m * cost.shape.weights();
        run.working_set_bytes = std::max(run.working_set_bytes, cost.shape.bytes());
        run.buffer_bytes = std::max(run.buffer_bytes, cost.tiling.tile.bytes());
        run.tiles = std::max(run.tiles, cost.tiles());
    };
    if (is_attention(group)) {
        for (const Attention& request : batch.requests) {
            add(group == Group::scores ? request.scores : request.values, graph.heads);
            if (group == Group::scores) add(request.softmax, graph.heads);
        }
    } else {
        for (std::size_t i = graph.first_operation[layer]; i < graph.first_operation[layer + 1]; ++i)
            add(batch.shapes[i], 1);
    }
    return run;
}

}  // namespace detail

/// Safe to call from several threads.
class ArrayEvaluator {
public:
    struct Options {
        Mends model = Mends::physical();
        Mapper mapper = Mapper::refined;
        /// A seed that scales every constant by a factor from 0.5 to 2.
        std::optional<std::uint64_t> perturb{};
    };

    explicit ArrayEvaluator(Scenario task) : ArrayEvaluator{std::move(task), Options{}} {}
    ArrayEvaluator(Scenario task, const Options& options)
        : task_{std::move(task)},
          options_{options},
          constants_{options.perturb ? Constants::perturbed(*options.perturb) : Constants{}} {
        task_.check();
    }

    static std::vector<Objective> objectives() { return {{"objective"}}; }

    Evaluation<Report> operator()(const Design& design) const {
        Report made = report(design);
        return {made.metrics(), std::move(made)};
    }

    /// Throws InputError for a design with a value that is not on its ladder.
    Report report(const Design& design) const {
        design.check();
        const Machine machine{task_, design, options_.model, constants_};
        Simulator simulator{machine};
        const Totals totals = simulator.run(find_mapping(simulator, options_.mapper));
        Report made{design,
                    std::string{model_name(options_.model)},
                    std::string{name_of(options_.mapper)},
                    task_.target_tops,
                    totals.latency_cycles,
                    totals.energy,
                    price_of(design, constants_),
                    machine.graph.layers,
                    machine.graph.sequences,
                    {},
                    {}};
        made.runs.reserve(machine.graph.cells());
        for (const MicroBatch& batch : machine.graph.micro_batches) {
            made.tokens.push_back(batch.tokens);
            for (std::size_t layer = 0; layer < made.layers.size(); ++layer)
                made.runs.push_back(
                    detail::run_of(machine, simulator.timeline().cells[made.runs.size()], batch, layer));
        }
        return made;
    }

private:
    Scenario task_;
    Options options_;
    Constants constants_;
};

}  // namespace dsekit::chiplet_array

#pragma once

#include <dsekit/evaluators/table.hpp>
#include <dsekit/pareto/hypervolume.hpp>
#include <dsekit/search/search.hpp>

#include <filesystem>

namespace tables {

using namespace dsekit;

struct Case {
    std::string name;
    std::vector<std::string> files;
    std::vector<std::string> parameters;  ///< If empty, every column of the first file.
    std::vector<Objective> objectives;
};

inline Case mm(std::string name, std::vector<Objective> objectives) {
    return {std::move(name),
            {"spector_mm.csv"},
            {"block", "sub_dim_x", "sub_dim_y", "manual_simd_x", "manual_simd_y", "simd", "compute_units",
             "enable_unroll", "unroll_factor"},
            std::move(objectives)};
}

inline Case spmv(std::string name, std::vector<Objective> objectives) {
    return {std::move(name),
            {"spector_spmv.csv"},
            {"block_dim", "compute_units", "unroll", "manual_simd_size"},
            std::move(objectives)};
}

/// The cases on which `bayes` was developed.
inline std::vector<Case> main_cases() {
    return {mm("mm", {minimize("run_results_timing"), minimize("logic_util")}),
            {"slambench",
             {"slambench_orbslam2.csv"},
             {"knob_mf", "knob_sl", "knob_sf", "knob_ift", "knob_sft", "knob_dt"},
             {minimize("time"), minimize("error")}},
            spmv("spmv 500000", {minimize("timing_500000"), minimize("logic_util")}),
            {"GPU convolution",
             {"gpu_convolution_a100.csv"},
             {"block_size_x", "block_size_y", "tile_size_x", "tile_size_y", "read_only", "use_padding",
              "use_shmem"},
             {minimize("time")}}};
}

/// Cases that played no part in that.
inline std::vector<Case> held_out_cases() {
    return {
        {"NoC",
         {"pal_noc.csv"},
         {"Width", "Complexity", "Fifo", "Multiplier"},
         {minimize("Energy-"), maximize("Inv_runtime-")}},
        spmv("spmv 5000", {minimize("timing_5000"), minimize("logic_util")}),
        {"ASTRA-sim",
         {"astrasim_actions_feasible.csv", "astrasim_observations_feasible.csv"},
         {},
         {minimize("observation-1")}},
        mm("mm time, RAM", {minimize("run_results_timing"), minimize("ram_util")}),
        mm("mm time, DSP, fmax", {minimize("run_results_timing"), minimize("dsp_util"), maximize("fmax")}),
        spmv("spmv 500000 time, RAM", {minimize("timing_500000"), minimize("ram_util")}),
        spmv("spmv 500000 time, fmax", {minimize("timing_500000"), maximize("fmax")})};
}

/// A table without its failed rows, and how near a search of it comes to its true front.
class Scorer {
public:
    Scorer(const Case& table, const std::filesystem::path& folder)
        : objectives_{table.objectives},
          evaluator_{read(table, folder)},
          space_{evaluator_.space().schema()} {
        std::vector<Point> rows;
        Archive front;
        for (const Point& row : *evaluator_.space().listing()) {
            const auto evaluation = evaluator_(row);
            if (evaluation.status != Status::ok) continue;
            front.insert(rows.size(), log_costs(evaluation.metrics));
            rows.push_back(row);
        }
        space_.restrict_to(std::move(rows), "the design is a measured row");
        const CostMatrix costs = front.costs();
        best_.assign(objectives_.size(), HUGE_VAL);
        reference_.assign(objectives_.size(), -HUGE_VAL);
        for (std::size_t k = 0; k < objectives_.size(); ++k) {
            for (std::size_t i = 0; i < costs.size(); ++i) {
                best_[k] = std::min(best_[k], costs[i][k]);
                reference_[k] = std::max(reference_[k], costs[i][k]);
            }
            reference_[k] += (reference_[k] - best_[k]) / 10;
        }
        true_volume_ = hypervolume(costs, reference_);
    }

    template <Optimizer Policy>
    std::deque<Trial> run(Policy policy, std::size_t budget, std::uint64_t seed) const {
        return search(space_, evaluator_, std::move(policy),
                      {.budget = budget, .seed = seed, .objectives = objectives_})
            .trials;
    }

    /// Of the first `count` trials. With one objective, the best value in the table over the best found.
    /// With more, the share of the true front's hypervolume, on log scales, up to 10% beyond its worst.
    double score(const std::deque<Trial>& trials, std::size_t count) const {
        Archive found;
        for (std::size_t id = 0; id < std::min(count, trials.size()); ++id)
            found.insert(id, log_costs(trials[id].metrics));
        if (objectives_.size() == 1) return std::exp(best_[0] - found.costs()[0][0]);
        return hypervolume(found.costs(), reference_) / true_volume_;
    }

private:
    static TableEvaluator read(const Case& table, const std::filesystem::path& folder) {
        std::vector<Table> files;
        files.reserve(table.files.size());
        for (const std::string& file : table.files) files.push_back(read_table(folder / file));
        TableOptions options{table.parameters};
        if (options.parameters.empty())
            options.parameters.assign(files[0].columns().begin(), files[0].columns().end());
        for (const Objective& objective : table.objectives) options.metrics.push_back(objective.metric);
        return {files, options};
    }

    std::vector<double> log_costs(const Metrics& metrics) const {
        std::vector<double> costs(objectives_.size());
        std::ranges::transform(objectives_, costs.begin(), [&](const Objective& objective) {
            return (objective.sense == Sense::minimize ? 1 : -1) * std::log(metrics[objective.metric]);
        });
        return costs;
    }

    std::vector<Objective> objectives_;
    TableEvaluator evaluator_;
    FlatSpace space_;
    std::vector<double> best_;
    std::vector<double> reference_;
    double true_volume_ = 0;
};

}  // namespace tables

#pragma once

#include <dsekit/domains/soc/evaluation.hpp>
#include <dsekit/domains/soc/hardware/lanes.hpp>
#include <dsekit/domains/soc/hardware/profile_json.hpp>
#include <dsekit/domains/soc/tools.hpp>

namespace dsekit::soc {

/// All that is needed to run a model as it was measured.
struct DeploymentPlan {
    struct Unit {
        std::string name;
        Target target;
        std::vector<std::string> blocks;  ///< In the order they run.
    };

    ModelSource model;
    std::vector<Unit> units;  ///< Only those in use.
    json::object measured{};  ///< The machine and the metrics, for people to read.

    /// Throws InputError unless each block is on one unit, in an order that can be followed.
    Queues queues(const Workload& workload) const {
        Queues all;
        std::vector<Edge> waits = workload.edges();
        std::vector<int> uses(workload.size());
        for (const Unit& unit : units) {
            auto& queue = all.emplace_back();
            for (const std::string& name : unit.blocks) {
                const std::size_t block = workload.find(name);
                if (!queue.empty()) waits.push_back({queue.back(), block});
                queue.push_back(block);
                if (++uses[block] > 1) throw InputError{"the block '", name, "' is listed twice"};
            }
        }
        for (std::size_t block = 0; block < workload.size(); ++block) {
            if (uses[block] == 0)
                throw InputError{"the block '", workload.nodes()[block].name, "' is on no unit"};
        }
        within("the blocks would wait for each other", [&] { return Workload{workload.nodes(), waits}; });
        return all;
    }
};

/// The design of a measured trace, in the order that it ran.
inline DeploymentPlan plan_of(const Profile& profile, const Trace& trace) {
    DeploymentPlan plan{
        profile.model, {}, {{"machine", profile.machine}, {latency_metric, trace.latency_ms}}};
    if (trace.energy_j) plan.measured[energy_metric] = *trace.energy_j;
    const auto targets = profile.targets(trace.design);
    const Queues ran = queues(*profile.scenario(), trace);
    for (std::size_t unit = 0; unit < ran.size(); ++unit) {
        if (ran[unit].empty()) continue;
        plan.units.push_back({profile.units[unit].unit.name, targets[unit], {}});
        for (const std::size_t block : ran[unit])
            plan.units.back().blocks.push_back(profile.workload.nodes()[block].name);
    }
    return plan;
}

/// The text of a plan's file, with a unit to a line.
inline std::string plan_file(const DeploymentPlan& plan) {
    std::string text = concat("{\"model\": ", to_text(detail::to_json(plan.model)),
                              ",\n \"measured\": ", to_text(plan.measured), ",\n \"units\": {");
    for (const auto& [name, target, blocks] : plan.units) {
        json::object unit = detail::to_json(target);
        unit["blocks"] = json::value_from(blocks);
        text +=
            concat(text.back() == '{' ? "\n  " : ",\n  ", to_text(json::string{name}), ": ", to_text(unit));
    }
    return text + "\n}}\n";
}

/// A relative path to the model starts from the file's folder. Errors name the file and the key.
inline DeploymentPlan read_plan(const std::filesystem::path& path) {
    const json::value document = read_json(path);
    return within(path.string(), [&] {
        const JsonView file{document};
        DeploymentPlan plan{
            detail::read_source(file.only({"model", "measured", "units"})["model"], path.parent_path()), {}};
        if (const auto measured = file.find("measured")) plan.measured = measured->object();
        for (const auto& [name, unit] : file["units"].members()) {
            plan.units.push_back(
                {name, detail::read_target(unit.only({"device", "core", "properties", "blocks"})), {}});
            for (const JsonView& block : unit["blocks"].items())
                plan.units.back().blocks.push_back(block.text());
        }
        return plan;
    });
}

}  // namespace dsekit::soc

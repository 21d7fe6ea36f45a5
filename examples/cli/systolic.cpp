#include <dsekit/domains/systolic/counts_json.hpp>
#include <dsekit/domains/systolic/topology.hpp>

#include "commands.hpp"
#include "text_table.hpp"

#include <iostream>

namespace cli {

namespace {

using namespace dsekit::systolic;
using dsekit::concat;

void print_counts(const Topology& topology, const Config& config, const std::vector<Counts>& counts) {
    std::vector<std::vector<std::string>> rows{{"layer", "M", "N", "K", "cycles", "stalls", "use %",
                                                "SRAM ifmap", "SRAM filter", "SRAM ofmap", "DRAM ifmap",
                                                "DRAM filter", "DRAM ofmap"}};
    for (std::size_t i = 0; const Layer& layer : topology.layers) {
        const Counts& each = counts[i++];
        rows.push_back({layer.name + (is_exact(layer, config) ? "" : " *"), concat(layer.gemm.m),
                        concat(layer.gemm.n), concat(layer.gemm.k), concat(each.total_cycles),
                        concat(each.stall_cycles), dsekit::rounded(each.utilisation_pct),
                        concat(each.sram_ifmap_reads), concat(each.sram_filter_reads),
                        concat(each.sram_ofmap_writes), concat(each.dram_ifmap_reads),
                        concat(each.dram_filter_reads), concat(each.dram_ofmap_writes)});
    }
    print_table(rows);
}

}  // namespace

void systolic(const SystolicArguments& arguments, bool as_json) {
    Topology topology = read_topology(arguments.topology);
    const Config config = read_config(arguments.config);
    const std::vector<Counts> counts = simulate_layers(topology.layers, config);
    if (!std::ranges::all_of(topology.layers, [&](const Layer& layer) { return is_exact(layer, config); })) {
        topology.notes.push_back(
            concat("layers marked ", as_json ? "\"exact\": false" : "*",
                   " are convolutions whose input overflows its SRAM; their DRAM ifmap reads",
                   config.bandwidth ? " and stalls" : "",
                   " are those of the lowered product, and differ from SCALE-Sim's"));
    }
    if (!as_json) {
        print_counts(topology, config, counts);
        for (const std::string& note : topology.notes) std::cout << "Note: " << printable(note) << '\n';
        return;
    }
    dsekit::json::array layers;
    for (std::size_t i = 0; i < counts.size(); ++i)
        layers.push_back(to_json(topology.layers[i], config, counts[i]));
    std::cout << dsekit::to_text(dsekit::json::object{
                     {"layers", std::move(layers)},
                     {"notes", dsekit::json::array(topology.notes.begin(), topology.notes.end())}})
              << '\n';
}

}  // namespace cli

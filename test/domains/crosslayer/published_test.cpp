#include <dsekit/io/json_view.hpp>

#include "fixtures.hpp"
#include "helpers/files.hpp"

#include <set>

namespace published_test {
namespace {

using namespace fixtures;
using dsekit::JsonView;

Design design_of(const JsonView& record) {
    const std::string mapping = record["mapping"].text();
    Design design{.order = mapping[0] - '0',
                  .dataflow = named<Dataflow>("dataflow", mapping.substr(2, 2)),
                  .split_k = mapping[5] == '1',
                  .style = named<Style>("style", record["style"].text()),
                  .memory = named<Memory>("memory", record["memory"].text())};
    for (const JsonView& text : record["chiplets"].items()) design.chiplets.push_back(chiplet(text.text()));
    for (const JsonView& member : record["stack"].items())
        design.stack.push_back(member.integer<std::size_t>());
    if (design.has_vertical()) design.vertical = named<Vertical>("link", record["vertical"].text());
    if (design.has_lateral()) design.lateral = named<Lateral>("link", record["lateral"].text());
    if (design.has_lateral()) design.protocol = named<Protocol>("protocol", record["protocol"].text());
    return design;
}

Workload workload_of(const JsonView& record) {
    return {{benchmarks.at(record["workload"].integer<std::size_t>() - 1).gemm}};
}

void check_parts(const Report& report, const JsonView& record) {
    const auto expect = [&](std::string_view key, std::initializer_list<double> values) {
        for (std::size_t i = 0; const double value : values)
            CHECK(value == close_to(record[key].items()[i++].number()));
    };
    expect("box_mm", {report.outline.width, report.outline.height});
    expect("latency_parts",
           {report.latency.work(), report.latency.gather, report.latency.reduce, report.latency.write_out});
    expect("energy_parts", {report.energy.compute + report.energy.idle, report.energy.sram,
                            report.energy.dram, report.energy.links});
    expect("cost_parts", {report.cost.dies, report.cost.carrier, report.bond_yield});
    for (std::size_t i = 0; const DieReport& die : report.dies) {
        CHECK(die.tiles == record["tiles"].items()[i].number());
        CHECK(die.compute_ns * die.clock_ghz == close_to(record["cycles"].items()[i].number()));
        CHECK(die.dram_bytes_per_ns / die.clock_ghz == close_to(record["dram_bw"].items()[i].number()));
        ++i;
    }
    std::set<std::set<std::size_t>> links;
    std::set<std::set<std::size_t>> expected;
    for (const LinkReport& link : report.links) links.insert({link.from, link.to});
    for (const JsonView& ends : record["links"].items()) {
        expected.insert({ends.items()[0].integer<std::size_t>(), ends.items()[1].integer<std::size_t>()});
    }
    CHECK(links == expected);
}

void check_design(const JsonView& record) {
    const Design design = design_of(record);
    for (const Profile& profile : profiles) {
        const Model model{{workload_of(record), profile.weights, Mends::published()}};
        if (record.find("infeasible")) {
            CHECK_REFUSED(model.report(design), "has an SRAM of 1 to 4 times");
            continue;
        }
        CHECK(model.report(design).score == close_to(record["score"][profile.name].number()));
    }
    const Report report = Hardware{Mends::published()}.measure(workload_of(record), design);
    CHECK(report.totals.latency_ns == close_to(record["latency_ns"].number()));
    CHECK(report.totals.energy_pj == close_to(record["energy_pj"].number()));
    CHECK(report.totals.area_mm2 == close_to(record["area_mm2"].number()));
    CHECK(std::abs(report.totals.cost_usd * 1e6 - record["cost_usd"].number()) < 0.0101);
    check_parts(report, record);
}

TEST_CASE("the published model gives CarbonPATH's figures for every recorded design and tile") {
    const auto path = helpers::shared_file("reference/crosslayer-values.json");
    if (!path) return;
    const auto document = dsekit::read_json(*path);
    const JsonView values{document};
    CHECK(values["designs"].items().size() > 300);
    for (const JsonView& record : values["designs"].items()) {
        CAPTURE(record["id"].text());
        check_design(record);
    }
    StallTable stalls;
    for (const JsonView& tile : values["tile_cycles"].items()) {
        const auto cells = tile.items();
        const Gemm gemm{cells[4].integer(), cells[5].integer(), cells[6].integer()};
        const auto dataflow = named<Dataflow>("dataflow", cells[1].text());
        const Count array = cells[0].integer();
        CHECK(dsekit::systolic::Folding{gemm, dataflow, array, array}.stall_free_cycles() +
                  stalls(gemm, dataflow, array, 1024 * cells[3].integer(), cells[2].integer()) ==
              cells[7].integer());
    }
}

TEST_CASE("the published model gives CarbonPATH's figures for a design of CHICO-Agent's Table IV") {
    Design design = uniform(1, 0, {64, 7, 512});
    design.dataflow = Dataflow::is;
    design.split_k = true;
    const Report report =
        Model{{{{benchmarks[0].gemm}}, profiles[2].weights, Mends::published()}}.report(design);
    CHECK(report.model == "published");
    CHECK(report.totals.latency_ns == close_to(1555554.88235));
    CHECK(report.totals.energy_pj == close_to(8538486787.91));
    CHECK(report.totals.area_mm2 == close_to(0.465593));
    CHECK(report.totals.cost_usd == close_to(0.08608981));
    CHECK(report.score == close_to(839.1936961));
}

TEST_CASE("a fresh calibration sample has about the medians that CarbonPATH stored") {
    const Hardware hardware{Mends::published()};
    for (const std::size_t i : {0, 5}) {
        const Calibration sampled = sample_calibration(hardware, {{benchmarks[i].gemm}});
        for (const Figure& figure : figures) {
            CHECK(sampled.median.*figure.of / stored_calibrations[i].median.*figure.of ==
                  doctest::Approx{1}.epsilon(0.04));
        }
    }
}

}  // namespace
}  // namespace published_test

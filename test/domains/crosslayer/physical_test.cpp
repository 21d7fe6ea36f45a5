#include "fixtures.hpp"

#include <map>
#include <set>

// Properties of the physical model, on random designs, products and constants.
namespace physical_test {
namespace {

using namespace fixtures;

template <std::invocable<const Hardware&, const Gemm&, const Design&> Check>
void for_random_cases(const Check& check) {
    dsekit::Rng rng{7};
    for (std::uint64_t seed = 0; seed < 10; ++seed) {
        const Hardware hardware{Mends::physical(), seed == 0 ? Technology{} : perturbed({}, seed)};
        for (int i = 0; i < 1000; ++i) {
            const Gemm gemm = i % 4 == 0 ? rng.pick(benchmarks).gemm : random_gemm(rng);
            const Design design = random_design({true, true, true}, hardware.library(), rng);
            INFO(notation(design), " on ", gemm.m, "x", gemm.k, "x", gemm.n, ", seed ", seed);
            check(hardware, gemm, design);
        }
    }
}

double real(Count count) { return static_cast<double>(count); }

double total(const Report& report, double DieReport::* part) {
    double sum = 0;
    for (const DieReport& die : report.dies) sum += die.*part;
    return sum;
}

TEST_CASE("no design beats its compute and bandwidth rooflines") {
    for_random_cases([](const Hardware& hardware, const Gemm& gemm, const Design& design) {
        const Report report = hardware.measure({{gemm}}, design);
        double macs_per_ns = 0;
        for (const Chiplet& die : design.chiplets)
            macs_per_ns += die.array * die.array * hardware.library()[die].clock_ghz;
        const double bandwidth = hardware.technology().memories[index(design.memory)].channel_bytes_per_ns *
                                 dram_channels(design.largest_array());
        REQUIRE(report.totals.latency_ns >= real(gemm.macs()) / macs_per_ns);
        REQUIRE(report.totals.latency_ns >=
                real(gemm.m * gemm.k + gemm.k * gemm.n + gemm.m * gemm.n) / bandwidth);
        REQUIRE(report.totals.latency_ns >= (report.dram_read_bytes + report.dram_write_bytes) / bandwidth);
        for (const LinkReport& link : report.links)
            REQUIRE(report.totals.latency_ns >= link.bytes / link.bytes_per_ns);
    });
}

TEST_CASE("with floorplan and stack fixed, more SRAM never adds latency") {
    int gains = 0;
    for_random_cases([&](const Hardware& hardware, const Gemm& gemm, const Design& design) {
        Package package = hardware.package(design);
        double latency = hardware.run({{gemm}}, design, package).latency.sum();
        for (Die& die : package.dies) {
            die.chiplet.sram_kib += 256;
            const double before =
                std::exchange(latency, hardware.run({{gemm}}, design, package).latency.sum());
            REQUIRE(latency <= before * (1 + 1e-12));
            gains += latency < before * 0.99 ? 1 : 0;
        }
    });
    CHECK(gains > 100);
}

TEST_CASE("more bandwidth anywhere never adds latency") {
    dsekit::Rng rng{3};
    int gains = 0;
    for_random_cases([&](const Hardware& hardware, const Gemm& gemm, const Design& design) {
        Technology faster = hardware.technology();
        const auto maybe_raise = [&](double& rate) { rate *= rng.chance(0.3) ? rng.uniform(1, 4) : 1; };
        maybe_raise(faster.memories[index(design.memory)].channel_bytes_per_ns);
        std::ranges::for_each(faster.ucie_3d.gbps, maybe_raise);
        std::ranges::for_each(faster.protocols[index(design.protocol)].gbps, maybe_raise);
        const double before = hardware.measure({{gemm}}, design).totals.latency_ns;
        const double after =
            hardware.run({{gemm}}, design, assemble(design, hardware.library(), faster, hardware.mends()))
                .latency.sum();
        REQUIRE(after <= before * (1 + 1e-12));
        gains += after < before * 0.99 ? 1 : 0;
    });
    CHECK(gains > 1000);
}

TEST_CASE("multiplications and bytes are conserved") {
    for_random_cases([](const Hardware& hardware, const Gemm& gemm, const Design& design) {
        const Report report = hardware.measure({{gemm}}, design);
        const double brought = total(report, &DieReport::operand_bytes);
        REQUIRE(total(report, &DieReport::macs) == real(gemm.macs()));
        REQUIRE(report.dram_write_bytes == real(gemm.m * gemm.n));
        REQUIRE(report.dram_read_bytes >= real(gemm.m * gemm.k + gemm.k * gemm.n) * (1 - 1e-12));
        REQUIRE(brought >= total(report, &DieReport::needed_bytes) * (1 - 1e-12));
        if (design.split_k) {
            REQUIRE(total(report, &DieReport::output_bytes) >= 4 * report.dram_write_bytes);
        } else {
            REQUIRE(total(report, &DieReport::output_bytes) == report.dram_write_bytes);
        }
        double carried = 0;
        for (const LinkReport& link : report.links) carried += link.bytes;
        if (design.data_sharing) {
            REQUIRE(report.dram_read_bytes <= brought * (1 + 1e-12));
            REQUIRE(report.dram_read_bytes + carried >= brought * (1 - 1e-12));
        } else {
            REQUIRE(report.dram_read_bytes == close_to(brought));
        }
    });
}

TEST_CASE("breakdowns sum to their totals, and no part is negative") {
    for_random_cases([](const Hardware& hardware, const Gemm& gemm, const Design& design) {
        const Report report = hardware.measure({{gemm}}, design);
        const auto& [compute, memory, links, ramp, gather, reduce, write_out] = report.latency;
        const auto check_parts = [](std::initializer_list<double> parts, double whole) {
            REQUIRE(std::accumulate(parts.begin(), parts.end(), 0.0) == close_to(whole));
            REQUIRE(std::min(parts) >= -1e-12 * whole);
        };
        check_parts({compute, memory, links, ramp, gather, reduce, write_out}, report.totals.latency_ns);
        check_parts({report.energy.compute, report.energy.idle, total(report, &DieReport::sram_pj),
                     report.energy.dram, report.energy.links},
                    report.totals.energy_pj);
        check_parts({total(report, &DieReport::usd), report.cost.carrier, report.cost.failed_bonds,
                     report.cost.memory},
                    report.totals.cost_usd);
        check_parts({report.area.dies, report.area.gaps}, report.totals.area_mm2);
        double last_finish = 0;
        for (const DieReport& die : report.dies)
            last_finish = std::max({last_finish, die.compute_ns, die.transfer_ns});
        REQUIRE(last_finish + ramp == close_to(report.latency.work()));
    });
}

TEST_CASE("each topology, and sharing or not, is the fastest choice somewhere") {
    std::map<std::string, int> wins;
    for_random_cases([&](const Hardware& hardware, const Gemm& gemm, Design design) {
        const auto count_winner = [&](auto member, const auto& values, const auto& label) {
            std::multimap<double, std::string> ranked;
            for (const auto value : values) {
                design.*member = value;
                ranked.emplace(hardware.measure({{gemm}}, design).totals.latency_ns, label(value));
            }
            if (ranked.begin()->first < 0.95 * std::next(ranked.begin())->first)
                ++wins[ranked.begin()->second];
        };
        count_winner(&Design::topology, every<Topology>, name<Topology>);
        count_winner(&Design::data_sharing, std::array{false, true},
                     [](bool on) { return on ? "shared" : "private"; });
    });
    for (const char* choice : {"mesh", "ring", "star", "shared", "private"})
        CHECK_MESSAGE(wins[choice] > 50, choice);
}

TEST_CASE("a network takes the sum of its layers") {
    const Hardware hardware;
    const Design design = uniform(3, 2);
    const auto totals = [&](const Workload& workload) { return hardware.measure(workload, design).totals; };
    const Figures first = totals({{benchmarks[0].gemm}});
    const Figures second = totals({{benchmarks[5].gemm}});
    const Figures both = totals({{benchmarks[0].gemm}, {benchmarks[5].gemm, 3}});
    CHECK(both.latency_ns == close_to(first.latency_ns + 3 * second.latency_ns));
    CHECK(both.energy_pj == close_to(first.energy_pj + 3 * second.energy_pj));
    CHECK(both.cost_usd == first.cost_usd);
}

TEST_CASE("counting a run of tiles gives what listing them gives") {
    dsekit::Rng rng{5};
    const auto up_to = [&](Count most) {
        return 1 + static_cast<Count>(rng.below(static_cast<std::size_t>(most)));
    };
    for (int i = 0; i < 2000; ++i) {
        const Tiling tiling{{up_to(20), up_to(20), up_to(20)}, 4, i % 2 == 0};
        const Count end = up_to(tiling.tiles());
        const Count begin = up_to(end) - 1;
        PerShape<Count> shapes{};
        std::array<std::map<std::pair<Count, Count>, Count>, 3> blocks;
        std::set<Count> rows;
        std::set<Count> columns;
        for (Count tile = begin; tile < end; ++tile) {
            const Position at = tiling.position(tile);
            const auto [m, k, n] = tiling.shape(tiling.shape_at(at));
            ++shapes[tiling.shape_at(at)];
            blocks[0][{at.m, at.k}] = m * k;
            blocks[1][{at.k, at.n}] = k * n;
            blocks[2][{at.m, at.n}] = m * n;
            rows.insert(at.m);
            columns.insert(at.n);
        }
        const Run run{tiling.position(begin), tiling.position(end)};
        const Footprint footprint = tiling.footprint(run);
        REQUIRE(tiling.shapes_in(run) == shapes);
        for (std::size_t matrix = 0;
             Count elements : {footprint.inputs, footprint.weights, footprint.outputs}) {
            for (const auto& block : blocks[matrix++]) elements -= block.second;
            REQUIRE(elements == 0);
        }
        REQUIRE(footprint.rows == std::ssize(rows));
        REQUIRE(footprint.columns == std::ssize(columns));
    }
}

}  // namespace
}  // namespace physical_test

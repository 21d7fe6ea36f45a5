#include <dsekit/io/table.hpp>

#include "fixtures.hpp"
#include "helpers/errors.hpp"
#include "helpers/files.hpp"
#include "plain.hpp"

namespace array_model_test {

using namespace array_fixtures;

doctest::Approx near(double value, double tolerance = 1e-6) {
    return doctest::Approx{value}.epsilon(tolerance);
}

Scenario task_of(std::string_view model) {
    if (model == "Llama-3.1-8B") return {{"Llama-3.1-8B", 4096, 32, 8, 128, 14336, true, true}, 64};
    return task_named(
        *std::ranges::find(task_names, model, [](auto name) { return task_named(name).model.name; }));
}

/// One row of the reference values.
struct Reference {
    const Table& table;
    Table::Row row;

    std::string text(std::string_view column) const { return std::string{row.text(table.column(column))}; }
    double number(std::string_view column) const { return row.number(table.column(column)); }
    int whole(std::string_view column) const {
        return static_cast<int>(row.optional_number(table.column(column)).value_or(1));
    }
    Design design() const {
        return design_of(text("chiplets"), whole("dram_gbps"), whole("nop_gbps"), whole("tp"),
                         whole("micro_batch"));
    }
};

void check_tile(const Reference& expected) {
    Tile tile{};
    char times = 0;
    std::istringstream{expected.text("item")} >> tile.m >> times >> tile.k >> times >> tile.n;
    const TileCost cost = tile_cost(expected.design().chiplets.front(), tile);
    CHECK(static_cast<double>(cost.cycles) == expected.number("compute_cycles"));
    CHECK(cost.energy_pj == near(expected.number("compute_pj")));
}

void check_price(const Reference& expected) {
    const Price price = price_of(expected.design());
    CHECK(price.total() == near(expected.number("cost_usd")));
    CHECK(price.chiplets == near(expected.number("chiplets_usd")));
    CHECK(price.io == near(expected.number("io_usd")));
    CHECK(price.package == near(expected.number("package_usd")));
}

void check_design(const Reference& expected) {
    const std::string named = expected.text("mapping");
    const bool listed = std::isdigit(named[0]) != 0;  // the worked example, which has its gate matrix
    const Machine machine{task_of(expected.text("model")), expected.design(), {.gated_ffn = listed}};
    Simulator simulator{machine};
    if (named == "search") {
        const Totals found = simulator.run(genetic_mapping(simulator));
        CHECK(static_cast<double>(found.latency_cycles) == near(expected.number("latency_cycles"), 0.1));
        CHECK(found.energy.total() == near(expected.number("energy_pj"), 0.1));
        return;
    }
    Mapping mapping = listed ? Mapping{machine.graph} : find_mapping(simulator, mapper_named(named));
    if (listed)
        std::ranges::transform(named, mapping.chiplets.begin(), [](char digit) { return digit - '0'; });
    const auto [latency, energy] = simulator.run(mapping);
    CHECK(static_cast<double>(latency) == expected.number("latency_cycles"));
    CHECK(energy.total() == near(expected.number("energy_pj")));
    CHECK(energy.compute == near(expected.number("compute_pj")));
    CHECK(energy.buffer == near(expected.number("glb_pj")));
    CHECK(energy.nop == near(expected.number("nop_pj")));
    CHECK(energy.dram == near(expected.number("dram_pj")));
}

TEST_CASE("array: the published model gives the reference values") {
    const auto path = helpers::shared_file("reference/array-values.csv");
    if (!path) return;
    const Table table = read_table(*path);
    int checked = 0;
    for (const Table::Row row : table.rows()) {
        const Reference expected{table, row};
        if (expected.text("origin") != "spec") continue;
        CAPTURE(row.line());
        ++checked;
        if (expected.text("kind") == "tile") check_tile(expected);
        if (expected.text("kind") != "tile") check_price(expected);
        if (expected.text("kind") == "design") check_design(expected);
    }
    CHECK(checked == 110);
}

TEST_CASE("array: Beacon's best designs cost what its paper says") {
    const auto cents = [](const Design& design) { return std::lround(100 * price_of(design).total()); };
    CHECK(cents(design_of("w16/8 o16/8")) == 1555);
    CHECK(cents(beacon_512()) == 4871);
    CHECK(cents(design_of("w32/16x25 o32/16x6 o32/32", 64, 128)) == 59369);
}

TEST_CASE("array: a report carries the model's name, the totals and the objective") {
    const ArrayEvaluator evaluate{task_named("512tops"), {Mends::published(), Mapper::pipeline}};
    const Report report = evaluate.report(beacon_512());
    CHECK(report.model == "published");
    CHECK(report.runs.size() == 4 * 38);
    CHECK(report.latency_cycles == 43'838'286);
    CHECK(report.objective() == near(43'838'286 * 271'234'052'969.0 * 48.709023));
    const Report half = evaluate.report(design_of("w32/8x4"));
    CHECK(half.objective() ==
          near(2 * static_cast<double>(half.latency_cycles) * half.energy.total() * half.price.total()));
    CHECK(ArrayEvaluator{task_named("64tops")}.report(design_of("w32/8")).model == "physical");
    CHECK_REFUSED(evaluate(design_of("w32/8x3")), "chiplets: 3 is not one of 1, 2, 4");
    CHECK_REFUSED(mapper_named("genetik"), "did you mean 'genetic'");
}

TEST_CASE("array: the tasks start from Beacon's initial designs") {
    CHECK(task_named("64tops").initial_design() == design_of("w16/8 o16/8", 64, 128, 16, 1));
    CHECK(layout_text(task_named("512tops").initial_design()) ==
          "w32/8 o32/8 w32/8 o32/8 w32/8 o32/8 w32/8 o32/8");
    CHECK(task_named("2048tops").initial_design().chiplets.size() == 32);
    CHECK(task_named("2048tops").initial_design().tops() == 2048);
}

/// A small batch with prefills anywhere in it, for a model with sizes that nothing divides.
Scenario random_task(Rng& rng) {
    const auto between = [&](std::size_t least, std::size_t most) {
        return static_cast<std::int64_t>(least + rng.below(most - least + 1));
    };
    const std::int64_t kv_heads = between(1, 5);
    Scenario task{{"odd", between(64, 6000), kv_heads * between(kv_heads == 1 ? 2 : 1, 4), kv_heads,
                   between(3, 160), between(64, 20000), rng.chance(0.5), rng.chance(0.5)},
                  100,
                  {}};
    for (std::int64_t left = between(1, 9); left > 0; --left)
        task.requests.push_back(
            {rng.chance(0.25) ? between(2, 3000) : 1, between(0, 20000), between(0, 900)});
    return task;
}

TEST_CASE("array: every layer starts and ends as in an operation-by-operation simulation") {
    Rng rng{1};
    for (int round = 0; round < 200; ++round) {
        CAPTURE(round);
        const bool real = round % 25 == 0;
        const Scenario task = real ? task_named(rng.pick(task_names)) : random_task(rng);
        Mends mends;
        for (const Mend& mend : all_mends)
            mends.*mend.on = round % 2 == 1 && mend.name != "contention" && rng.chance(0.6);
        const Machine machine{task, random_design(rng, real ? 16 : 256, 1, task.micro_batches().most), mends};
        Simulator fast{machine};
        PlainSimulator plain{machine};
        for (int trial = 0; trial < 4; ++trial) {
            const Mapping mapping = random_mapping(machine, rng);
            const Totals got = fast.run(mapping);
            const Totals expected = plain.run(mapping);
            REQUIRE(got.latency_cycles == expected.latency_cycles);
            REQUIRE(got.energy.total() == near(expected.energy.total(), 1e-11));
            for (std::size_t cell = 0; cell < machine.graph.cells(); ++cell) {
                REQUIRE(fast.timeline().cells[cell].start == plain.steps_of(cell).front().start);
                REQUIRE(fast.timeline().cells[cell].end == plain.steps_of(cell).back().end);
            }
        }
    }
}

TEST_CASE("array: after small changes the figures are those of a new simulator") {
    Rng rng{6};
    for (int round = 0; round < 40; ++round) {
        CAPTURE(round);
        const Scenario task = random_task(rng);
        Design design = random_design(rng, 8, 1, task.micro_batches().most);
        design.tp = std::min(design.tp, 8);
        const Machine machine{task, design, round % 2 == 0 ? Mends::physical() : Mends::published()};
        const std::vector donors{random_mapping(machine, rng)};
        chiplet_array::detail::MappingMoves moves{machine, donors, rng};
        Mapping mapping = random_mapping(machine, rng);
        Simulator used{machine};
        for (int step = 0; step < 60; ++step) {
            moves.apply(mapping);
            REQUIRE(std::ranges::max(mapping.chiplets) < machine.chiplets());
            REQUIRE(used.run(mapping).product() == Simulator{machine}.run(mapping).product());
        }
        const std::size_t worked_out = used.worked_out();
        used.run(mapping);
        CHECK(used.worked_out() == worked_out);
    }
}

/// The rate at which the cells that run at `time` use the DRAM and the busiest link, over their capacity.
/// `alone` is the same timeline without contention.
double demand_at(const Machine& machine, const Timeline& shared, const Timeline& alone, std::int64_t time) {
    double dram = 0;
    std::vector<double> links(4 * machine.chiplets());
    for (std::size_t i = 0; i < alone.cells.size(); ++i) {
        const Cell& cell = alone.cells[i];
        if (time < cell.start || time >= cell.end) continue;
        const auto rate = [&](std::int64_t bytes) {
            return static_cast<double>(bytes) / static_cast<double>(cell.end - cell.start);
        };
        const auto send = [&](std::size_t from, std::size_t to, double bytes) {
            machine.mesh.walk(from, to, [&](std::size_t link) { links[link] += bytes; });
        };
        dram += rate(cell.work.read + cell.work.written);
        for (const std::size_t port : machine.mesh.ports()) {
            send(port, cell.chiplet, rate(cell.work.read) / machine.mesh.ports_per_chip());
            send(cell.chiplet, port, rate(cell.work.written) / machine.mesh.ports_per_chip());
        }
        for (std::size_t h = shared.cells[i].first_handover; h < shared.cells[i].end_handover; ++h)
            send(shared.handovers[h].from, cell.chiplet, rate(shared.handovers[h].bytes));
    }
    return std::max(dram / machine.design.dram_gbps, std::ranges::max(links) / machine.design.nop_gbps);
}

void check_order(const Machine& machine, const Timeline& timeline) {
    const auto& layers = machine.graph.layers;
    std::vector<Cell> cells = timeline.cells;
    for (std::size_t i = 0; i < cells.size(); ++i) {
        const Layer& layer = layers[i % layers.size()];
        REQUIRE(cells[i].end - cells[i].start >= cells[i].work.cycles);
        for (const std::size_t producer : layer.producers) {
            const Cell& before = cells[i - i % layers.size() + producer];
            REQUIRE(before.end < cells[i].end);
        }
        // Attention starts with its first head, and any other layer with its first operation.
        if (is_attention(layer.group)) continue;
        const auto& operations = machine.graph.operations;
        for (const std::size_t input :
             operations[machine.graph.first_operation[i % layers.size()]].producers) {
            REQUIRE(cells[i - i % layers.size() + operations[input].layer].end <= cells[i].start);
        }
    }
    std::ranges::sort(cells, {}, [](const Cell& cell) { return std::pair{cell.chiplet, cell.start}; });
    for (std::size_t i = 1; i < cells.size(); ++i)
        REQUIRE((cells[i].chiplet != cells[i - 1].chiplet || cells[i].start >= cells[i - 1].end));
}

TEST_CASE("array: physical timelines keep dependencies, exclusive chiplets and every roofline") {
    Rng rng{2};
    for (int round = 0; round < 100; ++round) {
        CAPTURE(round);
        const Scenario task = round % 20 == 0 ? task_named(rng.pick(task_names)) : random_task(rng);
        const Design design = random_design(rng, 64, task.requests.size() > 100 ? 16 : 1);
        const Machine machine{task, design, Mends::physical()};
        Simulator simulator{machine};
        PlainSimulator plain{machine};
        const Mapping mapping = round % 4 == 0 ? refined_mapping(simulator) : random_mapping(machine, rng);
        const auto latency = static_cast<double>(simulator.run(mapping).latency_cycles);
        check_order(machine, simulator.timeline());
        CHECK(latency >= static_cast<double>(plain.run(mapping).latency_cycles));
        constexpr double rounding = 1.0001;  // of stripes to whole bytes
        CHECK(latency * rounding * design.dram_gbps >= static_cast<double>(plain.chip_bytes));
        CHECK(latency * rounding * design.nop_gbps >=
              static_cast<double>(std::ranges::max(plain.link_bytes)));
    }
}

TEST_CASE("array: contention stretches each moment by the overload of the most wanted resource") {
    Rng rng{3};
    int stretched = 0;
    for (int round = 0; round < 60; ++round) {
        const Scenario task = random_task(rng);
        Design design = random_design(rng, 32);
        if (round % 2 == 0) design.nop_gbps = ladders::nop_gbps.least;
        if (round % 3 == 0) design.dram_gbps = ladders::dram_gbps.least;
        Mends mends = Mends::physical();
        const Machine machine{task, design, mends};
        mends.contention = false;
        const Machine unshared{task, design, mends};
        const Mapping mapping = random_mapping(machine, rng);
        Simulator shared{machine};
        Simulator alone{unshared};
        const std::int64_t latency = shared.run(mapping).latency_cycles;
        stretched += latency > alone.run(mapping).latency_cycles * 11 / 10 ? 1 : 0;
        std::vector<std::int64_t> times;
        for (const Cell& cell : alone.timeline().cells) times.insert(times.end(), {cell.start, cell.end});
        std::ranges::sort(times);
        double expected = 0;
        for (std::size_t i = 1; i < times.size(); ++i) {
            expected += static_cast<double>(times[i] - times[i - 1]) *
                        std::max(1.0, demand_at(machine, shared.timeline(), alone.timeline(), times[i - 1]));
        }
        CHECK(static_cast<double>(latency) == near(expected, 1e-4));
    }
    CHECK(stretched >= 5);
}

TEST_CASE("array: physical tiles fit the buffer, and no chiplet beats its multipliers") {
    Rng rng{4};
    for (int round = 0; round < 3000; ++round) {
        const auto side = [&] { return std::llround(std::exp2(rng.uniform(0, 15))); };
        const Shape shape =
            round % 4 == 0 ? Shape::binary(side(), side() * 64) : Shape::gemm(side(), side(), side());
        Chiplet chiplet = random_design(rng, 1).chiplets.front();
        const OperationCost cost = operation_cost(shape, chiplet, Mends::physical());
        REQUIRE(cost.tiling.tile.bytes() <= chiplet.glb_bytes());
        REQUIRE(cost.cycles * chiplet.macs() >= shape.m * shape.k * shape.n);
        chiplet.glb_mib = ladders::glb_mib.most;
        const Tiling roomy = operation_cost(shape, chiplet, Mends::physical()).tiling;
        REQUIRE(roomy.input_fetches * shape.input() + roomy.weight_fetches * shape.weights() <=
                cost.tiling.input_fetches * shape.input() + cost.tiling.weight_fetches * shape.weights());
    }
}

TEST_CASE("array: more bandwidth never slows an operation, and resident weights are in the buffer") {
    Rng rng{5};
    int resident = 0;
    for (int round = 0; round < 100; ++round) {
        const Scenario task = random_task(rng);
        Design design = random_design(rng, 64, 1, 4);
        const Machine slow{task, design, Mends::physical()};
        (round % 2 == 0 ? design.dram_gbps : design.nop_gbps) *= 2;
        const Machine fast{task, design, Mends::physical()};
        const Mapping mapping = random_mapping(slow, rng);
        Simulator before{slow};
        Simulator after{fast};
        before.run(mapping);
        after.run(mapping);
        for (std::size_t i = 0; i < slow.graph.cells(); ++i) {
            const Cell& cell = before.timeline().cells[i];
            REQUIRE(after.timeline().cells[i].work.cycles <= cell.work.cycles);
            if (!cell.resident) continue;
            ++resident;
            const Operation& gemm = slow.graph.operations[slow.graph.first_operation[i % mapping.layers()]];
            REQUIRE(gemm.per_token.bytes() <= design.chiplets[cell.chiplet].glb_bytes());
        }
    }
    CHECK(resident > 100);
}

TEST_CASE("array: a result depends on the design alone, and the default mapper beats the genetic one") {
    const auto objective = [](Mapper mapper, std::optional<std::uint64_t> perturb = {}) {
        return ArrayEvaluator{task_named("512tops"), {Mends::published(), mapper, perturb}}
            .report(beacon_512())
            .objective();
    };
    const double refined = objective(Mapper::refined);
    CHECK(refined == objective(Mapper::refined));
    CHECK(refined < objective(Mapper::genetic));
    CHECK(objective(Mapper::pipeline, 1) == objective(Mapper::pipeline, 1));
    CHECK(objective(Mapper::pipeline, 1) != objective(Mapper::pipeline, 2));
}

}  // namespace array_model_test

#include <dsekit/domains/soc/guided.hpp>
#include <dsekit/domains/soc/hardware/deployment_plan.hpp>
#include <dsekit/search/search.hpp>

#include "fake_machine.hpp"
#include "helpers/errors.hpp"

#include <barrier>
#include <future>

namespace hardware_test {

using namespace fakes;

struct Bench {
    Hardware open(std::string_view units = "") const {
        const json::value parsed = units.empty() ? json::value{} : parse_json(units);
        return Hardware{
            laptop, units.empty() ? std::vector<DeviceUnit>{} : read_device_units(JsonView{parsed}), options};
    }

    helpers::Scratch scratch;
    std::shared_ptr<Laptop> laptop = std::make_shared<Laptop>();
    MeasuringOptions options{.runs = 3,
                             .warmups = 1,
                             .powercap = scratch / "none",
                             .energy_window_s = 0.02,
                             .lock = scratch / "lock"};
    Design spread{{0, 1, 2, 0}, {0, 0, 0}};
};

TEST_CASE_FIXTURE(Bench, "each device is a unit, and its knobs reach the runtime") {
    Hardware hardware = open();
    const Platform platform = hardware.setup().scenario()->platform;
    REQUIRE(listed(platform.units, &Unit::name) == "cpu, gpu, npu");
    CHECK(platform.units[0].label(0) == "cpu (cores=16 core_type=any hyperthreading=true)");
    CHECK(platform.units[0].settings.size() == 16 + 8 + 2);
    CHECK(platform.units[1].settings.size() == 1);
    CHECK(platform.units[2].label(0) == "npu (turbo=true tiles=2)");
    CHECK(laptop->inferences == 0);

    const auto position = [&](std::size_t unit, const Setting& setting) {
        const auto& settings = platform.units[unit].settings;
        return static_cast<std::size_t>(std::ranges::find(settings, setting) - settings.begin());
    };
    hardware.run({spread.units, {position(0, {6, "P", true}), 0, position(2, {false, 1})}});
    Properties cpu = laptop->loaded[0].properties;
    CHECK(cpu["INFERENCE_NUM_THREADS"] == "12");
    CHECK(cpu["SCHEDULING_CORE_TYPE"] == "PCORE_ONLY");
    CHECK(cpu["ENABLE_HYPER_THREADING"] == "YES");
    CHECK(laptop->loaded[1] == Target{"GPU", {{"PERFORMANCE_HINT", "LATENCY"}}});
    CHECK(laptop->loaded[2] ==
          Target{"NPU", {{"NPU_TILES", "1"}, {"NPU_TURBO", "NO"}, {"PERFORMANCE_HINT", "LATENCY"}}});
}

TEST_CASE_FIXTURE(Bench, "units that the machine cannot provide are refused") {
    CHECK_REFUSED(open(R"({"x": "TPU"})"), "unit 'x': this machine has no device 'TPU'");
    CHECK_REFUSED(
        open(R"({"x": {"device": "cpu", "settings": [{"cores": 9, "core_type": "E"}]}})"),
        "the setting 'cores=9 core_type=E': the runtime changed INFERENCE_NUM_THREADS from 9 to 8 on CPU");
    CHECK_REFUSED(open(R"({"x": {"device": "CPU", "settings": [{"core": 2}]}})"), "did you mean 'cores'");
    CHECK_REFUSED(open(R"({"x": {"device": "CPU", "settings": [{"cores": 0}]}})"), "above 0, not 0");
    CHECK_REFUSED(open(R"({"x": {"device": "NPU", "settings": [{"turbo": 1}]}})"), "true or false");
    CHECK_REFUSED(open(R"({"x": {"device": "NPU", "settings": [{"tiles": 1}, {"tiles": 1}]}})"),
                  "listed twice");
    CHECK_REFUSED(open(R"({"x": {"device": "NPU", "properties": {"NPU_TILES": 1}}})"),
                  "set by the unit itself");
    CHECK_REFUSED(open(R"({"x": {"device": "GPU", "settings": [{"tiles": 1}]}})"), "unknown knob 'tiles'");
    CHECK_REFUSED(open(R"({"x": {"device": "GPU", "core": 0}})"), "only a CPU unit");
    CHECK_REFUSED(open(R"({"x": {"device": "CPU", "core": 0}})"), "cannot be pinned");
    CHECK_REFUSED(open(R"({"x": "GPU", "X": "NPU"})"), "used twice");
}

TEST_CASE_FIXTURE(Bench, "by default a design runs 5 times and then 50, and profiling is done once") {
    options = {.powercap = options.powercap, .lock = options.lock};
    Hardware hardware = open();
    hardware.run(spread);
    CHECK(laptop->inferences == (3 + 1) * 55);
    hardware.run(spread);
    CHECK(laptop->inferences == (3 + 2) * 55);
}

TEST_CASE_FIXTURE(Bench, "blocks on different units run at once, each after its inputs") {
    Hardware hardware = open();
    const auto scenario = hardware.scenario();
    std::barrier both{2};  // neither branch can end before the other has begun
    laptop->on_run = [&](std::size_t block) {
        if (block == 1 || block == 2) both.arrive_and_wait();
    };
    const Trace trace = hardware.run(spread);
    CHECK(trace.runs[1].start_ms < trace.runs[2].end_ms);
    CHECK(trace.latency_ms == trace.runs[3].end_ms);
    for (std::size_t i = 0; const Edge& edge : scenario->workload.edges()) {
        CHECK(trace.transfer_ms[i] > 0);
        CHECK(trace.runs[edge.from].end_ms + trace.transfer_ms[i++] <= trace.runs[edge.to].start_ms + 1e-9);
    }
    CHECK(critical_path(*scenario, trace).size() == 3);
}

TEST_CASE_FIXTURE(Bench, "a trace is that of the median inference") {
    Measurement measurement;
    for (const double ms : {9, 1, 100, 3, 2})
        measurement.inferences.push_back({{0, ms}, {ms, ms}, {ms, ms}, {ms, 2 * ms}});
    const Trace trace =
        soc::detail::trace_of(laptop->diamond, {{0, 0, 0, 0}, {0}}, {}, {{0, 1, 2, 3}}, measurement);
    CHECK(trace.latency_ms == 6);
    CHECK(trace.runs[0].end_ms == 3);
    CHECK(trace.transfer_ms == std::vector<double>(4));
    CHECK_FALSE(trace.energy_j);
}

TEST_CASE_FIXTURE(Bench, "a block that fails ends its trial, and the next one runs") {
    Hardware hardware = open();
    hardware.check();
    laptop->on_run = [](std::size_t block) {
        if (block == 1) throw std::runtime_error{"device lost"};
    };
    CHECK(evaluate_safely(hardware, spread).reason == "device lost");
    laptop->on_run = [](std::size_t) {};
    CHECK(evaluate_safely(hardware, spread).status == Status::ok);
}

TEST_CASE_FIXTURE(Bench, "a block that a unit cannot run gets a prohibitive prior there") {
    laptop->unsupported = {{"NPU", 2}};
    Hardware hardware = open();
    const CostTable& priors = hardware.profile().priors.latency_ms;
    CHECK(priors(2, 2) > 50 * (priors(0, 2) + priors(1, 2) + priors(3, 2)));
    CHECK(evaluate_safely(hardware, spread).reason == "no such operator");
    CHECK_REFUSED(open(R"({"npu": "NPU"})").check(), "no unit can run the whole model: no such operator");
}

TEST_CASE_FIXTURE(Bench, "evaluators take turns, and one that waits can be cancelled") {
    std::atomic<int> running = 0;
    std::atomic<bool> overlapped = false;
    const auto measure = [&] {
        const auto own = std::make_shared<Laptop>();
        own->on_run = [&](std::size_t) {
            if (++running > 1) overlapped = true;
            std::this_thread::sleep_for(std::chrono::microseconds{200});
            --running;
        };
        Hardware hardware{own, {{"gpu", "GPU"}}, options};
        const std::jthread other{[&] { hardware.run({{0, 0, 0, 0}, {0}}); }};
        hardware.run({{0, 0, 0, 0}, {0}});
    };
    auto second = std::async(std::launch::async, measure);
    measure();
    second.get();
    CHECK_FALSE(overlapped);

    const MachineLock held{options.lock};
    const std::stop_source stop;
    stop.request_stop();
    CHECK_THROWS_AS(MachineLock(options.lock, stop.get_token()), Cancelled);
    CHECK_THROWS_AS(MachineLock{scratch / "no/such/folder"}, EvaluatorFault);
}

TEST_CASE("energy counts each package once, across a wrap, less idle power") {
    Powercap powercap;
    Rapl rapl{powercap.path()};
    rapl.restart();
    powercap.draw(1, "CPU");
    powercap.draw(4, "GPU");
    const Draw drawn = rapl.drawn();
    CHECK(drawn.in(Zone::package) == doctest::Approx(5).epsilon(0.01));
    CHECK(drawn.in(Zone::core) == 0.75);
    CHECK(drawn.in(Zone::uncore) == 3);
    CHECK(Draw{2, {50, 30, 0}}.above({0.5, {4, 1, 0}}, Zone::package) == 50 - 8 * 2);
}

TEST_CASE_FIXTURE(Bench, "energy is that of one inference, split where each unit has a zone") {
    Powercap powercap;
    options.powercap = powercap.path();
    laptop->on_run = [&](std::size_t block) { powercap.draw(1, laptop->loaded[block].device); };
    Hardware hardware = open();
    const CostTable& priors = hardware.profile().priors.energy_j;
    CHECK(priors(0, 1) + priors(1, 1) + priors(2, 1) + priors(3, 1) == doctest::Approx(4).epsilon(0.01));

    const Trace trace = hardware.run({{0, 1, 0, 0}, {0, 0, 0}});
    CHECK(trace.energy_j.value() == doctest::Approx(4).epsilon(0.01));
    CHECK(trace.unit_energy_j == std::vector{2.25, 0.75, 0.0});
    const Trace with_npu = hardware.run(spread);
    CHECK(with_npu.energy_j.value() == doctest::Approx(4).epsilon(0.01));
    CHECK(with_npu.unit_energy_j.empty());

    const Profile metered = hardware.profile();
    options.powercap = scratch / "none";
    CHECK_REFUSED(open().adopt(metered), "energy was measured before, but now there are no RAPL counters");
}

TEST_CASE_FIXTURE(Bench, "energy that cannot be read is absent, with the reason") {
    CHECK(open().setup().why_no_energy.starts_with("there are no RAPL counters in "));
    const Powercap stuck{false};
    options.powercap = stuck.path();
    CHECK(open().setup().why_no_energy.ends_with("do not advance"));
    std::filesystem::remove(stuck.path() + "/intel-rapl:0/energy_uj");
    Hardware hardware = open();
    CHECK(hardware.setup().why_no_energy.starts_with("cannot read "));

    const auto scenario = hardware.scenario();
    CHECK(scenario->priors.energy_j.empty());
    const auto result =
        search(MappingSpace{scenario}, hardware, guided(scenario, {.effort = 0.05}), {.budget = 8});
    REQUIRE(result.trials.size() == 8);
    for (const auto& trial : result.trials) {
        CHECK(trial.ok());
        CHECK_FALSE(trial.metrics.find(energy_metric));
    }
}

TEST_CASE_FIXTURE(Bench, "a kept profile gives the same priors, but only under the same conditions") {
    const auto file = scratch / "run/profile.json";
    open().keep_profile(file);
    laptop->inferences = 0;
    Hardware again = open();
    again.keep_profile(file);
    CHECK(to_text(to_json(again.profile())) == read_file(file));
    CHECK(laptop->inferences == 0);

    CHECK_REFUSED(open(R"({"cpu": "CPU", "gpu": "GPU"})").keep_profile(file), "units.npu was removed");
    laptop->diamond = {{{"whole", 4e6}}, {}};
    CHECK_REFUSED(open().keep_profile(file), "another model");
}

TEST_CASE_FIXTURE(Bench, "a plan holds the order that ran, and one that cannot run is refused") {
    Hardware hardware = open();
    const Trace trace = hardware.run({{0, 2, 2, 0}, {0, 0, 3}});
    const auto plan = read_plan(scratch.write("plan.json", plan_file(plan_of(hardware.profile(), trace))));
    REQUIRE(plan.units.size() == 2);
    CHECK(plan.units[1].target == laptop->loaded[1]);
    const std::size_t first = trace.runs[1].start_ms < trace.runs[2].start_ms ? 1 : 2;
    CHECK(plan.queues(laptop->diamond) == Queues{{0, 3}, {first, 3 - first}});

    const auto with_first_unit = [&](std::vector<std::string> blocks) {
        DeploymentPlan edited = plan;
        edited.units[0].blocks = std::move(blocks);
        return edited.queues(laptop->diamond);
    };
    CHECK_REFUSED(with_first_unit({"join", "fork"}), "would wait for each other");
    CHECK_REFUSED(with_first_unit({"fork"}), "'join' is on no unit");
    CHECK_REFUSED(with_first_unit({"fork", "left", "join"}), "'left' is listed twice");
}

}  // namespace hardware_test

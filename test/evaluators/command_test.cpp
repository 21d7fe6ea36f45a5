#include <dsekit/evaluators/command.hpp>
#include <dsekit/evaluators/launchers/prefix.hpp>
#include <dsekit/evaluators/suite.hpp>
#include <dsekit/io/durable.hpp>
#include <dsekit/optimizers/random.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"
#include "helpers/spaces.hpp"

#include <future>

namespace command_test {

using namespace dsekit;
using doctest::Contains;
using helpers::Cache;
using Evaluated = Evaluation<json::value>;
using CacheCommand = Command<Space<Cache>>;

constexpr Cache plain{4, 64};
constexpr Cache prefetching{2, 32, helpers::Prefetcher::stride, 3};

/// A base folder with a run inside it.
struct Bench : helpers::Scratch {
    CacheCommand command(CommandOptions options) const {
        options.base = path();
        options.retry_delay_s = 0;
        return {helpers::cache_space(), std::move(options)};
    }

    Job job(std::size_t trial = 0, std::stop_token stop = {}) const {
        return {trial, std::move(stop), path() / concat("trials/", trial)};
    }

    /// Evaluates a design as a new trial.
    Evaluated run(CommandOptions options, const Cache& design = plain) {
        return command(std::move(options))(design, job(trials++));
    }
    Evaluated shell(const std::string& script, CommandOptions options = {}) {
        options.command = {"sh", "-c", script};
        return run(std::move(options));
    }

    std::string text(std::string_view name) const { return read_file(path() / name); }

    void await(std::string_view name) const {
        while (detail::contents_or_nothing(path() / name).empty())
            std::this_thread::sleep_for(std::chrono::milliseconds{5});
    }

    /// How many of the processes listed in a file still exist.
    std::ptrdiff_t survivors(std::string_view name) const {
        const auto processes = detail::leading_integers(text(name));
        REQUIRE(!processes.empty());
        return std::ranges::count_if(processes, [](pid_t process) { return ::kill(process, 0) == 0; });
    }

    std::size_t trials = 0;
};

namespace {

std::string filled(std::string_view text, const Cache& design = plain) {
    const auto space = helpers::cache_space();
    const Placeholders others{{"note", "{ways}"}};
    return TextTemplate{text, space.schema(), others}
        .fill(space.schema(), space.encode(design), others)
        .value_or("dropped");
}

}  // namespace

TEST_CASE("placeholders are filled in, and other braces stay") {
    CHECK(filled("-w{ways}x{kib} {prefetcher}") == "-w4x64 none");
    CHECK(filled(R"({"l1": {"ways": {ways}}, "empty": {}})") == R"({"l1": {"ways": 4}, "empty": {}})");
    CHECK(filled("{size: {kib}} { ways } ${HOME} a{2,3}") == "{size: 64} { ways } ${HOME} a{2,3}");
    CHECK(filled("{{ways}} {{print}} ${{kib}} {note}") == "{ways} {print} ${kib} {ways}");
    CHECK(filled("d={degree|0}") == "d=0");
    CHECK(filled("d={degree?}") == "dropped");
    CHECK(filled("{degree|0} {degree?}", prefetching) == "3 3");
    CHECK_REFUSED(filled("{way}"), "unknown placeholder 'way'; did you mean 'ways'?");
    CHECK_REFUSED(filled("{degree}"), "{degree} has a value only when prefetcher is 'stride'");
    CHECK_REFUSED(filled("${ways}"), "${ways} is ambiguous");
}

TEST_CASE_FIXTURE(Bench, "a program gets the design by input, arguments, variables and templates") {
    write("cache.in", "ways={ways}\r\ndegree={degree?}\r\ntrial={trial}");
    const auto result =
        run({.command = {"sh", "-c", R"(cat >input; echo "$# $1 $KIB" >got; echo '{"ipc": 1.5}')", "sh",
                         "{ways}", "-d{degree?}"},
             .templates = {{"etc/cache.cfg", "cache.in"}},
             .environment = {{"KIB", "{kib}k"}}});
    CHECK(result.metrics == Metrics{{"ipc", 1.5}});
    CHECK(text("trials/0/input") == "{\"ways\":4,\"kib\":64,\"prefetcher\":\"none\"}\n");
    CHECK(text("trials/0/got") == "1 4 64k\n");
    CHECK(text("trials/0/etc/cache.cfg") == "ways=4\r\ntrial=0");
    CHECK(text("trials/0/stdout.log") == "{\"ipc\": 1.5}\n");
}

TEST_CASE_FIXTURE(Bench, "a value reaches the program as one plain argument") {
    const std::string value = R"(a b; $(x) `y` 'z' "*" \ {trial})"
                              "\nmore";
    const FlatSpace space{Schema{{Parameter::scalar("text", Range::choice({value, "other"}))}}};
    for (const Launcher& launcher : {local_launcher(), prefix_launcher({"env"})}) {
        const Job next = job(trials++);
        const Command command{space, {.command = {"printf", "[%s]", "{text}"}, .launcher = launcher}};
        command(Point{0.0}, next);
        CHECK(read_file(next.folder + "/stdout.log") == '[' + value + ']');
    }
}

TEST_CASE_FIXTURE(Bench, "arguments that name files of the base folder find them") {
    write("sim.sh", R"(echo "$@" >got; echo '{"ipc": 1}')");
    write("fast", "");
    write("in.txt", "");
    CHECK(run({{"sh", "sim.sh", "fast", "--in=in.txt", "out.txt"}}).status == Status::ok);
    CHECK(text("trials/0/got") == "fast --in=" + canonical(path() / "in.txt").string() + " out.txt\n");

    last_write_time(path() / "in.txt", std::filesystem::file_time_type::clock::now() - std::chrono::hours{1});
    CHECK_THROWS_WITH_AS(run({{"touch", "in.txt"}}), Contains("if it is an output, name it {folder}/in.txt"),
                         EvaluatorFault);
}

TEST_CASE_FIXTURE(Bench, "the last JSON line is the result") {
    const auto printing = [&](std::string_view output) {
        write("output.txt", output);
        return run({{"cat", "output.txt"}});
    };
    CHECK(printing("{\"ipc\": 1}\n50%\r {\"ipc\": 2}\r\nbye\n\n").metrics == Metrics{{"ipc", 2}});
    CHECK(printing("log\n{\n  \"all\": [\n    {\n    }\n  ],\n  \"ipc\": 3\n}\n").metrics ==
          Metrics{{"ipc", 3}});
    CHECK(printing(R"({"l2": {"hits": 7}, "met": true, "tool": "x", "area": "0.5"})").metrics ==
          Metrics{{"l2.hits", 7}, {"met", 1}, {"area", 0.5}});
    CHECK(printing(R"({"metrics": {"ipc": 4}, "report": {"hot": [1]}})").report ==
          parse_json(R"({"hot": [1]})"));

    const auto rejected = printing(R"({"status": "infeasible", "reason": "no route"})");
    CHECK(rejected.status == Status::infeasible);
    CHECK(rejected.reason == "no route");
    CHECK(printing("{\"ipc\": 1}\n{\"ipc\": Na")
              .reason.starts_with("its last JSON line, {\"ipc\": Na: column"));
    CHECK(printing("ipc = 1").reason ==
          "it printed no JSON object with its metrics; stdout.log ends: ipc = 1");
    CHECK(printing(R"({"status": "error", "ipc": 0})").reason.starts_with("unknown status 'error'"));
}

TEST_CASE_FIXTURE(Bench, "metrics come from patterns, columns and keys") {
    write("stats.in", "cpu.ipc  0.5 # warm-up\r\ncpu.ipc  1.25\r\ncycles 1,234,567\r\nodd 1,234\r\n");
    write("layers.in", "Layer, Total Cycles,\n0, 10,\n1, 32,\n");
    write("area.in", R"({"die": {"mm2": 6}})");
    const auto reading = [&](std::vector<MetricSource> metrics) {
        return shell(
            "echo took 3 s",
            {.templates = {{"stats.txt", "stats.in"}, {"layers.csv", "layers.in"}, {"area.json", "area.in"}},
             .metrics = std::move(metrics),
             .report = "area.json"});
    };
    const auto result =
        reading({{.name = "ipc", .file = "stats.txt", .pattern = R"(^cpu\.ipc +(\S+))"},
                 {.name = "warm", .file = "stats.txt", .pattern = R"(ipc +(\S+))", .combine = Combine::first},
                 {.name = "cycles", .file = "stats.txt", .pattern = "cycles (.*)"},
                 {.name = "total", .file = "layers.csv", .column = "total cycles", .combine = Combine::sum},
                 {.name = "area", .file = "area.json", .key = "die.mm2"},
                 {.name = "time", .pattern = R"(took (\d+))"}});
    CHECK(
        result.metrics ==
        Metrics{{"ipc", 1.25}, {"warm", 0.5}, {"cycles", 1234567}, {"total", 42}, {"area", 6}, {"time", 3}});
    CHECK(result.report == parse_json(text("area.in")));

    CHECK(reading({{"m", "none.txt", "(x)"}}).reason == "m: the program wrote no none.txt");
    CHECK(reading({{"m", "stats.txt", "power (.*)"}}).reason == "m: stats.txt: nothing matches 'power (.*)'");
    CHECK(reading({{"m", "stats.txt", "(warm-up)"}}).reason == "m: stats.txt: 'warm-up' is not a number");
    CHECK(reading({{"m", "stats.txt", "odd (.*)"}}).reason.find("may mark thousands or decimals") !=
          std::string::npos);
    CHECK(reading({{.name = "m", .file = "layers.csv", .column = "Layer"}})
              .reason.find("say how to 'combine' them") != std::string::npos);
}

TEST_CASE_FIXTURE(Bench, "a failure keeps its cause and the end of its stderr") {
    CHECK(shell(R"(echo '{"ipc": 1}'; printf 'no \377licence\n' >&2; exit 3)").reason ==
          "it exited with code 3; stderr.log ends: no licence");
    CHECK(shell("echo bad size; exit 1").reason == "it exited with code 1; stdout.log ends: bad size");
    CHECK(shell("kill -KILL $$").reason == "it was ended by signal 9 (Killed)");
    const std::string reason = shell("seq 100000 >&2; exit 1").reason;
    CHECK(reason.ends_with("99999\n100000"));
    CHECK(reason.size() < 1100);
}

TEST_CASE_FIXTURE(Bench, "a failure is retried in a clean folder, and a broken limit is not") {
    const std::string flaky =
        R"(echo >>{base}/runs; [ -e stale ] && exit 9; touch stale; [ $(wc -l <{base}/runs) = 3 ] && echo '{"ipc": 1}')";
    CHECK(shell(flaky, {.retries = 5}).status == Status::ok);
    CHECK(exists(path() / "trials/0.failed-2/stale"));
    CHECK(shell(flaky, {.retries = 1}).reason == "it exited with code 1");
    CHECK(text("runs").size() == 5);
    CHECK(shell("sleep 100", {.timeout_s = 0.05, .retries = 1}).reason ==
          "it reached the time limit of 0.05 s");
    CHECK(!exists(path() / "trials/2.failed-1"));
}

TEST_CASE_FIXTURE(Bench, "the time limit stops processes that ignore SIGTERM or leave the session") {
    const auto result =
        shell("trap '' TERM; (setsid env -i sleep 100 & echo $! >>ids); sleep 100 & echo $! $$ >>ids; wait",
              {.timeout_s = 1});
    CHECK(result.status == Status::timeout);
    CHECK(survivors("trials/0/ids") == 0);
}

TEST_CASE_FIXTURE(Bench, "what a program leaves running is stopped, and does not hold up its result") {
    CHECK(shell(R"(setsid sleep 1000 & echo $! >ids; echo '{"ipc": 1}')").status == Status::ok);
    CHECK(survivors("trials/0/ids") == 0);
}

TEST_CASE_FIXTURE(Bench, "the memory limit is on all the processes together") {
    const std::string hog = "dd if=/dev/zero bs=40M count=1 | sleep ";
    CHECK(shell(hog + "100 & " + hog + "100", {.memory_mib = 64})
              .reason.starts_with("it went over the memory limit of 64 MiB"));
    CHECK(shell(hog + R"(0.5; echo '{"ipc": 1}')", {.memory_mib = 64}).status == Status::ok);
}

TEST_CASE_FIXTURE(Bench, "a long log keeps its start and its end") {
    CHECK(shell(R"(echo first; yes | head -c 100000000; echo '{"ipc": 1}')").metrics == Metrics{{"ipc", 1}});
    CHECK(file_size(path() / "trials/0/stdout.log") <= detail::BoundedLog::most_bytes);
    CHECK(text("trials/0/stdout.log").starts_with("first\n"));
    const CommandOptions early{.metrics = {{.name = "ipc", .pattern = "ipc (.)"}}};
    CHECK(shell("echo ipc 1; yes | head -c 40000000", early).status ==
          Status::failed);  // a later value may have been dropped
}

TEST_CASE_FIXTURE(Bench, "a log that cannot be written ends the run, and the trial is tried again later") {
    const auto simulate = command({{"echo", R"({"ipc": 1})"}});
    create_directories(path() / "trials/0");
    write("trials/0/design.json", R"({"ways":4,"kib":64,"prefetcher":"none"})"
                                  "\n");
    create_symlink("/dev/full", path() / "trials/0/stdout.log");
    CHECK_THROWS_WITH_AS(simulate(plain, job()), Contains("No space left on device"), EvaluatorFault);
    CHECK(simulate(plain, job()).status == Status::ok);
}

TEST_CASE_FIXTURE(Bench, "a program inherits no open file and no blocked signal") {
    const std::ofstream journal{path() / "journal"};
    run({{"ls", "/proc/self/fd"}});
    CHECK(text("trials/0/stdout.log") == "0\n1\n2\n3\n");  // the last is the listing's own
    run({{"grep", "SigBlk", "/proc/self/status"}});
    CHECK(text("trials/1/stdout.log") == "SigBlk:\t0000000000000000\n");
}

TEST_CASE_FIXTURE(Bench, "an interrupted trial runs again, and a finished one is collected") {
    Launcher launcher = local_launcher();
    SUBCASE("locally") {}
    SUBCASE("through a prefix") { launcher = prefix_launcher({"env"}); }
    const auto simulate = command(
        {.command = {"sh", "-c",
                     R"(echo $$ >>{base}/ids; [ -e {base}/go ] || exec sleep 100; echo '{"ways": {ways}}')"},
         .launcher = launcher});
    std::stop_source interrupt;
    auto first =
        std::async(std::launch::async, [&] { return simulate(plain, job(0, interrupt.get_token())); });
    await("ids");
    interrupt.request_stop();
    CHECK_THROWS_AS(first.get(), Cancelled);
    CHECK(survivors("ids") == 0);

    write("go", "");
    CHECK(simulate(plain, job()).metrics["ways"] == 4);
    CHECK(simulate(plain, job()).metrics["ways"] == 4);
    CHECK(std::ranges::count(text("ids"), '\n') == 2);
    CHECK(simulate(prefetching, job()).metrics["ways"] == 2);  // another design's result is never taken
}

TEST_CASE_FIXTURE(Bench,
                  "a prefix's queue does not count against the limit, and its faults are not the design's") {
    const auto through = [&](const std::string& scheduler, const std::string& script) {
        return shell(script, {.timeout_s = 1, .launcher = prefix_launcher({"sh", "-c", scheduler})});
    };
    CHECK(
        through(R"(sleep 1.2; "$0" </dev/null >/dev/null)", R"(grep -q ways && echo '{"ipc": 1}')").status ==
        Status::ok);
    CHECK(through(R"("$0")", "sleep 100").status == Status::timeout);
    CHECK(through(R"("$0")", "echo broken >&2; exit 124").reason.find("stderr.log ends: broken") !=
          std::string::npos);
    CHECK_THROWS_WITH_AS(through("echo no such queue >&2; exit 255", "true"), Contains("no such queue"),
                         EvaluatorFault);
}

TEST_CASE_FIXTURE(Bench, "a bad command is refused before anything runs") {
    write("script", "");
    write("cache.in", "a\n{kb}\n");
    CHECK_REFUSED(command({{"./simulate"}}).check(), "/simulate' does not exist");
    CHECK_REFUSED(command({{"./script"}}).check(), "script is not executable");
    CHECK_REFUSED(command({{"sh -c true"}}).check(), "is not on the PATH; no shell reads the command");
    CHECK_REFUSED(command({.command = {"sh"}, .launcher = prefix_launcher({"./no-bsub"})}).check(),
                  "needs the program './no-bsub'");
    CHECK_REFUSED(search(helpers::cache_space(), command({{"./simulate"}}), Random{}), "does not exist");
    CHECK_REFUSED(command({}), "the command is empty");
    CHECK_REFUSED(command({.command = {"sh"}, .templates = {{"a", "cache.in"}}}),
                  "cache.in: line 2: unknown placeholder 'kb'");
    CHECK_REFUSED(command({.command = {"sh"}, .templates = {{"../a", "script"}}}),
                  "inside the trial's folder");
    CHECK_REFUSED(command({.command = {"sh"}, .metrics = {{"ipc", "f", "ipc"}}}), "needs a group");
    CHECK_REFUSED(command({.command = {"sh"}, .metrics = {{"ipc", "f", "(ipc"}}}),
                  "the metric ipc: bad pattern");
    CHECK_REFUSED(command({.command = {"sh"}, .timeout_s = 0}), "timeout_s must be from");
    CHECK_REFUSED(command({.command = {"sh"}, .memory_mib = 9, .launcher = prefix_launcher({"env"})}),
                  "give the limit to its scheduler");

    permissions(write("foreign", "#!/no/such/shell\n"), std::filesystem::perms::owner_all);
    CHECK_THROWS_WITH_AS(run({{"./foreign"}}), Contains("No such file"), EvaluatorFault);
}

TEST_CASE_FIXTURE(Bench, "a suite of commands is searched in parallel, with or without a run folder") {
    permissions(write("run.in", "#!/bin/sh\necho '{\"time\": {n}{kib}, \"report\": {n}}'\n"),
                std::filesystem::perms::owner_all);
    auto suite = suite_of(
        {"1", "2"},
        [&](const std::string& n) {
            return command(
                {.command = {"./run"}, .templates = {{"run", "run.in"}}, .placeholders = {{"n", n}}});
        },
        {Combine::sum});
    const SearchOptions options{.budget = 85, .jobs = 8};
    for (const auto& result : {search(helpers::cache_space(), suite, Random{}, options),
                               search(helpers::cache_space(), suite, Random{}, options, {path() / "run"})}) {
        CHECK(std::ranges::count_if(result.trials, &Trial::ok) == 85);
        CHECK(result.front.at(0).metrics == Metrics{{"time", 364}, {"time.1", 132}, {"time.2", 232}});
        CHECK(result.front.at(0).report.as<std::map<std::string, json::value>>()->at("2") == 2);
    }
    CHECK(exists(path() / "run/trials/84/2-2/stdout.log"));
}

}  // namespace command_test

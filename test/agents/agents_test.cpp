#include <dsekit/agents/beacon.hpp>
#include <dsekit/agents/chico.hpp>
#include <dsekit/agents/tracedse.hpp>
#include <dsekit/io/durable.hpp>
#include <dsekit/optimizers/nsga2.hpp>

#include "agents/scripted_model.hpp"
#include "helpers/errors.hpp"
#include "helpers/files.hpp"
#include "helpers/spaces.hpp"

namespace agents_test {

using namespace dsekit;
using namespace dsekit::agents;
using namespace helpers;

struct Misses {
    double conflict;
};

Evaluation<Misses> simulate(const Cache& cache) {
    return {{{"misses", 1.0 / (cache.kib + cache.ways + cache.degree)}, {"area", cache.kib}},
            Misses{1.0 / cache.ways}};
}

Briefing<Misses> cache_briefing() {
    Briefing<Misses> briefing;
    briefing.structure = "a loop nest";
    briefing.raw_report = [](const StoredReport&) { return json::value("a raw trace"); };
    briefing.add_tool("conflicts", Purpose::detail, "Conflict misses.", {},
                      [](const Misses& misses, const ToolUse&) { return misses.conflict; });
    return briefing;
}

auto player() { return scripted(Player{cache_space()}); }

auto count_from(const Result<Cache>& result, std::string_view origin) {
    return std::ranges::count(result.trials, origin, &Trial::origin);
}

/// Everything that the agent whose role starts with `role` was sent.
std::string heard_by(const ScriptedModel& model, std::string_view role) {
    std::string text;
    for (const llm::Request& request : model.requests) {
        if (request.system.starts_with(role)) text += to_text(llm::to_json(request));
    }
    return text;
}

Result<Cache> run(std::string_view name, const std::shared_ptr<ScriptedModel>& model,
                  const std::filesystem::path& folder, std::uint64_t max_tokens = 0) {
    const SearchOptions options{.budget = 12};
    const auto go = [&](auto policy) {
        return search(cache_space(), simulate, std::move(policy), options, {folder});
    };
    const AgentOptions capped{.max_tokens = max_tokens};
    if (name == "tracedse") return go(tracedse(cache_briefing(), {model}, {capped}));
    if (name == "chico") return go(chico(cache_briefing(), {model}, {capped}));
    return go(beacon(cache_briefing(), {model}, {capped}));
}

std::vector<Point> points_of(const Result<Cache>& result) {
    std::vector<Point> points(result.trials.size());
    std::ranges::transform(result.trials, points.begin(), &Trial::point);
    return points;
}

TEST_CASE("an agent run cut off after any line resumes exactly, and repeats no recorded call") {
    for (const std::string_view name : {"tracedse", "chico", "beacon"}) {
        CAPTURE(name);
        const Scratch scratch;
        const auto whole = player();
        const auto unbroken = run(name, whole, scratch / "whole");
        REQUIRE(unbroken.evaluations == 12);
        CHECK(count_from(unbroken, "stand-in") == 0);

        std::istringstream lines{read_file(journal_path(scratch / "whole"))};
        std::string kept;
        std::size_t recorded = 0;
        for (std::string line; std::getline(lines, line);) {
            kept += line + '\n';
            recorded += line.starts_with(R"({"event":"exchange")") ? 1 : 0;
            if (kept.size() % 3 != 0) continue;
            scratch.write("journal.jsonl", kept);
            const auto rest = player();
            REQUIRE(points_of(run(name, rest, scratch.path())) == points_of(unbroken));
            CHECK(recorded + rest->requests.size() <= whole->requests.size());
        }
    }
}

TEST_CASE("a cap on tokens, or a refused key, stops a run that then resumes") {
    const Scratch scratch;
    const auto unbroken = points_of(run("beacon", player(), scratch / "whole"));
    const auto model = player();
    const auto capped = run("beacon", model, scratch / "a", 1'000);
    CHECK(capped.stopped == StopReason::interrupted);
    CHECK(model->requests.size() == 10);
    CHECK(has(listed(capped.notes), "the cap of 1000 tokens was reached"));
    const auto refusing = scripted(
        [](const llm::Request&) { return llm::Failure{llm::Failure::Kind::denied, "the key was refused"}; });
    CHECK_THROWS_WITH_AS(run("beacon", refusing, scratch / "a"), "the key was refused", llm::ModelError);
    CHECK(points_of(run("beacon", player(), scratch / "a")) == unbroken);
}

TEST_CASE("a model that gives nothing usable is replaced by stand-ins, which are marked and counted") {
    for (const std::string_view name : {"tracedse", "chico", "beacon"}) {
        const Scratch scratch;
        const auto result =
            run(name, scripted([](const llm::Request&) { return say("Hmm."); }), scratch.path());
        CHECK(count_from(result, "stand-in") == 12);
        CHECK(has(listed(result.notes), "12 designs are random stand-ins"));
    }
}

TEST_CASE("each fault in a reply is fed back") {
    const auto design = [](std::string_view edits) {
        return concat(R"({"designs": [{"base": -1, "reason": "r", "edits": [)", edits, "]}]}");
    };
    const std::vector<std::pair<std::string, std::string>> cases{
        {" ", "the reply was blank"},
        {R"({"designs": [{"base")", "not valid JSON"},
        {R"({"design": []})", "did you mean 'designs'?"},
        {design(R"({"path": "way", "value": 2})"), "did you mean 'ways'?"},
        {design(R"({"path": "ways", "value": 3})"), "ways: 3 is not one of 1, 2, 4, 8, 16"},
        {design(R"({"path": "ways", "value": 16}, {"path": "kib", "value": 32})"),
         "breaks the rule: a way holds at least 8 KiB"},
        {R"({"tool": "shell", "arguments": {}})", "unknown tool 'shell'"}};
    for (const auto& [reply, fault] : cases) {
        const auto model = scripted([&, bad = reply](const llm::Request& request) {
            return say(request.messages.size() == 1
                           ? bad
                           : "Here:\n```json\n" +
                                 design(R"({"path": "ways", "value": "2"}, {"path": "k*", "value": 64})") +
                                 "\n```");
        });
        const auto result =
            search(cache_space(), simulate, tracedse(cache_briefing(), {model}), {.budget = 1});
        CHECK_MESSAGE(has(model->requests.at(1).messages.back().text, fault), fault);
        CHECK(result.front.at(0).design.kib == 64);
        CHECK(result.trials.at(0).origin == "proposer");
        CHECK(has(result.notes.at(0), "proposer: 2 calls, 1 unusable; 180 tokens in"));
    }
}

TEST_CASE("tool use ends at the step budget or at a repeated call, natively and in plain JSON") {
    for (const bool native : {true, false}) {
        for (const bool repeats : {true, false}) {
            const auto model = scripted([&, play = Player{cache_space()}](const llm::Request& request) {
                if (!request.system.starts_with("You are the critic") ||
                    has(request.messages.back().text, "No more tool calls")) {
                    return play({request.system, {}, request.messages});
                }
                const std::string arguments =
                    concat(R"({"trial": )", repeats ? 0 : request.messages.size() / 2, '}');
                return native ? call("conflicts", arguments)
                              : say(R"({"calls": [{"tool": "conflicts", "arguments": )" + arguments + "}]}");
            });
            TraceDseOptions options{{.native_tools = native, .steps = 2}};
            options.steps = repeats ? 15 : 2;
            search(cache_space(), simulate, tracedse(cache_briefing(), {model}, options), {.budget = 3});
            REQUIRE(model->requests.size() == 5);
            CHECK(model->requests[1].tools.empty() == !native);
            CHECK(has(model->requests[3].messages.back().text, "you made this call before") == repeats);
            CHECK(has(model->requests[4].messages[0].text, "a pattern"));
        }
    }
}

TEST_CASE("each ablation of TraceDSE hides its part") {
    const auto heard = [](auto change) {
        TraceDseOptions options;
        change(options);
        const auto model = player();
        search(cache_space(), simulate, tracedse(cache_briefing(), {model}, options), {.budget = 6});
        return std::pair{heard_by(*model, "You are the proposer"), heard_by(*model, "You are the critic")};
    };
    const auto [proposer, critic] = heard([](TraceDseOptions&) {});
    for (const char* part :
         {"a loop nest", "# Pareto front", "Values tried so far", "trial 0: slow", "advice"})
        CHECK(has(proposer, part));
    CHECK(has(critic, "conflicts"));
    CHECK(!has(heard([](auto& options) { options.graph = false; }).first, "a loop nest"));
    CHECK(!has(heard([](auto& options) { options.search_state = false; }).first, "# Pareto front"));
    CHECK(!has(heard([](auto& options) { options.traces = false; }).second, "conflicts"));
    const auto without_critic = heard([](auto& options) { options.critic = false; });
    CHECK(without_critic.second.empty());
    CHECK(has(without_critic.first, "a raw trace"));
}

TEST_CASE("TraceDSE stops when five rounds gain nothing") {
    const auto result =
        search(cache_space(), [](const Cache&) { return 1.0; }, tracedse(Briefing<>{}, {player()}));
    CHECK(result.stopped == StopReason::converged);
    CHECK(has(listed(result.notes), "five rounds in a row"));
    CHECK(result.evaluations < 20);
}

struct Widen {
    using Report = Misses;
    static Critique critique(Context&, std::span<const Reported<Misses>> trials) {
        return {{"too many conflicts"}, {{trials[0].trial.id, {{"ways", 4}}, "widen"}}};
    }
};

TEST_CASE("agents mix with model-free parts") {
    const auto advised =
        search(cache_space(), simulate, Loop{Nsga2{}, llm_critic(cache_briefing(), {player()})},
               {.budget = 30, .jobs = 3});
    CHECK(count_from(advised, "critic") >= 2);
    CHECK(count_from(advised, "nsga2") >= 15);

    const auto model = player();
    search(cache_space(), simulate, Loop{llm_proposer(cache_briefing(), {model}), Widen{}}, {.budget = 4});
    CHECK(has(heard_by(*model, "You are the proposer"), "set ways=4: widen"));
}

TEST_CASE("CHICO keeps its six files, takes the user's own, and enforces their blacklist") {
    const Scratch scratch;
    scratch.write("MODEL_INFO.md", "our own notes");
    scratch.write("BLACKLIST.json", R"({"combinations": [{"kib": 256}]})");
    ChicoOptions options;
    options.context = scratch.path();
    options.iterations = 3;
    const auto model = player();
    const auto result = search(cache_space(), simulate, chico(cache_briefing(), {model}, options),
                               {.jobs = 4}, {scratch / "run"});
    CHECK(result.stopped == StopReason::converged);
    for (const Trial& trial : result.trials)
        CHECK((trial.origin == "stand-in" || cache_space().decode(trial.point).kib != 256));
    CHECK(has(heard_by(*model, "You are a field"), "our own notes"));
    CHECK(has(heard_by(*model, "You are the admin"), "plan 1.2, b: a lesson"));
    CHECK(has(read_file(scratch / "run/KNOWHOW.md"), "## Iteration 3"));
    CHECK(has(read_file(scratch / "run/AGENTS.md"), "one of 32, 64, 128, 256"));
    CHECK(read_table(scratch / "run/RESULTS.csv").size() == result.evaluations);
    CHECK(read_table(scratch / "run/BEST.csv").size() == result.front.size());
}

TEST_CASE("any optimizer searches the admin's subspaces, and an empty one is reported") {
    const auto model = scripted([](const llm::Request&) {
        return say(R"({"insights": "", "plans": [
            {"title": "big", "brief": "",
             "restrict": [{"path": "kib", "values": [256]}, {"path": "ways", "values": [1, 2]}]},
            {"title": "none", "brief": "",
             "restrict": [{"path": "kib", "values": [32]}, {"path": "ways", "values": [16]}]}]})");
    });
    const auto result =
        search(cache_space(), simulate, Team{chico_admin(cache_briefing(), {model}), Nsga2{}}, {.jobs = 2});
    CHECK(count_from(result, "field/nsga2") == 10);
    CHECK(result.evaluations == 10);
    CHECK(has(model->requests.at(1).messages[0].text, "none: found no design"));
}

TEST_CASE("Beacon repairs a duplicate by one step, starting with the parameter in focus") {
    const auto model = scripted([play = Player{cache_space()}](const llm::Request& request) {
        llm::Reply reply = play({request.system, {}, request.messages});
        if (const auto actions = reply.message.text.find("\"actions\""); actions != std::string::npos)
            reply.message.text.replace(actions, SIZE_MAX, "\"actions\": []}");
        return reply;
    });
    auto space = cache_space();
    space.start_from({2, 64});
    const auto result = search(space, simulate, beacon(cache_briefing(), {model}), {.budget = 4});
    CHECK(count_from(result, "repair") == 3);
    CHECK(space.decode(result.trials[1].point) == Cache{2, 128});
    CHECK(space.decode(result.trials[2].point) == Cache{2, 32});
    CHECK(space.decode(result.trials[3].point) == Cache{4, 64});
}

TEST_CASE("Beacon recalls the five likest cases, also of earlier runs, and its ablations hide their parts") {
    const Scratch scratch;
    std::string cases;
    for (int i = 0; i < 7; ++i) {
        cases +=
            concat(R"({"version":1,"bottleneck":")", i < 5 ? "memory limits mixed. starved" : "idle links",
                   R"(","hardware":"","story":"story )", i, "\"}\n");
    }
    BeaconOptions options;
    options.memory_file = scratch.write("memory.jsonl", cases + R"({"version":1,"bottleneck":"cut at a })");
    const auto heard = [&](std::size_t budget) {
        const auto model = player();
        search(cache_space(), simulate, beacon(cache_briefing(), {model}, options), {.budget = budget});
        return heard_by(*model, "You");
    };
    const std::string first = heard(2);
    CHECK(has(first, "story 0"));
    CHECK(has(first, "story 4"));
    CHECK(!has(first, "story 5"));
    CHECK(has(heard(4), "Result: misses"));
    CHECK(read_cases(options.memory_file).size() > 7);

    options.memory = false;
    CHECK(!has(heard(3), "Like cases"));
    options.hierarchy = false;
    CHECK(!has(heard(3), "You diagnose"));
    options.react = false;
    CHECK(has(heard(3), "No more tool calls"));

    options.memory_file = scratch.write("damaged.jsonl", "{}\n");
    CHECK_REFUSED(heard(1), "damaged.jsonl, line 1");
    std::ranges::replace(cases, '\n',
                         '\r');  // a last line that is faulty was not cut short, and is not dropped
    CHECK_REFUSED(read_cases(scratch.write("joined.jsonl", cases)), "joined.jsonl, line 1");
}

TEST_CASE("prompts stay the same size however long the run") {
    const auto space = cube(40, Range::real(0, 1));
    const auto model = scripted(Player{space});
    search(space, [](const Point& x) { return Metrics{{"a", x[0]}, {"b", 1 - x[0]}}; },
           beacon(Briefing<>{}, {model}), {.budget = 120});
    const auto largest = [&](std::size_t from_tenth) {
        std::size_t most = 0;
        for (const auto& request : std::span{model->requests}.subspan(
                 model->requests.size() * from_tenth / 10, model->requests.size() / 10)) {
            most = std::max(most, to_text(llm::to_json(request)).size());
        }
        return most;
    };
    CHECK(largest(9) < largest(2) * 21 / 20);
}

}  // namespace agents_test

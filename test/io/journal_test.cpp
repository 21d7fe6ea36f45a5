#include <dsekit/dsekit.hpp>
#include <dsekit/io/durable.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"
#include "helpers/spaces.hpp"

#include <atomic>
#include <set>

namespace journal_test {

using namespace dsekit;
using namespace std::chrono_literals;
using helpers::Scratch;

FlatSpace space() { return helpers::cube(3, Range::real(0, 1)); }

Metrics two_costs(const Point& x) {
    if (x[2] > 0.8) throw std::runtime_error{"bad \xFF byte\n\"quoted\""};
    return {{"a", x[0] + x[2]}, {"b", x[1] > 0.9 ? HUGE_VAL : 1 - x[0] + x[1]}};
}

std::vector<Point> points_of(const Result<Point>& result) {
    std::vector<Point> points;
    for (const Trial& trial : result.trials) points.push_back(trial.point);
    return points;
}

/// Keeps state of its own, and proposes repeats and illegal designs too.
struct Wanderer {
    Point best{0.5, 0.5, 0.5};
    double least = HUGE_VAL;

    Batch ask(Context& context, std::size_t) const {
        Point next = best;
        next[context.rng().below(3)] += 0.3 * std::round(context.rng().normal()) * context.rng().uniform();
        return next;
    }
    void tell(Context&, std::span<const Trial> trials) {
        for (const Trial& trial : trials) {
            if (trial.ok() && trial.costs[0] < least)
                std::tie(best, least) = std::tie(trial.point, trial.costs[0]);
        }
    }
};

TEST_CASE_TEMPLATE("a run cut off at any byte resumes to the trials of an unbroken run", Policy, Nsga2,
                   Wanderer) {
    for (const std::size_t jobs : {1U, 3U}) {
        const Scratch scratch;
        const SearchOptions options{.budget = 30, .jobs = jobs, .seed = 7};
        const auto unbroken = search(space(), two_costs, Policy{}, options, {scratch / "whole"});
        CHECK(points_of(unbroken) == points_of(search(space(), two_costs, Policy{}, options)));

        const std::string journal = read_file(journal_path(scratch / "whole"));
        for (std::size_t cut = journal.find('\n'); cut < journal.size(); cut += 211) {
            const std::string kept = journal.substr(0, cut);
            scratch.write("journal.jsonl", kept);
            std::mutex mutex;
            std::vector<std::size_t> evaluated;
            const auto watched = [&](const Point& point, const Job& job) {
                const std::scoped_lock lock{mutex};
                evaluated.push_back(job.trial);
                return two_costs(point);
            };
            REQUIRE(points_of(search(space(), watched, Policy{}, options, {scratch.path()})) ==
                    points_of(unbroken));
            for (const std::size_t trial : evaluated) {
                CHECK(kept.find(concat(R"("trial":)", trial, R"(,"status")")) >= kept.rfind('\n') + 1);
            }
            CHECK(StoredRun{scratch.path()}.trials().size() == 30);
        }
    }
}

TEST_CASE("a finished run goes on when its budget is raised, and is not evaluated again") {
    const Scratch scratch;
    const auto policy = [] { return Nsga2{{.population = 6}}; };
    search(space(), two_costs, policy(), {.budget = 20}, {scratch.path()});
    const auto longer = search(space(), two_costs, policy(), {.budget = 50}, {scratch.path()});
    CHECK(points_of(longer) == points_of(search(space(), two_costs, policy(), {.budget = 50})));
    const auto never = [](const Point&) -> Metrics { throw EvaluatorFault{"evaluated again"}; };
    CHECK(search(space(), never, policy(), {.budget = 50}, {scratch.path()}).front.size() ==
          longer.front.size());
    CHECK_REFUSED(search(space(), never, policy(), {.budget = 10}, {scratch.path()}),
                  "less than the 50 evaluations");
}

struct Opaque {
    double slack;
};

template <std::copy_constructible R>
struct Halver {
    using Report = R;
    static Critique critique(Context&, std::span<const Reported<R>> trials) {
        const auto& [slack] = trials.back().report;
        return {{}, {{trials.back().trial.id, {{"x0", slack / 2}}, "halve"}}};
    }
};

TEST_CASE_TEMPLATE("a critic gets its reports back: stored if JSON can hold them, else recomputed", Report,
                   Opaque, std::array<double, 1>) {
    const Scratch scratch;
    int calls = 0;
    const auto evaluate = [&](const Point& point) {
        return ++calls, Evaluation<Report>{{{"a", point[0]}}, Report{point[1]}};
    };
    const Loop policy{Random{}, Halver<Report>{}};
    search(space(), evaluate, policy, {.budget = 10}, {scratch.path()});
    const auto resumed = search(space(), evaluate, policy, {.budget = 20}, {scratch.path()});
    CHECK(calls == (std::same_as<Report, Opaque> ? 30 : 20));
    CHECK(points_of(resumed) == points_of(search(space(), evaluate, policy, {.budget = 20})));
}

TEST_CASE("a policy that has changed is told every result, and the run goes on") {
    const Scratch scratch;
    const auto first = search(space(), two_costs, Nsga2{{.population = 4}}, {.budget = 20}, {scratch.path()});
    const Nsga2 changed{{.population = 9}};
    const auto second = search(space(), two_costs, changed, {.budget = 30}, {scratch.path()});
    CHECK(second.notes.at(0).starts_with("the policy now proposes another design than the recorded trial 4"));
    for (const Trial& trial : first.trials) CHECK(second.trials.at(trial.id).point == trial.point);
    CHECK(points_of(search(space(), two_costs, changed, {.budget = 30}, {scratch.path()})) ==
          points_of(second));
}

TEST_CASE("resuming another search names the change, and leaves the run as it was") {
    const Scratch scratch;
    search(space(), two_costs, Random{}, {.budget = 5}, {scratch.path()});
    const std::string before = read_file(journal_path(scratch.path()));
    const auto resume = [&](const FlatSpace& other, const SearchOptions& options,
                            const json::object& identity = {}) {
        search(other, two_costs, Random{}, options, {.path = scratch.path(), .identity = identity});
    };
    CHECK_REFUSED(resume(helpers::cube(3, Range::real(0, 2)), {}), "parameters.x0.max was 1 and is now 2");
    CHECK_REFUSED(resume(helpers::cube(2, Range::real(0, 1)), {}), "parameters.x2 was removed");
    CHECK_REFUSED(resume(space(), {.seed = 1}), "seed was 0 and is now 1");
    CHECK_REFUSED(resume(space(), {.limits = {at_most("a", 1)}}), R"(limits was [] and is now ["a <= 1"])");
    CHECK_REFUSED(resume(space(), {}, {{"simulator", "2.0"}}), "identity.simulator was added");
    CHECK(read_file(journal_path(scratch.path())) == before);
}

TEST_CASE("damage anywhere but in a torn last line is reported with its line") {
    const Scratch scratch;
    search(space(), two_costs, Random{}, {.budget = 5}, {scratch.path()});
    std::string journal = read_file(journal_path(scratch.path()));
    const std::size_t second = journal.find('\n') + 1;
    SUBCASE("one digit") { journal[journal.find("0.", second) + 3] ^= 1; }
    SUBCASE("a missing line") { journal.erase(second, journal.find('\n', second) + 1 - second); }
    scratch.write("journal.jsonl", journal);
    CHECK_REFUSED(search(space(), two_costs, Random{}, {.budget = 5}, {scratch.path()}),
                  "journal.jsonl, line 2 is damaged");
    CHECK(read_file(journal_path(scratch.path())) == journal);
}

TEST_CASE("a run has one writer at a time, and a host's own loop is durable too") {
    const Scratch scratch;
    {
        Study study{space(), Random{}};
        const Journal journal{scratch.path(), study};
        study.add({0.1, 0.1, 0.1}, 5);
        study.submit({0.2, 0.2, 0.2});
        study.tell(study.ask()->trial, 3);
        Study rival{space(), Random{}};
        CHECK_REFUSED(Journal(scratch.path(), rival), "is in use by another search");
    }
    Study study{space(), Random{}};
    const Journal journal{scratch.path(), study};
    CHECK(study.unfinished() == std::vector<std::size_t>{1});
    CHECK(study.trials().at(0).imported);
    CHECK(study.front().at(0).metrics["value"] == 3);
}

TEST_CASE("a slow result is on disk before the policy hears it, and cheap ones get there unprompted") {
    const Scratch scratch;
    Study study{space(), Random{}};
    const Journal journal{scratch.path(), study};
    const auto stored = [&](std::size_t trial) {
        const StoredRun run{scratch.path()};
        return trial < run.trials().size() && run.trials()[trial].outcome.status == Status::ok;
    };
    study.ask();
    std::this_thread::sleep_for(25ms);
    study.tell(0, 1);
    CHECK(stored(0));
    study.tell(study.ask()->trial, 1);
    for (int waits = 0; waits < 1000 && !stored(1); ++waits) std::this_thread::sleep_for(10ms);
    CHECK(stored(1));
}

TEST_CASE("a warm start is free, is not rerun, and follows a space and limits that have changed") {
    const Scratch scratch;
    const auto cost = [](const Point& x) { return Metrics{{"cost", x[0] + x[1]}}; };
    search(helpers::cube(2, Range::integer(0, 3)), cost, Random{}, {.limits = {at_most("cost", 1)}},
           {scratch / "old"});

    std::set<double> evaluated;
    const auto watched = [&](const Point& x) {
        return evaluated.insert(std::max(x[0], x[1])), Metrics{{"cost", 99}};
    };
    const auto result = search(helpers::cube(2, Range::integer(2, 4)), watched, Random{}, {},
                               {scratch / "new", {scratch / "old"}});
    CHECK(result.evaluations == 5);
    CHECK(evaluated == std::set<double>{2});  // the level of the value 4
    CHECK(result.front.at(0).metrics["cost"] == 4);
    CHECK(result.notes.at(0).find("4 results from") != std::string::npos);
    CHECK(result.notes.at(0).find("12 are outside this space") != std::string::npos);

    CHECK_REFUSED(search(helpers::cube(3, Range::integer(0, 3)), cost, Random{}, {},
                         {scratch / "more", {scratch / "old"}}),
                  "no value for the parameter 'x2'");
    CHECK_REFUSED(search(helpers::cube(1, Range::integer(0, 3)), cost, Random{}, {},
                         {scratch / "less", {scratch / "old"}}),
                  "that run varied 'x1'");
    CHECK(!exists(scratch / "more"));
}

TEST_CASE("a warm start reads a table as a person saves it") {
    const Scratch scratch;
    const auto table =
        scratch.write("old.csv",
                      "Cache sweep\r\n\r\nWays;KiB;Prefetcher;Degree;Misses;Status;Comment\r\n"
                      "2;64;NONE;;0,25;;fine\r\n4;64;stride;2;;crashed;\r\n16;32;none;;0,1;;too narrow\r\n");
    Study study{helpers::cache_space(), Random{}, {.objectives = {minimize("misses")}}};
    EarlierResults{table, study.space(), study.context().objectives()}.add_to(study);
    REQUIRE(study.trials().size() == 2);
    CHECK(study.front().at(0).design == helpers::Cache{2, 64});
    CHECK(study.front().at(0).metrics == Metrics{{"misses", 0.25}});
    CHECK(study.trials()[1].status == Status::failed);
    CHECK(study.trials()[1].reason == "crashed");
    CHECK(study.context().notes().at(0).find("the rule a way holds at least 8 KiB") != std::string::npos);
}

}  // namespace journal_test

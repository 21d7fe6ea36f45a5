#include <dsekit/analysis/report/data.hpp>
#include <dsekit/analysis/text_plot.hpp>
#include <dsekit/catalog/report.hpp>
#include <dsekit/io/durable.hpp>
#include <dsekit/optimizers/random.hpp>

#include "helpers/files.hpp"
#include "helpers/spaces.hpp"

namespace report_test {
namespace {

using namespace dsekit;

Metrics trade_off(const Point& x) { return {{"a", x[0]}, {"b", 1 - x[0]}}; }

TEST_CASE("a front too large for its designs is still shown whole") {
    const helpers::Scratch folder;
    const auto result = search(helpers::cube(1, Range::real(0, 1)), trade_off, Random{}, {.budget = 10'500},
                               RunFolder{folder.path()});
    const json::value data = detail::report_data(folder.path(), {});
    const JsonView view{data};
    CHECK(view["counts"]["front"].integer<std::size_t>() == result.front.size());
    CHECK(view["trials"].items().size() == 10'000);
    CHECK(view["restOfFront"].items().size() == result.front.size() - 10'000);
    // Under the line from (0, 1) to (1, 0) lies 0.5 of a box whose sides are 1.1.
    CHECK(view["volume"]["curve"].items().back().items()[1].number() ==
          doctest::Approx(1 - 0.5 / 1.21).epsilon(1e-3));
}

TEST_CASE("the estimated hypervolume of many objectives is near the exact one") {
    const CostMatrix history{{1, 1, 1, 1, 1}, {0, 0.2, 0.5, 0, 0.3}, {0.4, 0, 0, 0.6, 0}};
    detail::VolumeGauge gauge{history};
    for (std::size_t row = 0; row < history.size(); ++row) gauge.add(history[row]);
    CHECK(gauge.share() ==
          doctest::Approx(hypervolume(history, gauge.reference()) / std::pow(1.1, 5)).epsilon(0.01));
}

TEST_CASE("failures that differ only in many numbers are one cause") {
    detail::FailureCauses failures;
    for (std::size_t trial = 0; trial < 20; ++trial) {
        failures.add(trial, Status::failed, concat("signal 11 at 0x7f", trial, "a\nline ", trial));
        failures.add(trial, Status::failed, concat("exit code ", trial % 2));
    }
    CHECK(listed(failures.causes(), [](const auto& cause) { return concat(cause.count, ' ', cause.text); }) ==
          "10 exit code 0, 10 exit code 1, 20 signal 11 at #");
}

TEST_CASE("a long transcript keeps its first and last calls, and counts them all") {
    const json::value answer =
        parse_json(concat(R"({"agent": "critic", "model": "m", "sent": {}, "reply": {"usage": {"input": 7},
        "message": {"text": ")",
                          std::string(5000, '<'), "\"}}}"));
    detail::Transcript transcript;
    for (int call = 0; call < 100; ++call) transcript.add(JsonView{answer});
    const json::value kept = transcript.to_json();
    CHECK(embeddable(kept).size() < detail::ReportRoom::transcript + 1000);
    CHECK(JsonView{kept}["calls"].items().front()["index"].integer() == 0);
    CHECK(JsonView{kept}["calls"].items().back()["index"].integer() == 99);
    CHECK(JsonView{kept}["accounts"].items()[0]["input"].number() == 700);
}

TEST_CASE("only a model in this process is evaluated again for a picture") {
    int evaluations = 0;
    Problem problem{helpers::cube(1, Range::real(0, 1)), [&](const Point& x, const Job&) {
                        return Outcome{trade_off(x), {std::in_place, ++evaluations}};
                    }};
    problem.picture = [](const StoredReport& report) { return json::object{{"of", *report.as<int>()}}; };
    const auto drawn = [&](const Metrics& recorded, const json::value& stored) {
        return to_text(report_options(problem).draw(json::object{{"x0", 0.25}}, recorded, stored));
    };
    const Metrics metrics{{"a", 0.25}, {"b", 0.75}};
    CHECK(drawn(metrics, nullptr) == R"({"of":1})");
    CHECK(drawn({{"a", 0.25}, {"b", 0.5}}, nullptr) == "{}");
    problem.runs_processes = true;
    CHECK(drawn(metrics, nullptr) == "{}");
    problem.runs_processes = false;
    problem.reports = ReportCodec::of<int>();
    CHECK(drawn(metrics, 9) == R"({"of":9})");
    CHECK(drawn(metrics, nullptr) == "{}");
    CHECK(evaluations == 2);
}

TEST_CASE("the plot in text runs from corner to corner, within its width") {
    const auto result = search(helpers::cube(1, Range::integer(0, 1)), trade_off, Random{}, {.budget = 2});
    const auto lines = plot_in_text(result, 30);
    REQUIRE(lines.size() == 15);
    CHECK(lines[1] == "1 ┤●");
    CHECK(lines[12] == "0 ┤" + std::string(25, ' ') + "●");
    CHECK(lines[14] == "   0           a            1");
    CHECK(plot_in_text(result, 20).empty());
}

}  // namespace
}  // namespace report_test

#include <dsekit/evaluators/table.hpp>
#include <dsekit/optimizers/random.hpp>
#include <dsekit/search/search.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"

namespace table_evaluator_test {
namespace {

using namespace dsekit;

TableEvaluator evaluator_of(std::string text, const TableOptions& options = {{"a", "b"}, {"time"}}) {
    return {Table{std::move(text), "t.csv"}, options};
}

std::string designs_of(const TableEvaluator& table) {
    return listed(*table.space().listing(),
                  [&](const Point& point) { return '(' + table.space().schema().text(point) + ')'; });
}

TEST_CASE("a table's space is exactly its rows") {
    const auto table = evaluator_of(
        "A,B,Time,area,note\n16,lru,3.5,1,\n2,fifo,4,,ok\n4.0,lru,,7,crashed\n2,fifo,4,,again\n");
    const Schema& schema = table.space().schema();
    CHECK(schema[0].description() == "one of 2, 4, 16");
    CHECK(schema[0].ordered());
    CHECK_FALSE(schema[1].ordered());
    CHECK(designs_of(table) == "(a=16, b=lru), (a=2, b=fifo), (a=4, b=lru)");
    CHECK(table.metrics() == std::vector<std::string>{"time", "area"});

    CHECK(table({2, 1}).metrics == Metrics{{"time", 3.5}, {"area", 1}});
    CHECK(table({0, 0}).metrics == Metrics{{"time", 4}});
    CHECK(table({1, 1}).status == Status::failed);
    CHECK(table({1, 1}).reason == "line 4 of the table has no time; note: crashed");
    CHECK(table.space().broken_rule({0, 1}) != nullptr);
    CHECK(table({0, 1}).status == Status::failed);
}

TEST_CASE("a parameter that is empty under some values of another is conditional") {
    const auto table = evaluator_of("a,b,time\nnone,,1\nstride,1,2\nstride,2,3\n");
    CHECK(table.space().schema()[1].condition_text == "a is 'stride'");
    CHECK(designs_of(table) == "(a=none), (a=stride, b=1), (a=stride, b=2)");
    CHECK(designs_of(evaluator_of("a,b,time\nTRUE,auto,1\nfalse,1,2\ntrue,2,3\n")) ==
          "(a=true, b=auto), (a=false, b=1), (a=true, b=2)");
}

TEST_CASE("a table that does not describe designs is refused with the cause") {
    CHECK_REFUSED(evaluator_of("a,b,tim\n1,2,3\n"), "t.csv: unknown column 'time'; did you mean 'tim'?");
    CHECK_REFUSED(evaluator_of("a,b,time\n"), "no rows below the header");
    CHECK_REFUSED(evaluator_of("a,b,time\n1,2,\n2,2,\n"), "the column 'time' has no values");
    CHECK_REFUSED(evaluator_of("a,b,time\n1,2,3\n2,2,3 ms\n"),
                  "line 3: expected a number in column 'time', found '3 ms'");
    CHECK_REFUSED(evaluator_of("a,b,time\n1,2,3\n2,2,3\n~3,2,3\n"),
                  "line 4: expected a number in column 'a'");
    CHECK_REFUSED(evaluator_of("a,b,time\n1,2,3\n1,,3\n"),
                  "line 3: expected a parameter's value in column 'b'");
    CHECK_REFUSED(evaluator_of("a,b,time\n1,2,3\n1,2,4\n"), "line 3: the same design as on line 2");
    const std::array tables{Table{"a,b\n1,2\n", "x.csv"}, Table{"time\n1\n2\n", "y.csv"}};
    CHECK_REFUSED(TableEvaluator(tables, {{"a", "b"}}), "y.csv: 2 rows, but x.csv has 1");
}

TEST_CASE("a search of a measured table visits every row once") {
    const auto folder = helpers::shared_file("samples/tables");
    if (!folder) return;
    const TableEvaluator kernel{read_table(*folder / "gpu_convolution_a100.csv"),
                                {{"block_size_x", "block_size_y", "tile_size_x", "tile_size_y", "read_only",
                                  "use_padding", "use_shmem"},
                                 {"time"}}};
    const auto fails = [&](const Point& point) { return kernel(point).status == Status::failed; };
    CHECK(kernel.space().listing()->size() == 4362);
    CHECK(std::ranges::count_if(*kernel.space().listing(), fails) == 161);

    const std::array tables{read_table(*folder / "astrasim_actions_feasible.csv"),
                            read_table(*folder / "astrasim_observations_feasible.csv")};
    const TableEvaluator network{tables, {tables[0].columns(), {"observation-1"}}};
    const auto result = search(network.space(), network, Random{},
                               {.budget = 5000, .objectives = {minimize("observation-1")}});
    CHECK(result.evaluations == 1792);
    CHECK(result.front.at(0).metrics["observation-1"] == 3064383.235);
}

}  // namespace
}  // namespace table_evaluator_test

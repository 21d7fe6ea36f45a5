#include <dsekit/io/csv_writer.hpp>
#include <dsekit/io/table.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"
#include "helpers/files.hpp"

namespace table_test {
namespace {

using namespace dsekit;

Table table_of(std::string text) { return {std::move(text), "t.csv"}; }

std::string summary(const Table& table) {
    std::string text;
    for (const Table::Row row : table.rows()) {
        text += concat(row.text(table.column("name")), " ", row.integer(table.column("cache_kib")), " ",
                       row.number(table.column("énergie")), "|");
    }
    return text;
}

TEST_CASE("a table reads the same however it was saved") {
    for (const char* text : {
             "name,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             "\xEF\xBB\xBFname,cache_kib,énergie\r\na,1024,1.5\r\nb,2,-0.25",
             "name,cache_kib,énergie\ra,1024,1.5\rb,2,-0.25\r",
             "name;cache_kib;énergie\na;1.024;1,5\nb;2;-0,25\n",
             "name;cache_kib;énergie\na;1\u00A0024;1,5\nb;2;\u22120,25\n",
             "name;cache_kib;énergie\na;1024;1.5\nb;2;-.25\n",
             "name\t cache_kib\t énergie\t\na\t1024\t1,5\t\nb\t2\t-2,5E-1\t\n",
             "name,\tcache_kib,\ténergie\n\ta,\t1024,\t1.5\nb,\t2,\t-0.25\n",
             "\"name\", \"cache_kib\" ,\"énergie\"\n\"a\",\"1,024\",\"1.5\"\n\"b\",\"2\",\"-0.25\"\n",
             "name,cache_kib,énergie\na,1024,\"1,5\"\nb,2,\"-0,25\"\n",
             " NAME ,\u00A0Cache KiB,ÉNERGIE,\n\n a , 1024.0, +1.5,\n,,,\n  \nb,2e0,-0.25,\n,,,\n",
             "e\u0301nergie,remark,cache-kib,name\n1.5,x;y,1024,a\n-0.25,,2,b\n",
             "Sweep of May,,\n,,\nname,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             "Sweep, May, final\n\nname,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             "Sweep, May\nname;cache_kib;énergie\na;1024;1,5\nb;2;-0,25\n",
             "tool,sim\nseed,42\nname,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             "Design,,Results\nname,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             "# seeds 1, 2, 3, 4\nname,cache_kib,énergie\na,1024,1.5\n# c,4,1\nb,2,-0.25\n",
             "# name,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n",
             ",name,cache_kib,énergie\n0,a,1024,1.5\n1,b,2,-0.25\n",
             "\"name\",\" cache_kib\",\" énergie\"\na,\" 1,024\",\" 1.5 \"\nb,\" 2\",\" -0.25\"\n",
             "sep=|\nname|cache_kib|énergie\na|1024|1.5\nb|2|-0.25\n",
             "```csv\nname,cache_kib,énergie\na,1024,1.5\nb,2,-0.25\n```\n",
         }) {
        CAPTURE(std::string{text});
        CHECK(summary(table_of(text)) == "a 1024 1.5|b 2 -0.25|");
    }
}

TEST_CASE("rows keep their line numbers") {
    const Table table = table_of("Title\r\n\r\na,b\r\n\"two\r\nlines\",1\r\n\r\nx,oops\r\n");
    REQUIRE(table.size() == 2);
    CHECK(table[0].line() == 4);
    CHECK_REFUSED(table[1].number(1), "t.csv: line 7: expected a number in column 'b', found 'oops'");
}

TEST_CASE("a missing value is told from a mistyped one") {
    const Table table = table_of("id,x\n1,\n2\n3,NaN\n4,n/a\n5,#N/A\n6,inf\n7,about 3\n8,2.5\n");
    for (std::size_t row = 0; row < 5; ++row) CHECK_FALSE(table[row].optional_number(1));
    CHECK(std::isinf(*table[5].optional_number(1)));
    CHECK_REFUSED(table[0].number(1), "found an empty cell");
    CHECK_REFUSED(table[5].number(1), "found 'inf'");
    CHECK_REFUSED(table[6].optional_number(1), "line 8: expected a number in column 'x', found 'about 3'");
    CHECK_REFUSED(table[7].integer(1), "expected a whole number");
}

TEST_CASE("a number that reads two ways is settled by the rest of the file, or refused") {
    CHECK(table_of("a,b\n1.234,2\n")[0].number(0) == 1.234);
    CHECK(table_of("a,b\n1.234,\"x, y\"\n")[0].number(0) == 1.234);
    CHECK(table_of("a\tb\n1.234\t2\n")[0].number(0) == 1.234);
    CHECK(table_of("a;b\n1.234;0.051\n")[0].number(0) == 1.234);
    CHECK(table_of("a;b\n1,234;0,5\n")[0].number(0) == 1.234);
    CHECK(table_of("a;b\n1,234;1.234.567\n")[0].number(1) == 1234567);
    CHECK_REFUSED(table_of("a;b\n1,234;2\n")[0].number(0), "t.csv: line 2: '1,234' may be 1234 or 1.234");
    CHECK_REFUSED(table_of("a;b\n1.234;2\n")[0].number(0), "may be 1.234 or 1234");
    CHECK_REFUSED(table_of("a,b\n\"1,234\",2\n")[0].number(0), "may be 1234 or 1.234");
    CHECK_REFUSED(table_of("a,b\n1.234,\"1,2\"\n")[0].number(0), "may be 1.234 or 1234");
}

TEST_CASE("a table that cannot be read one way is refused with the cause") {
    CHECK_REFUSED(table_of("\n,,\n"), "t.csv: the file is empty");
    CHECK_REFUSED(table_of("1,2\n3,4\n"), "line 1: expected the names of the columns");
    CHECK_REFUSED(table_of("a,1\nb,2\n"), "line 1: expected the names of the columns");
    CHECK_REFUSED(table_of("a,b\n1,2\n1,5,2\n3,4\n"), "line 3: 3 cells, but the header on line 1 has 2");
    CHECK_REFUSED(table_of("a,b\n1,\"x\n2,y\n"), "t.csv: line 2: a quote is never closed");
    CHECK_REFUSED(table_of("a,b\n1,\"x\"y\n"), "line 2: text follows a closing quote");
    CHECK_REFUSED(table_of("a,b\ncaf\xE9,1\n"), "line 2: the text is not UTF-8");
    CHECK_REFUSED(table_of({"PK\3\4\0", 5}), "not a text file");
    CHECK_REFUSED(table_of("a,b\nms,J\n1,2\n")[0].number(0), "if this line holds units");
    CHECK_REFUSED(table_of("latency,b\n").column("latancy"),
                  "t.csv: unknown column 'latancy'; did you mean 'latency'?");
    CHECK_REFUSED(table_of("Time,TIME\n").column("time"), "columns 1 and 2 are both named 'time'");
    CHECK(table_of("Time,TIME\n").column("TIME") == 1);
}

TEST_CASE("records may have any shape") {
    const Records records{"Layer, M,\n\nblock one,\nconv, 3, , 5,#dw\n", "t.csv"};
    std::string shapes;
    for (const auto record : records.all()) shapes += concat(record.line(), ":", record.size(), " ");
    CHECK(shapes == "1:2 3:1 4:5 ");
    CHECK(records[2].to_number(3) == 5);
    CHECK_FALSE(records[2].to_number(2));
    CHECK(records[2][9].empty());
}

TEST_CASE("the writer keeps formulas as text and numbers as numbers") {
    CsvWriter writer;
    writer.row("=1+1", "@x", "-y", -2.5, "-3", 64, std::nan(""), "a \"b\", c");
    CHECK(writer.take() == "'=1+1,'@x,'-y,-2.5,-3,64,,\"a \"\"b\"\", c\"\n");
}

TEST_CASE("the reader reads back what the writer wrote") {
    const std::array pieces{"=",  "-", "'",   "\"", ",",      ";", "\t", " ", "\n",
                            "\r", "#", "```", "é",  "\u00A0", "x", "1",  "."};
    Rng rng{1};
    std::vector<std::pair<std::string, double>> rows(3000);
    CsvWriter writer;
    writer.row("text", "number");
    for (auto& [text, number] : rows) {
        for (std::size_t left = rng.below(5); left > 0; --left) text += rng.pick(pieces);
        number = rng.chance(0.5) ? rng.normal() : std::round(rng.uniform(-9000, 9000)) / 1000;
        writer.row(text, number);
    }
    const Table table = table_of(writer.take());
    REQUIRE(table.size() == rows.size());
    int changed = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) {
        if (table[row].text(0) != rows[row].first || table[row].number(1) != rows[row].second) ++changed;
    }
    CHECK(changed == 0);
}

TEST_CASE("tables from other projects are read") {
    const auto samples = helpers::shared_file("samples");
    if (!samples) return;
    CHECK(read_table(*samples / "tables/gpu_convolution_a100.csv").size() == 4362);
    CHECK(read_table(*samples / "tables/astrasim_actions_feasible.csv").columns().size() == 34);
    CHECK(read_table(*samples / "scalesim/conv_nets-UNet_maestro.csv").column("strides") == 7);
    CHECK(read_table(*samples / "scalesim/translation-gpt2.csv").columns()[1] == "IFMAP Height");
    const Table counters = read_table(*samples / "soc/forkjoin-openvino-counters.csv");
    CHECK(counters[2].number(counters.column("realTime (ms)")) == 0.301);
}

}  // namespace
}  // namespace table_test

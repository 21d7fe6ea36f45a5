#include <dsekit/io/json_view.hpp>
#include <dsekit/support/rng.hpp>

#include "helpers/errors.hpp"

#include <bit>

using namespace dsekit;

TEST_CASE("every double survives a write and a read") {
    Rng rng{1};
    int changed = 0;
    for (int i = 0; i < 20'000; ++i) {
        const double number = i % 2 == 0 ? rng.uniform() : std::bit_cast<double>(rng());
        if (std::isfinite(number) && parse_json(to_text(number)).to_number<double>() != number) ++changed;
    }
    CHECK(changed == 0);
}

TEST_CASE("JSON is written as people write it") {
    const std::string text = R"({"a":[64,0.1,-3,true,null],"b\"":"line\nbreak é"})";
    CHECK(to_text(parse_json(text)) == text);
    CHECK(to_text(64.0) == "64");
    CHECK(to_text(std::nan("")) == "null");
}

TEST_CASE("a byte-order mark, comments, trailing commas and CRLF change nothing") {
    CHECK(to_text(parse_json("\xEF\xBB\xBF{\r\n// note\r\n\"a\": [1,], /* more */}\r\n// end")) ==
          R"({"a":[1]})");
}

TEST_CASE("faulty JSON is refused with its place") {
    CHECK_REFUSED(parse_json("{\n\"a\": 1,\n\"b\" 2}"), "line 3, column 5: not valid JSON");
    CHECK_REFUSED(parse_json(R"({"a": 1, "a": 2})"), "the key 'a' is given twice");
    CHECK_REFUSED(parse_json("[1e999]"), "1e999 is beyond the range");
    CHECK_REFUSED(parse_json("{} {}"), "column 4: text follows");
    CHECK_REFUSED(parse_json("{"), "incomplete");
    CHECK_REFUSED(parse_json(std::string(1000, '[')), "nested more than 64 deep");
}

TEST_CASE("a view names the place, what it expected and what it found") {
    const auto document = parse_json(R"({"nodes": [{"macs": -1, "count": 64.0, "nmae": "x"}]})");
    const JsonView node = JsonView{document}["nodes"].items().front();
    CHECK(node["count"].integer() == 64);
    CHECK_REFUSED(node["macs"].non_negative(), "nodes[0].macs: expected a number, 0 or more, found -1");
    CHECK_REFUSED(node["name"], "nodes[0]: 'name' is missing");
    CHECK_REFUSED(node.only({"macs", "count", "name"}), "unknown key 'nmae'; did you mean 'name'?");
}

TEST_CASE("the usual slips in JSON are named") {
    CHECK_REFUSED(parse_json(" \n"), "expected JSON, found nothing");
    CHECK_REFUSED(parse_json("// only"), "column 8: not valid JSON");
    CHECK_REFUSED(parse_json(R"({"a": NaN})"), "no NaN or infinity");
    CHECK_REFUSED(parse_json(R"({"a": nan, "b": 1})"), "no NaN or infinity");
    CHECK_REFUSED(parse_json(R"({"a": -Infinity})"), "no NaN or infinity");
    CHECK_REFUSED(parse_json(R"({"a": True})"), "lower case");
    CHECK_REFUSED(parse_json("{'a': 1}"), "straight double quotes");
    CHECK_REFUSED(parse_json("{\u201Ca\u201D: 1}"), "straight double quotes");
    CHECK_REFUSED(parse_json("{\u00A0}"), "no-break space");
    CHECK_REFUSED(parse_json(R"({"a": "C:\sim\run.exe"})"), "write a backslash as");
    CHECK_REFUSED(parse_json("{ # why\n}"), "a comment starts with //");
    CHECK_REFUSED(parse_json("{\"a\": 1\n\"b\": 2}"), "line 2, column 1: not valid JSON (a comma");
    CHECK_REFUSED(parse_json("{\"a\": \"open,\n\"b\": 2}"), "left unfinished");
    CHECK_REFUSED(parse_json("{\"a\": \"caf\xE9 au lait\"}"), "UTF-8");
}

#include <dsekit/io/design_json.hpp>

#include "helpers/errors.hpp"

namespace design_json_test {

using namespace dsekit;

Schema schema() {
    const auto die = Parameter::record("", {Parameter::scalar("macs", Range::ordinal({64, 128})),
                                            Parameter::scalar("vdd", Range::real(0.5, 1))});
    return Schema{{Parameter::scalar("style", Range::choice({"2D", "3D"})),
                   Parameter::array("bonds", 2, Parameter::scalar("", Range::boolean()))
                       .when(Condition::one_of("style", {"3D"})),
                   Parameter::list("dies", 1, 3, die)}};
}

Point read(std::string_view text) { return design_from_json(schema(), parse_json(text)); }

TEST_CASE("any design survives JSON exactly") {
    const Schema declared = schema();
    Rng rng{1};
    for (int i = 0; i < 200; ++i) {
        Point point(declared.size());
        declared.complete(point, rng);
        CHECK(read(to_text(design_to_json(declared, point))) == point);
    }
}

TEST_CASE("what does not apply is ignored when read, and left out when written") {
    const Point point = read(R"({"dies": [{"vdd": 1, "macs": 64.0}], "bonds": [true, true], "style": "2D"})");
    CHECK(to_text(design_to_json(schema(), point)) == R"({"style":"2D","dies":[{"macs":64,"vdd":1}]})");
}

TEST_CASE("a faulty design is refused with the path") {
    CHECK_REFUSED(read(R"({"style": "2D", "dies": [{"macs": 64}]})"),
                  "dies[0].vdd is missing; it must be a number from 0.5 to 1");
    CHECK_REFUSED(read(R"({"style": "2D", "dies": [{"macs": 64, "vd": 1}]})"),
                  "dies[0]: unknown key 'vd'; did you mean 'vdd'?");
    CHECK_REFUSED(read(R"({"style": "2D", "dies": []})"), "dies.size: 0 is not an integer from 1 to 3");
    CHECK_REFUSED(read(R"({"style": "3D", "bonds": [true]})"), "bonds: expected 2 elements, found 1");
    CHECK_REFUSED(read(R"({"style": "4D"})"), "style: '4D' is not one of '2D', '3D'");
    CHECK_REFUSED(read("[1]"), "expected an object, found a list");
}

}  // namespace design_json_test

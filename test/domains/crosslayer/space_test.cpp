#include <dsekit/domains/crosslayer/space.hpp>

#include "fixtures.hpp"

#include <map>
#include <set>

namespace space_test {
namespace {

using namespace fixtures;
using dsekit::Point;

const Problem problem{.workload = {{benchmarks[5].gemm}}, .interposers = true};

std::string refusal(const Design& design) {
    return std::string{broken_rule(design, DieLibrary{{}}).value_or("none")};
}

template <std::copyable T>
Design with(Design design, T Design::* member, const std::type_identity_t<T>& value) {
    design.*member = value;
    return design;
}

TEST_CASE("each refusal names its rule") {
    using doctest::Contains;
    CHECK(refusal(uniform(4, 2)) == "none");
    CHECK(refusal(uniform(2, 0, {96, 7, 256})).c_str() == Contains{"has an SRAM of 1 to 4 times"});
    CHECK(refusal(with(uniform(2, 0), &Design::style, Style::single)).c_str() ==
          Contains{"2D means one chiplet"});
    CHECK(refusal(with(uniform(1, 0), &Design::memory, Memory::hbm2)) == "2D takes DDR4 or DDR5 only");
    CHECK(refusal(with(uniform(2, 2), &Design::stack, {0, 2})).c_str() ==
          Contains{"lists indices of chiplets"});
    CHECK(refusal(with(uniform(2, 2), &Design::stack, {1, 1})).c_str() == Contains{"each at most once"});
    CHECK(refusal(with(uniform(3, 2), &Design::style, Style::stacked)).c_str() ==
          Contains{"3D stacks every chiplet"});
    CHECK(refusal(with(uniform(2, 2), &Design::style, Style::hybrid)).c_str() ==
          Contains{"needs 3 chiplets or more"});
    CHECK(refusal(with(uniform(2, 2), &Design::chiplets, {{64, 7, 256}, {64, 7, 512}})).c_str() ==
          Contains{"larger than the one below"});
    CHECK(refusal(with(uniform(2, 0), &Design::protocol, Protocol::aib)).c_str() ==
          Contains{"RDL takes the protocol UCS only"});
    CHECK_REFUSED(Model{problem}.report(uniform(1, 0, {96, 7, 256})), "has an SRAM of");
}

TEST_CASE("the canonical form sorts the chiplets, and derives the stack from its members") {
    Design design = uniform(4, 0);
    design.chiplets = {{64, 7, 256}, {64, 14, 256}, {96, 7, 512}, {64, 7, 256}};
    design.style = Style::hybrid;
    design.stack = {3, 2, 1};
    design.topology = Topology::star;
    canonicalize(design, DieLibrary{{}});
    CHECK(notation(design) ==
          "96-7-512, 64-7-256 x2, 64-14-256 | 0-OS-0 | 2.5D+3D-HB/RDL-HBM3 | UC3/UCS | stack 3,0,1");
    CHECK(notation(uniform(1, 0)) == "64-7-256 | 0-OS-0 | 2D-NA-DDR5");
}

TEST_CASE("draws, moves and repairs give legal designs, and reach every value") {
    const auto space = space_of(problem);
    dsekit::Rng rng{1};
    std::map<std::string, std::set<double>> reached;
    Point point = space.draw(rng);
    for (int step = 0; step < 20'000; ++step) {
        point = space.neighbour(point, rng);
        Point wild(space.schema().size());
        space.settle(wild, rng);
        for (Point each : {point, space.draw(rng), *space.solver().near(wild, rng)}) {
            space.canonicalize(each);
            REQUIRE(space.broken_rule(each) == nullptr);
            const Point once = each;
            space.canonicalize(each);
            REQUIRE(each == once);
        }
        for (const dsekit::Slot& slot : space.schema()) {
            if (dsekit::is_active(point[slot.index])) reached[slot.path].insert(point[slot.index]);
        }
    }
    for (const std::string path :
         {"chiplets.size", "chiplets[0].sram_kib", "style", "lateral", "protocol", "memory", "topology"}) {
        CHECK_MESSAGE(reached[path].size() == space.schema().at(path).levels(), path);
    }
}

TEST_CASE("the published space has neither sharing, topologies nor interposers") {
    const auto space = space_of({.workload = problem.workload, .mends = Mends::published()});
    CHECK(space.schema().find("data_sharing") == nullptr);
    CHECK(space.schema().find("topology") == nullptr);
    CHECK(space.schema().at("lateral").levels() == 2);
}

TEST_CASE("a blacklist is a rule with a reason, and draws avoid it however much it excludes") {
    Problem narrow = problem;
    narrow.blacklist = {Ban{{{"node", {7, 10}}}, "no capacity"}, Ban{{{"array", {64, 96, 192}}}},
                        Ban{{{"chiplets", {1, 2, 3, 4, 5}}}},
                        Ban{{{"style", {"3D"}}, {"vertical", {"TSV"}}}}};
    const auto space = space_of(narrow);
    CHECK(space.broken_rule(space.encode(uniform(6, 6)))->description ==
          "blacklisted: node 7, 10 (no capacity)");
    const Design tower = with(uniform(6, 6, {128, 14, 1024}), &Design::vertical, Vertical::tsv);
    CHECK(space.broken_rule(space.encode(tower))->description == "blacklisted: style 3D with vertical TSV");
    dsekit::Rng rng{2};
    CHECK(space.decode(space.sample(rng)).chiplets[5].node == 14);

    CHECK_REFUSED(Ban({{"nodes", {7}}}, ""), "did you mean 'node'?");
    CHECK_REFUSED(Ban({{"memory", {"HBM4"}}}, ""),
                  "memory: expected one of DDR4, DDR5, HBM2, HBM3, found 'HBM4'");
}

TEST_CASE("a faulty problem is refused") {
    CHECK_REFUSED(Model{{}}, "the workload has no layers");
    CHECK_REFUSED(Model({problem.workload, {1, -1, 1, 1}}), "the weight of energy must be 0 or more");
    CHECK_REFUSED(Model({.workload = {{{1, 200'000'000, 1}}}, .mends = {}}), "K must be at most 1e8");
    CHECK_REFUSED(Model({problem.workload, {}}), "at least one weight");
    CHECK_REFUSED(Hardware({}, {.protocol_efficiency = 1.5}),
                  "protocol_efficiency must be above 0 and at most 1, found 1.5");
    CHECK_REFUSED(Hardware({}, {.link_area_share = 1000}), "the model holds from 0.025 to 600");
}

}  // namespace
}  // namespace space_test

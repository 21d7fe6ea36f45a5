#include "fuzz/mutations.hpp"
#include "fuzz/systolic_files.hpp"

TEST_CASE("mutated topologies can be counted or are refused") {
    fuzz::check_mutations("topology", fuzz::topology);
}

TEST_CASE("mutated configurations can be used or are refused") {
    fuzz::check_mutations("config", fuzz::config);
}

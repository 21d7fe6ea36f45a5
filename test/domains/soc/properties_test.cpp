#include "fuzz/mutations.hpp"
#include "fuzz/soc_files.hpp"

TEST_CASE("mutated workloads and platforms read back or are refused") {
    fuzz::check_mutations("soc_file", fuzz::soc_file);
}

TEST_CASE("mutated profiles lose no time or are refused") { fuzz::check_mutations("profile", fuzz::profile); }

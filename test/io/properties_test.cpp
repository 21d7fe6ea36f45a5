#include "fuzz/declarations.hpp"
#include "fuzz/journals.hpp"
#include "fuzz/mutations.hpp"

TEST_CASE("mutated JSON reads back or is refused") { fuzz::check_mutations("json", fuzz::json_text); }

TEST_CASE("the solver agrees with trying every design on mutated rules") {
    fuzz::check_mutations("rule", fuzz::rule);
}

TEST_CASE("mutated limits are graded by their truth") { fuzz::check_mutations("limit", fuzz::limit); }

TEST_CASE("designs of mutated parameters read back") {
    fuzz::check_mutations("parameters", fuzz::parameters);
}

TEST_CASE("mutated journals replay or are refused") { fuzz::check_mutations("journal", fuzz::journal); }

#include "fuzz/mutations.hpp"
#include "fuzz/replies.hpp"

TEST_CASE("mutated replies can be kept and sent back, or are setbacks") {
    fuzz::check_mutations("reply", fuzz::reply);
}

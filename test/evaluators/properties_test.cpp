#include "fuzz/commands.hpp"
#include "fuzz/mutations.hpp"
#include "fuzz/tables.hpp"

TEST_CASE("mutated tables read back or are refused") { fuzz::check_mutations("table", fuzz::table); }

TEST_CASE("mutated output of a command fits a journal or is refused") {
    fuzz::check_mutations("command_output", fuzz::command_output);
}

# Compiles misuse.cpp with the macro CASE, and checks that it fails with one short error that matches EXPECTED.
execute_process(COMMAND ${COMPILER} -std=c++20 -fsyntax-only -Iinclude -D${CASE} test/misuse/misuse.cpp
                RESULT_VARIABLE status ERROR_VARIABLE diagnostics)
string(REGEX MATCHALL "\n" lines "${diagnostics}")
string(REGEX MATCHALL " error: " errors "${diagnostics}")
list(LENGTH lines line_count)
list(LENGTH errors error_count)
if(status EQUAL 0 OR NOT diagnostics MATCHES "${EXPECTED}" OR NOT error_count EQUAL 1 OR line_count GREATER 30)
    message(FATAL_ERROR "Expected one error, of at most 30 lines, that matches '${EXPECTED}':\n${diagnostics}")
endif()

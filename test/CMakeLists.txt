find_package(doctest CONFIG REQUIRED)

add_library(test_main STATIC helpers/main.cpp)
target_include_directories(test_main PUBLIC .)
target_link_libraries(test_main PUBLIC dsekit::dsekit doctest::doctest)
target_compile_options(test_main PUBLIC -O1)
target_compile_definitions(test_main PUBLIC
    _GLIBCXX_ASSERTIONS DOCTEST_CONFIG_SUPER_FAST_ASSERTS DSEKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

# Each folder of *_test.cpp files is one program, compiled as one unit so that its headers are parsed once.
add_custom_target(test_programs)  # with the label "program", what `./dev sanitize` runs
file(GLOB_RECURSE test_files CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
dsekit_drop_unbuildable(test_files)
foreach(file IN LISTS test_files)
    cmake_path(GET file PARENT_PATH folder)
    string(REPLACE "/" "_" program test_${folder})
    if(NOT TARGET ${program})
        add_executable(${program})
        target_link_libraries(${program} PRIVATE test_main)
        dsekit_link_for_source(${program} ${folder})
        set_target_properties(${program} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
        add_test(NAME ${folder} COMMAND ${program} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
        set_tests_properties(${folder} PROPERTIES LABELS program)
        add_dependencies(test_programs ${program})
    endif()
    target_sources(${program} PRIVATE ${file})
endforeach()

# Each cli/test_*.py file uses the command as a person would.
find_package(Python3 3.11 REQUIRED COMPONENTS Interpreter)
file(GLOB command_tests CONFIGURE_DEPENDS cli/test_*.py)
foreach(file IN LISTS command_tests)
    cmake_path(GET file STEM name)
    add_test(NAME cli/${name} COMMAND Python3::Interpreter -B -m unittest ${name}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/cli)
    set_tests_properties(cli/${name} PROPERTIES ENVIRONMENT DSEKIT=$<TARGET_FILE:dsekit_cli>)
endforeach()

# The HTTP client faces a scripted server, through a small program.
add_executable(llm_probe llm/probe.cpp)
target_link_libraries(llm_probe PRIVATE dsekit::dsekit dsekit::tls)
target_compile_options(llm_probe PRIVATE -O1)
add_test(NAME llm/client COMMAND Python3::Interpreter -B -m unittest
         WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/llm)
set_tests_properties(llm/client PROPERTIES ENVIRONMENT LLM_PROBE=$<TARGET_FILE:llm_probe> LABELS program)
add_dependencies(test_programs llm_probe)

# For `./dev fuzz`.
add_executable(fuzz EXCLUDE_FROM_ALL fuzz/main.cpp)
target_include_directories(fuzz PRIVATE .)
target_link_libraries(fuzz PRIVATE dsekit::dsekit)
target_compile_definitions(fuzz PRIVATE _GLIBCXX_ASSERTIONS DSEKIT_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_options(fuzz PRIVATE -fsanitize=fuzzer)

function(add_misuse_test case expected)
    add_test(NAME misuse/${case}
             COMMAND ${CMAKE_COMMAND} -DCOMPILER=${CMAKE_CXX_COMPILER} -DCASE=${case} -DEXPECTED=${expected}
                     -P ${CMAKE_CURRENT_SOURCE_DIR}/misuse/check.cmake
             WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
endfunction()
add_misuse_test(NOT_A_POLICY "Optimizer<.*policy.ask\\(context, n\\)")
add_misuse_test(WRONG_TELL "tell must take")
add_misuse_test(MISSING_REPORT "critic needs a report that the evaluator lacks")

add_subdirectory(lint)
add_subdirectory(packaging)

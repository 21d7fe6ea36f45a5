# Every header, in each of two files of one program, which takes Boost.JSON from its sources and links nothing.
set(every_header "")
foreach(header IN LISTS dsekit_header_files)
    string(APPEND every_header "#include \"${header}\"\n")
endforeach()
file(CONFIGURE OUTPUT first.cpp CONTENT "${every_header}\nint main() {}\n")
file(CONFIGURE OUTPUT second.cpp CONTENT "${every_header}\n#include <boost/json/src.hpp>\n")
add_executable(test_two_files ${CMAKE_CURRENT_BINARY_DIR}/first.cpp ${CMAKE_CURRENT_BINARY_DIR}/second.cpp)
target_link_libraries(test_two_files PRIVATE dsekit::headers)
target_compile_options(test_two_files PRIVATE -O0)
set_target_properties(test_two_files PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
add_test(NAME packaging/two_files COMMAND test_two_files)

add_executable(test_every_policy every_policy.cpp)
target_include_directories(test_every_policy PRIVATE ..)
target_link_libraries(test_every_policy PRIVATE dsekit::headers doctest::doctest)
target_compile_options(test_every_policy PRIVATE -O0)
add_test(NAME packaging/every_policy COMMAND test_every_policy)

add_test(NAME packaging/include_path_only
         COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -O2 -Iinclude examples/01_struct_and_function.cpp
                 -o ${CMAKE_CURRENT_BINARY_DIR}/include_path_only
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

set(prefix ${CMAKE_CURRENT_BINARY_DIR}/installed)
add_test(NAME packaging/install COMMAND ${CMAKE_COMMAND} --install ${PROJECT_BINARY_DIR} --prefix ${prefix})
set_tests_properties(packaging/install PROPERTIES FIXTURES_SETUP installed)
add_test(NAME packaging/installed_command COMMAND ${prefix}/bin/dsekit describe soc/hrnet)
foreach(way find_package add_subdirectory FetchContent)
    add_test(NAME packaging/${way}
             COMMAND ${CMAKE_CTEST_COMMAND} --build-and-test ${CMAKE_CURRENT_SOURCE_DIR}/consumer ${way}
                     --build-generator ${CMAKE_GENERATOR}
                     --build-options -DWAY=${way} -DDSEKIT_SOURCE=${PROJECT_SOURCE_DIR} -DCMAKE_PREFIX_PATH=${prefix}
                                     -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER}
                     --test-command consumer)
endforeach()
set_tests_properties(packaging/installed_command packaging/find_package PROPERTIES FIXTURES_REQUIRED installed)

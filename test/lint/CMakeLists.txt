add_test(NAME lint/tree COMMAND Python3::Interpreter -B -m unittest WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})

# The rest is for `./dev lint`, which configures with clang.
if(NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    return()
endif()

file(REAL_PATH ${CMAKE_CXX_COMPILER} compiler)
cmake_path(GET compiler PARENT_PATH compiler_folder)
add_library(tidy_project_scope MODULE EXCLUDE_FROM_ALL project_scope.cpp)
target_compile_features(tidy_project_scope PRIVATE cxx_std_20)
target_include_directories(tidy_project_scope SYSTEM PRIVATE ${compiler_folder}/../include)

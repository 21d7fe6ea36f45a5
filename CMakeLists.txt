cmake_minimum_required(VERSION 3.25)
project(dsekit VERSION 0.1.0 LANGUAGES CXX
        DESCRIPTION "A header-only framework for hardware design-space exploration")

option(DSEKIT_BUILD_CLI "Build the dsekit command" ${PROJECT_IS_TOP_LEVEL})
option(DSEKIT_BUILD_TESTS "Build the tests and the examples" OFF)
option(DSEKIT_BUILD_BENCHMARKS "Build the benchmarks" OFF)
option(DSEKIT_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

include(GNUInstallDirs)
find_package(Boost 1.81 CONFIG REQUIRED COMPONENTS json)
find_package(Eigen3 3.4 CONFIG REQUIRED)
find_package(range-v3 CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(Threads REQUIRED)

file(GLOB_RECURSE dsekit_header_files CONFIGURE_DEPENDS include/*.hpp)

# Links no compiled library. A program that uses io/ includes <boost/json/src.hpp> in one file.
add_library(dsekit_headers INTERFACE)
add_library(dsekit::headers ALIAS dsekit_headers)
set_target_properties(dsekit_headers PROPERTIES EXPORT_NAME headers)
target_sources(dsekit_headers INTERFACE FILE_SET HEADERS BASE_DIRS include FILES ${dsekit_header_files})
target_compile_features(dsekit_headers INTERFACE cxx_std_20)
set_target_properties(dsekit_headers PROPERTIES VERIFY_INTERFACE_HEADER_SETS ${DSEKIT_BUILD_TESTS})
target_link_libraries(dsekit_headers INTERFACE
    Boost::headers Eigen3::Eigen range-v3::range-v3 fmt::fmt-header-only Threads::Threads)

add_library(dsekit_dsekit INTERFACE)
add_library(dsekit::dsekit ALIAS dsekit_dsekit)
set_target_properties(dsekit_dsekit PROPERTIES EXPORT_NAME dsekit)
target_link_libraries(dsekit_dsekit INTERFACE dsekit::headers Boost::json)

include(cmake/programs.cmake)
if(DSEKIT_BUILD_CLI OR DSEKIT_BUILD_TESTS OR DSEKIT_BUILD_BENCHMARKS)
    add_subdirectory(examples)
endif()
if(DSEKIT_BUILD_TESTS)
    enable_testing()
    add_subdirectory(test)
endif()
if(DSEKIT_BUILD_BENCHMARKS)
    add_subdirectory(bench)
endif()
if(DSEKIT_INSTALL)
    include(cmake/install.cmake)
endif()

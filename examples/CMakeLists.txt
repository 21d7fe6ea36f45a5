file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
list(FILTER cli_sources EXCLUDE REGEX "/(llm|main).cpp$")
find_package(CLI11 CONFIG REQUIRED)
# Only the HTTP client needs OpenSSL, and it spends its time waiting.
add_library(cli_llm OBJECT cli/llm.cpp)
target_link_libraries(cli_llm PRIVATE dsekit::dsekit dsekit::tls)
target_compile_options(cli_llm PRIVATE -O1)
add_library(cli_parts STATIC ${cli_sources})
target_link_libraries(cli_parts PUBLIC dsekit::dsekit PRIVATE cli_llm ${CMAKE_DL_LIBS})
# Each part includes the catalog, which is much of its compile time.
set_target_properties(cli_parts PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 5)
add_executable(dsekit_cli cli/main.cpp)
set_target_properties(dsekit_cli PROPERTIES OUTPUT_NAME dsekit)
target_link_libraries(dsekit_cli PRIVATE cli_parts CLI11::CLI11)
# Parsing arguments is not worth the time it takes to optimise.
set_source_files_properties(cli/main.cpp PROPERTIES
    COMPILE_DEFINITIONS DSEKIT_VERSION="${PROJECT_VERSION}" COMPILE_OPTIONS -O1)

# See cli/module.hpp.
file(GLOB module_sources CONFIGURE_DEPENDS cli/openvino/*.cpp)
if(TARGET dsekit::openvino AND module_sources)
    add_library(cli_openvino MODULE ${module_sources})
    set_target_properties(cli_openvino PROPERTIES
        OUTPUT_NAME dsekit_openvino LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/dsekit)
    target_link_libraries(cli_openvino PRIVATE dsekit::openvino)
    target_compile_options(cli_openvino PRIVATE -O1 -fvisibility-inlines-hidden)
    add_dependencies(dsekit_cli cli_openvino)
endif()

# The numbered examples are built and run as tests. Optimising them would cost more time than it saves.
if(DSEKIT_BUILD_TESTS)
    enable_testing()
    configure_file(cache/simulate.py cache/simulate.py COPYONLY)
    file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} [0-9][0-9]_*.cpp)
    dsekit_drop_unbuildable(sources)
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        add_executable(${name} ${source})
        target_link_libraries(${name} PRIVATE dsekit::dsekit)
        dsekit_link_for_source(${name} ${source})
        target_compile_options(${name} PRIVATE -O0)
        add_test(NAME example/${name} COMMAND ${name})
    endforeach()
endif()
if(TARGET dsekit::openvino AND DSEKIT_BUILD_TESTS)
    foreach(name run_plan search_model)  # test/cli/test_hardware.py runs them
        add_executable(${name} openvino/${name}.cpp)
        target_link_libraries(${name} PRIVATE dsekit::openvino)
        target_compile_options(${name} PRIVATE -O0)
    endforeach()
endif()
